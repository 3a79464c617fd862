import { expect, test } from "bun:test";
import { caughtUp } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { ageMail, secondDevice, startSessions } from "../kit/mail.ts";
import { untilProblem } from "../kit/membership.ts";
import { startTeam } from "../kit/team.ts";

test("a message is accepted while its recipient is away, and its receipts wake nobody", async () => {
  await using team = await startTeam("alice", "bob");
  await team.bob.machine.stopDaemon();
  const { message_id } = await team.alice.send("bob", "hello");
  expect(await team.alice.stateOf(message_id)).toBe("accepted");
  await team.bob.ok(["whoami"]);
  await team.alice.untilState(message_id, "delivered");
  await team.bob.next();
  await team.alice.untilState(message_id, "shown");
  expect(await team.alice.ok(["inbox", "wait", "--timeout", "0"])).toEqual({ unread: 0, timed_out: true });
});

test("a member's other device sees their mail and its state, and delivers none of it", async () => {
  await using team = await startTeam("alice", "bob");
  await using laptop = await secondDevice(team.alice.machine);
  const bystander = await laptop.session("laptop");
  const { message_id } = await team.alice.send("bob", "question");
  await team.bob.next();
  await team.bob.send(team.alice.id, "answer", "--reply-to", message_id);
  const states = async () => (await laptop.owner.ok(["log"])).messages.map(({ state }) => state).join();
  await eventually(async () => (await states()) === "answered,delivered", "the states on the second device");
  expect(await bystander.read()).toEqual([]);
});

test("a sender's own follow-up answers nothing", async () => {
  await using local = await startSessions("one", "two");
  const { message_id } = await local.one.send("two", "question");
  await local.one.send("two", "one more thing", "--reply-to", message_id);
  expect(await local.one.stateOf(message_id)).toBe("delivered");
});

test("only its sender can withdraw a message, and only until it is shown", async () => {
  await using local = await startSessions("one", "two");
  const { one, two } = local;
  const [wrong, right] = [await one.send("two", "wrong"), await one.send("two", "right")];
  expect((await two.fails(["message", "withdraw", wrong.message_id])).code).toBe("unauthorized");
  expect((await one.ok(["message", "withdraw", wrong.message_id])).state).toBe("withdrawn");
  expect(await two.nextBodies()).toEqual(["right"]);
  expect((await two.fails(["message", "show", wrong.message_id])).code).toBe("not_found");
  expect((await one.fails(["message", "withdraw", right.message_id])).code).toBe("conflict");
});

test("a withdrawal crosses the relay, but shown overrides one that comes late", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const [early, late] = [await alice.send("bob", "early"), await alice.send("bob", "late")];
  await alice.untilState(late.message_id, "delivered");
  await alice.ok(["message", "withdraw", early.message_id]);
  await bob.machine.owner.untilState(early.message_id, "withdrawn");
  await team.relay.kill();
  expect(await bob.nextBodies()).toEqual(["late"]);
  expect((await alice.ok(["message", "withdraw", late.message_id])).state).toBe("withdrawn");
  await team.relay.start();
  await alice.untilState(late.message_id, "shown");
  expect(await alice.stateOf(early.message_id)).toBe("withdrawn");
});

test("mail to all is withdrawn from those who have not seen it", async () => {
  await using local = await startSessions("one", "quick", "slow");
  const { message_id } = await local.one.send("all", "wrong branch");
  await local.quick.next();
  await local.one.untilState(message_id, "shown");
  expect((await local.one.ok(["message", "withdraw", message_id])).state).toBe("shown");
  expect(await local.slow.read()).toEqual([]);
});

test("mail that is undelivered for 30 days expires, and its sender is told once", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await bob.machine.stopDaemon();
  const old = await alice.send("bob", "old");
  await ageMail(alice.machine, 2);
  const younger = await alice.send("bob", "younger");
  await ageMail(alice.machine, 29);
  await alice.untilState(old.message_id, "expired");
  expect(await alice.stateOf(younger.message_id)).toBe("accepted");
  await alice.ok(["sync", "status"]);
  await alice.machine.stopDaemon();
  expect(await alice.nextBodies()).toEqual([expect.stringContaining(`${old.message_id} ("note") reached nobody`)]);
  await alice.ok(["sync", "status"]);
  await bob.machine.owner.ok(["sync", "status"]);
  await eventually(async () => (await bob.machine.owner.ok(["log"])).messages[0]?.state === "expired", "the expiry");
  expect(await bob.nextBodies()).toEqual(["younger"]);
});

