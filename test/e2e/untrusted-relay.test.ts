import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { parseEvent, sealingContext } from "../../src/core/event.ts";
import { keyName, unseal } from "../../src/crypto/seal.ts";
import { eventually } from "../kit/eventually.ts";
import type { Agent, Machine } from "../kit/machine.ts";
import { asOwner, standings, syncOf, untilProblem, untilUp } from "../kit/membership.ts";
import { RelayProxy } from "../kit/proxy.ts";
import { RelayProcess, startRelay } from "../kit/relay.ts";
import { appendAs, column, copyData, deviceOf, machineStore, relayStore } from "../kit/stores.ts";
import { startMembers, startTeam, withToken } from "../kit/team.ts";

/** Bob reaches the relay through a proxy, and Alice directly. */
async function startProxiedTeam() {
  const team = await startTeam("alice", "bob");
  const proxy = new RelayProxy(team.relay.url);
  await asOwner(team.bob, "team", "move", proxy.url);
  const dispose = () => team[Symbol.asyncDispose]().finally(() => proxy[Symbol.dispose]());
  return { ...team, proxy, [Symbol.asyncDispose]: dispose };
}

async function expectAlarm(agent: Agent, words: string) {
  const alarm = await eventually(
    async () => (await syncOf(agent)).alarms.find((text: string) => text.includes(words)),
    async () => `no alarm says "${words}": ${JSON.stringify(await syncOf(agent))}`,
  );
  expect((await asOwner(agent, "cards")).notices).toContainEqual(expect.objectContaining({ text: alarm }));
}

/** What a machine's keys open of all that the relay stores, trying every key on every event. */
async function readableBy(machine: Machine, relay: RelayProcess) {
  const { team, identity } = deviceOf(machine);
  const keys = column<Uint8Array>(machineStore(machine), "SELECT secret FROM keys WHERE secret IS NOT NULL");
  const stored = "SELECT event FROM log UNION ALL SELECT event FROM mail UNION ALL SELECT event FROM slots";
  const events = column(relayStore(relay), stored).flatMap((text) => parseEvent(text) ?? []);
  const minted = events.flatMap(({ body }) => (body.kind === "key" ? [body] : []));
  for (const { wraps, previous } of minted.toReversed()) {
    const unwrapped = await Promise.all(Object.values(wraps).map((wrap) => identity.unwrap(team, wrap)));
    keys.push(...unwrapped.filter((key) => !!key));
    keys.push(...keys.flatMap((key) => unseal(key, `brigade/1/previous\n${team}`, previous ?? "") ?? []));
  }
  const open = (event, key) => unseal(key, sealingContext(team, event), event.body.content?.sealed ?? "") ?? [];
  return events.flatMap((event) => keys.flatMap((key) => open(event, key))).join("\n");
}

test("no file of the relay holds a body, summary, session, doing line, bot or machine name", async () => {
  await using team = await startTeam("alice", "bob");
  await team.bob.machine.stopDaemon();
  const agent = await team.alice.machine.session("needle-session", { bot: "needle-bot" });
  await agent.ok(["doing", "needle-doing"]);
  for (const address of ["bob", "all"]) {
    await agent.ok(["send", address, "--summary", "needle-summary"], { stdin: "needle-body" });
  }
  const needles = ["session", "bot", "doing", "summary", "body"].map((what) => `needle-${what}`);
  await eventually(async () => {
    const opened = await readableBy(team.alice.machine, team.relay);
    return needles.every((needle) => opened.includes(needle));
  }, "the relay to store it all");
  await team.relay.kill();

  const disk = Buffer.concat(readdirSync(team.relay.data).map((file) => readFileSync(join(team.relay.data, file))));
  expect(disk.includes('"kind":"mail"')).toBe(true);
  for (const needle of [...needles, `"${hostname()}"`, agent.id]) expect(disk.includes(needle)).toBe(false);
  const decoded = (disk.toString("latin1").match(/[\w-]{40,}/g) ?? []).map((run) => Buffer.from(run, "base64url"));
  expect(Buffer.concat(decoded).includes("needle")).toBe(false);
});

