import type { Event } from "../../core/event.ts";
import type { Rejection } from "../../core/judge.ts";
import type { Database } from "../../sqlite/database.ts";

/** The repository transport's part of the first store version. */
export const REPO_TABLES = `
  CREATE TABLE repos (team TEXT PRIMARY KEY, kind TEXT NOT NULL, token TEXT NOT NULL, readThrough INTEGER NOT NULL);
  CREATE TABLE pulls (
    team TEXT NOT NULL, number INTEGER NOT NULL, id TEXT NOT NULL, author TEXT NOT NULL, rejection TEXT,
    event TEXT NOT NULL, PRIMARY KEY (team, number));
  CREATE INDEX pullsOfEvent ON pulls (team, id)`;

/** How far a team's pull requests have been read, and this device's copy of each one that held an event. */
export class Entries {
  constructor(
    private readonly db: Database,
    private readonly team: string,
  ) {}

  /** Every number up to this one has been seen as a pull request, an issue or deleted. */
  get readThrough(): number {
    return this.db.value("SELECT readThrough FROM repos WHERE team = ?", this.team) ?? 0;
  }

  passed(number: number): void {
    this.db.run("UPDATE repos SET readThrough = ? WHERE team = ?", number, this.team);
  }

  /** The last pull request could not be stored, and is to be read again. */
  giveBack(number: number): void {
    this.db.run("DELETE FROM pulls WHERE team = ? AND number = ?", this.team, number);
    this.passed(number - 1);
  }

  keep(number: number, { id, author, text }: Event, rejection: Rejection | undefined): void {
    this.db.insert("pulls", { team: this.team, number, id, author, rejection: rejection ?? null, event: text });
  }

  /** The pull request at which an event took effect. */
  numberOf({ id, author }: Pick<Event, "id" | "author">): number | undefined {
    return this.db.value(
      "SELECT number FROM pulls WHERE team = ? AND id = ? AND author = ? AND rejection IS NULL",
      this.team,
      id,
      author,
    );
  }

  /** The bytes of the event that a pull request held, whether or not it took effect. */
  copyAt(number: number): string | undefined {
    return this.db.value("SELECT event FROM pulls WHERE team = ? AND number = ?", this.team, number);
  }

  lastBy(author: string): string | undefined {
    const sql = "SELECT event FROM pulls WHERE team = ? AND author = ? ORDER BY number DESC LIMIT 1";
    return this.db.value(sql, this.team, author);
  }

  copies(): string[] {
    return this.db
      .all<{ event: string }>("SELECT event FROM pulls WHERE team = ?", this.team)
      .map(({ event }) => event);
  }

  rejectionAt(number: number): Rejection | undefined {
    return this.db.value("SELECT rejection FROM pulls WHERE team = ? AND number = ?", this.team, number);
  }
}
