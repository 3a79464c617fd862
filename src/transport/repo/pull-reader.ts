import { BrigadeError } from "../../core/errors.ts";
import { type Event, isTeamWide, parseEvent } from "../../core/event.ts";
import { authenticate, judge, type Rejection } from "../../core/judge.ts";
import { accountOf, accountsInUse, activeDevice, keylessMemberWith, type Member } from "../../core/membership.ts";
import { isFirstBranch, isMessageBranch } from "../../core/repo/message-file.ts";
import { answerRequest, askForCopy, bytesOf, isSkipped, waitForCopy, wantedBy } from "./copies.ts";
import type { Pull } from "./forge.ts";
import { lostEventAt } from "./lost.ts";
import { handWrittenIn } from "./partners.ts";
import type { Repo } from "./repo.ts";
import { Upcoming } from "./upcoming.ts";

const OTHER_LOG =
  "A teammate has read other pull requests than this machine, so theirs do not count here. One may have been deleted. See: brigade sync status";

/** Reads on in the order of the numbers, never past one whose meaning is not known. False if nothing was new. */
export async function readPulls(repo: Repo, justOpened?: Pull): Promise<boolean> {
  const after = repo.entries.readThrough;
  const upcoming = new Upcoming(repo.forge, after);
  if (justOpened?.number !== after + 1) await upcoming.list();
  if (justOpened) upcoming.add(justOpened);
  repo.awaitedCopy = undefined;
  for await (const [number, found] of upcoming.numbersPast(after)) {
    if (hasJustEntered(repo)) break;
    if (found === "deleted") await readGap(repo, number, upcoming);
    else if (found !== "issue") await readPull(repo, found, upcoming);
  }
  return repo.entries.readThrough > after;
}

/** What follows may be mail, which has nowhere to go until the team is stored and connects anew. */
function hasJustEntered(repo: Repo): boolean {
  return repo.replica.logOnly && isMember(repo);
}

function isMember({ replica: { log, identities } }: Repo): boolean {
  return identities.some(({ device }) => log.membership && activeDevice(log.membership, device));
}

async function readPull(repo: Repo, pull: Pull, upcoming: Upcoming): Promise<void> {
  const { number, author } = pull;
  const team = repo.replica.log.membership;
  const partner = team && keylessMemberWith(team, author?.id);
  if (partner) return take(repo, number, await transcriptOf(repo, pull, partner, upcoming));
  const event = await eventIn(repo, pull, upcoming);
  if (event) return readEvent(repo, pull, event);
  // A request that cannot be answered from here must not stop the reading. Another member may answer it.
  if (wantedBy(pull)) await answerRequest(repo, pull).catch(rethrowIfPassing);
  else if (!author) return readGap(repo, number, upcoming);
  else if (!isByAdmitted(repo, pull)) repo.strangers.report(pull);
  pass(repo, number);
}

function readEvent(repo: Repo, pull: Pull, event: Event): Promise<void> {
  // A slot belongs in a member file, and a transcript counts only at the number that it transcribes.
  const isMisplaced = event.body.kind === "slot" || event.body.kind === "transcript";
  const rejection = isMisplaced ? "malformed" : judgeAt(repo, pull, event);
  if ((rejection === "ahead" || rejection === "forked") && !repo.replica.logOnly) repo.host.tellOwner(OTHER_LOG);
  return take(repo, pull.number, event, rejection);
}

/** A number that was deleted, or whose author was. Those who came earlier may have taken an event there. */
async function readGap(repo: Repo, number: number, upcoming: Upcoming): Promise<void> {
  const event = (await firstTranscript(repo, number, upcoming)) ?? (await lostEventAt(repo, number, upcoming));
  return event ? take(repo, number, event, judge(repo.replica.log, event)) : pass(repo, number);
}

function pass(repo: Repo, number: number): void {
  repo.requireOpen();
  repo.entries.passed(number);
}

function rethrowIfPassing(error: unknown): void {
  if (!(error instanceof BrigadeError) || error.body.retryable) throw error;
}

