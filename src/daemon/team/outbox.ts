import { type ErrorBody, errorBody } from "../../core/errors.ts";
import type { MailContent } from "../../core/mail.ts";
import { isInAudience, WHOLE_TEAM } from "../../core/membership.ts";
import type { RecordContent } from "../../core/presence.ts";
import { SECOND } from "../../core/time.ts";
import { randomId } from "../../crypto/identity.ts";
import { takeBatch } from "../../relay/protocol.ts";
import type { Database } from "../../sqlite/database.ts";
import { type Item, type Parcel, pack, readersOf } from "./parcels.ts";
import type { Team } from "./team.ts";
import { catchUp, isKeyReady, prepareKey } from "./writer.ts";

const RETRY_AFTER = SECOND;
/** A backend that calls everything stale gets this many rounds before the outbox rests. */
const MAX_IDLE_ROUNDS = 20;

/** What waits to go to the backend, in order. It is kept in clear and sealed on sending, for the team as it is then. */
export class Outbox {
  /** Why the backend did not take the first item, while that lasts. */
  stuck: ErrorBody | undefined;
  readonly #db: Database;
  readonly #awaited = new Map<string, { accepted: boolean }>();
  #flushing: Promise<void> | undefined;
  /** Settling a batch needs no commit of its own: a batch that is sent twice is dropped by its readers. */
  #hasUnwritten = false;
  #retry: Timer | undefined;

  constructor(private readonly team: Team) {
    this.#db = team.daemon.db;
  }

  /** Mail that no other device would get never leaves this one. */
  hasReaders(audience: string): boolean {
    return readersOf(this.team, audience).length > 0;
  }

  mail(audience: string, content: MailContent): void {
    if (this.hasReaders(audience)) this.#add("mail", audience, content, content.type === "message" ? content.id : null);
  }

  /** The same id is one record. */
  record(content: RecordContent, id?: string): void {
    if (!id || !this.holdsEvent(id)) this.#add("record", WHOLE_TEAM, content, null, id);
  }

  holdsEvent(id: string): boolean {
    return !!this.#db.value("SELECT 1 FROM outbox WHERE team = ? AND id = ?", this.team.id, id);
  }

  /** What `add` puts in the outbox goes before what is there already. Only for when nothing is under way. */
  putFirst(add: () => void): void {
    const bound = (end: "min" | "max"): number => this.#db.value(`SELECT ${end}(number) FROM outbox`) ?? 0;
    const [first, last] = [bound("min"), bound("max")];
    add();
    const sql = "UPDATE outbox SET number = number + ? WHERE team = ? AND number <= ?";
    this.#db.run(sql, bound("max") - first + 1, this.team.id, last);
  }

  /** For a device that was removed. Its senders are told that their mail will never leave. */
  abandon(): void {
    const { team } = this;
    this.#db.run("DELETE FROM outbox WHERE team = ?", team.id);
    for (const message of team.daemon.messages.undelivered(team)) {
      if (message.state === "queued") team.receipts.apply(message, message.toPrincipal ?? "", "refused", "gone");
    }
  }

  forget(message: string): void {
    this.#db.run("DELETE FROM outbox WHERE team = ? AND message = ?", this.team.id, message);
  }

  waiting(): { count: number; oldest: number | null } {
    const sql = "SELECT count(*) AS count, min(at) AS oldest FROM outbox WHERE team = ?";
    return this.#db.get(sql, this.team.id) ?? { count: 0, oldest: null };
  }

  holds(message: string): boolean {
    return !!this.#db.value("SELECT 1 FROM outbox WHERE team = ? AND message = ?", this.team.id, message);
  }

  /** Waits for the backend to take a message that the outbox holds. False as soon as it is clear that it will not now. */
  async accepted(message: string, milliseconds: number): Promise<boolean> {
    const wait = this.#awaited.get(message) ?? { accepted: false };
    this.#awaited.set(message, wait);
    await this.team.changes.until(
      () => wait.accepted || this.team.link.status === "down" || !!this.stuck,
      milliseconds,
    );
    this.#awaited.delete(message);
    return wait.accepted;
  }

