import { expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { addTask, QUIET_MS, withoutLimits } from "../kit/board.ts";
import type { Agent } from "../kit/machine.ts";
import { untilUp } from "../kit/membership.ts";
import { OpenSocket } from "../kit/open-socket.ts";
import { machineStore } from "../kit/stores.ts";
import { startTeam } from "../kit/team.ts";

/** Wins a task, and leaves the store as if the daemon had died before the claim was on its disk. */
async function winAndForget(agent: Agent) {
  const { machine } = agent;
  const store = machineStore(machine);
  await withoutLimits(agent);
  const id = await addTask(machine.owner, "one");
  await machine.stopDaemon();
  copyFileSync(store, `${store}.earlier`);
  await agent.ok(["task", "claim", id]);
  await machine.stopDaemon();
  copyFileSync(`${store}.earlier`, store);
  return id;
}

test("a claim that is repeated after a crash wins, and does not lose to its first attempt", async () => {
  await using team = await startTeam("alice");
  const { alice, relay } = team;
  const id = await winAndForget(alice);
  process.kill(relay.pid, "SIGSTOP");
  await alice.machine.owner.ok(["team", "list"]);
  using socket = new OpenSocket(alice);
  const claim = socket.call("task claim", { id });
  await Bun.sleep(QUIET_MS);
  process.kill(relay.pid, "SIGCONT");
  expect(await claim).toMatchObject({ status: "won", holder_session_id: alice.id });
});

test("after a crash a winner is not told to stop work while the link is down", async () => {
  await using team = await startTeam("alice");
  const { alice, relay } = team;
  const id = await winAndForget(alice);
  await relay.kill();
  expect(await alice.fails(["task", "done", id])).toMatchObject({ code: "unavailable", retryable: true });
  await relay.start();
  await untilUp(alice);
  expect(await alice.ok(["task", "done", id])).toMatchObject({ state: "DONE" });
});
