import { bestHolder } from "../../core/address.ts";
import { type Candidate, rank, turnOf } from "../../core/board/ranking.ts";
import { SECOND } from "../../core/time.ts";
import type { Database } from "../../sqlite/database.ts";
import { isRun } from "../bots/commands.ts";
import { Starter } from "../bots/starter.ts";
import { tellSession } from "../mail/tell.ts";
import { takeBack } from "../mail/withdraw.ts";
import { claimOf, type Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { keepWithinLimits } from "../usage/duties.ts";
import { askForLimits, askForReading } from "../usage/owner.ts";
import { candidates } from "./candidates.ts";
import type { Folded } from "./effects.ts";
import { noLongerHeldBack, noteHeldBack } from "./held-back.ts";
import type { TaskCard } from "./store.ts";

const GATHER_MS = 20;
/** An agent that adds a task may mean to take it itself, so nobody is woken for it just yet. */
const AUTHORS_HEAD_START = 3 * SECOND;
const MAX_CONSIDERED = 100;

/** What a session has been called to. */
interface Worker {
  session: string;
  /** It is not called to tasks that opened up to this position: they were there when it came, or it has been told. */
  calledThrough: number;
  /** The call that it has not acted on. */
  task: string | null;
  message: number | null;
}

/**
 * Decides which session is woken for which task. One task wakes one session, and a session that lets a call pass is
 * left alone until new work comes. A call that is no longer needed is taken back unread.
 */
export class Calls {
  readonly #db: Database;
  readonly #starter: Starter;
  #soon: Timer | undefined;
  #nextTurn: Timer | undefined;

  constructor(private readonly team: Team) {
    this.#db = team.daemon.db;
    this.#starter = new Starter(team);
  }

  /** A session that takes a role has come to work. Any other has its own, and hears only of tasks that come later. */
  enlist({ id, bot }: Session): void {
    this.#recall("session", id);
    this.#save({ session: id, calledThrough: bot ? 0 : this.team.log.head.position, task: null, message: null });
    this.reviewSoon();
  }

  dismiss({ id }: Session): void {
    this.#recall("session", id);
    this.reviewSoon();
  }

  /** All that is open is news again: after a pause for every session, after a change to a bot for the bots alone. */
  startAfresh(forSessions: boolean): void {
    this.team.board.openings.renew();
    for (const { id } of forSessions ? this.team.daemon.sessions.live(this.team.id) : []) {
      this.#db.run("UPDATE workers SET calledThrough = 0 WHERE session = ?", id);
    }
    this.reviewSoon();
  }

  boardChanged({ author, record, changed }: Folded): void {
    const { team } = this;
    const isOurs = author.device === team.device;
    if (record.type === "claim" && isOurs) {
      this.#recall("session", record.session);
      this.#db.run("UPDATE workers SET calledThrough = 0 WHERE session = ?", record.session);
    }
    for (const { id, state, hold } of changed) if (state !== "OPEN" && !hold?.offered) this.#recall("task", id);
  }

  reviewSoon(): void {
    this.#soon ??= this.team.daemon.after(GATHER_MS, () => {
      this.#soon = undefined;
      const { team } = this;
      if (team.halted || !team.isActive || !team.board.isCurrent) return;
      keepWithinLimits(team);
      noteHeldBack(team);
      for (const { session, task } of noLongerHeldBack(team)) this.#callBack(session, task);
      clearTimeout(this.#nextTurn);
      if (team.board.standing.status !== "ACTIVE") return;
      // A bot with a command is there for this, so it is asked before a session that has work of its own.
      const next = Math.min(this.#starter.review(), this.#review());
      if (next < Number.POSITIVE_INFINITY)
        this.#nextTurn = team.daemon.after(next - Date.now(), () => this.reviewSoon());
    });
  }

  /** When this member's turn for a task comes. Undefined if it has none, and the owner is told if they can mend that. */
  dueAt(task: TaskCard, since: number, members: readonly Candidate[], wouldWake: boolean): number | undefined {
    const { team } = this;
    const me = team.me.principal;
    const { member: asker, session: author } = task.requester;
    if (asker !== me && team.daemon.policies.decide(team.id, asker, undefined) !== "accept") return undefined;
    const places = rank(task, members);
    const hindrance = places.find(({ member }) => member === me)?.hindrance;
    if (hindrance === "setup" && wouldWake) askForLimits(team);
    if (hindrance === "unread") askForReading(team);
    const turn = turnOf(me, places, team.daemon.settings.turn);
    const headStart = author && !task.specialist ? AUTHORS_HEAD_START : 0;
    return turn === undefined ? undefined : since + Math.max(turn, headStart);
  }

  /** Returns when the next turn comes for a task that it passed over, if one does. */
  #review(): number {
    const { team } = this;
    const free = this.#freeWorkers();
    if (free.size === 0) return Number.POSITIVE_INFINITY;
    const floor = Math.min(...[...free.values()].map(({ calledThrough }) => calledThrough));
    const tasks = team.board.openings.uncalled(floor, MAX_CONSIDERED);
    const members = tasks.length > 0 ? candidates(team) : [];
    let next = Number.POSITIVE_INFINITY;
    for (const { task, since } of tasks.sort((a, b) => Number(!a.task.specialist) - Number(!b.task.specialist))) {
      const session = this.#bestFor(task, free);
      const due = session && this.dueAt(task, since, members, !!session.wakeable);
      if (!session || due === undefined) continue;
      if (due > Date.now()) next = Math.min(next, due);
      else {
        free.delete(session);
        this.#call(session, task);
      }
    }
    return next;
  }

  /** The live sessions that hold no task, and have no call unread. */
  #freeWorkers(): Map<Session, Worker> {
    const { team } = this;
    const { sessions, inbox } = team.daemon;
    const free = new Map<Session, Worker>();
    for (const session of sessions.live(team.id)) {
      const worker = this.#db.get<Worker>("SELECT * FROM workers WHERE session = ?", session.id);
      const hasUnreadCall = worker?.message && inbox.ofMessage(worker.message).some(({ state }) => state === "unread");
      if (!worker || isRun(session) || hasUnreadCall) continue;
      if (team.board.store.heldBySession(team.me.principal, session.id).length === 0) free.set(session, worker);
    }
    return free;
  }

  #bestFor({ specialist, requester, openedAt }: TaskCard, free: Map<Session, Worker>): Session | undefined {
    const { policies } = this.team.daemon;
    const fit = [...free].flatMap(([session, { calledThrough }]) => {
      const isFit =
        openedAt > calledThrough && session.id !== requester.session && (!specialist || session.bot === specialist.bot);
      return isFit && policies.decide(this.team.id, requester.member, session.id) === "accept" ? [session] : [];
    });
    const best = bestHolder(fit.map(claimOf), undefined);
    return fit.find(({ id }) => id === best?.id);
  }

  /** The call holds none of the requester's words: those come with the claim, marked as theirs. */
  #call(session: Session, task: TaskCard): void {
    const { team } = this;
    const text = `${team.handleOf(task.requester.member)} asks for ${task.id}. Take it, or the best other task, with: brigade task next`;
    const message = tellSession(team.daemon, session.id, `TASK: ${task.id} is open`, text, "normal");
    team.board.openings.setCalled(task.id, true);
    this.#save({
      session: session.id,
      calledThrough: team.log.head.position,
      task: task.id,
      message: message?.number ?? null,
    });
  }

  #callBack(session: Session, { id, hold }: TaskCard): void {
    const text = `You can go on with ${id}: brigade task ${hold?.started ? "show" : "claim"} ${id}`;
    this.#recall("session", session.id);
    const message = tellSession(this.team.daemon, session.id, `TASK: ${id} can go on`, text, "normal");
    this.#save({ session: session.id, calledThrough: 0, task: id, message: message?.number ?? null });
  }

  /** A call that was never read did not happen: its session and its task are both free for another. */
  #recall(by: "session" | "task", id: string): void {
    const { team } = this;
    for (const worker of this.#db.all<Worker>(`SELECT * FROM workers WHERE ${by} = ? AND message IS NOT NULL`, id)) {
      const wasUnread = takeBack(team, team.daemon.messages.at(worker.message ?? 0), "withdrawn");
      if (wasUnread || by === "session") team.board.openings.setCalled(worker.task ?? "", false);
      const calledThrough = wasUnread
        ? (team.board.store.task(worker.task ?? "")?.openedAt ?? 1) - 1
        : worker.calledThrough;
      this.#save({ session: worker.session, calledThrough, task: null, message: null });
    }
  }

  #save({ session, calledThrough, task, message }: Worker): void {
    this.#db.run("INSERT OR REPLACE INTO workers VALUES (?, ?, ?, ?)", session, calledThrough, task, message);
  }
}
