import { expect, test } from "bun:test";
import { HOUR } from "../../src/core/time.ts";
import { addTask, QUIET_MS, untilTask, withoutLimits } from "../kit/board.ts";
import { startWithClock } from "../kit/clock.ts";
import { Machine } from "../kit/machine.ts";
import { untilUp } from "../kit/membership.ts";
import { startStandIn } from "../kit/stand-in.ts";
import { startTeam } from "../kit/team.ts";

/** Long enough for each of the daemon's frequent chores to have seen the clock. */
const aRound = () => Bun.sleep(2000 + QUIET_MS);

test("eight workers that go idle three times, one with a task of its own, and then idle for an hour cost no turn", async () => {
  await using machine = new Machine();
  const clock = await startWithClock(machine);
  await addTask(machine.owner, "from before");
  const workers = [];
  while (workers.length < 8) workers.push(await startStandIn(machine));
  await addTask(workers[0], "my own", "--claim");
  for (let turn = 0; turn < 3; turn++) {
    for (const worker of workers) expect(await worker.prompt()).not.toContain("<brigade-message");
    for (const worker of workers) await worker.stop();
  }
  const waiters = workers.map((worker) => worker.wait());
  await Promise.all(workers.map((worker) => worker.untilWaiting()));
  clock.advance(HOUR);
  await aRound();
  expect(waiters.map(({ child }) => child.exitCode)).toEqual(Array(8).fill(null));
  expect((await machine.owner.ok(["usage", "history"])).wakes).toEqual([]);

  await workers[0].send(workers[1].id, "now");
  expect(await waiters[1].done).toMatchObject({ exit: 2 });
});

test("a holder that waits hours for its owner keeps its task", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const clocks = [await startWithClock(alice.machine), await startWithClock(bob.machine)];
  await withoutLimits(alice, bob);
  const id = await addTask(alice.machine.owner, "one");
  const holder = await startStandIn(bob.machine);
  await holder.ok(["task", "claim", id]);
  await holder.hook("PermissionRequest", { tool_name: "Bash" });
  for (const clock of clocks) clock.advance(9 * HOUR);
  await aRound();
  await untilUp(alice);
  await untilTask(alice, id, { holder_session_id: holder.id, holder_offline: false });
  expect(await alice.fails(["task", "claim", id])).toMatchObject({ code: "conflict", holder: "bob" });
  await holder.ok(["task", "done", id]);
  await untilTask(alice, id, { state: "DONE" });
});

test.each([
  ["alice", "bob"],
  ["bob", "alice"],
] as const)("tasks that two machines add apart all count, when %s is back before %s", async (first, second) => {
  await using team = await startTeam("alice", "bob");
  await team.relay.kill();
  const ids = [];
  for (const { machine } of [team.alice, team.bob]) {
    ids.push(await addTask(machine.owner, "same title"));
    await machine.stopDaemon();
  }
  await team.relay.start();
  await untilUp(team[first]);
  await untilTask(team[first], ids[first === "alice" ? 0 : 1], { state: "OPEN" });
  await untilUp(team[second]);
  for (const id of ids) for (const agent of [team.alice, team.bob]) await untilTask(agent, id, { state: "OPEN" });
  expect(new Set(ids).size).toBe(2);
  for (const agent of [team.alice, team.bob])
    expect((await agent.ok(["board"])).tasks.map(({ requester }) => requester)).toEqual([first, second]);
});
