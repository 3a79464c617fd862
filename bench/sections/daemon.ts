import { readdirSync, readFileSync } from "node:fs";
import { executable } from "../../test/kit/machine.ts";
import { interleave, residentMegabytes, timeProcess } from "../measure.ts";
import type { Row } from "../report.ts";
import type { Pair, Rig } from "../rig.ts";

const STARTS = 10;
/** What a start sets off is on disk by then. */
const START_OVER_MS = 2000;
/** The runtime keeps collecting garbage for half a minute after its last work. With `IDLE_MS`, this is a minute. */
const SETTLE_MS = 50_000;
const IDLE_MS = 10_000;

/** A linked daemon notes once a minute when it last heard its relay: one page of the store, which can span three. */
const PRESENCE_KIB = 12;

interface Idle {
  what: string;
  pid: number;
  mayWrite: number;
}

function nanosecondsByThread(pid: number): Map<string, number> {
  const threads = `/proc/${pid}/task`;
  const used = (id: string): number => Number.parseInt(readFileSync(`${threads}/${id}/schedstat`, "utf8"), 10);
  return new Map(readdirSync(threads).map((id) => [id, used(id)]));
}

/**
 * Only Linux counts finely enough to show a tenth of a percent within seconds. It counts by thread, so one that
 * exits meanwhile, as the runtime's do when they have no work, is left out.
 */
async function processorPercent(pid: number): Promise<number> {
  const before = nanosecondsByThread(pid);
  await Bun.sleep(IDLE_MS);
  let nanoseconds = 0;
  for (const [id, used] of nanosecondsByThread(pid)) nanoseconds += used - (before.get(id) ?? 0);
  return (100 * nanoseconds) / (IDLE_MS * 1e6);
}

function kilobytesWritten(pid: number): number {
  return Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, "utf8"))?.[1]) / 1024;
}

/** Only Linux tells these. */
async function activityOf({ what, pid, mayWrite }: Idle): Promise<Row[]> {
  await Bun.sleep(START_OVER_MS);
  const before = kilobytesWritten(pid);
  await Bun.sleep(SETTLE_MS);
  const percent = await processorPercent(pid);
  return [
    { what, unit: "% CPU", figure: percent, goal: { atMost: 0.1 } },
    { what, unit: "KiB written a minute", figure: kilobytesWritten(pid) - before, goal: { atMost: mayWrite } },
  ];
}

async function firstCommand({ sender: { machine, env } }: Pair): Promise<number> {
  await machine.stopDaemon();
  return timeProcess([executable, "sessions"], { env: { ...machine.env, ...env }, prints: /receiver/ });
}

/** What it costs to start the daemon, and to keep it. */
export async function* daemon(rig: Rig): AsyncGenerator<Row> {
  const floor = await rig.floor();
  const stores = { "in a relay team": await rig.relayed(), "large store": await rig.large() };
  const idle: Idle[] = [];
  for (const [store, pair] of Object.entries(stores)) {
    const times = await interleave(STARTS, { first: () => firstCommand(pair), floor });
    const baseline = { name: "floor", figure: times.floor };
    yield {
      what: `First command with daemon start, ${store}`,
      unit: "ms",
      figure: times.first,
      baseline,
      goal: { atMost: 40 },
    };
    const { pid } = await pair.sender.ok(["daemon", "status"]);
    idle.push({ what: `Idle daemon, ${store}`, pid, mayWrite: pair.relayPid ? PRESENCE_KIB : 0 });
  }

  if (process.platform === "linux") yield* (await Promise.all(idle.map(activityOf))).flat();
  else await Bun.sleep(SETTLE_MS);
  for (const { what, pid } of idle)
    yield { what, unit: "MB resident", figure: residentMegabytes(pid), goal: { atMost: 60 } };
}
