import { LOG_START } from "../core/event.ts";
import { activeDevice } from "../core/membership.ts";
import { Allowance } from "./allowance.ts";
import { Draft } from "./draft.ts";
import type { Feed } from "./feed.ts";
import { type News, newsOf, type RelayStore, type TeamState } from "./store.ts";
import { appending, needsOf, restoring, type Submission, type Taken } from "./submission.ts";
import type { Turnstile } from "./turnstile.ts";

export interface TeamLimits {
  eventsPerSecond: number;
  storageBytes: number;
}

/** All that came in for a team while the round before was being written. It shares one commit. */
interface Round {
  reload: boolean;
  submissions: Submission[];
  bytes: number;
  taken: Promise<Taken[]>;
}

const ROUND_BYTES = 1024 * 1024;
/** Deleting fetched mail waits this long for a commit to share. Mail that is handed out twice is dropped. */
const PRUNE_WITHIN_MS = 250;
const UNREAD: TeamState = { head: LOG_START, membership: undefined, departed: false, bytes: 0, online: [] };

/**
 * One team on one node. What it holds is a cache: each round is judged against it, and the store takes the result
 * only if no other node has changed the team meanwhile. Otherwise the cache is read anew and the round judged again.
 */
export class HostedTeam {
  state = UNREAD;
  /** The log is handed out only as far as it is on disk: a position that a crash could take back would fork it. */
  durable = 0;
  /** A device's new link ends its old one on this node, so each name has one feed. */
  readonly feeds = new Map<string, Feed>();
  /** The requests about files that are under way, and the room that each has been promised. */
  readonly transfers = new Set<{ device: string; charge: number }>();
  readonly #allowance: Allowance;
  /** Invites and removed devices can sign in too, and must not use up what the members may write. */
  readonly #outsidersAllowance: Allowance;
  readonly #fetched = new Map<string, number>();
  #linksChanged = false;
  #pruning: Timer | undefined;
  #gathering: Round | undefined;
  #lastRound: Promise<unknown> = Promise.resolve();

  constructor(
    readonly store: RelayStore,
    readonly id: string,
    readonly limits: TeamLimits,
    readonly pages: Turnstile,
    private readonly report: (error: unknown) => void,
  ) {
    this.#allowance = new Allowance(limits.eventsPerSecond);
    this.#outsidersAllowance = new Allowance(limits.eventsPerSecond);
  }

  /** Resolves once `state` has all that any node had written when this was called. */
  async refresh(): Promise<void> {
    const round = this.#round();
    round.reload = true;
    await round.taken;
  }

  append(device: string, texts: readonly string[]): Promise<Taken> {
    const { membership } = this.state;
    const allowance = membership && activeDevice(membership, device) ? this.#allowance : this.#outsidersAllowance;
    return this.#submit(appending(device, texts, allowance.spend(texts.length)));
  }

  restore(after: number, texts: readonly string[], byOperator: boolean): Promise<Taken> {
    const allowed = byOperator ? texts.length : this.#allowance.spend(texts.length);
    return this.#submit(restoring(after, texts, allowed, byOperator));
  }

  async hashAt(position: number): Promise<string> {
    const { head } = this.state;
    if (position === head.position) return head.hash;
    return (await this.store.recall(this.id, [position], [])).hashes[0]?.hash ?? LOG_START.hash;
  }

  prune(device: string, through: number): void {
    this.#fetched.set(device, through);
    this.#pruning ??= setTimeout(() => this.flush(), PRUNE_WITHIN_MS);
  }

  async attach(feed: Feed): Promise<void> {
    const replaced = this.feeds.get(feed.name);
    this.feeds.set(feed.name, feed);
    replaced?.reader.end();
    this.#linksChanged ||= !feed.logOnly;
    await this.#round().taken;
    feed.start();
  }

  async detach(feed: Feed): Promise<void> {
    if (this.feeds.get(feed.name) !== feed) return;
    this.feeds.delete(feed.name);
    this.#linksChanged ||= !feed.logOnly;
    await this.flush();
  }

