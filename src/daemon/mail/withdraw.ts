import { BrigadeError } from "../../core/errors.ts";
import { laterState, MAIL_LIFETIME } from "../../core/mail.ts";
import { quoted } from "../../core/quote.ts";
import type { Daemon } from "../daemon.ts";
import type { Team } from "../team/team.ts";
import { audienceOf, isReadInForge, type Message } from "./messages.ts";
import { tellSession } from "./tell.ts";
import { awaitConfirmation, stopAwaiting, stopAwaitingOld } from "./unconfirmed.ts";

type TakenBack = "withdrawn" | "expired";

/** Takes a message out of this device's inboxes. False if a reader here has already been given some of it. */
export function removeUnread(team: Team, message: Message): boolean {
  const { db, inbox, held } = team.daemon;
  const entries = inbox.ofMessage(message.number).filter((entry) => entry.state !== "withdrawn");
  const untouched = entries.filter(
    (entry) => entry.state === "unread" && !entry.paged && !inbox.claimed.has(entry.position),
  );
  if (untouched.length < entries.length && message.toKind !== "all") return false;
  for (const entry of untouched) inbox.close(entry, "withdrawn");
  for (const table of ["waiting", "deferred"]) db.run(`DELETE FROM ${table} WHERE message = ?`, message.number);
  held.forget(team, message);
  return true;
}

/** False if it is too late. A receipt that says `shown` still overrides this. */
export function takeBack(team: Team, message: Message, state: TakenBack): boolean {
  if (!removeUnread(team, message)) return false;
  stopAwaiting(team, message);
  team.daemon.messages.setState(message, laterState(message.state, state), null);
  return true;
}

/** For a message that this device sent. */
export function withdraw(team: Team, message: Message, state: TakenBack): void {
  if (message.state === "withdrawn" || message.state === "expired" || message.state === "refused") return;
  // Mail to everyone is still taken from those who have not seen it.
  const wasShown = message.toKind !== "all" && (message.state === "shown" || message.state === "answered");
  if (wasShown || !takeBack(team, message, state)) {
    const hint = `Send a correction instead: brigade send ADDRESS --reply-to ${message.id} --urgent`;
    throw new BrigadeError("conflict", `Message ${message.id} has already been handed to its reader.`, hint);
  }
  team.outbox.forget(message.id);
  // Even mail that was still queued may have got out, with only the answer lost.
  team.outbox.mail(audienceOf(message), { type: "withdraw", id: message.id, state });
  awaitConfirmation(team, message, "withdraw");
}

export async function expireMail(daemon: Daemon): Promise<void> {
  for (const team of daemon.teams.all()) {
    stopAwaitingOld(team);
    const overdue = (): Message[] =>
      daemon.messages.undelivered(team, Date.now() - MAIL_LIFETIME).filter((message) => !isReadInForge(team, message));
    for (const message of overdue()) if (message.state === "queued") expire(team, message);
    if (overdue().length === 0) continue;
    // This device may be the one that was away, with the receipts waiting for it at the relay.
    await team.transport?.probe();
    if (team.link.status === "up") for (const message of overdue()) expire(team, message);
  }
}

function expire(team: Team, message: Message): void {
  withdraw(team, message, "expired");
  const text = `Your message ${message.id} (${quoted(message.summary)}) reached nobody in 30 days, and was withdrawn.`;
  tellSession(team.daemon, message.fromSession, "A message of yours expired", text, "quiet");
}
