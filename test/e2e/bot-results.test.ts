import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import recorded from "../../src/harness/codex/recorded.json";
import { addTask, history, noticesOf, untilNotice, untilTask, withLimit, withoutLimits } from "../kit/board.ts";
import { setBot } from "../kit/bot.ts";
import { eventually } from "../kit/eventually.ts";
import { type Actor, Machine } from "../kit/machine.ts";
import { startTeam } from "../kit/team.ts";

const DONE = { state: "DONE" };
const STREAM = "cat events # --output-format stream-json";

function writeEvents({ project }: Machine, utilization: number) {
  const resetsAt = Math.round(Date.now() / 1000) + 3600;
  const unifiedWindows = { five_hour: { utilization: 0.07, resetsAt }, seven_day: { utilization, resetsAt } };
  const events = [
    { type: "system", subtype: "init" },
    { type: "rate_limit_event", rate_limit_info: { status: "allowed", rateLimitType: "five_hour", unifiedWindows } },
    { type: "user", message: "x".repeat(100_000) },
    { result: "reviewed", type: "result" },
  ];
  writeFileSync(join(project, "events"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

const untilNoRun = ({ machine }: Actor) =>
  eventually(async () => (await machine.owner.ok(["bot", "list"])).bots[0].state === "ready", "the run to end");

test("a run's own events give its result and a reading, and the result counts though that is at the cap", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  const { machine } = alice;
  await withLimit(alice, 50, 10);
  writeEvents(machine, 0.57);
  await setBot(machine, "builder", STREAM);
  expect((await untilTask(alice, await addTask(machine.owner, "one"), DONE)).note.text).toBe("reviewed");

  expect((await history(alice)).slice(-2)).toEqual(["alice REPLY", "alice PAUSE"]);
  expect((await alice.ok(["usage"])).readings).toContainEqual(
    expect.objectContaining({
      account: "claude-code",
      windows: [expect.objectContaining({ name: "5h", used: 7 }), expect.objectContaining({ name: "week", used: 57 })],
    }),
  );
  expect((await noticesOf(alice)).join()).not.toContain("gave no usage reading");
});

test("a reading at the cap that a run's last hook takes does not cost its result", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  const { machine } = alice;
  await withLimit(alice, 50, 10);
  const primary = { used_percent: 60, window_minutes: 10_080, resets_at: Math.round(Date.now() / 1000) + 3600 };
  const transcript = join(machine.project, "transcript");
  const line = {
    timestamp: new Date(),
    type: "event_msg",
    payload: { type: "token_count", rate_limits: { limit_id: "codex", primary, secondary: null } },
  };
  writeFileSync(transcript, `${JSON.stringify(line)}\n`);
  writeFileSync(join(machine.project, "stop"), JSON.stringify({ ...recorded.stop, transcript_path: transcript }));
  await setBot(machine, "builder", "brigade hook codex < stop > /dev/null; sleep 0.2; echo built");
  expect((await untilTask(alice, await addTask(machine.owner, "one"), DONE)).note.text).toBe("built");
  expect((await history(alice)).slice(-2)).toEqual(["alice REPLY", "alice PAUSE"]);
});

const AT_CAP = `brigade usage record --overall 60 --resets-at "in 3d" > /dev/null`;

test("readings at the cap that a run's script enters do not cost its result", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  await withLimit(alice, 50, 10);
  await setBot(alice.machine, "builder", `${AT_CAP}; ${AT_CAP} --window 5h; sleep 0.2; echo built`);
  expect((await untilTask(alice, await addTask(alice.machine.owner, "one"), DONE)).note.text).toBe("built");
  await untilNotice(alice, "You are paused");
  expect((await history(alice)).slice(-2)).toEqual(["alice REPLY", "alice PAUSE"]);
});

