import { type BodyOf, type Event, keyOf, parseEvent } from "../../core/event.ts";
import { type MailContent, mailIn, type ReceiptsMail } from "../../core/mail.ts";
import { activeDevice, isInAudience } from "../../core/membership.ts";
import { branchErrorText } from "../../core/repo/keeper.ts";
import { receiveOffer } from "../bundles/receive.ts";
import { heedAnswer } from "../bundles/share.ts";
import type { Team } from "../team/team.ts";
import { dropEarly, gapOf, noteGap } from "./gaps.ts";
import { endGap, type Origin, receiveForward, receiveLetter } from "./letters.ts";
import { heedPeer } from "./loops.ts";
import { resendTo } from "./resend.ts";
import { takeBack } from "./withdraw.ts";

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
  // A sender that was restored from a backup uses numbers again. What it signed later than all the rest is no replay.
  const isLatest = event.at > team.roster.count(event.author, "mailedAt");
  if (isLatest) team.roster.setCount(event.author, "mailedAt", event.at);
  open(team, event, body, (each) => isLatest || each > last);
}

/** Mail whose key this device lacked is looked at again whenever the log has grown. */
export function retryParked(team: Team): void {
  const { db } = team.daemon;
  const sql = "SELECT number, key, event FROM parked WHERE team = ? AND key IS NOT NULL ORDER BY number";
  for (const row of db.all<{ number: number; key: string; event: string }>(sql, team.id)) {
    const event = team.keyring.has(row.key) ? parseEvent(row.event) : undefined;
    if (event?.body.kind !== "mail") continue;
    db.run("DELETE FROM parked WHERE number = ?", row.number);
    if (activeDevice(team.membership, event.author)) open(team, event, event.body, () => false);
  }
}

function firstNumber({ device }: Team, { to, pieces = 1 }: BodyOf<"mail">): number {
  return (to[device] ?? 0) - pieces + 1;
}

function open(team: Team, event: Event, body: BodyOf<"mail">, isNew: (number: number) => boolean): void {
  const { audience, content } = body;
  const principal = team.memberOf(event.author);
  const first = firstNumber(team, body);
  const hasKey = team.keyring.canOpen(content);
  let mustKeep = !hasKey;
  for (const [index, mail] of mailIn(team.keyring.open(event, content) ?? "", body.pieces).entries()) {
    const number = first + index;
    const origin = { device: event.author, principal, audience, isNew: isNew(number), number };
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
