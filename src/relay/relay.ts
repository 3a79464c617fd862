import { timingSafeEqual } from "node:crypto";
import type { Refusal } from "../core/refusals.ts";
import { HOUR, SECOND } from "../core/time.ts";
import { sha256 } from "../crypto/hash.ts";
import { Connection } from "./connection.ts";
import type { TeamLimits } from "./hosted-team.ts";
import { Hosting } from "./hosting.ts";
import type { Channel, ChannelListener } from "./protocol.ts";
import type { RelayStore, StoreListener } from "./store.ts";
import type { Taken } from "./submission.ts";

/**
 * Past this many links that have proved nothing, the oldest make way, so that idle ones cannot lock members out.
 * Each gets its chance first, since after a restart thousands of members come at once.
 */
const MAX_STRANGERS = 256;
const STRANGERS_CHANCE = 3 * SECOND;
/** A store that would not open is left alone for this long. */
const REOPEN_AFTER = SECOND / 4;
/** A balancer that asks while the store is being opened must not wait for a database that hangs. */
const READY_WITHIN = SECOND;

/** Hears what a relay does, and is told no content. */
export interface Observer {
  problem(error: unknown): void;
  appended?(taken: Taken, milliseconds: number): void;
  handedOut?(events: number): void;
}

export interface RelayOptions {
  open(listener: StoreListener): RelayStore | Promise<RelayStore>;
  /** Whoever has it may put a team on this relay. */
  token: string;
  limits: TeamLimits;
  /** How long unfetched mail and files are kept, in milliseconds. */
  retention: number;
  observer: Observer;
}

/**
 * One node of a relay. It orders and stores the events of many teams, holds no key, and can read no content.
 * When its store fails it forgets all that it knew: devices reconnect, and the store is opened afresh.
 */
export class Relay {
  readonly observer: Observer;
  readonly #connections = new Set<Connection>();
  /** With the time at which each came. */
  readonly #strangers = new Map<Connection, number>();
  readonly #sweeper = setInterval(() => this.#sweep(), HOUR).unref();
  #opening: Promise<Hosting> | undefined;
  #opened: Hosting | undefined;
  #closed = false;

  constructor(private readonly options: RelayOptions) {
    this.observer = options.observer;
    this.#opening = this.#open();
    void this.#sweep();
  }

  get counts(): { links: number; teams: number; isReady: boolean } {
    return { links: this.#connections.size, teams: this.#opened?.size ?? 0, isReady: !!this.#opened };
  }

  async hosting(): Promise<Hosting> {
    if (this.#closed) throw new Error("The relay is shutting down.");
    this.#opening ??= this.#open();
    return this.#opening;
  }

  /** Asking has a store that failed opened afresh. */
  async isReady(): Promise<boolean> {
    if (!this.#opened) await Promise.race([this.hosting().catch(() => {}), Bun.sleep(READY_WITHIN)]);
    return !!this.#opened && !this.#closed;
  }

  accept(channel: Channel): ChannelListener {
    const connection = new Connection(this, channel);
    this.#connections.add(connection);
    const now = performance.now();
    this.#strangers.set(connection, now);
    for (const [oldest, came] of this.#strangers) {
      if (this.#strangers.size <= MAX_STRANGERS || now - came < STRANGERS_CHANCE) break;
      oldest.end();
    }
    return connection;
  }

  trust(connection: Connection): void {
    this.#strangers.delete(connection);
  }

  /** False if the relay had already let go of it. */
  forget(connection: Connection): boolean {
    this.#strangers.delete(connection);
    return this.#connections.delete(connection);
  }

  acceptsToken(token: string): boolean {
    return timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(this.options.token)));
  }

  /** Takes nothing new, answers what is under way, and ends every link. */
  async drain(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#connections].map((connection) => connection.drain()));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    const opened = this.#opened;
    this.#dropAll();
    await opened?.store.close().catch((error) => this.observer.problem(error));
  }

  #open(): Promise<Hosting> {
    const { open, limits, observer } = this.options;
    const store = open({
      hosts: (team) => !!this.#opened?.hosts(team),
      heard: (team, news) => this.#opened?.hear(team, news),
      failed: (error) => {
        observer.problem(error);
        this.#dropAll("disk");
      },
    });
    const host = (store: RelayStore): Hosting => {
      this.#opened = new Hosting(store, limits, (error) => observer.problem(error));
      return this.#opened;
    };
    if (!(store instanceof Promise)) return Promise.resolve(host(store));
    return store.then(host, (error) => {
      observer.problem(error);
      setTimeout(() => this.#dropAll("disk"), REOPEN_AFTER).unref();
      throw error;
    });
  }

  #dropAll(refusal?: Refusal): void {
    const connections = [...this.#connections];
    this.#opening = undefined;
    this.#opened = undefined;
    this.#connections.clear();
    for (const connection of connections) connection.end(refusal);
  }

  async #sweep(): Promise<void> {
    try {
      const hosting = await this.hosting();
      hosting.forgetIdle();
      await hosting.store.expire(Date.now() - this.options.retention);
    } catch (error) {
      if (this.#opened) this.observer.problem(error);
    }
  }
}
