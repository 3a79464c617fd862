import type { Standing } from "../../core/board/board.ts";
import { isRoutine, maySend, objectionTo, ownStanding, type Writer } from "../../core/board/consent.ts";
import { objectionError, pausedError } from "../../core/board/objections.ts";
import type { BoardRecord, RecordOf } from "../../core/board/records.ts";
import type { Rejected } from "../../core/board/rules.ts";
import { BrigadeError, reasonOf } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import { MINUTE } from "../../core/time.ts";
import { digest } from "../../crypto/hash.ts";
import { randomId } from "../../crypto/identity.ts";
import type { Team } from "../team/team.ts";
import { publishRecord } from "../team/writer.ts";
import { within } from "../wait.ts";
import { outcomeOf } from "./activity.ts";
import { Calls } from "./calls.ts";
import { foldSome } from "./fold.ts";
import { noteHeldBack } from "./held-back.ts";
import { Marks } from "./marks.ts";
import { Openings } from "./openings.ts";
import { RunawayGuard } from "./runaway.ts";
import { BoardStore } from "./store.ts";

/** A claim is never queued, so it is waited for this many times as long as another write. */
const CLAIM_PATIENCE = 2.5;

export interface WriteOptions {
  /** The same key writes one record, however often it is given. */
  key?: readonly unknown[];
  /** Is told if the record turns out to be refused after the command has answered. */
  session?: string;
  /** The owner asks in person, or has approved a card. Without that, only a routine record is written. */
  byOwner?: boolean;
}

/** This device's view of a team's board, and its way of writing to it. */
export class TeamBoard {
  readonly store: BoardStore;
  readonly marks: Marks;
  readonly openings: Openings;
  readonly calls: Calls;
  readonly guard: RunawayGuard;
  /** The claims whose makers are still waiting for the answer. */
  readonly awaitedClaims = new Set<string>();
  #progress: ReturnType<typeof foldSome> = "done";
  #folding: Timer | undefined;
  #pausing: Standing | undefined;

  constructor(private readonly team: Team) {
    this.store = new BoardStore(team.daemon.db, team.id);
    this.marks = new Marks(team.daemon.db, team.id);
    this.openings = new Openings(team);
    this.calls = new Calls(team);
    this.guard = new RunawayGuard(team);
    this.#pausing = JSON.parse(this.marks.get("pausing") ?? "null") ?? undefined;
  }

  get isCurrent(): boolean {
    return this.team.row.recordsAt === this.team.log.head.position;
  }