  /** Another node has changed the team. */
  hear(news: News): void {
    if (news.state) this.refresh().catch(this.report);
    for (const feed of this.feeds.values()) feed.hear(news);
  }

  /** Writes what nobody waits for. */
  async flush(): Promise<void> {
    clearTimeout(this.#pruning);
    this.#pruning = undefined;
    await this.#round().taken.catch(this.report);
  }

  async #submit(submission: Submission): Promise<Taken> {
    const round = this.#round();
    const index = round.submissions.push(submission) - 1;
    for (const { text } of submission.events) round.bytes += text.length;
    const taken = (await round.taken)[index] as Taken;
    if (submission.events.slice(0, taken.accepted).some(({ body }) => body.kind !== "slot")) await this.#sync();
    return taken;
  }

  #round(): Round {
    if (this.#gathering && this.#gathering.bytes < ROUND_BYTES) return this.#gathering;
    const round: Round = {
      reload: false,
      submissions: [],
      bytes: 0,
      taken: this.#lastRound.then(() => this.#play(round)),
    };
    // Whoever started the round hears of its failure.
    this.#lastRound = round.taken.catch(() => {});
    this.#gathering = round;
    return round;
  }

  async #play(round: Round): Promise<Taken[]> {
    if (this.#gathering === round) this.#gathering = undefined;
    if (round.reload) await this.#reload();
    while (round.submissions.length > 0 || this.#linksChanged || this.#fetched.size > 0) {
      const taken = await this.#write(round.submissions);
      if (taken) return taken;
      await this.#reload();
    }
    return [];
  }

  /** Undefined if another node came first. A refusal too stands only if it was given on the team's latest state. */
  async #write(submissions: Submission[]): Promise<Taken[] | undefined> {
    const draft = await this.#draftFor(submissions);
    const taken = submissions.map((submission) => submission.applyTo(draft));
    const { change } = draft;
    change.fetched = new Map([...this.#fetched, ...change.fetched]);
    if (this.#linksChanged)
      change.linked = [...this.feeds.values()].flatMap((feed) => (feed.logOnly ? [] : feed.device));
    this.#linksChanged = false;

    const bytes = await this.store.write(change);
    if (bytes === undefined) {
      this.#linksChanged ||= !!change.linked;
      return undefined;
    }
    this.state = { ...change.after, bytes };
    for (const [device, through] of change.fetched) {
      if ((this.#fetched.get(device) ?? 0) <= through) this.#fetched.delete(device);
    }
    // Mail need not wait for our disk: if we lose it, its sender repeats it and its reader drops the repeat.
    const news = newsOf(change);
    for (const feed of this.feeds.values()) feed.hear(news, change.slots);
    if (change.linked) await this.#reload();
    return taken;
  }

  async #draftFor(submissions: Submission[]): Promise<Draft> {
    const { id, store, state, limits } = this;
    const { positions, events } = needsOf(submissions, state.head.position);
    const recalled =
      positions.length + events.length > 0 ? await store.recall(id, positions, events) : { hashes: [], known: [] };
    return new Draft(id, state, recalled, { relay: store.id, storageBytes: limits.storageBytes, now: Date.now() });
  }

  async #reload(): Promise<void> {
    const before = this.state;
    this.state = await this.store.load(this.id, before === UNREAD ? undefined : before);
    const cameOrWent = [...new Set(before.online).symmetricDifference(new Set(this.state.online))];
    if (cameOrWent.length > 0) for (const feed of this.feeds.values()) feed.cameOrWent(cameOrWent);
    if (this.state.head.position > before.head.position) await this.#sync();
  }

  async #sync(): Promise<void> {
    const { position } = this.state.head;
    await this.store.synced();
    if (position <= this.durable) return;
    this.durable = position;
    for (const feed of this.feeds.values()) feed.pump();
  }
}
