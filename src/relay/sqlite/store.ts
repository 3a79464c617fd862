import { join } from "node:path";
import { Database } from "../../sqlite/database.ts";
import { eventAt, hashAt, isLogged, saveMembership, TeamLog } from "../../sqlite/team-log.ts";
import { takeBatch } from "../protocol.ts";
import type { Change, EventName, Recalled, RelayStore, StoredMail, StoreListener, TeamState } from "../store.ts";
import { ChunkFolder } from "./chunk-folder.ts";
import { MIGRATIONS } from "./schema.ts";

const NEXT_MAIL = `SELECT number, after, event FROM mail
  WHERE team = ? AND device = ? AND number > ? ORDER BY number LIMIT 1`;
const ADD_MAIL = "INSERT OR IGNORE INTO mail (team, device, id, author, after, at, event) VALUES (?, ?, ?, ?, ?, ?, ?)";
const BYTES = "SELECT total(octet_length(event))";

/** A relay's store in one folder. One process owns it, so no write comes second and there is never any news. */
export class SqliteStore implements RelayStore {
  readonly id: string;
  readonly chunks: ChunkFolder;
  readonly #db: Database;
  /** What each team's log and mail take, counted when first needed. */
  readonly #eventBytes = new Map<string, number>();
  readonly #linked = new Map<string, string[]>();

  constructor(folder: string, listener: StoreListener) {
    this.#db = new Database(sqlitePath(folder), MIGRATIONS, (error) => listener.failed(error));
    this.id = String(this.#db.value("SELECT id FROM relay"));
    this.chunks = new ChunkFolder(join(folder, "blobs"));
  }

  async load(team: string, known?: TeamState): Promise<TeamState> {
    const { head, membership } = known ?? new TeamLog(this.#db, team);
    const departed = known?.departed ?? !!this.#db.value("SELECT 1 FROM departed WHERE team = ?", team);
    const bytes = membership ? this.#bytesOf(team) : 0;
    return { head, membership, departed, bytes, online: this.#linked.get(team) ?? [] };
  }

  async recall(team: string, positions: number[], events: EventName[]): Promise<Recalled> {
    const hashes = positions.flatMap((position) => {
      const hash = hashAt(this.#db, team, position);
      return hash ? { position, hash } : [];
    });
    return { hashes, known: events.filter((event) => isLogged(this.#db, team, event)) };
  }

  async write(change: Change): Promise<number> {
    const { team, after, linked } = change;
    if (!after.membership) return 0;
    this.#eventBytes.set(team, this.#eventBytesOf(team) + this.#writeLog(change) + this.#writeMail(change));
    for (const [device, event] of change.slots) {
      if (event) this.#db.run("INSERT OR REPLACE INTO slots VALUES (?, ?, ?)", team, device, event);
      else this.#db.run("DELETE FROM slots WHERE team = ? AND device = ?", team, device);
    }
    if (linked) this.#linked.set(team, linked);
    return this.#bytesOf(team);
  }

  synced(): Promise<void> {
    return this.#db.synced();
  }

  async log(team: string, after: number, through: number): Promise<string[]> {
    let position = after;
    const next = (): string | undefined => (position < through ? eventAt(this.#db, team, ++position) : undefined);
    return takeBatch(next, (event) => Buffer.byteLength(event));
  }

  async mail(team: string, device: string, after: number): Promise<StoredMail[]> {
    let last: StoredMail | undefined;
    const next = (): StoredMail | undefined => {
      last = this.#db.get(NEXT_MAIL, team, device, last?.number ?? after);
      return last;
    };
    return takeBatch(next, ({ event }) => Buffer.byteLength(event));
  }

  async slots(team: string, devices: string[]): Promise<(string | null)[]> {
    const slots = devices
      .values()
      .map((device) => this.#db.value<string>("SELECT event FROM slots WHERE team = ? AND device = ?", team, device))
      .map((slot) => slot ?? null);
    return takeBatch(
      () => slots.next().value,
      (slot) => Buffer.byteLength(slot ?? ""),
    );
  }

  async expire(time: number): Promise<void> {
    if (this.#db.value("SELECT 1 FROM mail WHERE at < ?", time)) {
      this.#db.run("DELETE FROM mail WHERE at < ?", time);
      this.#eventBytes.clear();
    }
    await this.chunks.expire(time);
  }

  async close(): Promise<void> {
    this.#db.close();
  }

  /** Returns the bytes that it adds. */
  #writeLog({ team, before, after, log }: Change): number {
    const db = this.#db;
    const bytesBefore = log.length > 0 ? this.#logBytesOf(team) : 0;
    let bytes = 0;
    for (const entry of log) {
      bytes += Buffer.byteLength(entry.event);
      db.insert("log", { team, ...entry, bytesSoFar: bytesBefore + bytes });
    }
    if (after.membership !== before.membership) saveMembership(db, team, after.membership);
    if (after.departed !== before.departed) {
      db.run(after.departed ? "INSERT INTO departed VALUES (?)" : "DELETE FROM departed WHERE team = ?", team);
    }
    return bytes;
  }

  /** Returns the bytes that it adds, less those that it frees. */
  #writeMail({ team, mail, fetched }: Change): number {
    const db = this.#db;
    const rows = "FROM mail WHERE team = ? AND device = ? AND number <= ?";
    let bytes = 0;
    for (const [device, through] of fetched) {
      bytes -= db.value<number>(`${BYTES} ${rows}`, team, device, through) ?? 0;
      db.run(`DELETE ${rows}`, team, device, through);
    }
    for (const { readers, id, author, after, event } of mail) {
      for (const device of readers) {
        bytes +=
          db.run(ADD_MAIL, team, device, id, author, after, Date.now(), event).changes * Buffer.byteLength(event);
      }
    }
    return bytes;
  }

  #bytesOf(team: string): number {
    return this.#eventBytesOf(team) + this.chunks.bytesOf(team);
  }

  #eventBytesOf(team: string): number {
    const count = (): number =>
      this.#logBytesOf(team) + (this.#db.value<number>(`${BYTES} FROM mail WHERE team = ?`, team) ?? 0);
    return this.#eventBytes.getOrInsertComputed(team, count);
  }

  #logBytesOf(team: string): number {
    return this.#db.value("SELECT bytesSoFar FROM log WHERE team = ? ORDER BY position DESC LIMIT 1", team) ?? 0;
  }
}

export function sqlitePath(folder: string): string {
  return join(folder, "relay.sqlite");
}