test("a script that goes on entering readings at the cap is ended all the same", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  await withLimit(alice, 50, 10);
  await setBot(alice.machine, "builder", `for i in $(seq 120); do ${AT_CAP}; sleep 0.5; done`);
  await addTask(alice.machine.owner, "one");
  await untilNotice(alice, "You are paused");
  expect((await history(alice)).slice(-2)).toEqual(["alice STATUS RELEASE", "alice PAUSE"]);
});

test("plain output that looks like such events gives no reading", async () => {
  await using machine = new Machine();
  writeEvents(machine, 0.01);
  await setBot(machine, "builder", "cat events");
  const { note } = await untilTask(machine.owner, await addTask(machine.owner, "one"), DONE);
  expect(note.text).toContain("rate_limit_event");
  expect((await machine.owner.ok(["usage"])).readings).toEqual([]);
});

/** The daemon is away while the run ends, and is paused from another machine meanwhile. */
async function finishDuringPause(pause: (laptop: Actor) => Promise<unknown>) {
  await using stack = new AsyncDisposableStack();
  const { alice } = stack.use(await startTeam("alice"));
  const { machine } = alice;
  const laptop = stack.use(new Machine()).owner;
  await laptop.ok(["team", "join"], { stdin: (await machine.owner.ok(["team", "link"])).invite });
  await withoutLimits(alice);
  const bot = await setBot(machine, "builder", "gate; echo built");
  const task = await addTask(machine.owner, "one");
  await bot.untilRuns(1);
  await machine.stopDaemon();
  await untilTask(laptop, task, { state: "ACTIVE" });
  await pause(laptop);
  bot.open();
  const statuses = () => [...new Bun.Glob("runs/*/status").scanSync({ cwd: machine.state, absolute: true })];
  await eventually(() => statuses().some((path) => readFileSync(path, "utf8")), "the command to exit");
  await untilNoRun(alice);
  await history(alice);
  const owned = stack.move();
  return { alice, laptop, bot, task, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

test("the result of a run that ends just after a pause goes out at the resume, with no second run", async () => {
  await using run = await finishDuringPause((laptop) => laptop.ok(["pause"]));
  await run.laptop.ok(["resume"]);
  expect((await untilTask(run.alice, run.task, DONE)).note.text).toBe("built");
  expect(run.bot.briefs()).toHaveLength(1);
});

test("the owner gets the result of a run whose task a pause at the cap released", async () => {
  await using run = await finishDuringPause((laptop) => withLimit(laptop, 50, 50));
  const { owner } = run.alice.machine;
  await run.laptop.ok(["limits", "set", "--none"]);
  await run.laptop.machine.stopDaemon();
  await owner.ok(["limits", "set", "--none"]);
  await eventually(async () => (await owner.try(["resume"])).ok, "the resume");
  const notice = await untilNotice(run.alice, `Your bot finished ${run.task}`);
  expect(readFileSync(notice.split("is in ")[1], "utf8")).toBe("built");
});

test("a command that is replaced during a pause does not inherit the old one's task", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const { machine } = alice;
  await withoutLimits(alice);
  const old = await setBot(machine, "builder", "gate", "--from", "bob");
  const bobs = await addTask(bob.machine.owner, "bobs");
  await old.untilRuns(1);
  await machine.owner.ok(["pause"]);
  await setBot(machine, "builder", "echo built");
  await machine.owner.ok(["resume"]);
  await untilTask(alice, await addTask(machine.owner, "own"), DONE);
  await untilTask(alice, bobs, { state: "OPEN" });
  expect(old.briefs()).toHaveLength(2);
});

test("a run cannot give up its role, so the bot's later mail still reaches it", async () => {
  await using machine = new Machine();
  const sender = await machine.session("sender");
  const bot = await setBot(machine, "builder", "brigade session set --bot other; true");
  for (const count of [1, 2]) {
    await sender.send("me/builder", `note ${count}`);
    await bot.untilRuns(count);
    await untilNoRun(sender);
  }
  expect(bot.briefs()[1]).toContain("note 2");
});
