import { type Addressee, resolveAddress } from "../../core/address.ts";
import { BrigadeError } from "../../core/errors.ts";
import { channelOf } from "../../core/gateway.ts";
import type { Letter, Priority } from "../../core/mail.ts";
import { PERSON } from "../../core/presence.ts";
import { SECOND, span } from "../../core/time.ts";
import { digest } from "../../crypto/hash.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { deliver } from "./deliver.ts";
import { sendingWait } from "./limits.ts";
import { guardSend } from "./loops.ts";
import { audienceOf, type Message } from "./messages.ts";
import { confirmTaken } from "./pages.ts";
import { awaitConfirmation } from "./unconfirmed.ts";

/** A message as its sender gave it. */
export interface Draft {
  id: string;
  address: string;
  summary: string;
  body: string;
  priority: Priority;
  parent: Message | undefined;
  file?: Letter["file"];
  /** Its sender knows how to permit mail to a gateway. */
  mayLeaveTeam?: boolean;
}

export type Envelope = Pick<Draft, "id" | "address" | "parent" | "mayLeaveTeam">;

export interface Sending {
  message: Message;
  /** Missing when the draft had been sent before. */
  addressee?: Addressee;
  /** False while it waits in the outbox. */
  isAccepted: boolean;
}

/** The id is the memory of a key or a request: a repeat finds the first message under it. */
export function messageIdFor(team: Team, session: Session, key: string | undefined, request: string): string {
  return `m_${key ? digest(team.row.secret, session.id, key).slice(0, 18) : request}`;
}

/**
 * Sends a draft once, and resolves when it is on this device's disk.
 * `permit` may throw to stop it. It is asked last, so that nobody approves a send that could not go anyway.
 */
export async function sendMail(
  team: Team,
  session: Session,
  draft: Draft,
  permit: (addressee: Addressee) => void,
): Promise<Sending> {
  const { messages } = team.daemon;
  const earlier = messages.get(team.id, draft.id);
  if (earlier) return repeat(team, draft, earlier);

  let addressee: Addressee;
  try {
    addressee = resolve(team, session, draft);
  } catch {
    // A session that has just started elsewhere may not have reached our roster yet.
    await team.settle();
    const meanwhile = messages.get(team.id, draft.id);
    if (meanwhile) return repeat(team, draft, meanwhile);
    addressee = resolve(team, session, draft);
  }
  requireMaySend(team, session, addressee);
  permit(addressee);
  const { message, isQueued } = post(team, letterFor(team, session, draft, addressee), draft.address, addressee);
  if (draft.parent) noteReply(team, session, draft.parent);
  return { message, addressee, isAccepted: await stored(team, message, isQueued) };
}

/** Whom a draft would go to now. It throws as `sendMail` would, so that long work need not be done in vain. */
export async function findAddressee(team: Team, session: Session, draft: Envelope): Promise<Addressee> {
  await team.settle();
  const addressee = resolve(team, session, draft);
  requireMaySend(team, session, addressee);
  return addressee;
}

function resolve(team: Team, session: Session, { address, parent, mayLeaveTeam }: Envelope): Addressee {
  const replyingTo = parent && { device: parent.fromDevice, session: parent.fromSession };
  const addressee = resolveAddress(team.roster, address, { session: session.id, replyingTo });
  if (mayLeaveTeam || !channelOf(addressee.session?.harness ?? "")) return addressee;
  throw new BrigadeError("invalid_input", "A gateway carries only text out of the team.", "Use: brigade send");
}

function requireMaySend(team: Team, session: Session, addressee: Addressee): void {
  // A paused member sends nothing, but its owner can still write to their own agents.
  if (session.harness !== PERSON || addressee.principal !== team.me.principal) team.board.requireActive();
  const limit = sendingWait(team.daemon, team.device, session.id, Date.now());
  if (!limit) return;
  const message = `This session has reached its limit of ${limit.count} ${limit.name.replaceAll("-", " ")}.`;
  const hint = `Nothing was sent. Put the rest into one message, in ${span(limit.wait + SECOND)}.`;
  throw new BrigadeError("rate_limited", message, hint);
}

function letterFor(team: Team, session: Session, draft: Draft, addressee: Addressee): Letter {
  const { id, summary, body, priority, parent, file } = draft;
  const person = session.harness === PERSON;
  const { depth, progress } = person
    ? ({ depth: 0, progress: "person" } as const)
    : guardSend(team, session, addressee, draft, parent);
  return {
    type: "message",
    id,
    from: { session: session.id, name: session.name, bot: session.bot, person },
    to: addressee.target,
    summary,
    body,
    replyTo: parent?.id ?? null,
    thread: parent?.thread ?? id,
    priority,
    sentAt: Date.now(),
    depth,
    progress,
    file,
  };
}

/** Mail for this device is as good as accepted once it is on disk here, though the member's other devices get a copy. */
export function post(
  team: Team,
  letter: Letter,
  address: string,
  { principal, target }: Addressee,
): { message: Message; isQueued: boolean } {
  const audience = audienceOf({ fromPrincipal: team.me.principal, toPrincipal: principal ?? null });
  const leaves = team.outbox.hasReaders(audience);
  const isForUs = target.kind !== "all" && target.device === team.device;
  const message = team.daemon.messages.add(team, team.device, letter, {
    state: leaves ? "queued" : "accepted",
    address,
  });
  if (leaves && target.kind === "all") awaitConfirmation(team, message, "message");
  if (leaves) team.outbox.mail(audience, letter);
  if (isForUs || target.kind === "all") deliver(team, message);
  return { message, isQueued: leaves && !isForUs };
}

/** A reply shows that the model has read its message, and what came before that. */
function noteReply({ daemon }: Team, session: Session, parent: Message): void {
  const entry = daemon.inbox.ofMessage(parent.number).findLast((entry) => entry.session === session.id);
  if (entry) confirmTaken(daemon, session, ["read", "offered"], entry.position + 1);
}

async function repeat(team: Team, draft: Draft, message: Message): Promise<Sending> {
  const isSame =
    (["address", "summary", "body", "priority"] as const).every((field) => draft[field] === message[field]) &&
    (draft.parent?.id ?? null) === message.replyTo;
  if (!isSame) {
    const cause = `This key already sent ${message.id}, with other content.`;
    throw new BrigadeError("conflict", cause, "Use a new key for a new message.");
  }
  const isQueued = message.toDevice !== team.device && team.outbox.holds(message.id);
  return { message, isAccepted: await stored(team, message, isQueued) };
}

/**
 * Whether the message is accepted by the time that it is on disk, or a moment later. The outbox commits a batch as it
 * sends it, so mail that waits for its turn needs no sync of its own.
 */
async function stored(team: Team, { id }: Message, isQueued: boolean): Promise<boolean> {
  if (isQueued && (await team.outbox.accepted(id, team.patience))) return true;
  await team.daemon.db.synced();
  return !isQueued;
}
