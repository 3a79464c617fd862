import type { Addressee } from "../../core/address.ts";
import { BrigadeError } from "../../core/errors.ts";
import { afterHearing, afterSending, type Heard, LOOP_LIMITS, loopIn } from "../../core/loop.ts";
import type { Letter } from "../../core/mail.ts";
import { pair } from "../../core/membership.ts";
import { sessionId, shortSession } from "../../core/names.ts";
import { digest } from "../../crypto/hash.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import {
  type Conversation,
  loadConversation,
  type Parties,
  saveConversation,
  stoppedConversations,
} from "./conversations.ts";
import type { Message } from "./messages.ts";

const ALL = "all";

/** Counts a message that a session is about to send, or stops it. Gives what the message must carry. */
export function guardSend(
  team: Team,
  session: Session,
  { target, principal, session: holder }: Addressee,
  { summary, body }: { summary: string; body: string },
  parent: Message | undefined,
): Pick<Letter, "depth" | "progress"> {
  const { daemon } = team;
  const { progress } = session;
  if (!daemon.settings.guards) return { depth: 0, progress };
  const peer = holder?.id ?? (target.kind === "all" ? ALL : `${principal}/${target.name}`);
  const conversation = loadConversation(daemon, { session: session.id, peer }, principal ?? null);
  if (conversation.stoppedBy) throw loopError();

  const text = digest(summary.trim(), body.trim());
  const tally = afterSending(conversation, { text, heard: lastHeard(session, parent), progress, at: Date.now() });
  const cause = loopIn(tally);
  if (cause) {
    for (const part of [conversation, ...feeding(daemon, conversation, tally.depth)]) {
      stop(team, part, "us", cause);
      tellPeer(team, part, true);
    }
    throw loopError();
  }
  saveConversation(daemon, { ...conversation, ...tally });
  if (progress !== "none") daemon.sessions.update(session, { progress: "none" });
  return { depth: tally.depth, progress };
}

export function noteHeard(daemon: Daemon, session: Session, message: Message): void {
  if (!daemon.settings.guards) return;
  const at = Date.now();
  const [peer, principal] = message.toKind === "all" ? [ALL, null] : [message.fromSession, message.fromPrincipal];
  const conversation = loadConversation(daemon, { session: session.id, peer }, principal);
  saveConversation(daemon, { ...conversation, ...afterHearing(conversation, { progress: message.progress, at }) });
  daemon.sessions.update(session, { depth: message.depth, heardAt: at });
}

/** A person has typed to this session, so what it says next is no loop. What has been stopped stays stopped. */
export function notePerson(daemon: Daemon, session: Session): void {
  daemon.db.run("DELETE FROM conversations WHERE session = ? AND stoppedBy IS NULL", session.id);
  daemon.sessions.update(session, { depth: 0, progress: "person" });
}

/** A session has edited a file or finished a task. */
export function noteWork(daemon: Daemon, session: Session): void {
  if (session.progress === "none") daemon.sessions.update(session, { progress: "edit" });
}

/** The other side of a conversation has stopped it, or let it go on. `news` is in that side's words. */
export function heedPeer(team: Team, principal: string, news: Parties & { stopped: boolean }): void {
  const { daemon } = team;
  const conversation = loadConversation(daemon, { session: news.peer, peer: news.session }, principal);
  if (conversation.principal !== principal || daemon.sessions.get(conversation.session)?.team !== team.id) return;
  if (!news.stopped) {
    if (conversation.stoppedBy !== "us") lift(team, conversation);
    return;
  }
  const sql = "SELECT 1 FROM conversations WHERE session = ? AND (principal = ? OR peer = ?)";
  const tookPart = daemon.db.value(sql, conversation.session, principal, ALL);
  if (tookPart && !conversation.stoppedBy) stop(team, conversation, "peer", "the other side found a loop");
}

