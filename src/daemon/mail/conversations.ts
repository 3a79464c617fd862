import { NO_TALLY, type Tally } from "../../core/loop.ts";
import type { Daemon } from "../daemon.ts";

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
