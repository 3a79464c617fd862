import { expect, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "../../src/core/time.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { behindProxy, dropFrom, dropNextFrom } from "../kit/losses.ts";
import type { Agent } from "../kit/machine.ts";
import { editStore, secondDevice, untilListed } from "../kit/mail.ts";
import { asOwner, syncOf, untilUp } from "../kit/membership.ts";
import { startRelay } from "../kit/relay.ts";
import { column, machineStore } from "../kit/stores.ts";
import { startTeam, withToken } from "../kit/team.ts";

/** Bob reaches the relay through a proxy. */
async function startLossyTeam() {
  await using stack = new AsyncDisposableStack();
  const team = stack.use(await startTeam("alice", "bob"));
  const proxy = stack.use(await behindProxy(team.bob.machine, team.relay.url));
  const owned = stack.move();
  return { ...team, proxy, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

function untilGap(reader: Agent) {
  return eventually(async () => (await syncOf(reader)).alarms.join().includes("lost or withheld"), "the gap to show");
}

/** Bob has "second" behind a gap where "first" was, and Alice's daemon is not running. */
async function startOpenGap() {
  const team = await startLossyTeam();
  const { alice, bob, proxy } = team;
  await bob.machine.stopDaemon();
  void dropNextFrom(proxy, alice.machine);
  for (const body of ["first", "second"]) await alice.send("bob", body);
  await untilUp(alice);
  await alice.machine.stopDaemon();
  await untilGap(bob);
  return team;
}

test("mail arrives once and in order, though some is lost and some of the resend is lost too", async () => {
  await using team = await startLossyTeam();
  const { alice, bob, proxy } = team;
  await bob.machine.stopDaemon();
  dropFrom(proxy, alice.machine, (index) => [1, 4, 6].includes(index));
  const bodies = ["1", "2", "3", "4", "5", "6"];
  for (const body of bodies) await alice.send(body === "5" ? "all" : "bob", body);
  expect(await bob.nextBodies(bodies.length)).toEqual(bodies);
  await alice.send("bob", "7");
  expect(await bob.nextBodies()).toEqual(["7"]);
});

test("mail waits behind a gap across a restart, until its sender is back", async () => {
  await using team = await startOpenGap();
  const { alice, bob } = team;
  await bob.machine.killDaemon();
  await untilUp(bob);
  expect(await bob.read()).toEqual([]);
  await untilUp(alice);
  expect(await bob.nextBodies(2)).toEqual(["first", "second"]);
});

test("a gap that its sender does not fill holds up later mail for five minutes, and no longer", async () => {
  await using team = await startOpenGap();
  await editStore(team.bob.machine, "UPDATE gaps SET openedAt = openedAt - 5 * 60000");
  expect(await team.bob.nextBodies()).toEqual(["second"]);
});

test("a gap is given up when its sender leaves the team", async () => {
  await using team = await startLossyTeam();
  const { alice, bob, proxy } = team;
  await asOwner(alice, "team", "keeper", "bob");
  dropFrom(proxy, alice.machine, (index) => index !== 1);
  for (const body of ["first", "second"]) await alice.send("bob", body);
  await untilGap(bob);
  await asOwner(bob, "team", "revoke", "alice");
  expect(await bob.nextBodies()).toEqual(["second"]);
});

test("a machine restored from a backup gets new mail at once, though it now repeats its own numbers", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const [state, backup] = [bob.machine.state, join(bob.machine.root, "backup")];
  await bob.machine.stopDaemon();
  cpSync(state, backup, { recursive: true });
  await bob.machine.liftGuards();
  await alice.untilState((await alice.send("bob", "lost with the disk")).message_id, "delivered");
  for (let count = 0; count < 15; count++) await bob.send("alice", `note ${count}`);
  await alice.next(15);
  await untilUp(alice);
  await untilUp(bob);
  await bob.machine.stopDaemon();
  rmSync(state, { recursive: true });
  cpSync(backup, state, { recursive: true });

  await alice.send("bob", "after the restore");
  expect(await bob.nextBodies()).toEqual(["after the restore"]);
});

test("mail does not wait behind receipts that an earlier relay kept, though its sender has gone", async () => {
  await using team = await startTeam("alice", "bob");
  await using fresh = await startRelay();
  const { alice, bob, relay } = team;
  const { message_id } = await bob.send("alice", "seen?");
  await bob.untilState(message_id, "delivered");
  await bob.machine.stopDaemon();
  await alice.next();
  const sent = () => column<number>(machineStore(alice.machine), "SELECT sum(sent) FROM devices")[0];
  await eventually(() => sent() >= 2, "both receipts to have left");
  await relay.kill();
  await alice.machine.owner.ok(["team", "move", fresh.url], withToken);
  await untilUp(alice, fresh.url);
  await alice.send("bob", "on the new relay");
  await alice.machine.stopDaemon();
  await asOwner(bob, "team", "move", fresh.url);
  expect(await bob.nextBodies()).toEqual(["on the new relay"]);
});

test("a lost withdrawal is sent again, though no other mail follows", async () => {
  await using team = await startLossyTeam();
  const { alice, bob, proxy } = team;
  const { message_id } = await alice.send("bob", "never mind");
  await alice.untilState(message_id, "delivered");
  void dropNextFrom(proxy, alice.machine);
  await alice.ok(["message", "withdraw", message_id]);
  await bob.machine.owner.untilState(message_id, "withdrawn");
  expect(await bob.read()).toEqual([]);
});

test("a lost receipt is sent again once the gap shows", async () => {
  await using team = await startLossyTeam();
  const { alice, bob, proxy } = team;
  const { message_id } = await bob.send("alice", "seen?");
  await bob.untilState(message_id, "delivered");
  const dropped = dropNextFrom(proxy, alice.machine);
  await alice.next();
  await dropped;
  await alice.send("bob", "any other mail");
  await bob.untilState(message_id, "shown");
});

test("mail to all is sent again to a member's second device, though the first has confirmed it", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await using laptop = await secondDevice(bob.machine);
  const second = await laptop.session("second");
  using proxy = await behindProxy(laptop, team.relay.url);
  void dropNextFrom(proxy, alice.machine);
  await alice.send("all", "to every machine");
  expect(await bob.nextBodies()).toEqual(["to every machine"]);
  expect(await second.nextBodies()).toEqual(["to every machine"]);
  expect(await bob.read()).toEqual([]);
});

test("a machine that has slept for a night catches up in order, and is listed again", async () => {
  await using team = await startLossyTeam();
  const { alice, bob, proxy } = team;
  const clock = await startWithClock(bob.machine);
  await untilUp(bob);
  const { pid } = await asOwner(bob, "daemon", "status");
  process.kill(pid, "SIGSTOP");
  try {
    proxy.cut();
    for (const body of ["evening", "morning"]) await alice.send(bob.id, body);
    clock.advance(10 * HOUR);
  } finally {
    process.kill(pid, "SIGCONT");
  }
  expect(await bob.nextBodies(2)).toEqual(["evening", "morning"]);
  await untilListed(alice, bob);
});
