import { expect, test } from "bun:test";
import { pair, principalOf } from "../../src/core/membership.ts";
import { eventually } from "../kit/eventually.ts";
import { behindProxy, dropNextFrom } from "../kit/losses.ts";
import { type Agent, Machine } from "../kit/machine.ts";
import { editStore, logged, secondDevice } from "../kit/mail.ts";
import { asOwner, syncOf, untilUp } from "../kit/membership.ts";
import { column, deviceOf, machineStore } from "../kit/stores.ts";
import { admit, startTeam } from "../kit/team.ts";

test("a last message to all that one member never got is sent again, and nobody gets it twice", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob, carol } = team;
  using proxy = await behindProxy(bob.machine, team.relay.url);
  const dropped = dropNextFrom(proxy, alice.machine);
  await alice.send("all", "the last word");
  await dropped;
  expect(await bob.nextBodies()).toEqual(["the last word"]);
  expect(await carol.nextBodies()).toEqual(["the last word"]);
  expect(await carol.read()).toEqual([]);
});

test("mail to all that is sent again reaches nobody who joined after it was written", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await bob.machine.stopDaemon();
  await alice.send("all", "before carol came");
  await using newcomer = new Machine();
  await admit(alice.machine, "carol", newcomer);
  const carol = await newcomer.session("carol-agent");

  // A backend that this device has not seen before gets all that is unconfirmed.
  await editStore(alice.machine, "UPDATE teams SET backend = NULL");
  await untilUp(alice);
  await alice.send("carol", "welcome");
  expect(await carol.nextBodies()).toEqual(["welcome"]);
  expect(await bob.nextBodies()).toEqual(["before carol came"]);
});

/** Alice's message waits for Bob on his first machine. His laptop is behind a proxy, and has no session yet. */
async function startWaitingMail() {
  await using stack = new AsyncDisposableStack();
  const { alice, bob, relay } = stack.use(await startTeam("alice", "bob"));
  const laptop = stack.use(await secondDevice(bob.machine));
  const proxy = stack.use(await behindProxy(laptop, relay.url));
  await bob.ok(["session", "end"]);
  const { message_id } = await alice.send("bob", "for whoever is there");
  await alice.untilState(message_id, "delivered");
  await laptop.owner.untilState(message_id, "delivered");
  const owned = stack.move();
  return { alice, bob, laptop, proxy, message_id, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

function untilUnread(agent: Agent) {
  return agent.ok(["inbox", "wait", "--timeout", "30"]).then(({ unread }) => expect(unread).toBe(1));
}

test("a forward that the relay lost is sent again, though no other mail follows", async () => {
  await using setting = await startWaitingMail();
  const { alice, bob, laptop, proxy, message_id } = setting;
  const dropped = dropNextFrom(proxy, bob.machine);
  const successor = await laptop.session("successor");
  await dropped;
  expect(await successor.nextBodies()).toEqual(["for whoever is there"]);
  await alice.untilState(message_id, "shown");
});

test("a forward that is replayed after the mail moved back does not deliver it on both machines", async () => {
  await using setting = await startWaitingMail();
  const { bob, laptop, proxy } = setting;
  const recorded = proxy.once("mail", (event) => [event]);
  const passing = await laptop.session("passing");
  await untilUnread(passing);
  await passing.ok(["session", "end"]);
  const holder = await bob.machine.session("holder");
  await untilUnread(holder);

  const forward = await recorded;
  const { repeats_dropped: before } = await syncOf(passing);
  const late = await laptop.session("late");
  void proxy.once("mail", (event) => [forward, event]);
  await holder.send(late.id, "after the replay");
  expect(await late.nextBodies()).toEqual(["after the replay"]);
  expect((await syncOf(late)).repeats_dropped).toBeGreaterThan(before);
  expect(await holder.nextBodies()).toEqual(["for whoever is there"]);
});

test("a forward neither puts words in another member's mouth, nor takes their mail away", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob, carol } = team;
  const [alices, bobs, carols] = [alice, bob, carol].map(({ machine }) => deviceOf(machine).identity.device);
  const { message_id } = await alice.send("bob", "the real one");
  const forward = (id: string, device: string) => ({
    type: "forward",
    author: alices,
    hop: 1,
    letter: {
      ...{ type: "message", id, thread: id, replyTo: null, summary: "note", body: "made up" },
      ...{ priority: "normal", sentAt: Date.now(), depth: 0, progress: "none" },
      from: { session: alice.id, name: "alice-agent", bot: null, person: true },
      to: { kind: "bot", device, name: "" },
    },
  });
  const forgeries = [
    [bobs, forward("m_000000000000000001", bobs)],
    [alices, forward(message_id, carols)],
  ] as const;
  for (const [index, [reader, content]] of forgeries.entries()) {
    const audience = pair(principalOf(carols), principalOf(reader));
    const values = `'e_${String(index).repeat(16)}', 'mail', '${audience}', NULL, 0, '${JSON.stringify(content)}'`;
    await editStore(carol.machine, `INSERT INTO outbox SELECT NULL, id, ${values} FROM teams WHERE NOT personal`);
  }
  await carol.send("all", "after the forgeries");

  expect(await alice.nextBodies()).toEqual(["after the forgeries"]);
  expect(column(machineStore(alice.machine), "SELECT count(*) FROM parked")).toEqual([0]);
  expect(await bob.nextBodies(2)).toEqual(["the real one", "after the forgeries"]);
  await alice.untilState(message_id, "shown");
  expect(await logged(bob.machine.owner)).not.toContain("made up");
  await eventually(
    async () => (await asOwner(bob, "cards")).notices.some(({ text }) => text.includes("does not follow the protocol")),
    "bob's owner to be told",
  );
});
