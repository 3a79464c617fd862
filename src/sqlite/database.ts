import { type SQLQueryBindings, Database as Sqlite, type Statement } from "bun:sqlite";
import { closeSync, fdatasyncSync, openSync } from "node:fs";
import { BrigadeError } from "../core/errors.ts";
import { CAN_SYNC_FILES } from "../platform/sync.ts";
import { failedSync, storeError } from "./failure.ts";

/** How long a write that nobody waits for may stay uncommitted. */
const LAZY_COMMIT_MS = 50;

type Bindings = SQLQueryBindings[];

/**
 * SQLite with group commit. Writes join one open transaction, and `synced` resolves once that is on disk, so all
 * that happens in one turn of the event loop shares one sync.
 *
 * If a write fails, the whole transaction is lost, and whatever its writers keep in memory is wrong. The handle then
 * refuses all further use and calls `onFailure`, whose job is to start afresh from what the disk holds.
 */
export class Database {
  readonly #sqlite: Sqlite;
  readonly #statements = new Map<string, Statement>();
  /** The write-ahead log, where we sync it in SQLite's place, so that work can go between a write and its sync. */
  readonly #wal: number | undefined;
  readonly #onWritten: (() => void)[] = [];
  #dirty = false;
  #lazyCommit: Timer | undefined;
  #commit: PromiseWithResolvers<void> | undefined;
  #failure: BrigadeError | undefined;
  onCommit: (() => void) | undefined;

  /** `migrations[n]` takes a store from version `n` to `n + 1`. */
  constructor(
    readonly path: string,
    migrations: readonly string[],
    private readonly onFailure: (error: BrigadeError) => void,
  ) {
    try {
      this.#sqlite = new Sqlite(path, { create: true, strict: true });
      // Without fullfsync, macOS reports a sync before the drive has the data.
      this.#sqlite.run(`PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
        PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216`);
      this.#migrate(migrations);
      if (CAN_SYNC_FILES) {
        this.#wal = openSync(`${path}-wal`, "r");
        this.#sqlite.run("PRAGMA synchronous = NORMAL");
      }
    } catch (error) {
      throw storeError(error, path) ?? error;
    }
  }

  get<Row>(sql: string, ...bindings: Bindings): Row | undefined {
    return this.#use(sql, (statement) => (statement.get(...bindings) as Row | null) ?? undefined);
  }

  all<Row>(sql: string, ...bindings: Bindings): Row[] {
    return this.#use(sql, (statement) => statement.all(...bindings) as Row[]);
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...bindings: Bindings): Value | undefined {
    return this.#use(sql, (statement) => (statement.values(...bindings)[0]?.[0] as Value | null) ?? undefined);
  }

  run(sql: string, ...bindings: Bindings): { changes: number; rowid: number } {
    if (!this.#dirty) {
      this.#use("BEGIN IMMEDIATE", (statement) => statement.run());
      this.#dirty = true;
      this.#lazyCommit = setTimeout(() => this.#flush(), LAZY_COMMIT_MS);
    }
    const { changes, lastInsertRowid } = this.#use(sql, (statement) => statement.run(...bindings));
    return { changes, rowid: Number(lastInsertRowid) };
  }

  /** Inserts an object whose keys are the columns, and returns its rowid. */
  insert(table: string, row: object): number {
    const columns = Object.keys(row);
    const sql = `INSERT INTO ${table} (${columns.join()}) VALUES (?${",?".repeat(columns.length - 1)})`;
    return this.run(sql, ...Object.values(row)).rowid;
  }

  /** Writes `changes` to the row whose `key` column matches the object's, and to the object itself. */
  update<Row extends object>(table: string, key: keyof Row & string, row: Row, changes: Partial<Row>): void {
    const assignments = Object.keys(changes).map((column) => `${column} = ?`);
    const values = [...Object.values(changes), row[key]] as Bindings;
    this.run(`UPDATE ${table} SET ${assignments.join()} WHERE ${key} = ?`, ...values);
    Object.assign(row, changes);
  }

  /** Resolves when every write so far is on disk. */
  synced(): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (!this.#dirty) return Promise.resolve();
    if (!this.#commit) {
      this.#commit = Promise.withResolvers();
      setImmediate(() => this.#flush());
    }
    return this.#commit.promise;
  }

  /**
   * Begins `work` when every write so far is in the file, and if it can, before the sync. By then neither a full disk
   * nor the end of this process can take those writes back, but a loss of power still can.
   */
  onceWritten<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.#dirty) return Promise.try(work);
    return new Promise((resolve, reject) => {
      this.#onWritten.push(() => resolve(Promise.try(work)));
      this.synced().catch(reject);
    });
  }

  /** Resolves when every write that somebody waits for is on disk. It causes no sync of its own. */
  caughtUp(): Promise<void> | undefined {
    return this.#commit?.promise;
  }

  close(): void {
    this.#flush();
    this.#shut(new BrigadeError("unavailable", "The store was closed while this ran.", "Try again."));
  }

  #migrate(migrations: readonly string[]): void {
    const version = this.value<number>("PRAGMA user_version") ?? 0;
    if (version > migrations.length) {
      throw new BrigadeError("protocol_mismatch", `${this.path} was written by a newer Brigade.`, "Upgrade Brigade.");
    }
    if (version === migrations.length) return;
    const script = [...migrations.slice(version), `PRAGMA user_version = ${migrations.length}`];
    this.#sqlite.transaction(() => this.#sqlite.run(script.join(";\n"))).immediate();
  }

  #use<Result>(sql: string, work: (statement: Statement) => Result): Result {
    if (this.#failure) throw this.#failure;
    try {
      let statement = this.#statements.get(sql);
      if (!statement) {
        // SQLite plans a statement again on every run if a bare parameter's value might change the plan.
        statement = this.#sqlite.prepare(sql.replaceAll("?", "+?"));
        this.#statements.set(sql, statement);
      }
      return work(statement);
    } catch (error) {
      const failure = storeError(error, this.path);
      if (failure && this.#dirty) this.#fail(failure);
      throw failure ?? error;
    }
  }

  #flush(): void {
    if (!this.#dirty) return;
    const commit = this.#commit;
    try {
      this.#use("COMMIT", (statement) => statement.run());
      this.#settle();
      for (const work of this.#onWritten.splice(0)) work();
      this.#sync();
      commit?.resolve();
      this.onCommit?.();
    } catch (error) {
      if (!this.#failure) throw error;
      commit?.reject(this.#failure);
    }
  }

  #sync(): void {
    if (this.#failure) throw this.#failure;
    try {
      if (this.#wal !== undefined) fdatasyncSync(this.#wal);
    } catch (error) {
      this.#fail(failedSync(this.path, error));
      throw error;
    }
  }

  #fail(failure: BrigadeError): void {
    this.#shut(failure);
    this.onFailure(failure);
  }

  #settle(): void {
    clearTimeout(this.#lazyCommit);
    this.#dirty = false;
    this.#commit = undefined;
  }

  #shut(failure: BrigadeError): void {
    if (this.#failure) return;
    this.#failure = failure;
    this.#commit?.reject(failure);
    this.#settle();
    for (const statement of this.#statements.values()) statement.finalize();
    this.#sqlite.close();
    if (this.#wal !== undefined) closeSync(this.#wal);
  }
}
