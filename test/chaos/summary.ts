import type { Violation } from "./checker.ts";
import { type Entry, entriesOf } from "./history.ts";

const EXAMPLES = 3;

function tally(words: string[]) {
  const groups = Map.groupBy(words.toSorted(), (word) => word);
  return `${words.length} (${[...groups].map(([word, { length }]) => `${length} ${word}`).join(", ")})`;
}

export function summarize(history: Entry[], violations: Violation[]) {
  const byRule = Map.groupBy(violations, ({ rule }) => rule).values();
  const examples = [...byRule].flatMap((group) => group.slice(0, EXAMPLES));
  return [
    `Faults      ${tally(entriesOf(history, "fault").map(({ kind }) => kind))}`,
    `Messages    ${tally(entriesOf(history, "sent").map(({ status }) => status))}`,
    `Arrivals    ${entriesOf(history, "arrived").length}`,
    `Tasks       ${entriesOf(history, "added").length}, on ${entriesOf(history, "board").length} boards`,
    `Claims      ${tally(entriesOf(history, "claimed").map(({ outcome }) => outcome))}`,
    `Violations  ${violations.length > 0 ? tally(violations.map(({ rule }) => rule)) : "none"}`,
    ...examples.map(({ rule, text }) => `  ${rule}: ${text}`),
  ].join("\n");
}
