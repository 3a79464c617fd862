import { expect, test } from "bun:test";
import { parseEvent } from "../../src/core/event.ts";
import { behindProxy, dropNextFrom } from "../kit/losses.ts";
import { editStore } from "../kit/mail.ts";
import { asOwner, syncOf, untilUp } from "../kit/membership.ts";
import { deviceOf } from "../kit/stores.ts";
import { startTeam } from "../kit/team.ts";

const BODIES = ["1", "2", "3"];

/** Alice has queued three messages while the relay is down. `pieces` fills with the size of each event that Bob gets. */
async function startBacklog() {
  await using stack = new AsyncDisposableStack();
  const team = stack.use(await startTeam("alice", "bob"));
  const proxy = stack.use(await behindProxy(team.bob.machine, team.relay.url));
  await untilUp(team.alice);
  await team.relay.kill();
  for (const body of BODIES) await team.alice.send("bob", body);

  const pieces: number[] = [];
  const { device } = deviceOf(team.alice.machine).identity;
  proxy.events((events) => {
    for (const { author, body } of events.map(parseEvent))
      if (author === device && body.kind === "mail") pieces.push(body.pieces ?? 1);
    return events;
  });
  const owned = stack.move();
  return { ...team, proxy, pieces, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

test("mail that waits for one audience travels as one event, and leaves no gap in the numbering", async () => {
  await using team = await startBacklog();
  const { alice, bob, relay, pieces } = team;
  await relay.start();
  expect(await bob.nextBodies(3)).toEqual(BODIES);
  expect(pieces[0]).toBe(3);
  await alice.send("bob", "4");
  expect(await bob.nextBodies()).toEqual(["4"]);
  expect((await syncOf(bob)).alarms).toEqual([]);
});

test("a lost parcel is missed whole, and sent again in order", async () => {
  await using team = await startBacklog();
  const { alice, bob, relay, proxy } = team;
  const dropped = dropNextFrom(proxy, alice.machine);
  await relay.start();
  await dropped;
  await alice.send("bob", "4");
  expect(await bob.nextBodies(4)).toEqual([...BODIES, "4"]);
  expect((await syncOf(bob)).alarms.join()).toContain("lost or withheld 3 events");
});

test("a malformed piece spoils none of the others, and the owner hears of it", async () => {
  await using team = await startBacklog();
  const { alice, bob, relay, pieces } = team;
  const spoil = "UPDATE outbox SET content = json_set(content, '$.priority', 7) WHERE content ->> 'body' = '2'";
  await editStore(alice.machine, spoil);
  await relay.start();
  await untilUp(alice);
  expect((await bob.nextBodies(2)).slice(0, 2)).toEqual(["1", "3"]);
  expect(pieces[0]).toBe(3);
  expect(JSON.stringify((await asOwner(bob, "cards")).notices)).toContain("does not follow the protocol");
});

test("a device that has not said that it reads parcels gets each piece alone", async () => {
  await using team = await startBacklog();
  const { alice, bob, relay, pieces } = team;
  await bob.machine.stopDaemon();
  await editStore(alice.machine, "UPDATE devices SET parcels = 0");
  await relay.start();
  await alice.untilState((await alice.send("bob", "4")).message_id, "accepted");
  expect(await bob.nextBodies(4)).toEqual([...BODIES, "4"]);
  expect(new Set(pieces)).toEqual(new Set([1]));
});
