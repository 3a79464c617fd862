import type { Priority } from "../../core/mail.ts";
import type { Database } from "../../sqlite/database.ts";

/**
 * `begun` and `read` are a frame paged in part and in whole. `offered` is one that a hook handed over. Both of those
 * become `passed` once something shows that the model has it, and `unread` again if its run ends first.
 */
export type EntryState = "unread" | "begun" | "read" | "offered" | "passed" | "withdrawn";

export interface Entry {
  position: number;
  session: string;
  message: number;
  priority: Priority;
  state: EntryState;
  /** Whether a cursor has pointed into it. From then on it always gives the same bytes. */
  paged: number;
  frame: string;
}

export type Listed = Pick<Entry, "position" | "message" | "priority" | "state">;

const OPEN = "inbox INDEXED BY inboxByState WHERE session = ?1 AND state NOT IN ('passed', 'withdrawn')";
/** Counting stops here, so that a huge backlog costs no more than a large one. */
const MAX_COUNTED = 1000;

/** Each session's frames, in the order in which they became readable. */
export class Inbox {
  /** Positions that a hook is handing over right now. They are kept from every other reader, in memory only. */
  readonly claimed = new Set<number>();

  constructor(private readonly db: Database) {}

  add(session: string, message: number, priority: Priority, frame: string): void {
    this.db.run("INSERT INTO inbox VALUES (NULL, ?, ?, ?, 'unread', 0, ?)", session, message, priority, frame);
  }

  at(position: number): Entry | undefined {
    return this.db.get("SELECT * FROM inbox WHERE position = ?", position);
  }

  ofMessage(message: number): Entry[] {
    return this.db.all("SELECT * FROM inbox WHERE message = ?", message);
  }

  update(entry: Pick<Entry, "position">, changes: Partial<Entry>): void {
    this.db.update<Partial<Entry>>("inbox", "position", entry, changes);
  }

  /** Nothing hands the frame over again, so it is kept only if a cursor leads to it. */
  close({ position }: Pick<Entry, "position">, state: "passed" | "withdrawn"): void {
    this.db.run("UPDATE inbox SET state = ?, frame = iif(paged, frame, '') WHERE position = ?", state, position);
  }

  /** Oldest first, and at most `limit` of each priority. */
  inState(session: string, state: EntryState, limit = -1): Listed[] {
    const part = (priority: Priority): string => `SELECT * FROM (SELECT position, message, priority, state FROM ${OPEN}
      AND state = ?2 AND priority = '${priority}' ORDER BY position LIMIT ?3)`;
    const sql = `${part("urgent")} UNION ALL ${part("normal")} UNION ALL ${part("quiet")} ORDER BY 1`;
    return this.db.all<Listed>(sql, session, state, limit).filter(({ position }) => !this.claimed.has(position));
  }

  hasOpen(session: string): boolean {
    return !!this.db.value(`SELECT 1 FROM ${OPEN} LIMIT 1`, session);
  }

  unread(session: string): number {
    const sql = `SELECT count(*) FROM (SELECT 1 FROM ${OPEN} AND state IN ('unread', 'begun') LIMIT ${MAX_COUNTED})`;
    return this.db.value(sql, session) ?? 0;
  }

  /** The position of the newest unread mail that is worth a wake. */
  newestWaking(session: string): number | undefined {
    return this.db.value(NEWEST_WAKING, session);
  }

  /** The same for a paused member, whom neither others' mail nor a call to a task may wake. */
  newestWakingFrom(member: string, session: string): number | undefined {
    const sql = `SELECT max(position) FROM ${OPEN} AND state IN ('unread', 'begun') AND priority != 'quiet'
      AND (SELECT fromPrincipal = ?2 AND outside IS NULL FROM messages WHERE number = message)
      AND message IS NOT (SELECT message FROM workers WHERE session = ?1)`;
    return this.db.value(sql, session, member);
  }

  unreadAgain(session: string, states: readonly EntryState[]): void {
    for (const entry of states.flatMap((state) => this.inState(session, state))) {
      this.update(entry, { state: "unread" });
      this.db.run(REQUEUE_IF_SKIPPED, entry.position);
    }
  }

  /** The first entry from `position` on that a cursor gives. It skips what only a hook has shown, or was taken back. */
  pageableFrom(session: string, position: number): Entry | undefined {
    const sql = `SELECT * FROM inbox INDEXED BY inboxOfSession WHERE session = ? AND position >= ?
      AND (paged OR state = 'unread') ORDER BY position LIMIT 1`;
    return this.db.get(sql, session, position);
  }

  /** The session's last position below `limit`, or 0. */
  lastBefore(session: string, limit = Number.MAX_SAFE_INTEGER): number {
    return this.db.value("SELECT max(position) FROM inbox WHERE session = ? AND position < ?", session, limit) ?? 0;
  }
}

/** A cursor that has led past a frame must never lead to it later, so such a frame comes back at the end. */
const REQUEUE_IF_SKIPPED = `UPDATE inbox SET position = (SELECT max(position) + 1 FROM inbox)
  WHERE position = ?1 AND NOT paged AND EXISTS (SELECT 1 FROM inbox AS later INDEXED BY inboxOfSession
    WHERE later.session = inbox.session AND later.position > ?1 AND later.paged)`;

const NEWEST_WAKING = `SELECT max(position) FROM (${["unread", "begun"]
  .flatMap((state) =>
    ["normal", "urgent"].map(
      (priority) => `SELECT max(position) AS position FROM ${OPEN} AND state = '${state}' AND priority = '${priority}'`,
    ),
  )
  .join(" UNION ALL ")})`;
