import { expect, test } from "bun:test";
import { addTask, approved, caughtUp, history, untilNotice, untilTask, withoutLimits } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { executable, Machine } from "../kit/machine.ts";
import { untilUp } from "../kit/membership.ts";
import { compileWithVersion } from "../kit/other-version.ts";
import { RelayProxy } from "../kit/proxy.ts";
import { inTerminal } from "../kit/pty.ts";
import { startRelay } from "../kit/relay.ts";
import { startMembers, startTeam } from "../kit/team.ts";

test("eight processes on two machines race for a task 100 times, with one winner each time", async () => {
  await using team = await startTeam("alice", "bob");
  const racers = [];
  for (const handle of ["alice", "bob"] as const) {
    const { machine } = team[handle];
    await machine.liftGuards();
    await withoutLimits(team[handle]);
    for (const name of ["a", "b", "c", "d"]) racers.push({ handle, agent: await machine.session(name) });
  }
  const winners = new Set<string>();
  for (let round = 0; round < 100; round++) {
    const id = await addTask(team.alice.machine.owner, `round ${round}`);
    racers.push(racers.shift());
    const answers = await Promise.all(racers.map(({ agent }) => agent.try(["task", "claim", id])));
    const { handle, agent } = racers[answers.findIndex(({ ok }) => ok)];
    const losses = answers.filter(({ ok }) => !ok);
    expect(losses).toMatchObject(Array(7).fill({ exit: 7, error: { code: "conflict", holder: handle } }));
    await agent.ok(["task", "done", id]);
    winners.add(handle);
  }
  expect(winners.size).toBe(2);
  await caughtUp(team.alice, team.bob);
  const [here, there] = [
    await team.alice.ok(["board", "--limit", "100"]),
    await team.bob.ok(["board", "--limit", "100"]),
  ];
  expect(here.counts.DONE).toBe(100);
  expect(there.tasks).toEqual(here.tasks);
}, 180_000);

test("a claim is never queued: with the link down it fails, and nothing is held later", async () => {
  await using team = await startTeam("alice");
  await withoutLimits(team.alice);
  const id = await addTask(team.alice.machine.owner, "one");
  await team.relay.kill();
  expect(await team.alice.fails(["task", "claim", id])).toMatchObject({ code: "unavailable" });
  await team.relay.start();
  await untilUp(team.alice);
  expect(await history(team.alice)).toEqual(["alice TASK"]);
});

test("when a claim's answer is lost, a live session is told that it won, and an ended one's task is released", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice");
  const { alice } = team;
  await withoutLimits(alice);
  const leaver = await alice.machine.session("leaver");
  const [kept, freed] = [await addTask(alice.machine.owner, "kept"), await addTask(alice.machine.owner, "freed")];
  proxy.down = () => undefined;
  const answers = await Promise.all([alice.fails(["task", "claim", kept]), leaver.fails(["task", "claim", freed])]);
  expect(answers).toMatchObject(Array(2).fill({ code: "unavailable", message: expect.stringContaining("not known") }));
  await leaver.ok(["session", "end"]);
  proxy.behave();
  proxy.cut();
  await eventually(
    async () => (await alice.read()).some(({ body }) => body.includes(`brigade task show ${kept}`)),
    "the news",
  );
  await untilTask(alice, kept, { holder_session_id: alice.id });
  await eventually(async () => (await history(alice, "--task", freed)).includes("alice STATUS RELEASE"), "the release");
  await untilTask(alice, freed, { state: "OPEN" });
});

test("a holder that is offline keeps its task until an owner frees it, and its late result is refused", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob, carol } = team;
  await withoutLimits(alice, bob);
  const id = await addTask(alice.machine.owner, "one");
  await bob.ok(["task", "claim", id]);
  await untilTask(alice, id, { holder: "bob", holder_offline: false });
  await bob.machine.killDaemon();
  await untilTask(alice, id, { holder: "bob", holder_offline: true });
  expect((await alice.run(["board"])).stdout).toContain("holder offline");
  expect(await alice.fails(["task", "claim", id])).toMatchObject({ code: "conflict", holder: "bob" });
  expect(await carol.machine.owner.fails(["task", "reopen", id])).toMatchObject({ code: "unauthorized" });
  expect(await approved(alice, ["task", "reopen", id])).toMatchObject({ state: "OPEN" });
  await alice.ok(["task", "claim", id]);

  await team.relay.kill();
  expect(await bob.ok(["task", "done", id], { stdin: "Late." })).toMatchObject({ status: "queued" });
  await team.relay.start();
  await untilUp(bob);
  expect((await bob.nextBodies(2)).join()).toMatch(/You no longer hold.*You do not hold/s);
  expect(await bob.ok(["task", "show", id])).toMatchObject({ state: "ACTIVE", holder: "alice", note: null });
});

test("only the session that claimed a task, or its successor in the role, writes to it", async () => {
  await using machine = new Machine();
  const [first, other] = [await machine.session("first", { bot: "tester" }), await machine.session("other")];
  const id = await addTask(machine.owner, "one");
  await first.ok(["task", "claim", id]);
  const second = await machine.session("second", { bot: "tester" });
  for (const agent of [other, second])
    expect(await agent.fails(["task", "done", id])).toMatchObject({ code: "conflict" });
  await first.ok(["session", "end"]);
  expect(await other.fails(["task", "release", id])).toMatchObject({ code: "conflict" });
  expect(await second.ok(["task", "done", id])).toMatchObject({ state: "DONE" });
});

