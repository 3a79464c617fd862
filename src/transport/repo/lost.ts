import { type Event, isTeamWide, parseEvent } from "../../core/event.ts";
import { authenticate, judge } from "../../core/judge.ts";
import { hashIn, isMessageBranch } from "../../core/repo/message-file.ts";
import { routeBetween } from "../../core/repo/route.ts";
import { sha256 } from "../../crypto/hash.ts";
import { allCopies, askForCopy, bytesOf, copyOf, isSkipped, waitForCopy } from "./copies.ts";
import type { Repo } from "./repo.ts";
import type { Upcoming } from "./upcoming.ts";

const MAX_ASKED = 10;

/** What follows a number, up to the witness or else to the end. */
interface Stretch {
  /** The first event whose author had read more of the log than we have. */
  witness?: Event;
  /** Those whose authors had read no more than we have. */
  events: Event[];
  /** The hashes of all that may have entered the log, each with the number that it would count at. */
  candidates: { place: number; hash: string }[];
  deleted: number[];
}

type Finding = Event | "nothing" | "unknown";

/** The event that others took at a number where this device finds none. If that cannot be told, it asks them and waits. */
export async function lostEventAt(repo: Repo, number: number, upcoming: Upcoming): Promise<Event | undefined> {
  if (isSkipped(repo, number, upcoming)) return undefined;
  const stretch = await stretchAfter(repo, number, upcoming);
  const { witness } = stretch;
  const found = witness
    ? await byWitness(repo, number, { ...stretch, witness }, upcoming)
    : await byCopies(repo, number, stretch, upcoming);
  if (found !== "unknown") return found === "nothing" ? undefined : found;

  // Each is asked for only once: an answer need not be what is missing.
  const others = stretch.deleted.slice(0, MAX_ASKED);
  for (const each of [number, ...others]) if (upcoming.about("wanted", each).length === 0) await askForCopy(repo, each);
  return waitForCopy(repo, number, ...others);
}

/** An event signs the running hash of what its author had read, which tells whether something is missing, and what. */
async function byWitness(repo: Repo, number: number, stretch: Required<Stretch>, upcoming: Upcoming): Promise<Finding> {
  const known = stretch.candidates.toSorted((a, b) => a.place - b.place).map(({ hash }) => hash);
  const firstStep = (lost: string[]): string | undefined =>
    routeBetween(repo.replica.log.head, stretch.witness.seen, known, lost)?.[0];
  let next = firstStep([]);
  if (!next) {
    const lost = await orphans(repo, upcoming);
    // Where there are too many orders to try, a reader's answer has to do.
    next = firstStep([...lost.keys()]) ?? lost.keys().find((hash) => lost.get(hash) === number);
  }
  if (!next) return "unknown";
  return known.includes(next) ? "nothing" : (parseEvent((await copyOf(repo, next)) ?? "") ?? "unknown");
}

/**
 * A copy with no pull request is of one that was deleted, or of one that never opened. Only a reader can say which, by
 * answering with the number that it took the event at.
 */
async function byCopies(repo: Repo, number: number, { events }: Stretch, upcoming: Upcoming): Promise<Finding> {
  let finding: Finding = "nothing";
  for (const [hash, takenAt] of await orphans(repo, upcoming)) {
    const event = parseEvent((await copyOf(repo, hash)) ?? "");
    if (!event || !wouldCountAt(repo, number, event)) continue;
    if (takenAt === number) return event;
    if (!takenAt && isAuthorsLast(repo, event, events)) finding = "unknown";
  }
  return finding;
}

function wouldCountAt({ entries, replica }: Repo, number: number, event: Event): boolean {
  const isMisplaced = event.body.kind === "transcript" && event.body.number !== number;
  return isTeamWide(event) && !isMisplaced && !entries.numberOf(event) && !judge(replica.log, event);
}

/** A device reads its own pull request before it writes again. So had this one opened, its next would be a witness. */
function isAuthorsLast({ entries }: Repo, { author, at }: Event, toCome: readonly Event[]): boolean {
  const others = [parseEvent(entries.lastBy(author) ?? ""), ...toCome];
  return !others.some((other) => other?.author === author && other.at > at);
}

async function stretchAfter(repo: Repo, start: number, upcoming: Upcoming): Promise<Stretch> {
  const stretch: Stretch = { events: [], candidates: [], deleted: [] };
  for await (const [number, pull] of upcoming.numbersPast(start)) {
    if (pull === "deleted") stretch.deleted.push(number);
    if (typeof pull === "string" || !pull.isFromRepository || !isMessageBranch(pull.branch)) continue;
    const event = parseEvent((await bytesOf(repo, pull)) ?? "");
    const rejection = event && authenticate(repo.replica.log, event);
    if (rejection === "ahead") return { ...stretch, witness: event };
    if (event && !rejection) stretch.events.push(event);
    const place = event?.body.kind === "transcript" ? event.body.number : number;
    if (!event || isTeamWide(event)) stretch.candidates.push({ place, hash: hashIn(pull.branch) });
  }
  return stretch;
}

/** The copies that no pull request stands for. */
async function orphans(repo: Repo, upcoming: Upcoming): ReturnType<typeof allCopies> {
  const copies = await allCopies(repo);
  // A copy is pushed a moment before its pull request opens.
  await upcoming.list();
  for (const event of repo.entries.copies()) copies.delete(sha256(event));
  for (const { branch } of upcoming.known) copies.delete(hashIn(branch));
  return copies;
}
