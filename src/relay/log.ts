import { reasonOf } from "../core/errors.ts";
import { SECOND } from "../core/time.ts";

/** One cause can fail thousands of links at once, and is worth one line. */
const REPEAT_AFTER = 10 * SECOND;
let last = { message: "", at: 0 };

/** One line of JSON on stderr. No field ever holds an event, a token or the database's address. */
export function log(level: "info" | "error", event: string, fields: Record<string, unknown> = {}): void {
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`);
}

export function logProblem(error: unknown): void {
  const message = reasonOf(error);
  if (message === last.message && Date.now() - last.at < REPEAT_AFTER) return;
  last = { message, at: Date.now() };
  log("error", "problem", { message });
}
