import type { Database } from "../../sqlite/database.ts";

const WITH_PREFIX = "WHERE team = ?1 AND key BETWEEN ?2 AND ?2 || char(0x10ffff)";

/** What this device must remember about its own part in a team: what it has said once, and what it has yet to do. */
export class Marks {
  constructor(
    private readonly db: Database,
    private readonly team: string,
  ) {}

  get(key: string): string | undefined {
    return this.db.value("SELECT value FROM marks WHERE team = ? AND key = ?", this.team, key);
  }

  set(key: string, value: string): void {
    this.db.run("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", this.team, key, value);
  }

  /** Gives the value, and forgets it. */
  take(key: string): string | undefined {
    const value = this.get(key);
    if (value !== undefined) this.db.run("DELETE FROM marks WHERE team = ? AND key = ?", this.team, key);
    return value;
  }

  /** The values of all keys that start with the prefix. */
  all(prefix: string): string[] {
    const rows = this.db.all<{ value: string }>(`SELECT value FROM marks ${WITH_PREFIX}`, this.team, prefix);
    return rows.map(({ value }) => value);
  }

  /** Gives those values, and forgets them. */
  takeAll(prefix: string): string[] {
    const values = this.all(prefix);
    if (values.length > 0) this.db.run(`DELETE FROM marks ${WITH_PREFIX}`, this.team, prefix);
    return values;
  }

  /** True the first time that it is asked about this key with this value. */
  once(key: string, value = ""): boolean {
    if (this.get(key) === value) return false;
    this.set(key, value);
    return true;
  }
}