  wake(): void {
    this.team.daemon.background(() => this.flush());
  }

  flush(): Promise<void> {
    this.#flushing ??= this.#drain();
    return this.#flushing;
  }

  #add(kind: Item["kind"], audience: string, content: object, message: string | null, id = randomId("e")): void {
    const row = { team: this.team.id, id, kind, audience, message, at: Date.now() };
    this.#db.insert("outbox", { ...row, content: JSON.stringify(content) });
    this.#hasUnwritten = true;
    this.wake();
  }

  async #drain(): Promise<void> {
    const { team } = this;
    clearTimeout(this.#retry);
    try {
      // Whoever added an item may not have finished writing.
      await Promise.resolve();
      for (let idleRounds = 0; this.#canSend(); idleRounds++) {
        // Only what our own disk has taken may leave, or a failed write could report as unsent what was sent.
        const send = (): Promise<boolean> => this.#sendFirst();
        if (await (this.#hasUnwritten ? this.#db.onceWritten(send) : send())) idleRounds = 0;
        if (idleRounds > MAX_IDLE_ROUNDS)
          throw new Error(`The ${team.backendNoun} takes nothing, and gives no reason.`);
      }
    } catch (error) {
      // A link that went down says so itself, and wakes the outbox when it is back.
      this.stuck = team.link.status === "up" ? errorBody(error) : undefined;
      this.#retry = team.daemon.after(RETRY_AFTER, () => this.flush());
      team.changes.announce();
    } finally {
      this.#flushing = undefined;
    }
  }

  #canSend(): boolean {
    const { link, logOnly, id } = this.team;
    return link.status === "up" && !logOnly && !!this.#db.value("SELECT 1 FROM outbox WHERE team = ? LIMIT 1", id);
  }

  #firstItems(): Item[] {
    const sql = `SELECT number, id, kind, audience, message, content FROM outbox
      WHERE team = ? AND number > ? ORDER BY number LIMIT 1`;
    let last = 0;
    const next = (): Item | undefined => {
      const item = this.#db.get<Item>(sql, this.team.id, last);
      last = item?.number ?? last;
      return item;
    };
    return takeBatch(next, (item) => Buffer.byteLength(item.content));
  }

  /** Whether the outbox moved on. */
  async #sendFirst(): Promise<boolean> {
    const { team } = this;
    this.#hasUnwritten = false;
    if (!this.#canSend()) return false;
    const items = this.#firstItems();
    const keyless = items.find((item) => !isKeyReady(team, item.audience));
    if (keyless && !this.#isPointless(keyless)) {
      await prepareKey(team, keyless.audience);
      return isKeyReady(team, keyless.audience);
    }
    const pointless = items.filter((item) => this.#isPointless(item));
    if (pointless.length > 0) {
      this.#settle([{ items: pointless, to: {} }]);
      return true;
    }
    const batch = pack(team, items);
    const transport = team.transport ?? (await team.requireLink());
    const { accepted, refusal, position } = await transport.append(batch.map(({ event }) => event));
    this.#settle(batch.slice(0, accepted));
    if (refusal) await catchUp(team, refusal, position);
    return accepted > 0;
  }

  #isPointless({ kind, audience }: Item): boolean {
    return kind === "mail" && !(this.hasReaders(audience) && isInAudience(audience, this.team.me.principal));
  }

  #settle(parcels: Pick<Parcel, "items" | "to">[]): void {
    const { team } = this;
    for (const item of parcels.flatMap(({ items }) => items)) {
      this.#db.run("DELETE FROM outbox WHERE number = ? AND id = ?", item.number, item.id);
      if (!item.message) continue;
      team.daemon.messages.markAccepted(team.id, item.message);
      team.chaser.watch();
      const wait = this.#awaited.get(item.message);
      if (wait) wait.accepted = true;
    }
    const counts = new Map(parcels.flatMap(({ to }) => Object.entries(to)));
    for (const [device, count] of counts) team.roster.setCount(device, "sent", count);
    if (parcels.length > 0) this.stuck = undefined;
    team.changes.announce();
  }
}
