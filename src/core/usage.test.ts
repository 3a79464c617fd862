import { expect, test } from "bun:test";
import { DAY, HOUR } from "./time.ts";
import { withReport } from "./usage.ts";

const week = (used: number, resetsAt = 3 * DAY) => ({ name: "week", used, resetsAt });
const last = { account: "a", at: 0, figures: { windows: [week(70), { name: "5h", used: 90, resetsAt: HOUR }] } };

test.each([
  ["an idle session's lower figure", week(20), week(70)],
  ["a figure from the week before", week(95, -4 * DAY), week(70)],
  ["a higher figure", week(71), week(71)],
  ["a lower figure with a later reset", week(1, 7 * DAY), week(70)],
  ["a higher figure with an earlier reset", week(71, DAY), week(71)],
])("of a reading and %s, the highest that is current counts", (_, reported, expected) => {
  expect(withReport(last, [reported], 2 * HOUR)).toEqual([expected]);
});

test("a window that a report leaves out holds until its reset", () => {
  expect(withReport(last, [week(70)], 0)).toEqual(last.figures.windows);
});
