import { setTimeout as sleep } from "node:timers/promises";
import type { BrigadeError } from "../core/errors.ts";
import { MINUTE } from "../core/time.ts";

/** Connects again and again until `signal` aborts. `connect` resolves with the cause once its connection has ended. */
export async function stayConnected(
  connect: () => Promise<BrigadeError>,
  report: (problem: BrigadeError) => void,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 0; !signal.aborted; ) {
    const began = Date.now();
    const problem = await connect();
    if (signal.aborted) return;
    report(problem);
    failures = Date.now() - began > MINUTE ? 0 : failures + 1;
    // Providers lock an account that tries a wrong password often.
    const longest = problem.body.retryable ? MINUTE : 15 * MINUTE;
    await sleep(Math.min(longest, 250 * 2 ** failures), undefined, { signal }).catch(() => undefined);
  }
}