/** Nothing waits between these writes and the event's own, so the disk holds all or none. */
async function take(repo: Repo, number: number, event: Event, rejection?: Rejection): Promise<void> {
  const { entries, replica } = repo;
  pass(repo, number);
  entries.keep(number, event, rejection);
  if (rejection || !isForUs(repo, event)) return;
  await replica.take({ events: [event.text], presence: [], more: true }).catch((error) => {
    entries.giveBack(number);
    throw error;
  });
}

function isForUs({ replica }: Repo, event: Event): boolean {
  const { body } = event;
  return isTeamWide(event) || (body.kind === "mail" && replica.identities.some(({ device }) => device in body.to));
}

/** A deleted account may have been a member's, so there the signature alone decides. */
function isByAdmitted({ replica: { log } }: Repo, { author, branch }: Pull): boolean {
  if (!log.membership) return isFirstBranch(branch, log.team);
  return !author || accountsInUse(log.membership).includes(author.id);
}

/** Only an admitted account can make the team wait for a message's bytes. */
async function eventIn(repo: Repo, pull: Pull, upcoming: Upcoming): Promise<Event | undefined> {
  if (!pull.isFromRepository || !isMessageBranch(pull.branch) || !isByAdmitted(repo, pull)) return undefined;
  if (isSkipped(repo, pull.number, upcoming)) return undefined;
  const bytes = await bytesOf(repo, pull);
  if (bytes) return parseEvent(bytes);
  if (!upcoming.about("wanted", pull.number).some(({ isOpen }) => isOpen)) await askForCopy(repo, pull.number);
  return waitForCopy(repo, pull.number);
}

/** No relay has judged it. Every reader does, alike, and skips what fails. */
function judgeAt(
  { entries, replica: { log } }: Repo,
  { author, createdAt }: Pull,
  event: Event,
): Rejection | undefined {
  if (entries.numberOf(event)) return "stale";
  // An author can sign any time, so the forge's clock says whether an invite had expired.
  if (createdAt > (log.membership?.invites[event.author]?.expires ?? createdAt)) return "invite_ended";
  const isFromOwnAccount = !author || !log.membership || accountOf(log.membership, event.author)?.id === author.id;
  return isFromOwnAccount ? judge(log, event) : "not_member";
}

/** Without `partner`, the transcript itself says who wrote the pull request. */
async function firstTranscript(
  repo: Repo,
  number: number,
  upcoming: Upcoming,
  partner?: Member,
): Promise<Event | undefined> {
  for await (const [, later] of upcoming.numbersPast(number)) {
    // The first transcript may have been there.
    const lost = partner && later === "deleted" && (await lostEventAt(repo, number, upcoming));
    if (lost) return lost;
    if (typeof later === "string") continue;
    const event = await eventIn(repo, later, upcoming);
    // Nobody reads past a hand-written pull request before its transcript is there.
    if (!partner && event && authenticate(repo.replica.log, event) === "ahead") break;
    if (event?.body.kind !== "transcript" || event.body.number !== number) continue;
    const isOfAuthor = !partner || event.body.member === partner.principal;
    if (isOfAuthor && !judgeAt(repo, later, event)) return event;
  }
  return undefined;
}

/** A hand-written pull request counts at its own number, as the first valid transcript of it says. */
async function transcriptOf(repo: Repo, pull: Pull, partner: Member, upcoming: Upcoming): Promise<Event> {
  const first = (): Promise<Event | undefined> => firstTranscript(repo, pull.number, upcoming, partner);
  let transcript = await first();
  if (!transcript && isMember(repo)) {
    const written = await repo.host.transcribe(pull, partner, await handWrittenIn(repo, pull, partner));
    await upcoming.list();
    if (!(await first())) upcoming.add(await repo.post(written));
    transcript = await first();
  }
  if (transcript) return transcript;
  throw new BrigadeError(
    "unavailable",
    `Pull request #${pull.number} is hand-written, and no member has recorded it yet.`,
    "Try again once the Brigade of a member has been online.",
  );
}
