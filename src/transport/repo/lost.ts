import { type Event, isTeamWide, parseEvent } from "../../core/event.ts";
import { authenticate } from "../../core/judge.ts";
import { hashIn, isMessageBranch } from "../../core/repo/message-file.ts";
import { routeBetween } from "../../core/repo/route.ts";
import { sha256 } from "../../crypto/hash.ts";
import { askForCopy, bytesOf, copiedHashes, copyOf, isSkipped, waitForCopy } from "./copies.ts";
import type { Repo } from "./repo.ts";
import type { Upcoming } from "./upcoming.ts";

const MAX_ASKED = 10;

/** What lies between a number and the first event whose author had read more of the log than we have. */
interface Stretch {
  witness: Event;
  /** The hashes of all there that may have entered the log, in the order that they would have. */
  known: string[];
  deleted: number[];
}

/**
 * The event that others took at a number where this device finds none. Each event signs the running hash of what its
 * author had read, so the first one that saw more than we have tells whether something is missing, and what.
 */
export async function lostEventAt(repo: Repo, number: number, upcoming: Upcoming): Promise<Event | undefined> {
  if (isSkipped(repo, number, upcoming)) return undefined;
  const stretch = await stretchAfter(repo, number, upcoming);
  if (!stretch) return undefined;
  const { witness, known, deleted } = stretch;
  const { head } = repo.replica.log;
  const route =
    routeBetween(head, witness.seen, known, []) ??
    routeBetween(head, witness.seen, known, await orphans(repo, upcoming));
  const [next] = route ?? [];
  if (next && known.includes(next)) return undefined;
  const copy = next && (await copyOf(repo, next));
  if (copy) return parseEvent(copy);

  // Each is asked for only once: an answer need not be what is missing.
  const others = deleted.slice(0, MAX_ASKED);
  for (const each of [number, ...others]) if (upcoming.about("wanted", each).length === 0) await askForCopy(repo, each);
  return waitForCopy(repo, number, ...others);
}

async function stretchAfter(repo: Repo, start: number, upcoming: Upcoming): Promise<Stretch | undefined> {
  const candidates: { place: number; hash: string }[] = [];
  const deleted: number[] = [];
  for await (const [number, pull] of upcoming.numbersPast(start)) {
    if (pull === "deleted") deleted.push(number);
    if (typeof pull === "string" || !pull.isFromRepository || !isMessageBranch(pull.branch)) continue;
    const event = parseEvent((await bytesOf(repo, pull)) ?? "");
    if (event && authenticate(repo.replica.log, event) === "ahead")
      return { witness: event, known: candidates.sort((a, b) => a.place - b.place).map(({ hash }) => hash), deleted };
    const place = event?.body.kind === "transcript" ? event.body.number : number;
    if (!event || isTeamWide(event)) candidates.push({ place, hash: hashIn(pull.branch) });
  }
  return undefined;
}

/** The hashes of the copies that no pull request stands for. */
async function orphans(repo: Repo, upcoming: Upcoming): Promise<string[]> {
  const read = repo.entries.copies().map((event) => sha256(event));
  const toCome = upcoming.known.map(({ branch }) => hashIn(branch));
  return [...(await copiedHashes(repo)).difference(new Set([...read, ...toCome]))];
}
