import { expect, test } from "bun:test";
import {
  addTask,
  approved,
  caughtUp,
  history,
  QUIET_MS,
  recordUsage,
  untilNotice,
  untilTask,
  withLimit,
  withoutLimits,
} from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { startStandIn } from "../kit/stand-in.ts";
import { startTeam } from "../kit/team.ts";

test("with usage not read, a member takes only its specialist tasks and what its owner hands it", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const reviewer = await bob.machine.session("review", { bot: "reviewer" });
  expect((await bob.machine.owner.run(["limits", "set", "--overall", "80"])).stdout).toContain("No reading comes from");
  const open = await addTask(alice.machine.owner, "open");
  const special = await addTask(alice.machine.owner, "special", "--specialist", "bob/reviewer");
  expect((await bob.fails(["task", "claim", open])).message).toContain("not read (no reading yet)");
  await untilNotice(bob, "Work waits for a usage reading");
  expect(await reviewer.ok(["task", "next"])).toMatchObject({ task_id: special, reading_due: true });
  expect(await bob.machine.owner.ok(["task", "claim", open, "--session", bob.id])).toMatchObject({
    holder_session_id: bob.id,
  });
});

test("the tightest window or cap gives the headroom, and a reading lapses at its reset", async () => {
  await using machine = new Machine();
  const agent = await machine.session("worker");
  const record = (...args: string[]) => machine.owner.ok(["usage", "record", ...args]);
  await machine.owner.ok(["limits", "set", "--overall", "80%", "--bot", "30"]);
  expect(await record("--overall", "42%", "--bot", "10", "--resets-at", "in 3d")).toMatchObject({ headroom: 20 });
  const shorter = await record("--overall", "63,5", "--window", "5h", "--resets-at", "in 2h");
  expect(shorter).toMatchObject({ headroom: 16.5, level: "ok" });
  for (const window of ["5h", "week"]) await record("--overall", "70", "--window", window, "--resets-at", "in 1s");
  const lapsed = async () => (await agent.ok(["usage"])).not_read === "the last reading is from before the reset";
  await eventually(lapsed, "the reset");
  expect(await record("--failed", "the page did not load")).toMatchObject({
    headroom: null,
    not_read: "the page did not load",
  });
});

test("an agent needs a card to lower a figure, drop it or bring its reset forward", async () => {
  await using machine = new Machine();
  const agent = await machine.session("worker");
  await withLimit(agent, 80, 70, "in 10h");
  const record = (used: string, reset: string) => ["usage", "record", "--overall", used, "--resets-at", reset];
  for (const args of [record("69", "in 10h"), record("70", "in 1h"), ["usage", "record", "--failed", "no"]]) {
    expect(await agent.fails(args)).toMatchObject({ code: "approval_required" });
  }
  await agent.ok([...record("4", "in 2h"), "--window", "5h"]);
  expect((await agent.fails([...record("1", "in 2h"), "--window", "5h"])).message).toContain("1% of the 5h allowance");
  // Steps that each pass for the drift of a typed time must not add up.
  await agent.ok(record("70", "in 570m"));
  expect(await agent.fails(record("70", "in 530m"))).toMatchObject({ code: "approval_required" });
  expect(await agent.ok([...record("1", "in 3d"), "--account", "other"])).toMatchObject({ level: "warn" });
  await machine.stopDaemon();
  expect(await agent.ok(["usage"])).toMatchObject({ headroom: 10 });
  expect(await approved(agent, record("5", "in 10h"))).toMatchObject({ headroom: 75 });
});

test("a harness that gives no reading is asked for one at a task's end, and not again straight after", async () => {
  await using machine = new Machine();
  const agent = await machine.session("worker");
  await withLimit(agent, 80, 10);
  const [first] = [await addTask(machine.owner, "one"), await addTask(machine.owner, "two")];
  expect(await agent.ok(["task", "next"])).toMatchObject({ task_id: first, reading_due: false });
  expect((await agent.run(["task", "done", first])).stdout).toContain("A usage reading is due");
  expect(await agent.ok(["task", "next"])).toMatchObject({ reading_due: false });
});

test("at the warn level one offer goes out, nothing new is claimed, and a started task may finish", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await withLimit(bob, 50, 39);
  const ids = [];
  for (const title of ["started", "queued", "queued too", "open"]) ids.push(await addTask(alice.machine.owner, title));
  for (const id of ids.slice(0, 3)) await bob.ok(["task", "claim", id]);
  for (const used of [40, 41]) await recordUsage(bob, used);
  for (const id of [ids[1], ids[3]]) expect(await bob.fails(["task", "claim", id])).toMatchObject({ code: "paused" });
  await untilTask(alice, ids[2], { holder: "bob", offered: true });
  await bob.ok(["task", "done", ids[0]]);
  expect((await history(alice, "--member", "bob")).slice(3)).toEqual(["bob OFFER", "bob REPLY"]);
});

