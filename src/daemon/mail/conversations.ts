import { LOOP_LIMITS, NO_TALLY, type Order, type Tally } from "../../core/loop.ts";
import { ROUTING_BOT } from "../../core/names.ts";
import type { Daemon } from "../daemon.ts";
import type { Team } from "../team/team.ts";
import type { Message } from "./messages.ts";

/** One of this device's sessions and one peer: a session's id, a role with nobody in it, or `all`. */
export interface Parties {
  session: string;
  peer: string;
}

export interface Conversation extends Parties, Tally {
  /** The peer's member. Null for `all`. */
  principal: string | null;
  /** A stop that the peer's daemon made can be lifted by the peer's owner too. Ours only by ours. */
  stoppedBy: "us" | "peer" | null;
  /** The conversations of one loop share a card. This is that card's `Parties`, as JSON. */
  loop: string | null;
}

export function loadConversation({ db }: Daemon, { session, peer }: Parties, principal: string | null): Conversation {
  const sql = "SELECT * FROM conversations WHERE session = ? AND peer = ?";
  return db.get(sql, session, peer) ?? { session, peer, principal, stoppedBy: null, loop: null, ...NO_TALLY };
}

export function saveConversation({ db }: Daemon, conversation: Conversation): void {
  const columns = Object.keys(conversation);
  const sql = `INSERT OR REPLACE INTO conversations (${columns.join()}) VALUES (${columns.map(() => "?").join()})`;
  db.run(sql, ...Object.values(conversation));
}

export function stoppedConversations({ db }: Daemon, team: string): Conversation[] {
  const sql = `SELECT conversations.* FROM conversations JOIN sessions ON id = session
    WHERE team = ? AND stoppedBy IS NOT NULL`;
  return db.all(sql, team);
}

type Sent = Pick<Message, "number" | "toKind" | "toPrincipal" | "toName">;
type Got = Pick<Message, "number" | "fromSession" | "fromPrincipal" | "fromBot">;

const LATEST_SENT = `SELECT number, toKind, toPrincipal, toName FROM messages INDEXED BY messagesBySender
  WHERE fromSession = ? AND fromDevice = ? AND sender != 'brigade' ORDER BY number DESC LIMIT ${LOOP_LIMITS.orders}`;
const LATEST_GOT = `SELECT number, fromSession, fromPrincipal, fromBot
  FROM (SELECT message FROM inbox WHERE session = ? ORDER BY position DESC LIMIT ${LOOP_LIMITS.messages})
  CROSS JOIN messages ON number = message WHERE sender = 'agent'`;

/** A session's last few messages, newest first, each with what came in before its next. */
export function latestOrders({ daemon: { db }, device }: Team, session: string): Order[] {
  const got = db.all<Got>(LATEST_GOT, session);
  return db.all<Sent>(LATEST_SENT, session, device).map((sent, index, all) => {
    const next = all[index - 1]?.number ?? Infinity;
    const between = got.filter(({ number }) => number > sent.number && number < next);
    return { addressee: `${sent.toPrincipal}/${sent.toName}`, answers: between.map((each) => isFrom(each, sent)) };
  });
}

function isFrom(got: Got, { toKind, toPrincipal, toName }: Sent): boolean {
  if (toKind === "session") return got.fromSession === toName;
  return got.fromPrincipal === toPrincipal && (toName === ROUTING_BOT || toName === got.fromBot);
}
