import { activeMembers, devicesOf, pair } from "../../core/membership.ts";
import type { Team } from "../team/team.ts";
import { sendOn } from "./forward.ts";
import { letterOf } from "./messages.ts";
import { type Unconfirmed, unconfirmedBy } from "./unconfirmed.ts";

/**
 * Sends a member all that they have not confirmed, in order, and then says how much that was. A sender keeps its mail
 * until it is confirmed, so a backend that loses or withholds it only delays it. The reader drops what it already has.
 */
export function resendTo(team: Team, member: string): void {
  const unconfirmed = unconfirmedBy(team, member);
  for (const each of unconfirmed) resend(team, member, each);
  const resent = { member, count: unconfirmed.length };
  team.outbox.mail(pair(team.me.principal, member), { type: "receipts", receipts: [], resent });
}

/**
 * For a backend that may lack what an earlier one had accepted. Even an empty resend is sent, since it closes the gap
 * that lost receipts leave.
 */
export function resendUndelivered(team: Team): void {
  for (const { principal } of activeMembers(team.membership)) {
    const wasWrittenTo = devicesOf(team.membership, principal).some(({ id }) => team.roster.count(id, "sent") > 0);
    if (wasWrittenTo) resendTo(team, principal);
  }
}

/** Mail to everyone goes again to that member alone, so that nobody who has joined since gets it. */
export function resend(team: Team, member: string, { message: number, type }: Omit<Unconfirmed, "device">): void {
  const message = team.daemon.messages.at(number);
  const audience = pair(team.me.principal, member);
  if (type === "forward") sendOn(team, message);
  else if (type === "message") team.outbox.mail(audience, letterOf(team, message));
  else
    team.outbox.mail(audience, { type, id: message.id, state: message.state === "expired" ? "expired" : "withdrawn" });
}
