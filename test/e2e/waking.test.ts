import { expect, test } from "bun:test";
import { HINT } from "../../src/core/hint.ts";
import { SECOND } from "../../src/core/time.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { Agent, Machine } from "../kit/machine.ts";
import { frameIds, startStandIn, WAKE_PROMPT } from "../kit/stand-in.ts";

const WOKEN = { exit: 2, stderr: HINT, stdout: "" };

async function startPair() {
  const machine = new Machine();
  const [sender, harness] = [await machine.session("sender"), await startStandIn(machine)];
  const send = async (body: string, ...more: string[]): Promise<string> =>
    (await sender.send(harness.id, body, ...more)).message_id;
  const byHand = async () => (await new Agent(machine, harness.id).read()).map(({ id }) => id);
  return { machine, sender, harness, send, byHand, [Symbol.asyncDispose]: () => machine[Symbol.asyncDispose]() };
}

function staysAsleep({ done }: { done: Promise<unknown> }) {
  return Promise.race([done.then(() => false), Bun.sleep(500).then(() => true)]);
}

test("mail wakes an idle session and arrives with the wake", async () => {
  await using pair = await startPair();
  const { sender, harness, send } = pair;
  const waiter = harness.wait();
  const id = await send("ready for review");
  expect(await waiter.done).toEqual(WOKEN);
  expect(await harness.woken()).toEndWith("ready for review\n</brigade-message>");
  expect(await sender.stateOf(id)).toBe("delivered");
  await harness.stop();
  expect(await sender.stateOf(id)).toBe("shown");
  expect(await staysAsleep(harness.wait())).toBe(true);
});

test("quiet mail wakes nobody, and comes with the next prompt", async () => {
  await using pair = await startPair();
  const id = await pair.send("for your information", "--quiet");
  expect(await staysAsleep(pair.harness.wait())).toBe(true);
  expect(frameIds(await pair.harness.prompt())).toEqual([id]);
});

test("mail that lands just as a turn ends wakes the session", async () => {
  await using pair = await startPair();
  const { harness, send } = pair;
  await harness.prompt();
  for (let round = 0; round < 8; round++) {
    const waiter = harness.wait();
    const [id] = await Promise.all([send(`round ${round}`), Bun.sleep(round).then(() => harness.stop())]);
    expect(await waiter.done).toEqual(WOKEN);
    expect(frameIds(await harness.woken())).toEqual([id]);
  }
});

test("three swallowed wakes, repeated by the bell, show nothing until the mail is read by hand", async () => {
  await using pair = await startPair();
  const { machine, sender, harness, send, byHand } = pair;
  const clock = await startWithClock(machine);
  const ids = [await send("one"), await send("two"), await send("three")];
  expect(await harness.wait().done).toEqual(WOKEN);
  const before = harness.bell();
  await eventually(() => harness.bell() !== before, "the bell");
  expect(await harness.wait("FileChanged").done).toEqual(WOKEN);
  clock.advance(60 * SECOND);
  expect(await harness.wait("FileChanged").done).toEqual(WOKEN);
  clock.advance(3600 * SECOND);
  expect(await staysAsleep(harness.wait("FileChanged"))).toBe(true);
  for (const id of ids) expect(await sender.stateOf(id)).toBe("delivered");
  expect(await byHand()).toEqual(ids);
  for (const id of ids) await sender.untilState(id, "shown");
});

test("a busy session that reads its mail by hand is not woken for it", async () => {
  await using pair = await startPair();
  const { harness, send, byHand } = pair;
  const waiter = harness.wait();
  await harness.prompt();
  for (let count = 0; count < 20; count++) await send(`note ${count}`);
  expect(await byHand()).toHaveLength(20);
  await harness.stop();
  expect(await staysAsleep(waiter)).toBe(true);
  expect(await harness.hook("UserPromptSubmit", { prompt: WAKE_PROMPT })).toMatchObject({ decision: "block" });
});

test("60 messages that arrive during a turn of ten minutes all come afterwards, in order", async () => {
  await using pair = await startPair();
  const { machine, harness, send } = pair;
  const clock = await startWithClock(machine);
  await harness.prompt();
  const sent: string[] = [];
  for (let count = 0; count < 60; count++) {
    sent.push(await send(`note ${count}`));
    clock.advance(10 * SECOND);
  }
  expect(await harness.useTool()).toBe("");
  const got: string[] = [];
  while (got.length < sent.length) {
    await harness.stop();
    expect(await harness.wait().done).toEqual(WOKEN);
    const context = await harness.woken();
    expect(context.length).toBeLessThan(10_000);
    got.push(...frameIds(context));
  }
  expect(got).toEqual(sent);
});

test("urgent mail shows at the next tool boundary, behind what its sender wrote before", async () => {
  await using pair = await startPair();
  const { machine, harness, send } = pair;
  await harness.prompt();
  await (await machine.session("other")).send(harness.id, "no hurry");
  const ids = [await send("do X"), await send("cancel X", "--urgent")];
  await send("afterwards");
  expect(frameIds(await harness.useTool())).toEqual(ids);
  expect(await harness.useTool()).toBe("");
});