test("tasks added with the link down, one waiting for another, join the others' under distinct ids", async () => {
  await using team = await startTeam("alice", "bob");
  const [alice, bob] = [team.alice.machine.owner, team.bob.machine.owner];
  await team.relay.kill();
  const first = await addTask(alice, "same title");
  const second = await addTask(alice, "later", "--after", first);
  const third = await addTask(bob, "same title");
  expect(await alice.fails(["task", "show", first])).toMatchObject({ code: "unavailable" });
  await team.relay.start();
  for (const owner of [alice, bob]) await untilUp(owner);
  for (const owner of [alice, bob]) {
    await untilTask(owner, second, { state: "BLOCKED", blocked_by: first });
    await untilTask(owner, third, { state: "OPEN", requester: "bob" });
    expect((await owner.ok(["board"])).tasks).toHaveLength(3);
  }
});

test("a person who joins sees how much of the log has been read", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice");
  await using machine = new Machine();
  const { invite } = await team.alice.machine.owner.ok(["team", "invite", "bob"]);
  proxy.down = (frame) => (frame.type === "page" ? { ...frame, more: true } : frame);
  const terminal = inTerminal(machine, `echo ${invite} | ${executable} team join`);
  await terminal.shows("Reading the team's log: ");
  proxy.behave();
  proxy.cut();
  await terminal.exited;
});

test("only the named member claims a specialist task, and its requester hears when that member leaves", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const { owner } = alice.machine;
  await withoutLimits(alice, bob);
  await bob.machine.session("review", { bot: "reviewer" });
  await caughtUp(bob);
  const [id, held] = [await addTask(owner, "review", "--specialist", "bob/reviewer"), await addTask(owner, "any")];
  expect(await alice.fails(["task", "claim", id])).toMatchObject({ code: "unauthorized" });
  await bob.ok(["task", "claim", held]);
  await owner.ok(["team", "revoke", "bob"]);
  await untilTask(alice, held, { state: "OPEN", holder: null });
  await untilTask(alice, id, { state: "BLOCKED", blocked_why: "bob has left" });
  await untilNotice(alice, `brigade task edit ${id} --specialist none`);
  await owner.ok(["task", "edit", id, "--specialist", "none"]);
  expect(await alice.ok(["task", "claim", id])).toMatchObject({ holder: "alice" });
});

test("another version of the skills is published, and blocks nothing", async () => {
  await using team = await startTeam("alice", "bob");
  using later = await compileWithVersion("SKILLS", 99);
  const { alice, bob } = team;
  await withoutLimits(alice, bob);
  await later.installOn(bob.machine);
  await bob.machine.session("another");
  const published = async () => (await alice.ok(["board"])).members.map(({ skills_version }) => skills_version);
  await eventually(async () => (await published()).includes(99), "the version to be published");
  const [hers, his] = [await addTask(alice.machine.owner, "hers"), await addTask(bob.machine.owner, "his")];
  await caughtUp(bob, alice);
  expect(await alice.ok(["task", "claim", his])).toMatchObject({ holder: "alice" });
  expect(await bob.ok(["task", "claim", hers])).toMatchObject({ holder: "bob" });
  expect((await history(bob)).filter((line) => line.endsWith("VERSION"))).toEqual([]);
  for (const { machine } of [alice, bob]) expect((await machine.owner.ok(["cards"])).notices).toEqual([]);
});

test("no task passes between two protocols: each side is told once, and work goes on after the update", async () => {
  await using team = await startTeam("alice", "bob");
  using later = await compileWithVersion("PROTOCOL", 7);
  const { alice, bob } = team;
  await withoutLimits(alice, bob);
  const [hers, his] = [await addTask(alice.machine.owner, "hers"), await addTask(bob.machine.owner, "his")];
  await later.installOn(bob.machine);
  await untilNotice(alice, "bob runs protocol 7");
  await bob.machine.session("another");
  await caughtUp(bob, alice);
  expect(await alice.fails(["task", "claim", his])).toMatchObject({ code: "protocol_mismatch", exit: 10 });
  expect(await bob.fails(["task", "claim", hers])).toMatchObject({ code: "protocol_mismatch" });
  expect((await alice.run(["board"])).stdout).toMatch(/hers.*his.*protocol 7: this machine must update Brigade/s);
  expect(await alice.ok(["task", "next"])).toMatchObject({ task_id: hers });
  expect((await alice.machine.owner.ok(["cards"])).notices).toMatchObject([{ count: 1 }]);

  await later.installOn(alice.machine);
  await alice.machine.session("another");
  await caughtUp(alice, bob, alice);
  const versions = async () => (await history(bob)).filter((line) => line.endsWith("VERSION"));
  await eventually(async () => (await versions()).length > 1, "the answer");
  expect(await versions()).toEqual(["bob VERSION", "alice VERSION"]);
  expect(await alice.ok(["task", "claim", his])).toMatchObject({ holder: "alice" });
});
