import { randomInt } from "node:crypto";
import { SECOND } from "../../src/core/time.ts";
import { dialServer } from "../../src/transport/dial.ts";
import type { Dial } from "../../src/transport/wire.ts";
import { eventually } from "../../test/kit/eventually.ts";
import { startRelay } from "../../test/kit/relay.ts";
import { startPostgres } from "../../test/servers/kit/postgres.ts";
import { foundTeam, type SimulatedDevice } from "../fleet.ts";
import type { Row } from "../report.ts";
import { peakMegabytes } from "./files.ts";

const TEAMS = 1000;
const TEAM_SIZE = 10;
const MESSAGES_A_SECOND = 1000;
const PATIENCE = 120 * SECOND;

/** 10,000 simulated devices, and how long each of their messages took. */
class Fleet {
  readonly #devices: SimulatedDevice[] = [];
  readonly #dueAt = new Map<string, number>();
  #delays: number[] = [];

  async found(dial: Dial): Promise<void> {
    for (let team = 0; team < TEAMS; team++) {
      this.#devices.push(...(await foundTeam(dial, TEAM_SIZE, (id) => this.#arrived(id))));
    }
  }

  /** All at once, as after a restart. Returns the seconds until the last is up. */
  async connect(dialFor: (index: number) => Dial): Promise<number> {
    const start = performance.now();
    for (const [index, device] of this.#devices.entries()) device.connect(dialFor(index));
    await eventually(() => this.#devices.every(({ link }) => link?.state.status === "up"), "every link", PATIENCE);
    return (performance.now() - start) / SECOND;
  }

  /**
   * Sends on a fixed schedule, whether or not the relay keeps up, and times each message from when it was due.
   * Returns the delays in rising order, and how many messages never came.
   */
  async traffic(seconds: number): Promise<{ delays: number[]; lost: number }> {
    this.#delays = [];
    const start = performance.now();
    for (let sent = 0; sent < seconds * MESSAGES_A_SECOND; sent++) {
      const dueAt = start + (sent * SECOND) / MESSAGES_A_SECOND;
      while (performance.now() < dueAt) await Bun.sleep(1);
      this.#dueAt.set(this.#devices[randomInt(this.#devices.length)]?.send() ?? "", dueAt);
    }
    for (const end = Date.now() + PATIENCE; this.#dueAt.size > 0 && Date.now() < end; ) await Bun.sleep(25);
    return { delays: this.#delays.toSorted((a, b) => a - b), lost: this.#dueAt.size };
  }

  [Symbol.dispose](): void {
    for (const { link } of this.#devices) link?.close();
  }

  #arrived(id: string): void {
    const dueAt = this.#dueAt.get(id);
    if (dueAt !== undefined) this.#delays.push(performance.now() - dueAt);
    this.#dueAt.delete(id);
  }
}

function percentile(sorted: number[], share: number): number {
  return sorted[Math.ceil(sorted.length * share) - 1] ?? Number.NaN;
}

async function* oneNode(store: string, ...args: string[]): AsyncGenerator<Row> {
  await using node = await startRelay(...args);
  const dial = dialServer(node.url);
  using fleet = new Fleet();
  await fleet.found(dial);
  const what = `One node on ${store}, 10,000 devices`;
  yield { what: `${what}: all connect at once`, unit: "s", figure: await fleet.connect(() => dial) };
  await fleet.traffic(5);
  const { delays, lost } = await fleet.traffic(30);
  if (lost > 0) throw new Error(`${lost} messages never arrived.`);
  yield { what: `${what}, 1,000 messages a second: median`, unit: "ms", figure: percentile(delays, 0.5) };
  const p99 = percentile(delays, 0.99);
  yield { what: `${what}, 1,000 messages a second: p99`, unit: "ms", figure: p99, goal: { atMost: 50 } };
  yield { what: `${what}: peak`, unit: "MB resident", figure: peakMegabytes(node.pid), goal: { atMost: 500 } };
}

export async function* relayNode(): AsyncGenerator<Row> {
  yield* oneNode("SQLite");
  await using postgres = await startPostgres();
  yield* oneNode("PostgreSQL", "--database", await postgres.database());
}

/** A device whose node is gone reaches the other with its next try, as through a balancer. */
export async function* relayNodeLoss(): AsyncGenerator<Row> {
  await using postgres = await startPostgres();
  const database = await postgres.database();
  await using doomed = await startRelay("--database", database);
  await using survivor = await startRelay("--database", database);
  const [first, second] = [dialServer(doomed.url), dialServer(survivor.url)];
  let balanced = first;
  const half: Dial = { open: (listener) => balanced.open(listener), fetch: second.fetch };
  using fleet = new Fleet();
  await fleet.found(second);
  await fleet.connect((index) => (index % 2 ? half : second));
  await fleet.traffic(5);

  const traffic = fleet.traffic(15);
  await Bun.sleep(3 * SECOND);
  balanced = second;
  await doomed.kill();
  const { delays, lost } = await traffic;
  const what = "One of two nodes killed, under 10,000 devices and 1,000 messages a second";
  yield { what: `${what}: slowest message`, unit: "s", figure: percentile(delays, 1) / SECOND, goal: { atMost: 5 } };
  yield { what: `${what}: lost`, unit: "messages", figure: lost, goal: { atMost: 0 } };
}