test("at the warn level a specialist task waits if it can, else is handed off, else goes to the owner", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await withoutLimits(alice);
  await withLimit(bob, 50, 10);
  const reviewer = await bob.machine.session("review", { bot: "reviewer" });
  await bob.machine.session("design", { bot: "designer" });
  await reviewer.ok(["bot", "remember"], { stdin: "Prefer small diffs." });
  const add = (bot: string, due: string) =>
    addTask(alice.machine.owner, due, "--specialist", `bob/${bot}`, "--deadline", due);
  const [later, soon, stuck] = [
    await add("reviewer", "in 9d"),
    await add("reviewer", "in 1d"),
    await add("designer", "in 2d"),
  ];
  await caughtUp(bob);
  for (const used of [40, 41]) await recordUsage(bob, used);
  expect((await untilTask(alice, soon, { affinity: "open" })).note.text).toContain("Prefer small diffs.");
  await untilNotice(alice, `${later} waits until`);
  expect(await history(alice, "--task", later)).toEqual(["alice TASK", "bob KEEP"]);
  expect((await bob.machine.owner.run(["cards"])).stdout).toContain("designer");
  await untilTask(alice, stuck, { affinity: "specialist: bob/designer" });
});

test("at the cap, others go on only with a plan that lets them, and going past it takes a new limit", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const { owner } = alice.machine;
  await withoutLimits(bob);
  await withLimit(alice, 50, 10);
  const alone = await addTask(owner, "alone");
  await owner.ok(["plan", "propose", "--goal", "Port it", "--tasks", "5", "--until", "in 3d", "--carry-on"]);
  const planned = await addTask(alice, "planned");
  await recordUsage(alice, 50);
  await untilTask(bob, alone, { state: "BLOCKED" });
  await bob.ok(["task", "claim", planned]);
  expect((await owner.fails(["resume"])).message).toBe("Usage is still at the cap.");
  await approved(alice, ["limits", "set", "--overall", "90"]);
  expect(await alice.fails(["task", "next"])).toMatchObject({ code: "paused" });
  await owner.ok(["resume"]);
  await untilTask(bob, alone, { state: "OPEN" });
});

test("a resume that was approved ahead goes out when the allowance renews", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  const { owner } = alice.machine;
  await withLimit(alice, 50, 50);
  const [week] = (await alice.ok(["usage"])).readings[0].windows;
  expect(await approved(alice, ["resume", "--when-renewed"])).toMatchObject({ resumes_at: week.resets_at });
  await owner.ok(["resume", "--at", "in 1s"]);
  await recordUsage(owner, 50, "in 2s");
  await eventually(async () => (await history(alice)).length > 1, "the resume");
  expect(await history(alice)).toEqual(["alice PAUSE", "alice RESUME"]);
});

test("when the vendor refuses for its own limit, tasks are released and every shared team is paused", async () => {
  await using team = await startTeam("alice");
  const { machine } = team.alice;
  const cwd = machine.folder("second");
  await machine.owner.ok(["team", "create", "second", "--as", "alice"], { cwd });
  await withoutLimits(team.alice);
  const harness = await startStandIn(machine);
  const id = await addTask(machine.owner, "one");
  await harness.ok(["task", "claim", id]);
  await harness.hook("StopFailure", { error: "rate_limit" });
  expect((await history(team.alice)).slice(-2)).toEqual(["alice STATUS RELEASE", "alice PAUSE"]);
  expect((await machine.owner.ok(["board"], { cwd })).members).toMatchObject([
    { status: "PAUSE", pause_reason: "limit" },
  ]);
});

test("a higher figure counts at once, even with a roughly typed reset, which then stays where it was", async () => {
  await using machine = new Machine();
  const agent = await machine.session("worker");
  await withLimit(agent, 80, 10, "in 80h");
  const [{ resets_at }] = (await agent.ok(["usage"])).readings[0].windows;
  expect(await recordUsage(agent, 85, "in 3d")).toMatchObject({
    level: "cap",
    readings: [{ windows: [{ resets_at }] }],
  });
});

test("the owner's pause takes back a resume that was approved ahead", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  const { owner } = alice.machine;
  await withLimit(alice, 50, 50);
  await owner.ok(["resume", "--at", "in 1s"]);
  await owner.ok(["pause"]);
  await owner.ok(["limits", "set", "--overall", "90"]);
  await Bun.sleep(3000 + QUIET_MS);
  expect(await history(alice)).toEqual(["alice PAUSE"]);
});

test("a resume for the renewal goes by the pause that comes, and one for a time says that it lapsed", async () => {
  await using team = await startTeam("alice");
  const { alice } = team;
  const { owner } = alice.machine;
  await withLimit(alice, 50, 10);
  await owner.ok(["resume", "--when-renewed"]);
  await alice.ok(["usage", "record", "--overall", "50", "--window", "5h", "--resets-at", "in 2s"]);
  await eventually(async () => (await history(alice)).length > 1, "the resume");
  expect(await history(alice)).toEqual(["alice PAUSE", "alice RESUME"]);

  await owner.ok(["resume", "--at", "in 1s"]);
  await untilNotice(alice, "you were not paused at a limit");
});

test("a pause outlasts a resume that still waits for the link", async () => {
  await using team = await startTeam("alice");
  const { alice, relay } = team;
  const { owner } = alice.machine;
  await owner.ok(["pause"]);
  await relay.kill();
  await eventually(async () => (await owner.ok(["sync", "status"])).link === "down", "the link to be down");
  expect(await owner.ok(["resume"])).toMatchObject({ status: "queued" });
  await owner.ok(["pause"]);
  await relay.start();
  await eventually(async () => (await owner.ok(["sync", "status"])).outbox.waiting === 0, "the outbox to empty");
  expect(await history(alice)).toEqual(["alice PAUSE", "alice RESUME", "alice PAUSE"]);
});