test("a hook and a manual read that race present a message once, with a cursor or without", async () => {
  await using pair = await startPair();
  const { machine, harness, send } = pair;
  await machine.liftGuards();
  let reader = new Agent(machine, harness.id);
  for (let round = 0; round < 60; round++) {
    // A new reader has no cursor yet.
    if (round % 4 === 0) reader = new Agent(machine, harness.id);
    const id = await send(`round ${round}`, "--urgent");
    const [context, read] = await Promise.all([
      round % 5 < 2 ? harness.woken() : harness.useTool(),
      Bun.sleep(round % 3).then(() => reader.read()),
    ]);
    expect([...frameIds(context), ...read.map((frame) => frame.id)]).toEqual([id]);
    await harness.stop();
  }
});

test("mail offered to a turn that was interrupted or failed is offered again", async () => {
  await using pair = await startPair();
  const { sender, harness, send } = pair;
  const id = await send("hello");
  expect(frameIds(await harness.woken())).toEqual([id]);
  expect(frameIds(await harness.prompt("typed after Esc"))).toEqual([id]);
  await harness.hook("StopFailure", { error: "unknown" });
  expect(await sender.stateOf(id)).toBe("delivered");
  expect(frameIds(await harness.woken())).toEqual([id]);
});

test("a receiver that is killed 50 times around the hand-over loses nothing", async () => {
  await using pair = await startPair();
  const { machine, sender, send } = pair;
  await machine.liftGuards();
  let { harness } = pair;
  for (let round = 0; round < 50; round++) {
    const id = await send(`round ${round}`);
    const hook = harness.fire("UserPromptSubmit", { prompt: WAKE_PROMPT });
    await Bun.sleep(round % 12);
    hook.child.kill("SIGKILL");
    await Promise.all([harness.kill(), hook.done]);
    harness = await startStandIn(machine, { nativeId: harness.nativeId });
    expect(await sender.stateOf(id)).toBe("delivered");
    expect(frameIds(await harness.woken())).toEqual([id]);
    await harness.stop();
  }
});

test("a frame too long for a hook starts there and goes on in pages", async () => {
  await using pair = await startPair();
  const { harness, send } = pair;
  const body = "größe 🙂 ".repeat(1200);
  await send(body);
  const [start, rest] = (await harness.woken()).split("\nBrigade: this message goes on.");
  let [frame, cursor] = [start, rest.split(" ").at(-1)];
  while (!frame.endsWith("</brigade-message>")) {
    const page = await harness.ok(["inbox", "read", "--cursor", cursor]);
    [frame, cursor] = [frame + page.frame_chunk, page.next_cursor];
  }
  expect(frame).toContain(`\n\n${body}\n`);
});

test("a waiting hook outlives the daemon, and only the newest one wakes", async () => {
  await using pair = await startPair();
  const { machine, harness, send } = pair;
  const older = harness.wait();
  await harness.untilWaiting();
  const newer = harness.wait();
  expect(await older.done).toMatchObject({ exit: 0 });
  await machine.killDaemon();
  await send("after the crash");
  expect(await newer.done).toEqual(WOKEN);
});

test("mail over the wake limit waits, across a restart, and is not lost", async () => {
  await using pair = await startPair();
  const { machine, harness, send } = pair;
  await machine.owner.ok(["config", "set", "wakes-per-hour", "2"]);
  for (const body of ["one", "two"]) {
    await send(body);
    expect(await harness.wait().done).toEqual(WOKEN);
    await harness.woken();
    await harness.stop();
  }
  await machine.stopDaemon();
  const id = await send("three");
  const waiter = harness.wait();
  expect(await staysAsleep(waiter)).toBe(true);
  await machine.owner.ok(["config", "set", "wakes-per-hour", "3"]);
  expect(await waiter.done).toEqual(WOKEN);
  expect(frameIds(await harness.woken())).toEqual([id]);
});

test("a follower hints once for a burst, with no sender text, and ends with its session", async () => {
  await using machine = new Machine();
  const [sender, script] = [await machine.session("sender"), await machine.session("script")];
  await sender.send("script", "was waiting");
  const follower = script.spawn(["inbox", "follow"]);
  await eventually(() => follower.lines.length > 0, "a hint");
  await Promise.all(["one", "two", "three"].map((body) => sender.send("script", body)));
  await script.ok(["session", "end"]);
  expect(await follower.done).toEqual({ stdout: `${HINT}\n`, stderr: '{"brigade_status":"ended"}\n', exit: 0 });
});

test("a follower ends when it is replaced, and when its output closes", async () => {
  await using machine = new Machine();
  const harness = await startStandIn(machine);
  const { monitor_command } = await harness.ok(["whoami"]);
  const first = harness.descendant(monitor_command);
  await harness.untilWaiting();
  const unread = harness.descendant(`${monitor_command} | true; echo over`);
  expect(await first.done()).toBe('{"brigade_status":"replaced"}\n');
  expect(await unread.done()).toBe("over\n");
  expect(await harness.run(["inbox", "follow"])).toMatchObject({ exit: 5, stdout: "" });
});

test("`inbox wait` returns when mail comes, or its time is up", async () => {
  await using machine = new Machine();
  const [sender, script] = [await machine.session("sender"), await machine.session("script")];
  expect(await script.ok(["inbox", "wait", "--timeout", "0.05"])).toEqual({ unread: 0, timed_out: true });
  const waiting = script.ok(["inbox", "wait"]);
  await sender.send("script", "hello");
  expect(await waiting).toEqual({ unread: 1, timed_out: false });
});
