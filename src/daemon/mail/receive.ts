import { type BodyOf, type Event, keyOf, parseEvent } from "../../core/event.ts";
import {
  type Forward,
  type Letter,
  laterState,
  MAIL_LIFETIME,
  type MailContent,
  mailIn,
  type ReceiptsMail,
} from "../../core/mail.ts";
import { activeDevice, isInAudience, pair, WHOLE_TEAM } from "../../core/membership.ts";
import { branchErrorText } from "../../core/repo/keeper.ts";
import { receiveOffer } from "../bundles/receive.ts";
import { heedAnswer } from "../bundles/share.ts";
import { isGranted } from "../gateway/grants.ts";
import type { Team } from "../team/team.ts";
import { deliver, hold } from "./deliver.ts";
import { hopsOf, noteHop } from "./forward.ts";
import { closeGap, dropEarly, gapOf, noteGap, setAside } from "./gaps.ts";
import { sendingWait } from "./limits.ts";
import { heedPeer } from "./loops.ts";
import { resendTo } from "./resend.ts";
import { takeBack } from "./withdraw.ts";

/** The verified origin of one piece of mail. */
interface Origin {
  device: string;
  principal: string;
  audience: string;
  /** Whether its number is one that had not come before. */
  isNew: boolean;
  number?: number;
}

/** Handles mail whose signature has been checked. Handling the same mail twice changes nothing. */
export function receiveMail(team: Team, event: Event, body: BodyOf<"mail">): void {
  const number = body.to[team.device];
  if (number === undefined) {
    team.alarm("The relay handed over mail that is for another device. It was dropped.");
    return;
  }
  const last = team.roster.count(event.author, "received");
  if (number > last) team.roster.setCount(event.author, "received", number);
  else team.save({ repeats: team.row.repeats + 1 });
  const first = firstNumber(team, body);
  if (first > last + 1) noteGap(team, event.author, first, first - last - 1);
  open(team, event, body, last);
}

/** Mail whose key this device lacked is looked at again whenever the log has grown. */
export function retryParked(team: Team): void {
  const { db } = team.daemon;
  const sql = "SELECT number, key, event FROM parked WHERE team = ? AND key IS NOT NULL ORDER BY number";
  for (const row of db.all<{ number: number; key: string; event: string }>(sql, team.id)) {
    const event = team.keyring.has(row.key) ? parseEvent(row.event) : undefined;
    if (event?.body.kind !== "mail") continue;
    db.run("DELETE FROM parked WHERE number = ?", row.number);
    if (activeDevice(team.membership, event.author)) open(team, event, event.body, Number.POSITIVE_INFINITY);
  }
}

/** A letter that a member without keys wrote by hand. It is in the log, so every device sees it, whoever it is for. */
export function receiveTranscribed(team: Team, device: string, letter: Letter): void {
  const principal = team.memberOf(device);
  const audience = letter.to.kind === "all" ? WHOLE_TEAM : pair(principal, team.memberOf(letter.to.device));
  // Its author keeps no count of the conversation, so the message that it answers gives the loop guard one.
  const parent = team.daemon.messages.get(team.id, letter.replyTo ?? "");
  const place = parent && { thread: parent.thread, depth: parent.depth + 1 };
  if (isInAudience(audience, team.me.principal))
    receiveLetter(team, { device, principal, audience, isNew: true }, { ...letter, ...place });
}

/** Delivers what waited behind a gap, which has been filled or given up. */
export function endGap(team: Team, device: string, isFilled: boolean): void {
  for (const { audience, mail } of closeGap(team, device, isFilled))
    handle(team, { device, principal: team.memberOf(device), audience, isNew: true }, mail);
}

function firstNumber({ device }: Team, { to, pieces = 1 }: BodyOf<"mail">): number {
  return (to[device] ?? 0) - pieces + 1;
}

/** `last` is the highest number that had come before this event. */
function open(team: Team, event: Event, body: BodyOf<"mail">, last: number): void {
  const { audience, content } = body;
  const principal = team.memberOf(event.author);
  const first = firstNumber(team, body);
  const hasKey = team.keyring.canOpen(content);
  let mustKeep = !hasKey;
  for (const [index, mail] of mailIn(team.keyring.open(event, content) ?? "", body.pieces).entries()) {
    const number = first + index;
    const origin = { device: event.author, principal, audience, isNew: number > last, number };
    const isHandled = mail && isInAudience(audience, principal) && handle(team, origin, mail);
    mustKeep ||= !isHandled && origin.isNew;
  }
  if (!mustKeep) return;
  // Neither acted on nor dropped.
  team.daemon.db.insert("parked", { team: team.id, key: hasKey ? null : keyOf(content), event: event.text });
  const why = hasKey ? "does not follow the protocol" : "is sealed with a key that this device has not been given";
  team.daemon.notices.raise(
    team.id,
    "stranger",
    `Mail from ${team.handleOf(principal)} came through the ${team.backendNoun} and ${why}. It is kept, and nothing was done.`,
  );
}

