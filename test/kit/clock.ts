import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./eventually.ts";
import type { Machine } from "./machine.ts";

/** Starts a machine's daemon anew, with a wall clock that the test moves. Its timers keep their real pace. */
export async function startWithClock(machine: Machine) {
  const [script, file] = [join(machine.root, "clock.js"), join(machine.root, "clock-offset")];
  let offset = 0;
  const advance = (milliseconds: number) => {
    offset += milliseconds;
    writeFileSync(`${file}.new`, `${offset}`);
    renameSync(`${file}.new`, file);
  };
  advance(0);
  const read = `Number(require("node:fs").readFileSync(${JSON.stringify(file)}, "utf8"))`;
  writeFileSync(script, `const now = Date.now; Date.now = () => now() + ${read};`);
  await machine.stopDaemon();
  const daemon = machine.owner.spawn(["daemon", "run"], { env: { BUN_OPTIONS: `--preload=${script}` } });
  await eventually(() => daemon.lines.length > 0, "the daemon to listen");
  return { advance };
}