test("mail that was delivered while its sender was away for a month does not expire", async () => {
  await using team = await startTeam("alice", "bob");
  await using witness = await secondDevice(team.alice.machine);
  await team.bob.machine.stopDaemon();
  const { message_id } = await team.alice.send("bob", "before my leave");
  await ageMail(team.alice.machine, 31);
  await team.bob.ok(["inbox", "wait"]);
  await witness.owner.untilState(message_id, "delivered");
  await team.bob.send(team.alice.id, "welcome back");
  await team.alice.untilState(message_id, "delivered");
  expect(await team.alice.nextBodies()).toEqual(["welcome back"]);
});

test("nor does it expire if its sender comes back with the link down", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob, relay } = team;
  await bob.machine.stopDaemon();
  const { message_id } = await alice.send("bob", "before my leave");
  await ageMail(alice.machine, 31);
  await bob.ok(["inbox", "wait"]);
  await relay.kill();
  await untilProblem(alice, "unavailable");
  expect(await alice.stateOf(message_id)).toBe("accepted");
  await relay.start();
  await alice.untilState(message_id, "delivered");
  expect(await alice.read()).toEqual([]);
});

test("a last message reaches a reader who was away, though its sender has left since", async () => {
  await using team = await startTeam("alice", "bob");
  await team.alice.machine.stopDaemon();
  await team.bob.untilState((await team.bob.send("alice", "goodbye")).message_id, "accepted");
  await team.bob.machine.owner.ok(["team", "leave"]);
  expect(await team.alice.nextBodies()).toEqual(["goodbye"]);
});

test("a sender is told of its recipient's pause, and all that waits for a member who closes is refused", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const untilBobIs = (status: string) =>
    eventually(async () => (await alice.run(["board"])).stdout.includes(status), `bob to show as ${status}`);
  await bob.ok(["session", "end"]);
  const forNextSession = await alice.send("bob", "one");
  await alice.untilState(forNextSession.message_id, "delivered");
  await bob.machine.owner.ok(["pause"]);
  await untilBobIs("PAUSE");
  const forResume = await alice.send("bob", "two");
  await alice.untilState(forResume.message_id, "delivered");
  await bob.machine.owner.ok(["close"]);
  await untilBobIs("LEFT");
  await bob.machine.stopDaemon();
  const late = await alice.send("bob", "three");
  await caughtUp(bob.machine.owner);
  for (const { message_id } of [forNextSession, forResume, late]) await alice.untilState(message_id, "refused");
  expect(await alice.nextBodies(3)).toEqual(Array(3).fill(expect.stringContaining("was refused")));
  expect(forResume.note).toBe("bob is paused: it waits until they resume.");
  expect(late).toMatchObject({ note: expect.stringMatching(/^bob has closed/), next: "Do not send it again or poll." });
});

test("mail that is unread or held on a device that is then revoked is refused, and its sender is told once", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const sent = async (address: string, state: string) => {
    const { message_id } = await alice.send(address, `to ${address}, ${state}`);
    if (state === "shown") await bob.next();
    await alice.untilState(message_id, state);
    return message_id;
  };
  const shown = await sent("bob", "shown");
  const unshown = [await sent("bob", "delivered"), await sent("all", "delivered")];
  await bob.machine.owner.ok(["policy", "set", "hold"]);
  unshown.push(await sent("bob", "held"));

  await alice.machine.owner.ok(["team", "revoke", "bob"]);
  const [notice, ...more] = await alice.nextBodies();
  expect(more).toEqual([]);
  expect(notice.match(/m_\w+/g)).toEqual(unshown);
  for (const id of unshown) expect(await alice.stateOf(id)).toBe("refused");
  expect(await alice.stateOf(shown)).toBe("shown");
  await untilProblem(bob, "unauthorized");
  expect(await bob.read()).toEqual([]);
  expect((await bob.machine.owner.ok(["cards"])).cards).toEqual([]);
});

test("mail counts as shown once its recipient has printed it whole, and not when anyone else has", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const [first, second] = [
    (await alice.send("bob", "first")).message_id,
    (await alice.send("bob", "second")).message_id,
  ];
  await alice.untilState(second, "delivered");
  await bob.machine.owner.ok(["log", "--full"]);
  await bob.run(["log"]);
  await bob.run(["message", "show", first]);
  await alice.untilState(first, "shown");
  expect(await alice.stateOf(second)).toBe("delivered");
  await bob.run(["log", "--full"]);
  await alice.untilState(second, "shown");
  expect(await bob.nextBodies(2)).toEqual(["first", "second"]);
});
