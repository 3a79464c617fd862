import type { SQL } from "bun";
import { SECOND } from "../../core/time.ts";
import { randomId } from "../../crypto/identity.ts";
import type { StoreListener } from "../store.ts";
import { promptly, unlessLocked } from "./connect.ts";
import { ANYTHING, CHANNEL, decodeNotification } from "./news.ts";

const BEAT_EVERY = SECOND;
/** A notification has a connection of its own, and may come a little after a query has seen its commit. */
const NOTIFIED_WITHIN = SECOND / 4;
const DEAD_AFTER = "20 seconds";

const SERVER_START = "extract(epoch FROM pg_postmaster_start_time())::text";
const BEAT = `UPDATE nodes SET seen = now() WHERE id = $1 RETURNING ${SERVER_START} AS started`;
const MISSED = `
  SELECT team, stored::float8 FROM json_each_text($1::text::json) AS heard (team, revision),
    LATERAL (SELECT revision AS stored FROM teams WHERE id = heard.team::key LIMIT 1) AS teams
  WHERE stored > heard.revision::bigint`;
/** Their devices go offline with them. The raised revision has each node read those teams anew. */
const BURY = `
  WITH dead AS (DELETE FROM nodes WHERE id = $1 OR seen < now() - interval '${DEAD_AFTER}' RETURNING id),
  bereft AS (
    SELECT id FROM teams WHERE id IN (SELECT team FROM links WHERE node IN (TABLE dead) AND devices <> '{}')
    ORDER BY id FOR UPDATE)
  UPDATE teams SET revision = revision + 1 WHERE id IN (TABLE bereft)`;

/**
 * This process among the relay's nodes. It says that it lives, and hears what the others write. Notifications are
 * only the quick way: each beat also asks which teams have changed without one.
 */
export class Node {
  readonly id = randomId("n");
  /** For each team that is hosted here, the revision up to which its readers have been told. */
  readonly #heard = new Map<string, number>();
  #serverStart: string | undefined;
  #timer: Timer | undefined;
  #stopped = false;

  constructor(
    private readonly sql: SQL,
    private readonly listener: StoreListener,
  ) {}

  async join(): Promise<void> {
    await this.sql.listen(CHANNEL, (payload) => this.#notified(payload));
    const joined = `INSERT INTO nodes (id) VALUES ($1) RETURNING ${SERVER_START} AS started`;
    [{ started: this.#serverStart }] = await this.sql.unsafe(joined, [this.id]);
    this.#beatSoon();
  }

  /** The team has just been read at this revision. */
  watch(team: string, revision: number): void {
    if (!this.#heard.has(team)) this.#heard.set(team, revision);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  async leave(): Promise<void> {
    this.stop();
    await this.sql.unsafe(BURY, [this.id]);
  }

  #notified(payload: string): void {
    const notification = decodeNotification(payload);
    if (!notification || this.#stopped) return;
    const { node, team, revision, news } = notification;
    this.#catchUp(team, revision - 1);
    if (this.#heard.get(team) === revision - 1) this.#heard.set(team, revision);
    if (node !== this.id) this.listener.heard(team, news);
  }

  /** Nobody knows what a change that was missed was about, so each of the team's readers looks at everything. */
  #catchUp(team: string, revision: number): void {
    if (this.#stopped || revision <= (this.#heard.get(team) ?? revision)) return;
    this.#heard.set(team, revision);
    this.listener.heard(team, ANYTHING);
  }

  #beatSoon(): void {
    if (this.#stopped) return;
    const beat = (): Promise<void> => promptly(this.#beat()).then(() => this.#beatSoon(), this.listener.failed);
    this.#timer = setTimeout(beat, BEAT_EVERY);
  }

  async #beat(): Promise<void> {
    const [alive] = await this.sql.unsafe(BEAT, [this.id]);
    if (!alive) throw new Error("The other nodes took this one for dead.");
    // A server that took over from another may lack its last commits.
    if (alive.started !== this.#serverStart) throw new Error("The database was restarted.");
    await unlessLocked(this.sql.unsafe(BURY, [null]));

    for (const team of this.#heard.keys()) if (!this.listener.hosts(team)) this.#heard.delete(team);
    const missed = await this.sql.unsafe(MISSED, [JSON.stringify(Object.fromEntries(this.#heard))]);
    if (missed.length > 0) await Bun.sleep(NOTIFIED_WITHIN);
    for (const { team, stored } of missed) this.#catchUp(team, stored);
  }
}
