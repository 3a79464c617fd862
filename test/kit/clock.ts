import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./eventually.ts";
import type { Machine } from "./machine.ts";

/** Runs in the daemon. A timer of a minute or more fires once the wall clock has passed its time. */
function tieTimersToClock() {
  const { setTimeout: start, clearTimeout: stop } = globalThis;
  const pending = new Map<Timer, { at: number; work(): void }>();
  Object.assign(globalThis, {
    setTimeout(work, delay, ...values) {
      const timer = start(work, delay, ...values);
      if (delay >= 60_000) pending.set(timer, { at: Date.now() + delay, work: () => work(...values) });
      return timer;
    },
    clearTimeout(timer) {
      pending.delete(timer);
      stop(timer);
    },
  });
  setInterval(() => {
    for (const [timer, { at, work }] of pending) {
      if (at > Date.now()) continue;
      clearTimeout(timer);
      work();
    }
  }, 10).unref();
}

/** Starts a machine's daemon anew, with a wall clock that the test moves. Its timers keep their real pace, unless asked. */
export async function startWithClock(machine: Machine, { movesTimers = false } = {}) {
  const [script, file] = [join(machine.root, "clock.js"), join(machine.root, "clock-offset")];
  let offset = 0;
  const advance = (milliseconds: number) => {
    offset += milliseconds;
    writeFileSync(`${file}.new`, `${offset}`);
    renameSync(`${file}.new`, file);
  };
  advance(0);
  const read = `Number(require("node:fs").readFileSync(${JSON.stringify(file)}, "utf8"))`;
  const timers = movesTimers ? `(${tieTimersToClock})();` : "";
  writeFileSync(script, `const now = Date.now; Date.now = () => now() + ${read}; ${timers}`);
  await machine.stopDaemon();
  const daemon = machine.owner.spawn(["daemon", "run"], { env: { BUN_OPTIONS: `--preload=${script}` } });
  await eventually(() => daemon.lines.length > 0, "the daemon to listen");
  return { advance };
}
