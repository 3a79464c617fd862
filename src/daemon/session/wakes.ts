import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { reasonOf } from "../../core/errors.ts";
import { afterHint, type Hinted, wakeDueAt } from "../../core/hint.ts";
import { waitFor } from "../../core/rate.ts";
import { HOUR, MINUTE } from "../../core/time.ts";
import { harnessCalled } from "../../harness/list.ts";
import type { Daemon } from "../daemon.ts";
import { countWake } from "../usage/history.ts";
import type { Session } from "./sessions.ts";

/** The end of a turn starts a waiting hook by itself. It gets this long to arrive before the bell is rung. */
const BELL_AFTER_MS = 300;

export type Dismissal = "replaced" | "ended" | "spent";

/** Something that can tell a session of mail. A session has one at most. */
export interface Listener {
  /** A follower prints any number of hints. A hook starts one turn, and is spent. */
  kind: "follower" | "hook";
  hint(): void;
  dismiss(why: Dismissal): void;
}

interface Watch {
  listener?: Listener;
  /** Callers of `inbox wait`. They are not a model's turn, so no limit holds them back. */
  waiters: Set<(why?: Dismissal) => void>;
  hinted?: Hinted;
  /** The last ring of the bell that no listener has followed. Like a hint, it can get lost. */
  rung?: Hinted;
  timer?: Timer;
}

/** Decides when a session is told that it has mail. A hint carries no mail, so one that gets lost loses nothing. */
export class Wakes {
  readonly #watches = new Map<string, Watch>();
  readonly #due = new Set<string>();

  constructor(private readonly daemon: Daemon) {}

  listen(session: Session, listener: Listener, signal: AbortSignal): void {
    const watch = this.#watch(session.id);
    watch.listener?.dismiss("replaced");
    watch.listener = listener;
    watch.rung = undefined;
    // A new follower has not been told anything yet.
    if (listener.kind === "follower") watch.hinted = undefined;
    const leave = (): void => {
      if (watch.listener === listener) watch.listener = undefined;
      this.#sawMonitor(session);
    };
    signal.addEventListener("abort", leave);
    if (signal.aborted) leave();
    this.#sawMonitor(session);
    this.check(session.id);
  }

  /** Resolves when there is mail, the signal fires, or the session's run is over. */
  async untilMail(session: Session, signal: AbortSignal): Promise<Dismissal | undefined> {
    if (signal.aborted || this.daemon.inbox.newestWaking(session.id)) return undefined;
    const { waiters } = this.#watch(session.id);
    const { promise, resolve } = Promise.withResolvers<Dismissal | undefined>();
    signal.addEventListener("abort", () => resolve(undefined));
    waiters.add(resolve);
    this.#sawMonitor(session);
    return promise.finally(() => {
      waiters.delete(resolve);
      this.#sawMonitor(session);
    });
  }

  isListening(session: string): boolean {
    const watch = this.#watches.get(session);
    return !!watch && (!!watch.listener || watch.waiters.size > 0);
  }

  hasListener(session: string): boolean {
    return !!this.#watches.get(session)?.listener;
  }

  /** The position of the newest unread mail that is worth a turn of the session's model now. */
  newestWorthATurn(session: Session): number | undefined {
    const unread = this.daemon.inbox.newestWaking(session.id);
    return unread && this.#despitePause(session, unread);
  }

  /** Keeping a turn going for mail costs as much as a wake. False if no mail is worth one, or the limit is reached. */
  spendOnTurnEnd(session: Session): boolean {
    if (!this.newestWorthATurn(session) || this.waitForLimit(session.id, Date.now()) > 0) return false;
    this.spend(session.id);
    return true;
  }

  answered(session: string): void {
    const hinted = this.#watches.get(session)?.hinted;
    if (hinted) hinted.answeredAt = Date.now();
  }

