import { expect, test } from "bun:test";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/core/time.ts";
import { addTask } from "../kit/board.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { frameIds, startStandIn } from "../kit/stand-in.ts";

test("a daemon that keeps running clears old bookkeeping each day, unasked", async () => {
  await using machine = new Machine();
  const clock = await startWithClock(machine, { movesTimers: true });
  const script = await machine.session("script");
  async function closedCard() {
    const { card_id } = await script.fails(["config", "set", "guards", "off"]);
    await machine.owner.ok(["decline", card_id]);
    return async () => (await machine.owner.fails(["approve", card_id])).code === "not_found";
  }
  const isFirstGone = await closedCard();
  clock.advance(DAY);
  const isSecondGone = await closedCard();
  clock.advance(89 * DAY + HOUR);
  await eventually(isFirstGone, "the card of 90 days ago to go");
  expect(await isSecondGone()).toBe(false);
  clock.advance(DAY);
  await eventually(isSecondGone, "the next day's card to go");
});

test("an idle hour costs no turn, with old mail, quiet mail and a task of its own", async () => {
  await using machine = new Machine();
  const clock = await startWithClock(machine, { movesTimers: true });
  const [sender, harness] = [await machine.session("sender"), await startStandIn(machine)];
  await sender.send(harness.id, "Read before the hour.");
  await harness.prompt();
  await harness.ok(["task", "claim", await addTask(machine.owner, "Mend it")]);
  await harness.stop();
  const waiter = harness.wait();
  await harness.untilWaiting();
  const quiet = await sender.send(harness.id, "No answer needed.", "--quiet");

  for (let passed = 0; passed <= HOUR; passed += 5 * MINUTE) {
    clock.advance(5 * MINUTE);
    await sender.ok(["doing", `Minute ${passed / MINUTE}`]);
  }
  // The daemon's short rounds keep their real pace.
  await Bun.sleep(2.5 * SECOND);
  expect({ exit: waiter.child.exitCode, bell: harness.bell() }).toEqual({ exit: null, bell: "" });

  const waking = await sender.send(harness.id, "Now wake.");
  expect((await waiter.done).exit).toBe(2);
  expect(frameIds(await harness.woken())).toEqual([quiet.message_id, waking.message_id]);
});
