import type { Database } from "../../sqlite/database.ts";

type Kind = "standing" | "plan" | "reservations" | "notes";

/** All of a board but its tasks. There is little of it and every record reads some, so it stays in memory once read. */
export class Facts {
  readonly #known = new Map<string, unknown>();

  constructor(
    private readonly db: Database,
    private readonly team: string,
  ) {}

  get<Value>(kind: Kind, id: string): Value | undefined {
    const key = `${kind} ${id}`;
    if (!this.#known.has(key)) {
      const sql = "SELECT value FROM boardFacts WHERE team = ? AND kind = ? AND id = ?";
      const text = this.db.value<string>(sql, this.team, kind, id);
      this.#known.set(key, text && JSON.parse(text));
    }
    return this.#known.get(key) as Value | undefined;
  }

  /** Oldest first. */
  all<Value>(kind: Kind): Value[] {
    const sql = "SELECT value FROM boardFacts WHERE team = ? AND kind = ? ORDER BY rowid";
    return this.db.all<{ value: string }>(sql, this.team, kind).map(({ value }) => JSON.parse(value));
  }

  set(kind: Kind, id: string, value: unknown): void {
    const sql = "INSERT INTO boardFacts VALUES (?, ?, ?, ?4) ON CONFLICT DO UPDATE SET value = ?4";
    this.db.run(sql, this.team, kind, id, JSON.stringify(value));
    this.#known.set(`${kind} ${id}`, value);
  }

  /** After the table was emptied. */
  forget(): void {
    this.#known.clear();
  }
}
