import { MAX_TEXT_BYTES } from "../../core/board/records.ts";
import type { Figures } from "../../core/usage.ts";
import { harnesses } from "../../harness/list.ts";
import type { RunFolder } from "./process.ts";

/** Leaves room in a result for the line that says that it was cut. */
const MAX_RESULT_BYTES = MAX_TEXT_BYTES - 1024;
/** A harness's events hold all that its tools printed. The result and the latest usage are at their end. */
const MAX_EVENT_BYTES = 8 * 1024 * 1024;

export interface RunOutput {
  result: string;
  reading?: { account: string; figures: Figures };
}

/** What a command printed is its result, unless it runs a harness that was told to print events. */
export function outputOf(command: string, folder: RunFolder): RunOutput {
  for (const { id: account, readRun } of harnesses) {
    const report = readRun?.(command, () => folder.output("last", MAX_EVENT_BYTES));
    if (report) return { result: cut(report.result), reading: report.figures && { account, figures: report.figures } };
  }
  return { result: cut(folder.output("first", MAX_RESULT_BYTES + 1)) };
}

function cut(text: string): string {
  const bytes = Buffer.from(text);
  const start = bytes.toString("utf8", 0, MAX_RESULT_BYTES).trim();
  return bytes.length > MAX_RESULT_BYTES ? `${start}\n(The rest is cut.)` : start;
}
