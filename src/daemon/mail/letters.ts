/** Whether a letter from another device is taken in. */
import { type Forward, type Letter, laterState, MAIL_LIFETIME } from "../../core/mail.ts";
import { isInAudience, pair, WHOLE_TEAM } from "../../core/membership.ts";
import { isGranted } from "../gateway/grants.ts";
import type { Team } from "../team/team.ts";
import { deliver, hold } from "./deliver.ts";
import { hopsOf, noteHop } from "./forward.ts";
import { closeGap, gapOf, setAside } from "./gaps.ts";
import { sendingWait } from "./limits.ts";

/** The verified origin of one piece of mail. */
export interface Origin {
  device: string;
  principal: string;
  audience: string;
  /** False if the backend may have handed it over before. */
  isNew: boolean;
  number?: number;
}

/** False if its sender had no business sending it. */
export function receiveLetter(team: Team, origin: Origin, letter: Letter): boolean {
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
export function receiveForward(team: Team, origin: Origin, mail: Forward): boolean {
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
  for (const { audience, mail } of closeGap(team, device, isFilled)) {
    const origin = { device, principal: team.memberOf(device), audience, isNew: true };
    if (mail.type === "message") receiveLetter(team, origin, mail);
    else receiveForward(team, origin, mail);
  }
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
