import { BrigadeError, errorBody } from "../../core/errors.ts";
import { type Event, parseEvent } from "../../core/event.ts";
import { authenticate, judge } from "../../core/judge.ts";
import type { Refusal } from "../../core/refusals.ts";
import { MINUTE, SECOND } from "../../core/time.ts";
import { type Appended, type LinkState, NotWritten, type Transport } from "../transport.ts";
import { askForCopy } from "./copies.ts";
import type { Pull, RepoAccess } from "./forge.ts";
import { partnerFiles } from "./partners.ts";
import { readPulls } from "./pull-reader.ts";
import { Repo, type RepoHost } from "./repo.ts";
import { RepoShelf } from "./repo-shelf.ts";
import { Slots } from "./slots.ts";

const POLL_EVERY = 5 * SECOND;
const SLOW_POLL_EVERY = MINUTE;
const REST_AFTER_REFUSAL = 10 * SECOND;

/** A team's log as the pull requests of a repository, in the order of their numbers. */
export class RepoLink implements Transport {
  state: LinkState = { status: "connecting" };
  readonly backend: string;
  lastRoundTrip: Transport["lastRoundTrip"];
  readonly patience = 15 * SECOND;
  readonly repo: Repo;
  readonly shelf: RepoShelf;
  readonly #slots: Slots;
  readonly #timer = setInterval(() => this.#poll(), POLL_EVERY);
  #lastTurn: Promise<unknown> = Promise.resolve();
  #turnsWaiting = 0;
  #lookedAt = 0;
  /** How long the log was when this last asked for its end. */
  #askedAt: number | undefined;
  /** A probe that has not begun, and so serves everyone who asks until it does. */
  #nextProbe: Promise<void> | undefined;
  /** The forge's last refusal of each kind of event, which is given again for a while in place of a new push. */
  readonly #refusals = new Map<string, { error: NotWritten; until: number }>();
  readonly #partnerFiles = new Map<string, string>();

  constructor(host: RepoHost, access: RepoAccess) {
    this.backend = access.url;
    this.repo = new Repo(host, access);
    this.shelf = new RepoShelf(this.repo);
    this.#slots = new Slots(this.repo);
    void this.probe();
  }

  append(events: string[]): Promise<Appended> {
    return this.#inTurn(async () => {
      let accepted = 0;
      let refusal: Refusal | undefined;
      for (const text of events) {
        refusal = await this.#appendOne(text);
        if (refusal) break;
        accepted++;
      }
      return { accepted, refusal, position: this.repo.replica.log.head.position };
    });
  }

  probe(): Promise<void> {
    this.#nextProbe ??= this.#inTurn(() => {
      this.#nextProbe = undefined;
      return this.#look(true);
    }).catch(() => undefined);
    return this.#nextProbe;
  }

  /** Reads what is new, as a poll does. */
  look(): Promise<void> {
    return this.#inTurn(() => this.#look(this.state.status !== "up")).catch(() => undefined);
  }

  close(): void {
    this.repo.isClosed = true;
    clearInterval(this.#timer);
  }

  #poll(): void {
    const { state } = this;
    // Asking often does not mend a token, and a forge may lock an account for it.
    const isBrisk = state.status === "down" ? state.error.retryable : this.repo.host.isAttended();
    const isDue = isBrisk || Date.now() - this.#lookedAt > SLOW_POLL_EVERY;
    const isWanted = this.state.status !== "up" || (this.repo.host.mayPoll?.() ?? true);
    if (isDue && isWanted && this.#turnsWaiting === 0) void this.look();
  }

  async #appendOne(text: string): Promise<Refusal | undefined> {
    const { repo } = this;
    const event = parseEvent(text);
    if (!event) return "malformed";
    const isOurs = repo.replica.identities.some(({ device }) => device === event.author);
    if (!isOurs) return "forged";
    if (repo.entries.numberOf(event)) return undefined;
    const rejection = judge(repo.replica.log, event);
    if (rejection) return rejection;
    if (event.body.kind === "slot") return this.#write(event, () => this.#slots.put(event)).then(() => undefined);
    const pull = await this.#write(event, () => repo.post(event));
    await this.#read(pull);
    return repo.entries.numberOf(event) ? undefined : (repo.entries.rejectionAt(pull.number) ?? "not_member");
  }

  /** A forge that refuses a write can still be read, so the link stays up and the outbox says what is wrong. */
  async #write<Result>({ body: { kind } }: Event, write: () => Promise<Result>): Promise<Result> {
    const last = this.#refusals.get(kind);
    if (last && Date.now() < last.until) throw last.error;
    try {
      return await write();
    } catch (cause) {
      if (!(cause instanceof BrigadeError) || cause.body.retryable) throw cause;
      const error = new NotWritten(cause.body.code, cause.body.message, cause.body.hint);
      // No outbox speaks for a slot.
      if (kind === "slot" && error.message !== last?.error.message)
        this.repo.host.tellOwner(`Your member file is not up to date. ${error.message} ${error.body.hint}`);
      this.#refusals.set(kind, { error, until: Date.now() + REST_AFTER_REFUSAL });
      throw error;
    }
  }

  /** An idle look is one request. Slots take git, so they are read only when asked for, or along with news. */
  async #look(withSlots: boolean): Promise<void> {
    const { replica } = this.repo;
    this.#lookedAt = Date.now();
    const hasNews = await this.#read();
    if (withSlots || hasNews) {
      const { presence, handed } = await this.#slots.fetch();
      // A slot names how far its author had read, which must not be further than we have.
      if (presence.length > 0) await this.#read();
      if (presence.some(({ slot }) => this.#isAhead(slot))) await this.#askForNewest();
      await replica.take({ events: [], presence, more: false });
      handed();
      for (const [member, file] of await partnerFiles(this.repo, this.#partnerFiles))
        this.repo.host.takePartnerFile(member, file);
    }
    if (this.state.status !== "up") this.#enter({ status: "up" });
    replica.heard();
  }

  #isAhead(slot = ""): boolean {
    const event = parseEvent(slot);
    return !!event && authenticate(this.repo.replica.log, event) === "ahead";
  }

  /** A deleted pull request shows as a gap only once there is a later one, and the request is that. */
  async #askForNewest(): Promise<void> {
    const { replica, entries } = this.repo;
    if (this.#askedAt === replica.log.head.position || replica.logOnly) return;
    await askForCopy(this.repo, entries.readThrough + 1);
    this.#askedAt = replica.log.head.position;
    await this.#read();
  }

  async #read(justOpened?: Pull): Promise<boolean> {
    const start = performance.now();
    const hasNews = await readPulls(this.repo, justOpened);
    this.lastRoundTrip = { at: Date.now(), milliseconds: performance.now() - start };
    return hasNews;
  }

  /**
   * One thing at a time. A failure takes the link down, so nothing is appended again before a look has shown whether
   * the last try got through.
   */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#turnsWaiting++;
    const turn = this.#lastTurn.then(() => {
      this.repo.requireOpen();
      return work();
    });
    this.#lastTurn = turn
      .catch((error) => error instanceof NotWritten || this.#enter({ status: "down", error: errorBody(error) }))
      .finally(() => this.#turnsWaiting--);
    const after = this.#lastTurn;
    return after.then(() => turn);
  }

  #enter(state: LinkState): void {
    if (this.repo.isClosed) return;
    this.state = state;
    this.repo.replica.linkChanged();
  }
}
