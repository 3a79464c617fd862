import { MAX_PARCEL_PIECES } from "../../core/event.ts";
import { devicesOf } from "../../core/membership.ts";
import { digest } from "../../crypto/hash.ts";
import type { Team } from "./team.ts";
import { sealFor, sign } from "./writer.ts";

/** In characters. Past this, sharing a signature saves little. */
const MAX_PARCEL_LENGTH = 64 * 1024;

/** One thing in the outbox. */
export interface Item {
  number: number;
  id: string;
  kind: "mail" | "record";
  audience: string;
  /** The message whose state follows this item's. */
  message: string | null;
  content: string;
}

/** Items that travel as one event. */
export interface Parcel {
  items: Item[];
  event: string;
  /** For each device that gets it, the number of its last piece of mail. */
  to: Record<string, number>;
}

type Run = [Item, ...Item[]];

/** The other devices of an audience. */
export function readersOf({ membership, device }: Team, audience: string): string[] {
  return devicesOf(membership, audience)
    .map(({ id }) => id)
    .filter((id) => id !== device);
}

/**
 * Seals and signs items, in order. The counts of mail move only when the backend accepts, so a batch that is built
 * again gets the same numbers.
 */
export function pack(team: Team, items: Item[]): Parcel[] {
  const counts = new Map<string, number>();
  return runsOf(team, items).map((run) => {
    const [{ kind, audience }] = run;
    const { id, text, pieces } = joined(run);
    const content = sealFor(team, audience, id, text);
    if (kind === "record") return { items: run, to: {}, event: sign(team, id, { kind, content }) };
    const to: Parcel["to"] = {};
    for (const device of readersOf(team, audience)) {
      to[device] = (counts.get(device) ?? team.roster.count(device, "sent")) + run.length;
      counts.set(device, to[device]);
    }
    return { items: run, to, event: sign(team, id, { kind, audience, to, pieces, content }) };
  });
}

/** A backend drops an event whose id it holds, so the same id must mean the same items. */
function joined(run: Run): { id: string; text: string; pieces?: number } {
  if (run.length === 1) return { id: run[0].id, text: run[0].content };
  return {
    id: `e_${digest(run.map(({ id }) => id)).slice(0, 16)}`,
    text: `[${run.map(({ content }) => content).join()}]`,
    pieces: run.length,
  };
}

/** Checking a signature is the dearest step of a message's way, so mail in a row for one audience shares one. */
function runsOf(team: Team, items: Item[]): Run[] {
  const runs: Run[] = [];
  let room = 0;
  for (const item of items) {
    const run = runs.at(-1);
    room -= item.content.length;
    if (run && room >= 0 && mayJoin(team, run, item)) run.push(item);
    else {
      runs.push([item]);
      room = MAX_PARCEL_LENGTH - item.content.length;
    }
  }
  return runs;
}

function mayJoin(team: Team, run: Run, { kind, audience }: Item): boolean {
  const [first] = run;
  if (kind !== "mail" || first.kind !== "mail" || audience !== first.audience) return false;
  if (run.length > 1) return run.length < MAX_PARCEL_PIECES;
  return team.can.sealsContent && readersOf(team, audience).every((device) => team.roster.count(device, "parcels"));
}
