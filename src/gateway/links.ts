import { HOUR } from "../core/time.ts";
import type { Message } from "../daemon/mail/messages.ts";
import type { Database } from "../sqlite/database.ts";
import type { Incoming, Thread } from "./channel.ts";

/** Messages in an hour, each way, with one person or in one thread. Two programs that answer each other stop here. */
export const CAP = 30;
/** A sender chooses how many earlier messages theirs names. */
const MAX_REFS = 50;
/** Of a link: its message is the team's, or truly from the person whom it names. */
const IS_GENUINE = "(SELECT outside IS NULL OR outside ->> 'authenticated' FROM messages WHERE number = message)";

type Direction = "in" | "out";

export interface Link {
  message: number;
  direction: Direction;
  person: string;
  thread: string;
  /** JSON. */
  place: string;
}

/** Which of the team's messages is which of the channel's, and whom it was from or to. */
export class Links {
  constructor(
    private readonly db: Database,
    private readonly gateway: string,
  ) {}

  add({ number, thread }: Message, direction: Direction, person: string, { ref, place }: Thread): void {
    const link = { message: number, gateway: this.gateway, direction, person, thread, ref, at: Date.now() };
    this.db.insert("gatewayLinks", { ...link, place: JSON.stringify(place ?? null) });
  }

  of({ number }: Message): Link | undefined {
    return this.db.get("SELECT * FROM gatewayLinks WHERE message = ? AND gateway = ?", number, this.gateway);
  }

  /**
   * The latest message under the first of these refs that is known. The team's and the sender's own come first, or
   * anyone who knows a ref could draw the sender's next words to another agent.
   */
  find({ answers, sender }: Pick<Incoming, "answers" | "sender">): Link | undefined {
    const sql = `SELECT * FROM gatewayLinks WHERE gateway = ? AND ref = ?
      ORDER BY (direction = 'out' OR person = ?) AND ${IS_GENUINE} DESC, message DESC LIMIT 1`;
    return Iterator.from(answers)
      .take(MAX_REFS)
      .map((ref) => this.db.get<Link>(sql, this.gateway, ref, sender))
      .find(Boolean);
  }

  refs(prefix: string, after: number, limit: number): string[] {
    const sql = `SELECT ref FROM gatewayLinks WHERE gateway = ?1 AND ref BETWEEN ?2 AND ?2 || '~' AND at > ?3
      GROUP BY ref ORDER BY max(message) DESC LIMIT ?4`;
    return this.db.all<{ ref: string }>(sql, this.gateway, prefix, after, limit).map(({ ref }) => ref);
  }

  /** One member's message is no invitation to another member's agents. */
  wroteTo(member: string, person: string, thread: string): boolean {
    const sql = `SELECT 1 FROM gatewayLinks AS link JOIN messages ON number = link.message
      WHERE link.thread = ? AND person = ? AND direction = 'out' AND fromPrincipal = ?`;
    return !!this.db.value(sql, thread, person, member);
  }

  /** Mail under a forged sender is held anyway, and must not use up what the real one may write. */
  isAtCap(direction: Direction, person: string, thread: string): boolean {
    const condition = `direction = ? AND (person = ? OR thread = ?) AND ${IS_GENUINE}`;
    return this.#inLastHour(condition, direction, person, thread) >= CAP;
  }

  receivedInLastHour(): number {
    return this.#inLastHour("direction = 'in'");
  }

  #inLastHour(condition: string, ...values: string[]): number {
    const sql = `SELECT count(*) FROM gatewayLinks INDEXED BY linksByTime WHERE gateway = ? AND at > ? AND ${condition}`;
    return this.db.value(sql, this.gateway, Date.now() - HOUR, ...values) ?? 0;
  }
}
