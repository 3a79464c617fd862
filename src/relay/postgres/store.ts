import type { SQL } from "bun";
import { type Head, LOG_START } from "../../core/event.ts";
import { MINUTE } from "../../core/time.ts";
import { newSecret } from "../../crypto/identity.ts";
import { BATCH_BYTES } from "../protocol.ts";
import type { Change, EventName, Recalled, RelayStore, StoredMail, StoreListener, TeamState } from "../store.ts";
import { Turnstile } from "../turnstile.ts";
import { batched } from "./batch.ts";
import type { Bucket } from "./bucket.ts";
import { DatabaseChunks } from "./chunks.ts";
import { connect, IMPATIENT, promptly, Unanswered, unlessLocked } from "./connect.ts";
import { Node } from "./node.ts";
import { HASHES, KNOWN, LOAD, LOG, MAIL, SLOTS } from "./reads.ts";
import { migrate } from "./schema.ts";
import { parametersFor, WRITE, WRITE_UNLOCKED, weightOf } from "./write.ts";

const REQUESTS_PER_QUERY = 64;
/** Files have connections of their own, so that a transfer never stands in line before mail. */
const CONNECTIONS = { events: 8, files: 4 };
/** One frame of mail to a large team can be a gigabyte of rows, and so can a file that is dropped. */
const HEAVY_WITHIN = 2 * MINUTE;

const WITH_OLD_MAIL = "SELECT DISTINCT team::text FROM mail WHERE at < $1";
const EXPIRE_MAIL = `
  WITH locked AS (SELECT id FROM teams WHERE id = $1 FOR UPDATE),
  removed AS (DELETE FROM mail WHERE team = (TABLE locked) AND at < $2 RETURNING octet_length(event) AS bytes)
  UPDATE teams SET bytes = bytes - (SELECT coalesce(sum(bytes), 0) FROM removed) WHERE id = $1`;

interface TeamRow extends Head, Pick<TeamState, "departed" | "bytes" | "online"> {
  revision: number;
  membership: string | null;
}

/** Brings the database up to date, and gives the relay's token: the one given, or one that all such nodes share. */
export async function prepareDatabase(url: string, given: string | undefined): Promise<string> {
  await using sql = connect(url, 1);
  await migrate(sql);
  if (given) return given;
  const [{ token }] = await sql`UPDATE relay SET token = coalesce(token, ${newSecret("token")}) RETURNING token`;
  return token;
}

/** A relay's store in PostgreSQL, which any number of nodes share. A statement that fails or hangs closes it. */
export class PostgresStore implements RelayStore {
  id = "";
  readonly chunks: DatabaseChunks;
  readonly #sql: SQL;
  readonly #fileSql: SQL;
  /** A statement's time counts from when it gets a connection, so a long line is not taken for a dead database. */
  readonly #fileTurns = new Turnstile(CONNECTIONS.files);
  readonly #node: Node;
  #isOpen = false;

  readonly #load = this.#reader<TeamRow>(LOAD);
  readonly #hashes = this.#reader<Head>(HASHES);
  readonly #known = this.#reader<EventName>(KNOWN);
  readonly #log = this.#reader<{ event: string }>(LOG);
  readonly #mail = this.#reader<StoredMail>(MAIL);
  readonly #slots = this.#reader<{ event: string | null }>(SLOTS);
  readonly #writeLight = batched(REQUESTS_PER_QUERY, (changes: Change[]) => this.#commit(changes));
  /** Large changes go one by one in a lane of their own, and hold up no small ones. */
  readonly #writeHeavy = batched(1, (changes: Change[]) => this.#commit(changes, HEAVY_WITHIN));