/** Lets the loop go on that these parties are in, or with none given, every one. Counts its conversations. */
export function resumeLoops(team: Team, { session, peer }: Partial<Parties>): number {
  const stopped = stoppedConversations(team.daemon, team.id);
  const named = stopped.filter((one) => one.session === (session ?? one.session) && one.peer === (peer ?? one.peer));
  const loops = new Set([JSON.stringify({ session, peer }), ...named.map(({ loop }) => loop)]);
  const resumed = stopped.filter(({ loop }) => loops.has(loop));
  for (const conversation of resumed) {
    lift(team, conversation);
    tellPeer(team, conversation, false);
  }
  return resumed.length;
}

export function resumeAction({ session, peer }: Partial<Parties>): string {
  if (!session || !peer) return "Let every stopped conversation in this team go on";
  const other = sessionId.safeParse(peer).success ? shortSession(peer) : peer;
  return `Let the stopped conversation of ${shortSession(session)} with ${other} go on`;
}

/** A session that has been given no mail yet still continues the chain of a message that it answers. */
function lastHeard({ depth, heardAt }: Session, parent: Message | undefined): Heard | undefined {
  return depth === null ? parent && { depth: parent.depth, at: parent.sentAt } : { depth, at: heardAt };
}

/** A ring, or a round of mail to everyone, also runs through the sessions that this one has been hearing from. */
function feeding(daemon: Daemon, { session, peer }: Parties, depth: number): Conversation[] {
  if (peer !== ALL && depth <= LOOP_LIMITS.depth) return [];
  const sql = `SELECT DISTINCT fromSession, fromPrincipal
    FROM (SELECT message FROM inbox WHERE session = ?1 ORDER BY position DESC LIMIT ?2) JOIN messages ON number = message
    WHERE sender = 'agent' AND fromSession != ?3 AND (?3 != 'all' OR toKind = 'all')`;
  return daemon.db
    .all<Message>(sql, session, peer === ALL ? LOOP_LIMITS.messages : 1, peer)
    .map(({ fromSession, fromPrincipal }) => loadConversation(daemon, { session, peer: fromSession }, fromPrincipal));
}

/** A conversation that shares a party with a stopped one is part of the same loop, so the owner is asked once. */
function stop(team: Team, conversation: Conversation, by: "us" | "peer", cause: string): void {
  const { daemon } = team;
  const { session, peer } = conversation;
  const isParty = (name: string): boolean => name === session || name === peer;
  const related = stoppedConversations(daemon, team.id).find((other) => isParty(other.session) || isParty(other.peer));
  const loop = related?.loop ?? JSON.stringify({ session, peer });
  saveConversation(daemon, { ...conversation, stoppedBy: by, loop });
  const input: Parties = JSON.parse(loop);
  const question = { operation: "loop resume", input, action: resumeAction(input) };
  daemon.cards.raise({ ...question, team: team.id, askedBy: `brigade, because ${cause}` });
}

function lift({ daemon, id }: Team, { session, peer, loop }: Conversation): void {
  daemon.db.run("DELETE FROM conversations WHERE session = ? AND peer = ?", session, peer);
  daemon.db.run("UPDATE sessions SET depth = 0, progress = 'person' WHERE id = ?", session);
  if (loop && !stoppedConversations(daemon, id).some((other) => other.loop === loop))
    daemon.cards.drop(id, "loop resume", JSON.parse(loop));
}

function tellPeer(team: Team, { session, peer, principal }: Conversation, stopped: boolean): void {
  if (!principal || !sessionId.safeParse(peer).success) return;
  if (team.daemon.sessions.get(peer)) heedPeer(team, principal, { session, peer, stopped });
  else team.outbox.mail(pair(team.me.principal, principal), { type: "loop", session, peer, stopped });
}

function loopError(): BrigadeError {
  const hint = "Do not send again or work around this. Your owner has been told, and only an owner can let it go on.";
  return new BrigadeError("loop_detected", "This conversation is going in circles, and has been stopped.", hint);
}
