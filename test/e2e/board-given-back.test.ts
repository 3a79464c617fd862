import { expect, test } from "bun:test";
import { addTask, history, QUIET_MS, untilTask, withoutLimits } from "../kit/board.ts";
import { setBot } from "../kit/bot.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { RelayProxy } from "../kit/proxy.ts";
import { startRelay } from "../kit/relay.ts";
import { startMembers, startTeam } from "../kit/team.ts";

test("a task that two members' bots give back costs one run of each, until its owner changes it", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await withoutLimits(alice, bob);
  const giveBack = "brigade task release $(echo \"$brief\" | grep -o 'T-[0-9a-z]\\{8\\}' | head -1) </dev/null";
  const bots = [];
  for (const { machine } of [alice, bob]) {
    await machine.owner.ok(["config", "set", "turn-seconds", "1"]);
    bots.push(await setBot(machine, "builder", giveBack, "--from", "alice,bob"));
  }
  const id = await addTask(alice.machine.owner, "hard");
  const releases = async () => (await history(alice, "--task", id)).filter((line) => line.endsWith("RELEASE"));
  await eventually(async () => (await releases()).length >= 2, "both to give it back");
  await Bun.sleep(1000 + QUIET_MS);
  expect(bots.map((bot) => bot.briefs().length)).toEqual([1, 1]);

  await alice.machine.owner.ok(["task", "edit", id, "--specialist", "none"], { stdin: "An easier brief." });
  await eventually(async () => (await releases()).length >= 4, "both to give it back again");
  expect(bots.map((bot) => bot.briefs().length)).toEqual([2, 2]);
  // A run's command that outlived the test would start a daemon of its own.
  for (const { machine } of [alice, bob]) await machine.owner.ok(["bot", "remove", "builder"]);
});

/** Its one run for the hour has failed. */
async function botAwaitingRetry(machine: Machine) {
  await machine.owner.ok(["config", "set", "wakes-per-hour", "1"]);
  await setBot(machine, "builder", "touch failed; false");
  const id = await addTask(machine.owner, "one");
  await eventually(() => Bun.file(`${machine.project}/failed`).exists(), "the run");
  await untilTask(machine.owner, id, { state: "ACTIVE", holder_offline: true });
  return id;
}

test("a session that takes the role of a bot that waits for its second try is called to the task", async () => {
  await using machine = new Machine();
  const id = await botAwaitingRetry(machine);
  const successor = await machine.session("by-hand", { bot: "builder" });
  expect((await successor.nextBodies()).join()).toContain(id);
  expect(await successor.ok(["task", "next"])).toMatchObject({ task_id: id });
});

test("the task of a bot that was removed during a pause is freed when the pause ends", async () => {
  await using machine = new Machine();
  const id = await botAwaitingRetry(machine);
  for (const command of ["pause", "bot remove builder", "resume"]) await machine.owner.ok(command.split(" "));
  await untilTask(machine.owner, id, { state: "OPEN" });
});

test("a lost claim that wins during a pause wakes nobody, and is settled when the pause ends", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice");
  const { alice } = team;
  const { owner } = alice.machine;
  await withoutLimits(alice);
  const leaver = await alice.machine.session("leaver");
  const [kept, freed] = [await addTask(owner, "kept"), await addTask(owner, "freed")];
  proxy.down = () => undefined;
  await Promise.all([alice.fails(["task", "claim", kept]), leaver.fails(["task", "claim", freed])]);
  await leaver.ok(["session", "end"]);
  await owner.ok(["pause"]);
  proxy.behave();
  proxy.cut();
  for (const id of [kept, freed]) await untilTask(alice, id, { state: "BLOCKED", holder: "alice" });
  const hasWon = async () => (await alice.read()).some(({ body }) => body.includes("Your claim won"));
  expect(await hasWon()).toBe(false);

  await owner.ok(["resume"]);
  await eventually(hasWon, "the news");
  await untilTask(alice, freed, { state: "OPEN" });
}, 60_000);

test("a command that replaces a running one takes over its task, in one run", async () => {
  await using team = await startTeam("alice");
  const { machine } = team.alice;
  await withoutLimits(team.alice);
  const bot = await setBot(machine, "builder", "gate");
  const id = await addTask(machine.owner, "one");
  await bot.untilRuns(1);
  await setBot(machine, "builder", "echo built");
  expect((await untilTask(machine.owner, id, { state: "DONE" }, 10_000)).note.text).toBe("built");
  expect(bot.briefs()).toHaveLength(2);
});
