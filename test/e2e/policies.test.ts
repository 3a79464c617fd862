import { expect, test } from "bun:test";
import { HOUR } from "../../src/core/time.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import type { Machine } from "../kit/machine.ts";
import { logged, openCards, secondDevice, startSessions } from "../kit/mail.ts";
import { startTeam } from "../kit/team.ts";

async function onlyCard(machine: Machine) {
  await eventually(async () => (await openCards(machine)).length > 0, "a card");
  const cards = await openCards(machine);
  expect(cards).toHaveLength(1);
  return cards[0].card_id;
}

test("held mail is hidden from agents, outlasts a restart, and arrives when the owner releases it", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await bob.machine.owner.ok(["policy", "set", "hold"]);
  const { message_id } = await alice.send("bob", "run the migration");
  await alice.untilState(message_id, "held");
  expect([await bob.read(), await logged(bob), await logged(bob, "--search", "migration")]).toEqual([[], [], []]);
  expect((await bob.ok(["cards"])).cards).toEqual([]);
  expect((await bob.fails(["message", "show", message_id])).code).toBe("not_found");
  expect((await bob.fails(["message", "release", message_id])).code).toBe("unauthorized");
  await bob.machine.killDaemon();
  (await startWithClock(bob.machine)).advance(HOUR);
  await bob.machine.owner.ok(["approve", await onlyCard(bob.machine)]);
  await alice.untilState(message_id, "delivered");
  expect(await bob.nextBodies()).toEqual(["run the migration"]);
});

test("releasing all delivers in order, but not what was withdrawn or declined", async () => {
  await using local = await startSessions("one", "two");
  const { one, two, machine } = local;
  await two.ok(["policy", "set", "hold", "--session", two.id]);
  const declined = await one.send("two", "declined");
  expect(declined.note).toContain("held");
  await machine.owner.ok(["decline", await onlyCard(machine)]);
  const sent = [await one.send("two", "a"), await one.send("two", "withdrawn"), await one.send("two", "b")];
  await one.ok(["message", "withdraw", sent[1].message_id]);
  await machine.owner.ok(["message", "release", "--all"]);
  expect(await two.nextBodies(2)).toEqual(["a", "b"]);
  expect(await openCards(machine)).toEqual([]);
  expect(await one.stateOf(declined.message_id)).toBe("refused");
  expect(await one.nextBodies()).toEqual([expect.stringContaining("declined it")]);
});

test("refused mail is reported to its sender, and a member's rule is an exception to the team's", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { owner } = team.bob.machine;
  await owner.ok(["policy", "set", "refuse"]);
  await owner.ok(["policy", "set", "accept", "--member", "carol"]);
  const { message_id } = await team.alice.send("bob", "from alice");
  await team.carol.send("bob", "from carol");
  await team.alice.untilState(message_id, "refused");
  const [notice] = await team.alice.next();
  expect(notice.frame).toContain('sender="brigade"');
  expect(notice.body).toContain(`${message_id} ("note") to bob was refused`);
  expect(await team.bob.nextBodies()).toEqual(["from carol"]);
});

test("an agent can tighten a rule, and needs a card for anything else", async () => {
  await using local = await startSessions("one");
  const set = (...rule: string[]) => local.one.try(["policy", "set", ...rule]);
  expect((await set("accept", "--session", local.one.id)).exit).toBe(13);
  expect([(await set("hold")).exit, (await set("refuse")).exit]).toEqual([0, 0]);
  for (const rule of [["hold"], ["default"], ["hold", "--session", local.one.id]])
    expect((await set(...rule)).exit).toBe(13);
  expect((await local.one.ok(["policy", "list"])).rules).toEqual([{ scope: "from the team", policy: "refuse" }]);
});

test("mail to all that one member declines is not refused while another may take it", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob, carol } = team;
  await carol.machine.stopDaemon();
  await bob.machine.owner.ok(["policy", "set", "hold"]);
  const { message_id } = await alice.send("all", "freeze");
  await bob.machine.owner.ok(["decline", await onlyCard(bob.machine)]);
  expect(await alice.nextBodies()).toEqual([expect.stringContaining("to bob was refused")]);
  expect(await alice.ok(["message", "show", message_id])).toMatchObject({
    state: "accepted",
    recipients: { bob: "refused" },
  });
  expect(await carol.nextBodies()).toEqual(["freeze"]);
  await alice.untilState(message_id, "shown");
  expect(await bob.read()).toEqual([]);
});

test("mail to all is refused by no member whose other device has taken it", async () => {
  await using team = await startTeam("alice", "bob");
  await using laptop = await secondDevice(team.bob.machine);
  const careful = await laptop.session("careful");
  await laptop.owner.ok(["policy", "set", "hold"]);
  const { message_id } = await team.alice.send("all", "freeze");
  await team.alice.untilState(message_id, "delivered");
  await laptop.owner.ok(["decline", await onlyCard(laptop)]);
  await careful.send(team.alice.id, "after the decline");
  expect(await team.alice.nextBodies()).toEqual(["after the decline"]);
  expect((await team.alice.ok(["message", "show", message_id])).recipients).toEqual({ bob: "delivered" });
  expect(await careful.read()).toEqual([]);
});

test("released mail to all reaches the session that held it, not one that refuses, and none twice", async () => {
  await using local = await startSessions("one", "open", "holding", "refusing");
  const { open, holding, refusing, machine } = local;
  await holding.ok(["policy", "set", "hold", "--session", holding.id]);
  await refusing.ok(["policy", "set", "refuse", "--session", refusing.id]);
  await local.one.send("all", "freeze");
  expect(await holding.read()).toEqual([]);
  await machine.owner.ok(["approve", await onlyCard(machine)]);
  for (const session of [open, holding]) expect(await session.nextBodies()).toEqual(["freeze"]);
  expect(await refusing.read()).toEqual([]);
});

test("mail that passes to the next session in a role meets that session's rule", async () => {
  await using local = await startSessions("one");
  const { machine } = local;
  const [first, next] = [await machine.session("a", { bot: "ci" }), await machine.session("b", { bot: "ci" })];
  await next.ok(["policy", "set", "hold", "--session", next.id]);
  const { message_id } = await local.one.send(`${(await next.ok(["whoami"])).handle}/ci`, "deploy");
  await first.ok(["session", "end"]);
  expect([await next.read(), await logged(next)]).toEqual([[], []]);
  await machine.owner.ok(["message", "release", message_id]);
  expect(await next.nextBodies()).toEqual(["deploy"]);
});
