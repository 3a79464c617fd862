import { bestHolder } from "../../core/address.ts";
import type { Reason } from "../../core/mail.ts";
import { devicesOf } from "../../core/membership.ts";
import { ROUTING_BOT } from "../../core/names.ts";
import type { Policy } from "../../core/policy.ts";
import { PERSON } from "../../core/presence.ts";
import { routeFor } from "../../harness/list.ts";
import { isRun } from "../bots/commands.ts";
import { welcomes } from "../gateway/allowed.ts";
import { claimOf, type Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { forwardWaiting } from "./forward.ts";
import { noteHeard } from "./loops.ts";
import { authorOf, frameOf, type Message, outsideOf } from "./messages.ts";

/** Puts a message that is for this device where it belongs: in inboxes, on hold, or in wait for a session. */
export function deliver(team: Team, message: Message, released = false): void {
  const { db, gateways } = team.daemon;
  // A gateway spends nobody's allowance, so a pause does not stop it.
  if (!message.outside && gateways.isFor(message)) {
    if (admits(team, message, released)) gateways.enqueue(message);
    return;
  }
  // A paused member is not woken by others. Their mail waits on disk.
  const { status } = team.board.standing;
  if (status !== "ACTIVE" && (message.fromPrincipal !== team.me.principal || message.outside)) {
    if (status === "LEFT") team.receipts.report(message, "refused", "gone");
    else if (admits(team, message, released))
      db.run("INSERT OR IGNORE INTO deferred VALUES (?, ?, ?)", message.number, team.id, Number(released));
    return;
  }
  const sessions = recipientsOf(team, message, released);
  if (!sessions) {
    team.receipts.report(message, "refused", "gone");
    return;
  }
  if (sessions.length === 0 && !mayWaitHere(team, message)) return;
  const policies = (sessions.length > 0 ? sessions : [undefined]).map((session) => {
    const policy = policyOf(team, message, session, released);
    if (policy !== "accept") return policy;
    if (session) put(team, session, message, released);
    else keepForRole(team, message, released);
    return policy;
  });
  if (policies.includes("hold")) hold(team, message, "policy");
  if (policies.includes("accept")) team.receipts.report(message, "delivered");
  else if (!policies.includes("hold")) team.receipts.report(message, "refused", "policy");
}

/** Applies the owner's rules to mail that goes to no session now, and tells its sender the outcome. */
function admits(team: Team, message: Message, released: boolean): boolean {
  const policy = policyOf(team, message, undefined, released);
  if (policy === "hold") hold(team, message, "policy");
  else if (policy === "refuse") team.receipts.report(message, "refused", "policy");
  else team.receipts.report(message, "delivered");
  return policy === "accept";
}

/** After a pause. */
export function deliverDeferred(team: Team): void {
  const { db, messages, sessions, wakes } = team.daemon;
  for (const { id } of sessions.live(team.id)) wakes.checkOnceStored(id);
  deliverWaiting(team);
  const rows = db.all<{ message: number; released: number }>(
    "SELECT * FROM deferred WHERE team = ? ORDER BY 1",
    team.id,
  );
  db.run("DELETE FROM deferred WHERE team = ?", team.id);
  for (const { message, released } of rows) deliver(team, messages.at(message), !!released);
}

/** The owner is asked with a card. No agent can see the message meanwhile. */
export function hold(team: Team, message: Message, reason: Reason): void {
  if (team.daemon.held.take(team, message)) team.receipts.report(message, "held", reason);
  else team.receipts.report(message, "refused", "rate");
}

/** Hands mail that waited for a role to the sessions that now hold it. */
export function deliverWaiting(team: Team): void {
  const { db, messages, sessions } = team.daemon;
  if (team.board.standing.status !== "ACTIVE") return;
  const live = sessions.live(team.id);
  const roles = JSON.stringify(live.flatMap(({ bot }) => [ROUTING_BOT, bot]));
  const sql =
    "SELECT message, released FROM waiting WHERE team = ? AND bot IN (SELECT value FROM json_each(?)) ORDER BY 1";
  for (const { message: number, released } of db.all<{ message: number; released: number }>(sql, team.id, roles)) {
    const message = messages.at(number);
    const session = holderOf(team, message, live, !!released);
    const policy = session && policyOf(team, message, session, !!released);
    if (!session || policy === "refuse") continue;
    db.run("DELETE FROM waiting WHERE message = ?", number);
    if (policy === "accept") put(team, session, message, true);
    else holdAfterAll(team, message);
  }
  if (!team.halted) forwardWaiting(team);
}

/** For mail that was let in before the rule or the session that now holds it. */
function holdAfterAll(team: Team, message: Message): void {
  if (message.toKind !== "all") team.daemon.messages.setState(message, "held", "policy");
  hold(team, message, "policy");
}

/**
 * After a session has ended, or left its role or the team. Mail for the role that it never saw goes to the next
 * session in that role. Its own unseen mail stays its own, but does not follow it into another team.
 */
export function takeBackBotMail(team: Team, session: Session): void {
  const { inbox, messages } = team.daemon;
  const hasMoved = session.team !== team.id;
  const isStillIn = (role: string | null): boolean =>
    !hasMoved && session.state !== "offline" && (role === ROUTING_BOT || role === session.bot);
  for (const entry of (["unread", "begun", "offered"] as const).flatMap((state) => inbox.inState(session.id, state))) {
    const message = messages.at(entry.message);
    if (message.team !== team.id || message.sender === "brigade") continue;
    if (message.toKind === "bot" && message.state === "delivered" && !isStillIn(message.toName)) {
      inbox.close(entry, "withdrawn");
      keepForRole(team, message, false);
    } else if (hasMoved && entry.state === "unread") {
      inbox.close(entry, "withdrawn");
      team.receipts.report(message, "refused", "gone");
    }
  }
  deliverWaiting(team);
}

/** Undefined if it names a session that is not in this team here. */
function recipientsOf(team: Team, message: Message, released: boolean): Session[] | undefined {
  const { sessions } = team.daemon;
  if (message.toKind === "session") {
    const session = sessions.get(message.toName ?? "");
    return session?.team === team.id ? [session] : undefined;
  }
  const live = sessions.live(team.id);
  if (message.toKind === "all") return live.filter((session) => !isSender(team, message, session) && !isRun(session));
  const holder = holderOf(team, message, live, released);
  return holder ? [holder] : [];
}

/** A session that accepts the message is chosen before one that would not. */
function holderOf(team: Team, message: Message, live: Session[], released: boolean): Session | undefined {
  const role = message.toName ?? ROUTING_BOT;
  const holders = live.filter(
    (session) => (role === ROUTING_BOT ? !isRun(session) : session.bot === role) && !isSender(team, message, session),
  );
  const accepting = holders.filter((session) => policyOf(team, message, session, released) === "accept");
  const asker = message.replyTo ? team.daemon.messages.get(team.id, message.replyTo)?.fromSession : undefined;
  const best = bestHolder((accepting.length > 0 ? accepting : holders).map(claimOf), asker);
  return holders.find(({ id }) => id === best?.id);
}

function isSender(team: Team, message: Message, session: Session): boolean {
  return message.fromDevice === team.device && message.fromSession === session.id;
}

function policyOf(team: Team, message: Message, session: Session | undefined, released: boolean): Policy {
  const outside = outsideOf(message);
  if (message.fromDevice === team.device && message.sender !== "agent" && !outside) return "accept";
  const policy = team.daemon.policies.decide(team.id, message.fromPrincipal, session?.id);
  if (!released) return policy === "accept" && outside && !welcomes(team, outside) ? "hold" : policy;
  // A release lifts the owner's rules, but mail that could go to another session passes over one that refuses all.
  const refuses = session && team.daemon.policies.of(team.id).get(session.id) === "refuse";
  return refuses && message.toKind !== "session" ? "refuse" : "accept";
}

/** Mail to everyone that finds no live session waits as the member's own mail would, on their first device. */
function mayWaitHere(team: Team, message: Message): boolean {
  if (message.toKind !== "all") return true;
  const { principal } = team.me;
  return message.fromPrincipal !== principal && devicesOf(team.membership, principal)[0]?.id === team.device;
}

function keepForRole(team: Team, message: Message, released: boolean): void {
  const values = [message.number, team.id, message.toName ?? ROUTING_BOT, Number(released)];
  team.daemon.db.run("INSERT OR IGNORE INTO waiting VALUES (?, ?, ?, ?)", ...values);
  team.board.calls.reviewSoon();
}

function put(team: Team, session: Session, message: Message, mayHaveIt: boolean): void {
  const { daemon } = team;
  const entries = mayHaveIt ? daemon.inbox.ofMessage(message.number) : [];
  const earlier = entries.findLast((entry) => entry.session === session.id);
  if (earlier && earlier.state !== "withdrawn") return;
  // A frame that was paged keeps its place, since its cursors still lead there.
  if (earlier?.paged) daemon.inbox.update(earlier, { state: "unread" });
  else
    daemon.inbox.add(session.id, message.number, message.priority, frameOf(team, message, routeFor(session.harness)));
  if (session.harness === PERSON) {
    daemon.notices.raise(team.id, "mail", `${authorOf(team, message)} wrote to you. See: brigade log`);
  } else noteHeard(daemon, session, message);
  daemon.wakes.checkOnceStored(session.id);
  if (isRun(session)) team.board.calls.reviewSoon();
}
