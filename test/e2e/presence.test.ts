import { expect, test } from "bun:test";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "../../src/core/time.ts";
import { addTask } from "../kit/board.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { executable, Machine } from "../kit/machine.ts";
import { untilListed } from "../kit/mail.ts";
import { syncOf, untilProblem, untilUp } from "../kit/membership.ts";
import { frameIds, StandIn, startStandIn } from "../kit/stand-in.ts";
import { startTeam } from "../kit/team.ts";

const SUBAGENT = { agent_id: "a2999a0013f598e8a", agent_type: "general-purpose" };

async function rowOf({ machine, id }: { machine: Machine; id: string }) {
  const { sessions } = await machine.owner.ok(["sessions", "--all"]);
  return sessions.find((session) => session.session_id === id);
}

test("the roster follows a session through a turn", async () => {
  await using machine = new Machine();
  const harness = await startStandIn(machine);
  expect(await rowOf(harness)).toMatchObject({ session_name: "project", state: "idle", wakeable: true });
  const steps = { UserPromptSubmit: "busy", PermissionRequest: "waiting", PostToolBatch: "busy", Stop: "idle" };
  for (const [event, state] of Object.entries({ ...steps, SessionEnd: "offline" })) {
    await harness.hook(event);
    expect(await rowOf(harness)).toMatchObject({ state });
  }
});

test("a killed harness shows offline, its helpers exit, and mail waits for its resume", async () => {
  await using machine = new Machine();
  const [sender, harness, other] = [
    await machine.session("s"),
    await startStandIn(machine),
    await startStandIn(machine),
  ];
  const follower = harness.descendant((await harness.ok(["whoami"])).monitor_command);
  const waiter = other.wait();
  await Promise.all([harness.untilWaiting(), other.untilWaiting()]);
  await Promise.all([harness.kill(), other.kill()]);
  expect(await follower.done()).toBe('{"brigade_status":"ended"}\n');
  expect(await waiter.done).toMatchObject({ exit: 0 });
  expect(await rowOf(harness)).toMatchObject({ state: "offline", wakeable: false });

  const sent = await sender.send(harness.id, "are you there?");
  expect(sent.note).toContain("offline");
  const resumed = await startStandIn(machine, { nativeId: harness.nativeId });
  expect(resumed.id).toBe(harness.id);
  expect(frameIds(await resumed.prompt())).toEqual([sent.message_id]);
});

test("a harness that is killed with no helper running shows offline within 5 s", async () => {
  await using team = await startTeam("alice", "bob");
  const harness = await startStandIn(team.bob.machine);
  await untilListed(team.alice, harness);
  await harness.kill();
  // One look after the wait, so that a slow machine cannot fail this.
  await Bun.sleep(4000);
  await syncOf(team.bob);
  expect(await rowOf(harness)).toMatchObject({ state: "offline" });
  const isOffline = async () => (await rowOf({ machine: team.alice.machine, id: harness.id })).state === "offline";
  await eventually(isOffline, "the teammate to see it");
});

test("with the link down, the roster and the board show their age, and sync status what waits", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice } = team;
  const clock = await startWithClock(alice.machine);
  await untilUp(alice);
  expect((await syncOf(alice)).last_round_trip.milliseconds).toBeNumber();
  await team.relay.kill();
  await untilProblem(alice, "unavailable");
  clock.advance(3 * HOUR);
  for (const command of ["sessions", "board"]) {
    expect((await alice.ok([command])).age_seconds).toBeWithin(3 * 3600, 4 * 3600);
    expect((await alice.run([command])).stdout).toContain("The link is down");
  }
  await alice.send("bob", "for later");
  expect(await syncOf(alice)).toMatchObject({ link: "down", outbox: { waiting: 1 } });
});

test("a doing line is asked for again only once it is an hour old", async () => {
  await using machine = new Machine();
  const clock = await startWithClock(machine);
  await machine.session("reader");
  const harness = await startStandIn(machine);
  await harness.ok(["doing", "moving the relay"]);
  clock.advance(HOUR / 2);
  expect(await harness.prompt()).toBe("");
  clock.advance(HOUR / 2);
  expect(await harness.prompt()).toContain("brigade doing");
});

test("a cleared context keeps its session, and the brief restores what is open", async () => {
  await using machine = new Machine();
  const [peer, harness] = [await machine.session("peer"), await startStandIn(machine)];
  const owed = await peer.send(harness.id, "PEER TEXT: which port?");
  await harness.woken();
  const awaited = await harness.send("peer", "which host?");
  const task = await addTask(harness, "mine", "--claim");
  await harness.ok(["doing", "moving the relay"]);
  await harness.stop();

  await harness.hook("SessionEnd", { reason: "clear" });
  harness.env.CLAUDE_CODE_SESSION_ID = crypto.randomUUID();
  const brief = await harness.start("clear");
  expect(await harness.sessionId()).toBe(harness.id);
  for (const part of [owed.message_id, awaited.message_id, task, "moving the relay"]) expect(brief).toContain(part);
  expect(brief).not.toContain("PEER TEXT");
  expect(await harness.start("compact")).toBe(brief);
  expect(await harness.prompt()).toBe("");
});

