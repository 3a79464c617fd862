import { readFileSync } from "node:fs";
import { eventually } from "../kit/eventually.ts";
import type { Dice } from "../kit/simulation/dice.ts";
import type { Cluster } from "./cluster.ts";
import type { Disk } from "./disk.ts";
import type { Links } from "./links.ts";
import type { Member } from "./member.ts";

export interface Stage {
  cluster: Cluster;
  members: Member[];
  dice: Dice;
  /** Records that the fault strikes now. */
  strike(target: string): void;
}

/** Resolves once what it broke has been put back. */
type Fault = (stage: Stage) => Promise<void>;

function upTo(dice: Dice, seconds: number) {
  return 300 + dice.below(seconds * 1000 - 300);
}

function stopNode(signal: "SIGKILL" | "SIGTERM"): Fault {
  return async ({ cluster: { nodes }, dice, strike }) => {
    const node = nodes[dice.below(nodes.length)];
    strike(node.name);
    await node.stop(signal);
    await Bun.sleep(upTo(dice, 2));
    await node.start();
  };
}

const freezeNode: Fault = async ({ cluster: { nodes }, dice, strike }) => {
  const node = nodes[dice.below(nodes.length)];
  strike(node.name);
  node.signal("SIGSTOP");
  await Bun.sleep(upTo(dice, 4));
  node.signal("SIGCONT");
};

function restartPostgres(mode: "fast" | "immediate"): Fault {
  return async ({ cluster: { postgres }, dice, strike }) => {
    strike("postgres");
    await postgres.stop(mode);
    await Bun.sleep(upTo(dice, 2));
    await postgres.start();
  };
}

/** The disk stays full until its user has run into that, and a little longer. */
async function keepFull(disk: Disk, refusals: () => number, milliseconds: number) {
  const before = refusals();
  await eventually(() => disk.fill().then(() => refusals() > before), "a write to fail on the full disk", 180_000);
  await Bun.sleep(milliseconds);
  disk.free();
}

const fillPostgresDisk: Fault = async ({ cluster: { postgres, disk }, dice, strike }) => {
  const logged = (text: string) => readFileSync(postgres.log, "utf8").split(text).length;
  const panics = logged("PANIC");
  strike("postgres");
  await keepFull(disk, () => logged("No space left on device"), upTo(dice, 2));
  if (logged("PANIC") === panics) return;
  // It had no room for its write-ahead log, and may have had none to recover in.
  await postgres.stop("immediate");
  await postgres.start();
};

const fillDaemonDisk: Fault = async ({ members, dice, strike }) => {
  const member = dice.pick(members.filter(({ disk }) => disk));
  strike(member.handle);
  await keepFull(member.disk, () => member.diskErrors, upTo(dice, 2));
};

const killDaemons: Fault = async ({ members, dice, strike }) => {
  const victims = [...new Set([1, 2, 3].map(() => members[dice.below(members.length)]))];
  strike(victims.map(({ handle }) => handle).join());
  await Promise.all(victims.map((member) => member.daemon.stop("SIGKILL")));
  await Bun.sleep(upTo(dice, 1));
  await Promise.all(victims.map((member) => member.daemon.start()));
};

/** Strikes every second link, and at least one. */
function onLinks(side: "deviceLinks" | "databaseLinks", harm: "cut" | "stall" | "deafen", seconds = 1): Fault {
  return async ({ cluster, dice, strike }) => {
    const [parity, milliseconds] = [dice.below(2), upTo(dice, seconds)];
    const { open }: Links = cluster[side];
    await eventually(() => open.size > 1, "links to strike", 120_000);
    const victims = [...open].filter((_, index) => index % 2 === parity);
    strike(`${victims.length} links`);
    await Promise.all(victims.map((link) => link[harm](milliseconds)));
  };
}

/** The faults of one lane take turns, and the lanes run side by side. */
export const LANES: Record<string, Fault>[] = [
  {
    "kill-node": stopNode("SIGKILL"),
    "stop-node": stopNode("SIGTERM"),
    "freeze-node": freezeNode,
    "restart-postgres": restartPostgres("fast"),
    "crash-postgres": restartPostgres("immediate"),
    "fill-postgres-disk": fillPostgresDisk,
  },
  { "kill-daemons": killDaemons, "fill-daemon-disk": fillDaemonDisk },
  {
    "cut-links": onLinks("deviceLinks", "cut"),
    "deafen-links": onLinks("deviceLinks", "deafen", 2),
    // Some stalls outlast the 15 s after which a device gives up its link.
    "stall-links": onLinks("deviceLinks", "stall", 20),
    "deafen-database": onLinks("databaseLinks", "deafen"),
    "stall-database": onLinks("databaseLinks", "stall", 4),
  },
];
