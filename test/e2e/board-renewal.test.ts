import { expect, test } from "bun:test";
import { HOUR } from "../../src/core/time.ts";
import { addTask, QUIET_MS, recordUsage, untilNotice, untilTask, withLimit, withoutLimits } from "../kit/board.ts";
import { setBot } from "../kit/bot.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { startTeam } from "../kit/team.ts";

const DONE = { state: "DONE" };
const fillShortWindow = ({ owner }: Machine, used: number) =>
  owner.ok(["usage", "record", "--overall", String(used), "--window", "5h", "--resets-at", "in 2h"]);

test("work that waited at the warn level starts when the allowance renews, and the team sees the room", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const clock = await startWithClock(bob.machine);
  await withLimit(bob, 50, 10);
  await fillShortWindow(bob.machine, 45);
  const bot = await setBot(bob.machine, "builder", "echo built", "--from", "alice");
  const task = await addTask(alice.machine.owner, "one", "--specialist", "bob/builder");
  await untilNotice(alice, `${task} waits until`);
  await Bun.sleep(QUIET_MS);
  expect(bot.briefs()).toEqual([]);

  clock.advance(3 * HOUR);
  await untilTask(alice, task, DONE);
  await eventually(async () => (await alice.run(["board"])).stdout.includes("bob ACTIVE (headroom 40%)"), "the room");
});

test("a session that the warn level kept from its queue is called back once, when there is room", async () => {
  await using machine = new Machine();
  const worker = await machine.session("worker");
  await withLimit(worker, 50, 10);
  const [first, second] = [await addTask(worker, "one", "--claim"), await addTask(worker, "two", "--claim")];
  await recordUsage(worker, 45);
  expect(await worker.ok(["task", "done", first])).toMatchObject({ more_work: false });
  await withLimit(worker, 90);
  expect(await worker.nextBodies()).toEqual([expect.stringContaining(second)]);
  await recordUsage(worker, 46);
  await Bun.sleep(QUIET_MS);
  expect(await worker.read()).toEqual([]);
  expect(await worker.ok(["task", "next"])).toMatchObject({ task_id: second, queued: false });
});

test("a resume calls back the session that the pause stopped in its task, and no other", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  const { owner } = alice.machine;
  await withoutLimits(alice);
  const task = await addTask(owner, "one");
  await alice.ok(["task", "claim", task]);
  const bystander = await alice.machine.session("bystander");
  await owner.ok(["pause"]);
  expect(await alice.fails(["task", "done", task])).toMatchObject({ code: "paused" });
  await owner.ok(["resume"]);
  expect(await alice.nextBodies()).toEqual([expect.stringContaining(task)]);
  expect(await bystander.read()).toEqual([]);
});

test("in the personal team, a task that the cap took from a bot is done once there is room", async () => {
  await using machine = new Machine();
  const { owner } = machine;
  await withLimit(owner, 50, 10);
  const bot = await setBot(machine, "builder", "gate; echo built");
  const task = await addTask(owner, "one");
  await bot.untilRuns(1);
  await recordUsage(owner, 50);
  await untilTask(owner, task, { state: "OPEN" });
  await untilNotice(owner, "Usage is at the owner's cap");
  bot.open();
  await withLimit(owner, 90);
  await untilTask(owner, task, DONE);
  expect(bot.briefs()).toHaveLength(2);
});

test("in the personal team, a vendor's refusal costs one run, not one for each open task", async () => {
  await using machine = new Machine();
  const { owner } = machine;
  await withoutLimits(owner);
  const tasks = [await addTask(owner, "one"), await addTask(owner, "two"), await addTask(owner, "three")];
  const refusal = { session_id: "a", cwd: machine.project, hook_event_name: "StopFailure", error: "rate_limit" };
  const refuse = `echo '${JSON.stringify(refusal)}' | CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=a brigade hook claude-code; exit 1`;
  const bot = await setBot(machine, "builder", `[ -e renewed ] || { ${refuse}; }; echo built`);
  await untilNotice(owner, "Your bot builder was refused by its vendor");
  await Bun.sleep(QUIET_MS);
  expect(bot.briefs()).toHaveLength(1);

  await Bun.write(`${machine.project}/renewed`, "");
  await owner.ok(["bot", "retry", "builder"]);
  for (const task of tasks) await untilTask(owner, task, DONE);
});