  /** This member's own. */
  get standing(): Standing {
    return ownStanding(this.store, { member: this.team.me.principal, pausing: this.#pausing });
  }

  requireActive(): void {
    const { status } = this.standing;
    if (status !== "ACTIVE") throw pausedError(status);
  }

  /** To be called when the log has grown. The events that the caller has at hand, by position, are not read again. */
  fold(atHand?: ReadonlyMap<number, Event>): void {
    const { team } = this;
    clearTimeout(this.#folding);
    // The log was replaced, or this machine has joined again. What is folded for a second time sets nothing off.
    if (team.row.recordsAt === 0 && this.store.clear()) this.marks.set("refolded", String(team.log.head.position));
    this.#progress = foldSome(team, atHand);
    if (this.#progress === "more") this.#folding = team.daemon.after(0, () => this.fold());
    else if (team.isActive) this.calls.reviewSoon();
    team.changes.announce();
  }

  /** A board that is behind the log is never shown or decided on. */
  async ready(): Promise<void> {
    if (this.isCurrent) return;
    this.fold();
    await this.team.changes.until(() => this.#progress !== "more", MINUTE);
    if (this.isCurrent) return;
    const cause =
      this.#progress === "no_key" ? "waits for a key that this device has not been given" : "is still being read";
    throw new BrigadeError("unavailable", `The board ${cause}.`, "See: brigade sync status");
  }

  /** Throws what the board would answer. Before a refusal it reads on, since the obstacle may just have gone. */
  async check(record: BoardRecord, byOwner = true): Promise<void> {
    await this.ready();
    if (!this.#objection(record, byOwner)) return;
    await this.team.settle();
    this.#refuse(this.#objection(record, byOwner));
  }

  isRoutine(record: BoardRecord): boolean {
    return isRoutine(this.store, this.#writer(false), record);
  }

  /** Puts a record in the outbox, unless a pause forbids that, and returns its event's id. */
  queue(record: BoardRecord, key?: WriteOptions["key"]): string {
    const id = eventIdFor(key);
    const isSent = this.team.log.has({ id, author: this.team.device });
    if (!isSent && maySend(this.standing, record)) this.team.outbox.record(record, id);
    return id;
  }

  /** Whether a task that was added here has yet to reach the log. */
  isQueued(task: string): boolean {
    const sql = `SELECT 1 FROM outbox WHERE team = ? AND kind = 'record'
      AND content ->> '$.type' = 'add' AND content ->> '$.task' = ?`;
    return !!this.team.daemon.db.value(sql, this.team.id, task);
  }

  /** How many tasks under a plan have yet to reach the log, apart from the task `but`. */
  queuedUnder(plan: string, but: string): number {
    const sql = `SELECT count(*) FROM outbox WHERE team = ?1 AND kind = 'record' AND content ->> '$.type' = 'add'
      AND content ->> '$.plan' = ?2 AND content ->> '$.task' != ?3
      AND NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.team = ?1 AND tasks.id = content ->> '$.task')`;
    return this.team.daemon.db.value(sql, this.team.id, plan, but) ?? 0;
  }

  /** What became of an earlier attempt to write under the same key, if there was one that may yet count. */
  statusOf({ key }: WriteOptions): "accepted" | "queued" | undefined {
    const id = eventIdFor(key);
    const outcome = outcomeOf(this.team, id);
    this.#refuse(outcome?.rejected);
    return outcome ? "accepted" : this.team.outbox.holdsEvent(id) ? "queued" : undefined;
  }

  /** `accepted` once the record is in the log and has taken effect. `queued` if it has to wait for the link. */
  async write(
    record: BoardRecord,
    { key, session, byOwner = false }: WriteOptions = {},
  ): Promise<"accepted" | "queued"> {
    const { team } = this;
    if (!this.statusOf({ key })) await this.check(record, byOwner);
    const event = this.queue(record, key);
    await team.changes.until(
      () => team.link.status === "down" || !!team.outbox.stuck || !!outcomeOf(team, event),
      team.patience,
    );
    const outcome = outcomeOf(team, event);
    if (!outcome && session) this.marks.set(`asker ${event}`, session);
    this.#refuse(outcome?.rejected);
    return outcome ? "accepted" : "queued";
  }

  /** Resolves only once the claim has won for good. It is never queued. */
  async claim(record: RecordOf<"claim">): Promise<void> {
    const { team } = this;
    await this.check(record, false);
    if (team.link.status !== "up") await team.requireLink();
    this.requireActive();
    this.awaitedClaims.add(record.claim);
    try {
      const patience = CLAIM_PATIENCE * team.patience;
      const event = await within(patience, publishRecord(team, record, Date.now() + patience)).catch((error) => {
        throw lostAnswer(reasonOf(error));
      });
      if (event) await this.ready();
      const outcome = event === undefined ? undefined : outcomeOf(team, event);
      if (!outcome) throw lostAnswer(`The ${team.backendNoun} did not answer.`);
      this.#refuse(outcome.rejected);
    } finally {
      this.awaitedClaims.delete(record.claim);
    }
  }

  pause(record: RecordOf<"pause">): void {
    this.queue(record);
    this.#pausing = { status: "PAUSE", reason: record.reason, detail: record.detail };
    this.marks.set("pausing", JSON.stringify(this.#pausing));
    noteHeldBack(this.team);
  }

  /** Our pause has reached the log, which speaks for it from now on. */
  pauseLogged(): void {
    this.#pausing = undefined;
    this.marks.take("pausing");
  }

  #writer(byOwner: boolean): Writer {
    const { me, device, log, row } = this.team;
    const author = { member: me.principal, device, position: log.head.position + 1 };
    return { ...author, pausing: this.#pausing, isShared: !row.personal, now: Date.now(), byOwner };
  }

  /** A new task may wait for one that is still in the outbox, since that one reaches the log first. */
  #objection(record: BoardRecord, byOwner: boolean): Rejected | undefined {
    if (record.type !== "add") return objectionTo(this.store, this.#writer(byOwner), record);
    const after = record.details.after.filter((id) => this.store.task(id) || !this.isQueued(id));
    return objectionTo(this.store, this.#writer(byOwner), { ...record, details: { ...record.details, after } });
  }

  #refuse(rejected: Rejected | undefined): void {
    if (rejected) throw objectionError(rejected, (member) => this.team.handleOf(member));
  }
}

function eventIdFor(key: WriteOptions["key"]): string {
  return key ? `e_${digest(...key).slice(0, 16)}` : randomId("e");
}

function lostAnswer(cause: string): BrigadeError {
  const hint = "Do not start the task or claim it again. If the claim won, you are told when the link is back.";
  return new BrigadeError("unavailable", `Whether this claim won is not known. ${cause}`, hint);
}