  dismiss(session: string, why: Dismissal): void {
    const watch = this.#watches.get(session);
    this.#watches.delete(session);
    clearTimeout(watch?.timer);
    watch?.listener?.dismiss(why);
    for (const waiter of watch?.waiters ?? []) waiter(why);
    if (why === "ended") rmSync(this.#bellPath(session), { force: true });
  }

  /** The file that a harness watches for this session. Its folder must exist before the watch begins. */
  bell(session: string): string {
    const path = this.#bellPath(session);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  /** Nobody hears of mail before it is on disk. Mail that shares a sync shares a check. */
  checkOnceStored(session: string): void {
    if (this.#due.size === 0) {
      this.daemon.background(async () => {
        await this.daemon.db.synced();
        const due = [...this.#due];
        this.#due.clear();
        for (const id of due) this.check(id);
      });
    }
    this.#due.add(session);
  }

  /** To be called whenever the session's state or its listener changed. */
  check(id: string): void {
    const { sessions, inbox } = this.daemon;
    const watch = this.#watch(id);
    clearTimeout(watch.timer);
    const unread = inbox.newestWaking(id);
    const session = unread && sessions.get(id);
    if (!session || session.state === "offline") return;
    for (const waiter of watch.waiters) waiter();
    const newest = this.#despitePause(session, unread);
    if (!newest) return;
    const { listener = this.#harnessListener(session), hinted, rung } = watch;
    const hasBell = session.wakeable && session.pid !== null;
    if (!listener && !hasBell) return;
    const inTurnAt = session.state === "idle" ? undefined : session.activeAt;
    const dueAt = wakeDueAt({ route: listener?.kind ?? "bell", hinted, rung, inTurnAt }, newest);
    if (dueAt === undefined) return;

    const now = Date.now();
    const wait = Math.max(dueAt - now, this.waitForLimit(id, now));
    // Timers stand still while a laptop sleeps, so a long wait is made of short ones.
    if (wait > 0) watch.timer = this.daemon.after(Math.min(wait, MINUTE), () => this.check(id));
    else if (listener) this.#hint(id, watch, listener, newest);
    else watch.timer = this.daemon.after(BELL_AFTER_MS, () => this.#ring(id, watch, newest));
  }

  close(): void {
    for (const watch of this.#watches.values()) clearTimeout(watch.timer);
  }

  /** Mail that was in the inbox when a pause began wakes nobody either. */
  #despitePause(session: Session, newest: number): number | undefined {
    const { inbox, teams } = this.daemon;
    const team = teams.get(session.team);
    return team.board.standing.status === "ACTIVE" ? newest : inbox.newestWakingFrom(team.me.principal, session.id);
  }

  /** Stands in for a listener where the daemon hands over the hint itself. One that fails counts as unanswered. */
  #harnessListener({ harness, wakeable, probe }: Session): Listener | undefined {
    const wake = harnessCalled(harness)?.wake;
    if (!wake || !wakeable || probe === null) return undefined;
    const report = (error: unknown): void => this.daemon.host.report(`A wake failed: ${reasonOf(error)}`);
    return { kind: "hook", hint: () => void wake(probe).catch(report), dismiss: () => undefined };
  }

  #hint(session: string, watch: Watch, listener: Listener, newest: number): void {
    watch.hinted = afterHint(watch.hinted, newest, Date.now());
    if (listener.kind === "hook") watch.listener = undefined;
    listener.hint();
    this.spend(session);
    this.check(session);
  }

  spend(session: string): void {
    const { db, settings } = this.daemon;
    const now = Date.now();
    countWake(db, now);
    if (!settings.guards) return;
    db.run("DELETE FROM wakes WHERE at < ?", now - HOUR);
    db.insert("wakes", { session, at: now });
  }

  /** Has the harness start a waiting hook, which then gets the hint. */
  #ring(session: string, watch: Watch, newest: number): void {
    const now = Date.now();
    watch.rung = afterHint(watch.rung, newest, now);
    writeFileSync(this.bell(session), `${now}\n`);
    this.check(session);
  }

  waitForLimit(session: string, now: number): number {
    const limit = this.daemon.settings.limit("wakes-per-hour");
    const sql = "SELECT at FROM wakes WHERE session = ? ORDER BY at DESC LIMIT 1 OFFSET ?";
    return limit ? waitFor(limit, this.daemon.db.value(sql, session, limit.count - 1), now) : 0;
  }

  #sawMonitor(session: Session): void {
    const now = Date.now();
    if (now - (session.monitorSeenAt ?? 0) < 1000) return;
    this.daemon.background(() => this.daemon.sessions.update(session, { monitorSeenAt: now }));
  }

  #bellPath(session: string): string {
    return join(this.daemon.home, "bells", session);
  }

  #watch(session: string): Watch {
    const watch = this.#watches.get(session) ?? { waiters: new Set() };
    this.#watches.set(session, watch);
    return watch;
  }
}