test.each([
  [
    "content",
    (event: string) => event.replace(/"sealed":"./, (start) => `"sealed":"${start.endsWith("A") ? "B" : "A"}`),
  ],
  ["form", (event: string) => event.slice(0, -1)],
])("mail whose %s was altered is caught, and the true one arrives", async (_, alter) => {
  await using team = await startProxiedTeam();
  void team.proxy.once("mail", (event) => [alter(event)]);
  await team.alice.send("bob", "the true text");
  await expectAlarm(team.bob, "altered");
  expect(await team.bob.nextBodies()).toEqual(["the true text"]);
});

test("an altered membership event is caught, and changes nothing", async () => {
  await using team = await startProxiedTeam();
  void team.proxy.once("invite", (event) => [event.replace('"carol"', '"mallory"')]);
  await asOwner(team.alice, "team", "invite", "carol");
  await expectAlarm(team.bob, "altered");
  await untilUp(team.bob);
  expect((await asOwner(team.bob, "team", "members")).invites).toMatchObject([{ handle: "carol" }]);
});

test("replayed mail and membership events are dropped and counted", async () => {
  await using team = await startProxiedTeam();
  const grant = team.proxy.once("keeper", (event) => [event]);
  await asOwner(team.alice, "team", "keeper", "bob");
  const replays = [await grant];
  await asOwner(team.alice, "team", "keeper", "bob", "--remove");
  const mail = team.proxy.once("mail", (event) => [event]);
  await team.alice.send("bob", "first");
  replays.push(await mail);

  void team.proxy.once("mail", (event) => [...replays, event]);
  await team.alice.send("bob", "second");
  expect(await team.bob.nextBodies(2)).toEqual(["first", "second"]);
  expect(await syncOf(team.bob)).toMatchObject({ repeats_dropped: 2 });
  expect(await standings(team.bob)).toEqual({ alice: "keeper", bob: "active" });
});

test("withheld mail is caught and arrives, even when no more follows", async () => {
  await using team = await startProxiedTeam();
  void team.proxy.once("mail", () => []);
  await team.alice.send("bob", "the last word");
  expect(await team.bob.nextBodies()).toEqual(["the last word"]);
  await expectAlarm(team.bob, "lost or withheld 1 event from alice");
});

test("a withheld log event is caught when a teammate's next event crosses", async () => {
  await using team = await startProxiedTeam();
  team.proxy.events((events) => events.filter((event) => !event.includes('"kind":"keeper"')));
  await asOwner(team.alice, "team", "keeper", "bob");
  await team.alice.send("bob", "you are a keeper");
  await expectAlarm(team.bob, "withholds part of the team's log");

  team.proxy.behave();
  await untilUp(team.bob);
  expect(await team.bob.nextBodies()).toEqual(["you are a keeper"]);
  expect(await standings(team.bob)).toEqual({ alice: "keeper", bob: "keeper" });
});

test("a fork is caught, stops the device, and ends by adopting the log of a trusted relay", async () => {
  await using team = await startProxiedTeam();
  await using twin = new RelayProcess();
  await using trusted = await startRelay();
  const { alice, bob, proxy } = team;
  await team.relay.kill();
  copyData(team.relay, twin);
  proxy.target = (await twin.start()).url;
  await team.relay.start();
  await asOwner(alice, "team", "invite", "carol");
  await asOwner(bob, "team", "link");
  await bob.send("alice", "into the fork");

  proxy.target = team.relay.url;
  proxy.cut();
  await untilProblem(bob, "conflict");
  await expectAlarm(bob, "is not the one");
  expect(await bob.fails(["send", "alice", "--summary", "s"], { stdin: "b" })).toMatchObject({ code: "conflict" });

  await alice.machine.owner.ok(["team", "move", trusted.url], withToken);
  expect((await bob.machine.owner.fails(["team", "move", trusted.url])).hint).toContain("--adopt");
  proxy.target = trusted.url;
  void proxy.once("move", (event) => [event.replace("http:", "https:")]);
  expect((await bob.machine.owner.fails(["team", "move", proxy.url, "--adopt"])).message).toContain("altered");
  expect((await asOwner(bob, "team", "members")).invites).toMatchObject([{ handle: "bob" }]);

  await asOwner(bob, "team", "move", trusted.url, "--adopt");
  expect((await asOwner(bob, "team", "members")).invites).toMatchObject([{ handle: "carol" }]);
  expect(await alice.nextBodies()).toEqual(["into the fork"]);
  await alice.send("all", "one team again");
  expect(await bob.nextBodies()).toEqual(["one team again"]);
});

test("a fork is caught when mail from its other side is handed over", async () => {
  await using team = await startProxiedTeam();
  await using twin = new RelayProcess();
  await team.relay.kill();
  copyData(team.relay, twin);
  team.proxy.target = (await twin.start()).url;
  await team.relay.start();
  await asOwner(team.bob, "team", "link");
  await asOwner(team.alice, "team", "invite", "carol");
  await team.alice.send("all", "from the other side");

  const stray = column(relayStore(team.relay), "SELECT event FROM mail");
  team.proxy.events((events) => [...events, ...stray]);
  team.proxy.cut();
  await untilProblem(team.bob, "conflict");
  expect(await team.bob.read()).toEqual([]);
});

test("a relay restored from an older copy is caught, and gets back the log and the mail that it lost", async () => {
  await using team = await startTeam("alice", "bob");
  await using backup = new RelayProcess();
  await team.relay.kill();
  copyData(team.relay, backup);
  await team.relay.start();
  await team.bob.machine.stopDaemon();
  await asOwner(team.alice, "team", "keeper", "bob");
  expect(await team.alice.send("bob", "first")).toMatchObject({ status: "accepted" });
  await team.relay.kill();
  await team.alice.send("bob", "second");
  copyData(backup, team.relay);
  await team.relay.start();

  await expectAlarm(team.alice, "rolled back");
  await untilUp(team.alice);
  expect(await team.bob.nextBodies(2)).toEqual(["first", "second"]);
  expect(await standings(team.bob)).toEqual({ alice: "keeper", bob: "keeper" });
});

test("two devices revoked at once by two keepers can open nothing new of all that the relay stores", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice", "bob", "carol", "dave", "erin");
  const { alice, bob, carol, dave, erin } = team;
  proxy.collide("revoke");
  await asOwner(alice, "team", "keeper", "bob");
  await erin.machine.stopDaemon();
  await alice.send("all", "old news");
  await Promise.all([asOwner(alice, "team", "revoke", "carol"), asOwner(bob, "team", "revoke", "dave")]);
  await Promise.all([alice.send("all", "new from alice"), bob.send("all", "new from bob")]);
  await alice.send("erin", "new for erin");
  await asOwner(alice, "team", "invite", "frank");

  for (const revoked of [carol, dave]) {
    await untilProblem(revoked, "unauthorized");
    const opened = await readableBy(revoked.machine, relay);
    expect(opened).toContain("old news");
    expect(opened).not.toContain("new ");
  }
  expect(await readableBy(bob.machine, relay)).not.toContain("new for erin");
  expect(await erin.nextBodies(4)).toContainAllValues(["old news", "new from alice", "new from bob", "new for erin"]);
});

test("of two keepers who revoke each other at once, one stays and the other can open nothing new", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice", "bob", "carol");
  const { alice, bob, carol } = team;
  proxy.collide("revoke");
  await asOwner(alice, "team", "keeper", "bob");
  await carol.machine.stopDaemon();
  await alice.send("all", "old news");
  const answers = await Promise.all([
    alice.machine.owner.try(["team", "revoke", "bob"]),
    bob.machine.owner.try(["team", "revoke", "alice"]),
  ]);
  expect(answers.filter(({ ok }) => ok)).toHaveLength(1);
  const [winner, loser] = answers[0].ok ? [alice, bob] : [bob, alice];
  await winner.send("all", "new plan");

  const opened = await readableBy(loser.machine, relay);
  expect(opened).toContain("old news");
  expect(opened).not.toContain("new plan");
  expect(await carol.nextBodies(2)).toEqual(["old news", "new plan"]);
  expect(Object.values(await standings(carol)).sort()).toEqual(["active", "keeper", "revoked"]);
});

test("a member cannot pass the key of two others off as the team's", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  await team.alice.untilState((await team.alice.send("bob", "between us")).message_id, "delivered");
  const [state] = column(relayStore(team.relay), "SELECT state FROM memberships");
  const { keys, devices } = JSON.parse(state);
  const wraps = Object.fromEntries(Object.keys(devices).map((id) => [id, ""]));
  const offer = (key: string) =>
    appendAs(team.carol.machine, { kind: "key", audience: "team", key, replaces: keys.team, wraps });
  const [pairKey] = Object.values<string>(keys).filter((key) => key !== keys.team);
  expect(await offer(pairKey)).toMatchObject({ refusal: "not_allowed" });

  // A key that nobody can unwrap is taken, and the next writer replaces it.
  expect(await offer(keyName(new Uint8Array(32)))).toMatchObject({ accepted: 1 });
  await team.alice.send("all", "still readable");
  expect(await team.carol.nextBodies()).toEqual(["still readable"]);
});

test("a link that silently drops all inbound data is shown as down, and recovers with its backlog", async () => {
  await using team = await startProxiedTeam();
  // New links are refused, so that the state holds still to be looked at.
  team.proxy.down = (frame) => (frame.type === "challenge" ? "cut" : undefined);
  await team.alice.send("bob", "first");
  await team.alice.send("bob", "second");
  expect(await syncOf(team.bob)).toMatchObject({ link: "down", problem: { code: "unavailable" } });
  team.proxy.behave();
  expect(await team.bob.nextBodies(2)).toEqual(["first", "second"]);
});

test.each([10, -10])("a clock that is %d minutes off changes nothing", async (minutes) => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const skew = join(bob.machine.root, "skew.js");
  await Bun.write(skew, `const now = Date.now; Date.now = () => now() + ${minutes * 60_000};`);
  await bob.machine.stopDaemon();
  const daemon = bob.machine.owner.spawn(["daemon", "run"], { env: { BUN_OPTIONS: `--preload=${skew}` } });
  await eventually(() => daemon.lines.length > 0, "the daemon to listen");
  const { started_at } = await asOwner(bob, "daemon", "status");
  expect(Math.round((Date.parse(started_at) - Date.now()) / 300_000) * 5).toBe(minutes);
  const listed = (name: string) =>
    eventually(async () => JSON.stringify(await alice.ok(["sessions"])).includes(name), `${name} to be listed`);

  await asOwner(bob, "team", "link");
  await bob.send("alice", "first");
  await bob.machine.session("while-off");
  await listed("while-off");
  daemon.child.kill("SIGKILL");
  await daemon.done;
  await bob.send("alice", "second");
  await bob.machine.session("set-right");
  await listed("set-right");
  expect(await alice.nextBodies(2)).toEqual(["first", "second"]);
  expect((await syncOf(alice)).alarms).toEqual([]);
});

test("a welcome whose hash is no hash is a broken link, not a fork", async () => {
  await using team = await startProxiedTeam();
  const spoiled = Promise.withResolvers<void>();
  team.proxy.down = (frame) => {
    if (frame.type !== "welcome") return frame;
    team.proxy.down = (next) => next;
    spoiled.resolve();
    return { ...frame, hash: "garbled" };
  };
  team.proxy.cut();
  await spoiled.promise;
  await team.alice.send("bob", "after it");
  expect(await team.bob.nextBodies()).toEqual(["after it"]);
});