  static async open(url: string, bucket: Bucket | undefined, listener: StoreListener): Promise<PostgresStore> {
    const store = new PostgresStore(url, bucket, listener);
    try {
      await promptly(store.#join());
    } catch (error) {
      await store.#disconnect();
      throw error;
    }
    store.#isOpen = true;
    return store;
  }

  private constructor(
    url: string,
    bucket: Bucket | undefined,
    private readonly listener: StoreListener,
  ) {
    this.#sql = connect(url, CONNECTIONS.events, IMPATIENT);
    this.#fileSql = connect(url, CONNECTIONS.files);
    this.chunks = new DatabaseChunks((statement, parameters) => this.#slowQuery(statement, parameters), bucket);
    this.#node = new Node(this.#sql, { ...listener, failed: (error) => this.#fail(error) });
  }

  async load(team: string, known?: TeamState): Promise<TeamState> {
    const before = known?.head ?? LOG_START;
    const [row] = await this.#load({ team, hash: before.hash });
    if ((row?.position ?? 0) < before.position) throw this.#fail(new Error("The database has lost events."));
    if (!row) return { head: LOG_START, membership: undefined, departed: false, bytes: 0, online: [] };
    const { position, hash, departed, bytes, online } = row;
    this.#node.watch(team, row.revision);
    const membership = row.membership === null ? known?.membership : JSON.parse(row.membership);
    return { head: { position, hash }, membership, departed, bytes, online };
  }

  async recall(team: string, positions: number[], events: EventName[]): Promise<Recalled> {
    const [hashes, known] = await Promise.all([
      positions.length > 0 ? this.#hashes({ team, positions }) : [],
      events.length > 0 ? this.#known({ team, events }) : [],
    ]);
    return { hashes, known };
  }

  async write(change: Change): Promise<number | undefined> {
    const { team, before, after } = change;
    if (!after.membership) return 0;
    if (!before.membership) {
      await this.#query("INSERT INTO teams (id) VALUES ($1) ON CONFLICT DO NOTHING", [team]);
      this.#node.watch(team, 0);
    }
    return weightOf(change) > BATCH_BYTES ? this.#writeHeavy(change) : this.#writeLight(change);
  }

  /** A write is on disk before it resolves. */
  async synced(): Promise<void> {}

  async log(team: string, after: number, through: number): Promise<string[]> {
    return (await this.#log({ team, after, through })).map(({ event }) => event);
  }

  mail(team: string, device: string, after: number): Promise<StoredMail[]> {
    return this.#mail({ team, device, seen: after });
  }

  async slots(team: string, devices: string[]): Promise<(string | null)[]> {
    return (await this.#slots({ team, devices })).map(({ event }) => event);
  }

  async expire(time: number): Promise<void> {
    const before = new Date(time);
    for (const { team } of await this.#slowQuery<{ team: string }>(WITH_OLD_MAIL, [before])) {
      await this.#slowQuery(EXPIRE_MAIL, [team, before]);
    }
    await this.chunks.expire(before);
  }

  async close(): Promise<void> {
    this.#isOpen = false;
    try {
      await this.#node.leave();
    } finally {
      await this.#disconnect();
    }
  }

  async #join(): Promise<void> {
    await migrate(this.#sql);
    [{ id: this.id }] = await this.#sql`SELECT id FROM relay`;
    await this.#node.join();
  }

  #reader<Row>(statement: string): (request: object) => Promise<Row[]> {
    return batched(REQUESTS_PER_QUERY, async (requests: object[]) => {
      const numbered = requests.map((request, n) => ({ n, ...request }));
      const rows = await this.#query<Row & { n: number }>(statement, [JSON.stringify(numbered)]);
      const byRequest = Map.groupBy(rows, ({ n }) => n);
      return requests.map((_, n) => byRequest.get(n) ?? []);
    });
  }

  async #commit(changes: Change[], within?: number): Promise<(number | undefined)[]> {
    const parameters = parametersFor(changes, this.#node.id);
    const attempt = (statement: string): Promise<{ n: number; bytes: number }[] | undefined> =>
      this.#answerOf(unlessLocked(this.#sql.unsafe(statement, parameters)), within);
    const rows = (await attempt(WRITE)) ?? (await attempt(WRITE_UNLOCKED)) ?? [];
    const bytes = new Map(rows.map(({ n, bytes }) => [n, bytes]));
    return changes.map((_, n) => bytes.get(n));
  }

  #query<Row>(statement: string, parameters: string[]): Promise<Row[]> {
    return this.#answerOf(this.#sql.unsafe(statement, parameters));
  }

  /** For files and expiry. An error here is its caller's alone, but a connection that hangs has to be replaced. */
  async #slowQuery<Row>(statement: string, parameters: unknown[]): Promise<Row[]> {
    try {
      return await this.#fileTurns.pass(() => promptly(this.#fileSql.unsafe(statement, parameters), HEAVY_WITHIN));
    } catch (error) {
      throw error instanceof Unanswered ? this.#fail(error) : error;
    }
  }

  async #answerOf<Result>(statement: PromiseLike<Result>, within?: number): Promise<Result> {
    try {
      return await promptly(statement, within);
    } catch (error) {
      throw this.#fail(error);
    }
  }

  /** Nobody knows whether a write that failed was committed, nor what was missed meanwhile. */
  #fail(error: unknown): unknown {
    if (this.#isOpen) {
      this.#isOpen = false;
      void this.#disconnect();
      this.listener.failed(error);
    }
    return error;
  }

  async #disconnect(): Promise<void> {
    this.#node.stop();
    await Promise.allSettled([this.#sql, this.#fileSql].map((sql) => sql.close({ timeout: 0 })));
  }
}
