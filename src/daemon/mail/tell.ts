import { type Letter, type Priority, REASONS, type Reason } from "../../core/mail.ts";
import { PERSON } from "../../core/presence.ts";
import { quoted } from "../../core/quote.ts";
import { newRequestId } from "../../ipc/protocol.ts";
import type { Daemon } from "../daemon.ts";
import { ownersSession } from "../session/lifecycle.ts";
import type { Team } from "../team/team.ts";
import { frameOf, type Message } from "./messages.ts";

const MAX_NAMED = 10;

/** Tells those of the senders who are on this device, with one notice for each session. */
export function tellRefused(team: Team, messages: Message[], recipient: string, reason: Reason): void {
  const ours = messages.filter(({ fromDevice, sender }) => fromDevice === team.device && sender !== "brigade");
  for (const message of ours) if (message.outside) team.daemon.gateways.enqueue(message);
  const fromSessions = ours.filter(({ outside }) => !outside);
  for (const [session, sent] of Map.groupBy(fromSessions, ({ fromSession }) => fromSession)) {
    const lines = sent.slice(-MAX_NAMED).map(({ id, summary }) => {
      const what = `Your message ${id} (${quoted(summary)}) to ${team.handleOf(recipient)}`;
      return `${what} was refused: ${REASONS[reason]}. Do not send it again.`;
    });
    if (sent.length > MAX_NAMED) lines.push(`The same holds for ${sent.length - MAX_NAMED} more. See: brigade log`);
    tellSession(team.daemon, session, "A message of yours was refused", lines.join("\n"), "quiet");
  }
}

/** A notice from Brigade itself to one of this device's sessions. It never leaves the device. */
export function tellSession(
  daemon: Daemon,
  id: string,
  summary: string,
  body: string,
  priority: Priority,
): Message | undefined {
  const session = daemon.sessions.get(id);
  if (!session) return undefined;
  const team = daemon.teams.get(session.team);
  if (session.harness === PERSON) {
    daemon.notices.raise(team.id, "mail", body);
    return undefined;
  }
  const messageId = `m_${newRequestId()}`;
  const letter: Letter = {
    type: "message",
    id: messageId,
    thread: messageId,
    from: { session: ownersSession(team).id, name: "brigade", bot: null, person: false },
    to: { kind: "session", device: team.device, name: id },
    summary,
    body,
    replyTo: null,
    priority,
    sentAt: Date.now(),
    depth: 0,
    progress: "none",
  };
  const message = daemon.messages.add(team, team.device, letter, {
    state: "delivered",
    address: null,
    sender: "brigade",
  });
  daemon.inbox.add(id, message.number, priority, frameOf(team, message));
  daemon.wakes.checkOnceStored(id);
  return message;
}
