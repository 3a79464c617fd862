import { expect, test } from "bun:test";
import { appendFileSync, existsSync } from "node:fs";
import { DAY } from "../../src/core/time.ts";
import { startWithClock } from "../kit/clock.ts";
import { offeredTo, place, sendFile } from "../kit/files.ts";
import { behindProxy } from "../kit/losses.ts";
import type { Machine } from "../kit/machine.ts";
import { ageMail, logged, openCards, startSessions } from "../kit/mail.ts";
import { startStandIn } from "../kit/stand-in.ts";
import { column, machineStore } from "../kit/stores.ts";
import { startTeam } from "../kit/team.ts";

/** This also clears at once. */
function retain({ owner }: Machine, days: string) {
  return owner.ok(["config", "set", "retention-days", days]);
}

test("mail is kept for good by default, and under a retention only what is finished and old goes", async () => {
  await using local = await startSessions("one", "two", "away", "guarded");
  const { one, two, away, guarded, machine } = local;
  await machine.owner.ok(["policy", "set", "hold", "--session", guarded.id]);
  await one.send("away", "old and unread");
  await one.send("guarded", "old and held");
  await one.send("two", "old and read");
  await two.next();
  expect(await logged(machine.owner, "--search", "old")).toHaveLength(3);
  await ageMail(machine, 400);
  await retain(machine, "off");
  expect(await logged(machine.owner)).toHaveLength(3);
  expect((await machine.owner.fails(["config", "set", "retention-days", "7"])).message).toContain("from 30");

  await retain(machine, "30");
  expect(await logged(machine.owner)).toEqual(["old and unread", "old and held"]);
  expect(column(machineStore(machine), "SELECT count(*) FROM search WHERE search MATCH 'old'")).toEqual([2]);
  expect(await away.nextBodies()).toEqual(["old and unread"]);
  await machine.owner.ok(["message", "release", "--all"]);
  expect(await guarded.nextBodies()).toEqual(["old and held"]);

  // The cursor from before still holds, and new mail that takes the old one's number is found under its own words.
  await one.send("two", "brand new");
  expect(await two.nextBodies()).toEqual(["brand new"]);
  expect(await logged(two, "--search", "brand")).toEqual(["brand new"]);
  expect(await logged(two, "--search", "old")).toEqual([]);
  await retain(machine, "30");
  expect(await logged(machine.owner)).toEqual(["brand new"]);
});

test("a retention deletes the fetched files of old mail, but not one that was edited", async () => {
  await using local = await startSessions("one", "two");
  const paths: string[] = [];
  for (const name of ["kept.txt", "gone.txt"]) {
    place(local.one, name, "content");
    await sendFile(local.one, "two", name);
    paths.push((await local.two.ok(["file", "get", await offeredTo(local.two)])).path);
  }
  appendFileSync(paths[0], ", and my notes");
  await ageMail(local.machine, 31);
  await retain(local.machine, "30");
  expect(paths.map(existsSync)).toEqual([true, false]);
  expect((await local.machine.owner.ok(["file", "list"])).files).toEqual([]);
});

test("a relay cannot deliver pruned mail a second time", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  using proxy = await behindProxy(bob.machine, team.relay.url);
  const recorded = proxy.once("mail", (event) => [event]);
  await alice.send("bob", "only once");
  await bob.next();
  const replay = await recorded;
  const clock = await startWithClock(bob.machine);
  clock.advance(31 * DAY);
  await retain(bob.machine, "30");
  expect(await logged(bob)).toEqual([]);

  void proxy.once("mail", (event) => [replay, event]);
  await alice.send("bob", "after the replay");
  expect(await bob.nextBodies()).toEqual(["after the replay"]);
});

test("old bookkeeping goes by itself, but not an open card or a session that has mail", async () => {
  await using local = await startSessions("script");
  const { script, machine } = local;
  const clock = await startWithClock(machine);
  const [silent, written] = [await startStandIn(machine), await startStandIn(machine)];
  await script.send(written.id, "for when you are back");
  const ask = async (key: string) => (await script.fails(["config", "set", key, "off"])).card_id;
  const [closed, open] = [await ask("guards"), await ask("notifications")];
  await machine.owner.ok(["decline", closed]);
  for (const harness of [silent, written]) await harness.hook("SessionEnd");

  clock.advance(91 * DAY);
  await retain(machine, "off");
  expect((await machine.owner.fails(["approve", closed])).code).toBe("not_found");
  expect(await openCards(machine)).toMatchObject([{ card_id: open }]);
  const { sessions } = await machine.owner.ok(["sessions", "--all"]);
  expect(sessions.map(({ session_id }) => session_id)).toContainAllValues([script.id, written.id]);
});

test("a retention keeps a flood that is still held", async () => {
  await using local = await startSessions("one", "guarded");
  const { one, guarded, machine } = local;
  await guarded.ok(["policy", "set", "hold", "--session", guarded.id]);
  const bodies = Array.from({ length: 7 }, (_, number) => `held ${number}`);
  for (const body of bodies) await one.send("guarded", body);
  await ageMail(machine, 400);
  await retain(machine, "30");
  await machine.owner.ok(["message", "release", "--all"]);
  expect(await guarded.nextBodies(7)).toEqual(bodies);
});