/** False if its sender had no business sending it. */
function handle(team: Team, origin: Origin, mail: MailContent): boolean {
  const { messages } = team.daemon;
  switch (mail.type) {
    case "message":
      return receiveLetter(team, origin, mail);
    case "forward":
      return receiveForward(team, origin, mail);
    case "receipts":
      receiveReceipts(team, origin, mail);
      return true;
    case "withdraw": {
      const message = messages.get(team.id, mail.id);
      if (message?.fromDevice === origin.device) takeBack(team, message, mail.state);
      dropEarly(team, origin.device, mail.id);
      team.receipts.confirm(origin.principal, { id: mail.id, type: "withdraw" });
      return true;
    }
    case "file-error":
      team.daemon.files.heedError(team, origin.principal, mail);
      return true;
    case "agent":
      return receiveOffer(team, origin.device, origin.principal, mail);
    case "agent-answer":
      heedAnswer(team, origin.principal, mail);
      return true;
    case "error":
      return true;
    case "headroom":
    case "welcome":
      // These are for people. Their pull requests have already made this device read the members' files.
      return true;
    case "branch-error":
      if (origin.isNew && mail.to === team.me.principal && mail.to !== origin.principal)
        team.daemon.notices.raise(team.id, "team", `ERROR: ${branchErrorText(mail.kind, team.me.handle)}`);
      return true;
    case "resend":
      if (!origin.isNew) return true;
      resendTo(team, origin.principal);
      team.receipts.repeatLatest(origin.device);
      return true;
    case "loop":
      if (origin.isNew) heedPeer(team, origin.principal, mail);
      return true;
  }
}

function receiveReceipts(team: Team, { device, number = 0 }: Origin, mail: ReceiptsMail): void {
  team.receipts.take(device, mail.receipts, mail.confirmed);
  if (mail.resent?.member !== team.me.principal) return;
  // A resend fills a gap only if none of it was lost in turn.
  const gap = gapOf(team, device);
  if (gap && gap.number <= number - mail.resent.count) endGap(team, device, true);
}

/** It may have been here before, and been pruned since. */
function isOldReplay({ isNew }: Origin, { sentAt }: Letter): boolean {
  return !isNew && sentAt < Date.now() - MAIL_LIFETIME;
}

/** True if the mail is now kept until the gap before it closes. */
function waitsForGap(team: Team, { device, audience }: Origin, mail: Letter | Forward): boolean {
  if (!gapOf(team, device)) return false;
  setAside(team, device, { audience, mail });
  return true;
}

function receiveLetter(team: Team, origin: Origin, letter: Letter): boolean {
  const { messages } = team.daemon;
  const { to, from, outside } = letter;
  if (outside && !isGranted(team, outside.channel, origin.device, from.session)) return false;
  if (to.kind !== "all" && origin.audience !== pair(origin.principal, team.memberOf(to.device))) return false;
  const isForUs = to.kind === "all" || to.device === team.device;
  const known = messages.get(team.id, letter.id);
  if (!known && isOldReplay(origin, letter)) return true;
  if (!known && isForUs && waitsForGap(team, origin, letter)) return true;
  if (to.kind === "all") team.receipts.confirm(origin.principal, { id: letter.id, type: "message" });
  if (known) {
    if (origin.isNew && isForUs && known.fromDevice === origin.device) team.receipts.repeat(known);
    return known.fromDevice === origin.device;
  }
  // A gateway speaks for many people, and caps each of them itself.
  const isTooFast =
    isForUs && !outside && sendingWait(team.daemon, origin.device, from.session, letter.sentAt, true) !== undefined;
  const message = messages.add(team, origin.device, letter, { state: "accepted", address: null });
  team.roster.noteSender(origin.device, letter);
  if (isTooFast && team.daemon.policies.decide(team.id, origin.principal, message.toName ?? undefined) !== "refuse")
    hold(team, message, "rate");
  else if (isForUs) deliver(team, message);
  return true;
}

/** Only the device that has a role's mail can pass it on, and only to another device of the same member. */
function receiveForward(team: Team, origin: Origin, mail: Forward): boolean {
  const { author, hop, letter } = mail;
  const { messages } = team.daemon;
  const { to } = letter;
  if (to.kind !== "bot" || team.memberOf(to.device) !== origin.principal) return false;
  if (origin.audience !== pair(origin.principal, team.memberOf(author))) return false;
  if (to.device === team.device && waitsForGap(team, origin, mail)) return true;
  team.receipts.confirm(origin.principal, { id: letter.id, type: "forward" });

  const known = messages.get(team.id, letter.id);
  if (!known && isOldReplay(origin, letter)) return true;
  if (known && (known.toKind !== "bot" || known.toDevice !== origin.device || hop <= hopsOf(team, known))) return true;
  if (known) noteHop(team, known, to.device, hop);
  const isOver = known && laterState(known.state, "delivered") !== "delivered";
  if (to.device !== team.device || isOver) return true;

  // A device that was linked after the message was sent has only its own member's word for who wrote it.
  const message = known ?? messages.add(team, author, letter, { state: "accepted", address: null });
  if (!known) {
    noteHop(team, message, to.device, hop);
    team.roster.noteSender(author, letter);
  }
  // This device's own rules decide afresh.
  messages.setState(message, "accepted", null);
  deliver(team, message);
  return true;
}
