import { expect, test } from "bun:test";
import { DAY, HOUR, MINUTE } from "../../src/core/time.ts";
import { Machine } from "../kit/machine.ts";
import { openCards } from "../kit/mail.ts";

const RESET = Date.now() + 3 * DAY;

async function startCapped() {
  const machine = new Machine();
  await machine.owner.ok(["limits", "set", "--overall", "80"]);
  /** What a status line hands over, and what any agent could. Gives the reading that then counts. */
  const report = async (used: number, resetsAt: number) => {
    const rate_limits = { seven_day: { used_percentage: used, resets_at: Math.round(resetsAt / 1000) } };
    const stdin = JSON.stringify({ session_id: "fa11843c", cwd: machine.project, rate_limits });
    await machine.stranger.run(["hook", "claude-code"], { stdin });
    return (await machine.owner.ok(["usage"])).readings[0].windows[0];
  };
  return { machine, report, [Symbol.asyncDispose]: () => machine[Symbol.asyncDispose]() };
}

test("a report of an early reset counts only once the owner approves it, and asks once", async () => {
  await using capped = await startCapped();
  const { machine, report } = capped;
  await report(70, RESET);
  for (const used of [1, 2]) expect(await report(used, RESET + used * DAY)).toMatchObject({ used: 70 });
  const cards = await openCards(machine);
  expect(cards).toMatchObject([{ action: expect.stringContaining("claude-code was reset early: from 70% to 1%") }]);
  await machine.owner.ok(["approve", cards[0].card_id]);
  expect(await report(3, RESET + DAY)).toMatchObject({ used: 3 });
  // An idle session still reports what it last heard.
  expect(await report(70, RESET)).toMatchObject({ used: 3 });
});

test("a report of a later reset does not hide the figures that follow", async () => {
  await using capped = await startCapped();
  await capped.report(1, RESET + DAY);
  expect(await capped.report(70, RESET)).toMatchObject({ used: 70 });
});

test("reports cannot bring a reset forward in small steps", async () => {
  await using capped = await startCapped();
  const { resets_at } = await capped.report(70, RESET);
  expect(await capped.report(70.01, RESET - 4 * MINUTE)).toMatchObject({ used: 70.01, resets_at });
});

test("a failed read makes no room for a lower figure, even across a restart", async () => {
  await using capped = await startCapped();
  const { machine, report } = capped;
  await report(60, RESET);
  await machine.owner.ok(["usage", "record", "--account", "claude-code", "--failed", "the page is down"]);
  await machine.stopDaemon();
  const typed = ["usage", "record", "--account", "claude-code", "--overall", "1", "--resets-at", "in 3d"];
  expect((await machine.stranger.fails(typed)).code).toBe("approval_required");
  expect(await report(1, RESET)).toMatchObject({ used: 60 });
});

test.each(["default", "claude-code"])("a bots' share that is typed for %s counts beside reports", async (account) => {
  await using capped = await startCapped();
  const { machine, report } = capped;
  const { owner } = machine;
  const type = (used: string, bots: string) =>
    owner.ok(["usage", "record", "--account", account, "--overall", used, "--bot", bots, "--resets-at", "in 3d"]);
  await owner.ok(["limits", "set", "--overall", "80", "--bot", "30"]);
  await report(40, RESET);
  expect(await owner.ok(["usage"])).toMatchObject({ level: "unread" });
  await type("40", "10");
  await report(41, RESET);
  expect(await owner.ok(["usage"])).toMatchObject({ level: "ok", headroom: 20 });
  await type("41", "30");
  await report(42, RESET);
  expect(await owner.ok(["usage"])).toMatchObject({ level: "cap" });
});

test("an early reset of a shorter window leaves the bots' share of the week", async () => {
  await using machine = new Machine();
  const { owner } = machine;
  const record = ["usage", "record", "--account", "claude-code", "--overall", "40"];
  await owner.ok([...record, "--bot", "30", "--resets-at", "in 3d"]);
  await owner.ok([...record, "--window", "5h", "--resets-at", "in 1h"]);
  const five_hour = { used_percentage: 1, resets_at: Math.round((Date.now() + 5 * HOUR) / 1000) };
  const stdin = JSON.stringify({ session_id: "fa11843c", cwd: machine.project, rate_limits: { five_hour } });
  await machine.stranger.run(["hook", "claude-code"], { stdin });
  const [{ bots, windows }] = (await owner.ok(["usage"])).readings;
  expect(windows).toContainEqual(expect.objectContaining({ name: "5h", used: 1 }));
  expect(bots).toBe(30);
});
