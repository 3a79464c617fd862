import { expect, test } from "bun:test";
import { addTask, withoutLimits } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { Agent, Machine } from "../kit/machine.ts";
import { untilListed } from "../kit/mail.ts";
import { frameIds, startStandIn, WAKE_PROMPT } from "../kit/stand-in.ts";
import { startTeam } from "../kit/team.ts";

function staysAsleep({ done }: { done: Promise<unknown> }) {
  return Promise.race([done.then(() => false), Bun.sleep(500).then(() => true)]);
}

test("mail and a task that came just before a pause wake nobody until it ends, and the owner's mail still does", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const { owner } = bob.machine;
  await withoutLimits(alice, bob);
  await bob.ok(["session", "end"]);
  const harness = await startStandIn(bob.machine);
  await harness.ok(["session", "set", "--bot", "mender"]);
  await harness.prompt();
  await untilListed(alice, new Agent(bob.machine, harness.id));
  const { message_id } = await alice.send(harness.id, "while you work");
  const task = await addTask(owner, "mend the parser", "--specialist", "bob/mender");
  await eventually(async () => (await harness.ok(["inbox", "wait", "--timeout", "0"])).unread === 2, "both");
  await owner.ok(["pause"]);
  await harness.stop();
  const waiter = harness.wait();
  expect(await staysAsleep(waiter)).toBe(true);
  expect(await harness.hook("UserPromptSubmit", { prompt: WAKE_PROMPT })).toMatchObject({ decision: "block" });

  const own = await owner.send(harness.id, "from your owner");
  expect((await waiter.done).exit).toBe(2);
  await owner.ok(["message", "withdraw", own.message_id]);
  const next = harness.wait();
  expect(await staysAsleep(next)).toBe(true);
  await owner.ok(["resume"]);
  expect((await next.done).exit).toBe(2);
  const context = await harness.woken();
  expect(frameIds(context)).toContain(message_id);
  expect(context).toContain(task);
});

test("a backlog of quiet mail costs no wakes: the mail that woke a session comes in that wake", async () => {
  await using machine = new Machine();
  const [sender, harness] = [await machine.session("sender"), await startStandIn(machine)];
  for (let count = 0; count < 4; count++) await sender.send(harness.id, `${count}`.repeat(4000), "--quiet");
  const { message_id } = await sender.send(harness.id, "please look");
  expect((await harness.wait().done).exit).toBe(2);
  const context = await harness.woken();
  expect(frameIds(context).at(-1)).toBe(message_id);
  expect(context).toEndWith("more unread. Read them with: brigade inbox read");
  await harness.stop();
  expect(await staysAsleep(harness.wait())).toBe(true);
  expect(await harness.hook("UserPromptSubmit", { prompt: WAKE_PROMPT })).toMatchObject({ decision: "block" });
});