test("a start with 500 old messages gets a short brief and no wake", async () => {
  await using machine = new Machine();
  await machine.liftGuards();
  const [peer, harness] = [await machine.session("peer"), await startStandIn(machine)];
  for (let batch = 0; batch < 50; batch++) {
    await Promise.all(Array.from({ length: 10 }, () => peer.send(harness.id, "old")));
    await harness.woken();
    await harness.stop();
  }
  await harness.kill();
  const resumed = await startStandIn(machine, { nativeId: harness.nativeId });
  expect(Buffer.byteLength(resumed.brief)).toBeLessThanOrEqual(1100);
  const waiter = resumed.wait();
  await Bun.sleep(400);
  expect([waiter.child.exitCode, resumed.bell()]).toEqual([null, ""]);
});

test("a session whose start was missed joins at its next hook, and is briefed once", async () => {
  await using machine = new Machine();
  await machine.session("peer");
  const harness = new StandIn(machine);
  const refusal = await harness.fails(["whoami"]);
  expect(refusal).toMatchObject({ code: "unauthenticated", hint: expect.stringContaining("brigade setup") });
  expect(await harness.useTool()).toContain("You are session");
  expect(await harness.prompt()).toStartWith("Brigade: if your doing line");
  expect(await harness.prompt()).toBe("");
});

test("a subagent gets no mail, and cannot read it or publish a doing line", async () => {
  await using machine = new Machine();
  const [sender, harness] = [await machine.session("sender"), await startStandIn(machine)];
  await harness.prompt();
  const { message_id } = await sender.send(harness.id, "stop", "--urgent");
  expect(await harness.useTool("Bash", SUBAGENT)).toBe("");
  for (const command of ["brigade inbox read", "cd src && brigade doing 'tests'"]) {
    const call = { tool_name: "Bash", tool_input: { command } };
    expect(await harness.hook("PreToolUse", { ...call, ...SUBAGENT })).toMatchObject({ permissionDecision: "deny" });
    expect(await harness.hook("PreToolUse", call)).toEqual({});
  }
  expect(frameIds(await harness.useTool())).toEqual([message_id]);
});

test("a subagent's dialog shows its session as waiting, until it is answered", async () => {
  await using machine = new Machine();
  const harness = await startStandIn(machine);
  for (const state of ["idle", "busy"]) {
    await harness.hook("PermissionRequest", SUBAGENT);
    expect(await rowOf(harness)).toMatchObject({ state: "waiting" });
    await harness.useTool("Bash", SUBAGENT);
    expect(await rowOf(harness)).toMatchObject({ state });
    await harness.prompt();
  }
});

test("a turn that ends with no hook is noticed in the harness's status file", async () => {
  await using machine = new Machine();
  const harness = await startStandIn(machine);
  await harness.prompt();
  const file = join(machine.folder(".claude/sessions"), `${harness.process.pid}.json`);
  await eventually(async () => {
    writeFileSync(file, '{"status":"idle"}');
    return (await rowOf(harness)).state === "idle";
  }, "the session to be idle");
});

test("a headless run is not held up, and its senders are told that it cannot be woken", async () => {
  await using machine = new Machine();
  const [sender, harness] = [await machine.session("sender"), await startStandIn(machine, { headless: true })];
  expect(await harness.wait().done).toEqual({ exit: 0, stdout: "", stderr: "" });
  expect((await sender.send(harness.id, "hello")).note).toContain("cannot be woken");
});

test("a session whose folder is deleted still gets and sends mail", async () => {
  await using machine = new Machine();
  const cwd = machine.folder("worktree");
  const [sender, harness] = [await machine.session("sender"), await startStandIn(machine, { cwd })];
  rmSync(cwd, { recursive: true });
  const { message_id } = await sender.send(harness.id, "hello");
  const payload = { session_id: harness.nativeId, cwd, hook_event_name: "UserPromptSubmit" };
  const hook = await harness.run(["hook", "claude-code"], { cwd: machine.home, stdin: JSON.stringify(payload) });
  expect(hook.stdout).toContain(message_id);
  const reply = harness.descendant(`cd; echo hi | ${executable} send sender --summary hi`);
  expect(await reply.done()).toStartWith("accepted");
});

test("a hook exits 0 in silence on bad input and on a broken store", async () => {
  await using machine = new Machine();
  const harness = new StandIn(machine);
  const silent = { exit: 0, stdout: "", stderr: "" };
  mkdirSync(machine.state);
  writeFileSync(join(machine.state, "store.sqlite"), "not a database".repeat(1000));
  expect(await harness.fire("SessionStart").done).toEqual(silent);
  expect(await harness.wait().done).toEqual(silent);
  rmSync(join(machine.state, "store.sqlite"));
  for (const args of [["claude-code"], ["unheard-of"], [], ["claude-code", "--nonsense"]]) {
    for (const stdin of ["", "{", "null"]) expect(await harness.run(["hook", ...args], { stdin })).toEqual(silent);
  }
});

test("a session that resumes in another team brings along neither its mail nor its doing line", async () => {
  await using machine = new Machine();
  const sender = await machine.session("private", { cwd: machine.folder("elsewhere") });
  const harness = await startStandIn(machine);
  await harness.ok(["doing", "a private matter"]);
  await harness.hook("SessionEnd");
  const { message_id } = await sender.send(harness.id, "for the personal team alone");
  await machine.owner.ok(["team", "create", "crew", "--as", "alice"]);

  const resumed = await startStandIn(machine, { nativeId: harness.nativeId });
  expect(await resumed.ok(["sessions"])).toMatchObject({ team: "crew", sessions: [{ doing: null }] });
  expect(frameIds(await resumed.prompt())).toEqual([]);
  expect(await sender.stateOf(message_id)).toBe("refused");
});
