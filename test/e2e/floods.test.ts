import { expect, test } from "bun:test";
import { Caller } from "../../bench/caller.ts";
import { untilNotice } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import type { Actor } from "../kit/machine.ts";
import { startTeam } from "../kit/team.ts";

const cardsOf = async ({ machine }: Actor) => (await machine.owner.ok(["cards"])).cards;
const untilFlood = (actor: Actor, count: number) =>
  eventually(
    async () => (await cardsOf(actor)).find(({ action }) => action.startsWith(`Release ${count} more held`)),
    `a card for ${count} messages`,
  );

test("a sender's flood is one card, which answers exactly the messages that it was raised for", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob, carol } = team;
  const { owner } = bob.machine;
  await owner.ok(["policy", "set", "hold"]);
  const ids = [];
  for (let number = 0; number < 8; number++) ids.push((await alice.send("bob", `${number}`)).message_id);
  const outdated = await untilFlood(bob, 3);
  await carol.untilState((await carol.send("bob", "apart")).message_id, "held");
  await alice.ok(["message", "withdraw", ids[6]]);
  for (const body of ["8", "9"]) await alice.untilState((await alice.send("bob", body)).message_id, "held");
  await bob.machine.killDaemon();
  const { card_id } = await untilFlood(bob, 4);
  expect(await cardsOf(bob)).toHaveLength(5 + 1 + 1);
  expect((await owner.fails(["approve", outdated.card_id])).code).toBe("conflict");

  await owner.ok(["approve", card_id]);
  expect(await bob.nextBodies(4)).toEqual(["5", "7", "8", "9"]);
  const late = await alice.send("bob", "late");
  await owner.ok(["decline", (await untilFlood(bob, 1)).card_id]);
  await alice.untilState(late.message_id, "refused");
  expect(await alice.stateOf(ids[0])).toBe("held");
});

test("past a bound a flood is refused with one line for the owner, and what is held can all be released", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const { owner } = bob.machine;
  await alice.machine.liftGuards();
  await owner.ok(["policy", "set", "hold"]);
  using caller = await Caller.open({ home: alice.machine.state, session: alice.id });
  for (let number = 0; number < 505; number++) await caller.call("send", { address: "bob", summary: "x", body: "x" });
  for (const body of ["one", "two"]) await alice.untilState((await alice.send("bob", body)).message_id, "refused");
  await untilFlood(bob, 500);
  await untilNotice(bob, "More came from alice than can be held");
  expect(await owner.ok(["cards"])).toMatchObject({ cards: { length: 6 }, notices: { length: 1 } });
  expect((await owner.ok(["message", "release", "--all"])).released).toHaveLength(505);
  await eventually(async () => (await cardsOf(bob)).length === 0, "the cards to go");
});
