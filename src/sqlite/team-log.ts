import { type Event, type Head, headAfter, LOG_START } from "../core/event.ts";
import { changesMembership, fold } from "../core/fold.ts";
import type { LogView } from "../core/judge.ts";
import type { Membership } from "../core/membership.ts";
import type { Database } from "./database.ts";

export function hashAt(db: Database, team: string, position: number): string | undefined {
  return db.value("SELECT hash FROM log WHERE team = ? AND position = ?", team, position);
}

export function eventAt(db: Database, team: string, position: number): string | undefined {
  return db.value("SELECT event FROM log WHERE team = ? AND position = ?", team, position);
}

export function isLogged(db: Database, team: string, { id, author }: Pick<Event, "id" | "author">): boolean {
  return !!db.value("SELECT 1 FROM log WHERE team = ? AND id = ? AND author = ?", team, id, author);
}

export function saveMembership(db: Database, team: string, membership: Membership | undefined): void {
  db.run("INSERT OR REPLACE INTO memberships VALUES (?, ?)", team, JSON.stringify(membership));
}

/** One team's log in the tables `log` and `memberships`, with its fold kept beside it. */
export class TeamLog implements LogView {
  head: Head;
  membership: Membership | undefined;

  constructor(
    private readonly db: Database,
    readonly team: string,
  ) {
    this.head =
      db.get<Head>("SELECT position, hash FROM log WHERE team = ? ORDER BY position DESC LIMIT 1", team) ?? LOG_START;
    const saved = db.value<string>("SELECT state FROM memberships WHERE team = ?", team);
    this.membership = saved === undefined ? undefined : JSON.parse(saved);
  }

  hashAt(position: number): string | undefined {
    if (position === this.head.position) return this.head.hash;
    if (position === 0) return LOG_START.hash;
    return hashAt(this.db, this.team, position);
  }

  eventAt(position: number): string | undefined {
    return eventAt(this.db, this.team, position);
  }

  has(event: Pick<Event, "id" | "author">): boolean {
    return isLogged(this.db, this.team, event);
  }

  /** Gives up this copy of the log for another, whose events must have passed `judge`. */
  replace(events: readonly Event[]): void {
    this.db.run("DELETE FROM log WHERE team = ?", this.team);
    this.head = LOG_START;
    this.membership = undefined;
    for (const event of events) this.append(event);
  }

  /** The event must have passed `judge`. */
  append(event: Event): void {
    const { team } = this;
    const head = headAfter(this.head, event.text);
    this.db.insert("log", { team, ...head, id: event.id, author: event.author, event: event.text });
    this.head = head;
    this.membership = fold(this.membership, event, head.position);
    if (changesMembership(event)) saveMembership(this.db, team, this.membership);
  }
}
