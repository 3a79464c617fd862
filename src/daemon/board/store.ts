import {
  type Changes,
  isFinished,
  type Plan,
  type Reservation,
  type Standing,
  TASK_STATES,
  type Task,
  type TaskState,
  type WritableBoard,
} from "../../core/board/board.ts";
import type { Database } from "../../sqlite/database.ts";
import { Facts } from "./facts.ts";
import { FOLDED_TABLES } from "./schema.ts";

/** A task without its long texts, which a listing has no use for. */
export type TaskCard = Omit<Task, "brief" | "note">;
type Row = { card: string; brief: string; note: string | null };
type Tally = { state: TaskState; specialist: string | null; waitingCost: number };

const ACTIVE: Standing = { status: "ACTIVE" };
const UNFINISHED = "state IN ('ACTIVE', 'OPEN', 'BLOCKED')";
const NO_DEADLINE = 2 ** 52;

const UPSERT = `INSERT INTO tasks (team, id, state, sort, requester, awaitedBy, specialist, waitingCost, holder,
    holderSession, isClaimable, openedAt, openSince, card, brief, note)
  VALUES ($team, $id, $state, $sort, $requester, $awaitedBy, $specialist, $waitingCost, $holder,
    $holderSession, $isClaimable, $openedAt, $now, $card, $brief, $note)
  ON CONFLICT DO UPDATE SET state = $state, sort = $sort, awaitedBy = $awaitedBy, specialist = $specialist,
    waitingCost = $waitingCost, holder = $holder, holderSession = $holderSession, isClaimable = $isClaimable,
    openSince = iif(openedAt = $openedAt, openSince, $now), openedAt = $openedAt,
    card = $card, brief = $brief, note = $note`;

function taskOf({ card, brief, note }: Row): Task {
  return Object.assign(JSON.parse(card), { brief, note: note === null ? null : JSON.parse(note) });
}

function tallyOf(task: TaskCard): Tally {
  const live = isFinished(task) ? undefined : task;
  return {
    state: task.state,
    specialist: live?.specialist?.member ?? null,
    waitingCost: live?.hold?.started ? 0 : task.cost,
  };
}

/** One team's board on disk, so that a restart need not fold its log again. */
export class BoardStore implements WritableBoard {
  readonly #facts: Facts;
  /** One record has its task read many times over: by the command, the check, the rules and what they set off. */
  #lastRead: Task | undefined;
  /** Both are summed once, and then kept in step with each write. */
  #counts: Record<TaskState, number> | undefined;
  readonly #waitingCosts = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly team: string,
  ) {
    this.#facts = new Facts(db, team);
  }

  task(id: string): Task | undefined {
    if (this.#lastRead?.id !== id) this.#lastRead = this.#tasks("team = ? AND id = ?", id)[0];
    return this.#lastRead;
  }

  dependents(id: string): Task[] {
    const waiting = "SELECT task FROM dependencies WHERE team = ?1 AND awaited = ?2";
    return this.#tasks(`team = ?1 AND id IN (${waiting}) AND +${UNFINISHED}`, id);
  }

  unfinishedOf(member: string): Task[] {
    return this.#tasks(`team = ?1 AND ${UNFINISHED} AND (holder = ?2 OR requester = ?2 OR specialist = ?2)`, member);
  }

  standing(member: string): Standing {
    return this.#facts.get("standing", member) ?? ACTIVE;
  }

  plan(id: string): Plan | undefined {
    return this.#facts.get("plan", id);
  }

  reservations(): Reservation[] {
    return this.#facts.get("reservations", "") ?? [];
  }

  notes(member: string, bot: string): string | undefined {
    return this.#facts.get<string>("notes", `${member}/${bot}`) || undefined;
  }

  /** Oldest first. */
  plans(): Plan[] {
    return this.#facts.all("plan");
  }

  /** The unfinished tasks that a member holds, oldest first. */
  heldBy(member: string): Task[] {
    return this.#tasks("team = ? AND holder = ? ORDER BY rowid", member);
  }

  heldBySession(member: string, session: string): TaskCard[] {
    return this.#cards(
      "INDEXED BY heldTasks WHERE team = ? AND holder = ? AND holderSession = ? ORDER BY rowid",
      member,
      session,
    );
  }

  /** The open tasks that name a member as their specialist, most pressing first. */
  meantFor(member: string, limit = -1): TaskCard[] {
    const open = "INDEXED BY specialistTasks WHERE team = ? AND specialist = ? AND state = 'OPEN'";
    return this.#cards(`${open} ORDER BY sort, rowid LIMIT ?`, member, limit);
  }

  /** Of the specialist tasks that a member has not started. */
  costWaitingFor(member: string): number {
    const sql = "SELECT total(waitingCost) FROM tasks INDEXED BY specialistTasks WHERE team = ? AND specialist = ?";
    const cost = this.#waitingCosts.get(member) ?? this.db.value<number>(sql, this.team, member) ?? 0;
    this.#waitingCosts.set(member, cost);
    return Math.round(cost * 100) / 100;
  }

  /** Unfinished ones come by deadline and then by age, finished ones newest first. */
  inState(state: TaskState, limit: number): TaskCard[] {
    return this.#cards(
      "INDEXED BY tasksInOrder WHERE team = ? AND state = ? ORDER BY sort, rowid LIMIT ?",
      state,
      limit,
    );
  }

  /** Tasks for anyone that can be claimed now, most pressing first. An offered one has waited once already. */
  forAnyone(limit: number): TaskCard[] {
    const offered = this.#cards(
      "INDEXED BY heldTasks WHERE team = ? AND holder IS NOT NULL AND isClaimable LIMIT ?",
      limit,
    );
    const open =
      "INDEXED BY tasksInOrder WHERE team = ? AND state = 'OPEN' AND specialist IS NULL ORDER BY sort, rowid LIMIT ?";
    return [...offered, ...this.#cards(open, limit)];
  }

  /** Whether a session has asked for a task that is not finished. */
  isAwaitedBy({ member, session }: Task["requester"]): boolean {
    const sql =
      "SELECT 1 FROM tasks INDEXED BY awaitedTasks WHERE team = ? AND awaitedBy = ? AND requester = ? LIMIT 1";
    return !!this.db.value(sql, this.team, session, member);
  }

  counts(): Record<TaskState, number> {
    const count = (state: TaskState): number =>
      this.db.value("SELECT count(*) FROM tasks WHERE team = ? AND state = ?", this.team, state) ?? 0;
    this.#counts ??= Object.fromEntries(TASK_STATES.map((state) => [state, count(state)])) as Record<TaskState, number>;
    return this.#counts;
  }

  write(member: string, { tasks = [], standing, plan, reservations, notes }: Changes): void {
    if (standing) this.#facts.set("standing", member, standing);
    if (plan) this.#facts.set("plan", plan.id, plan);
    if (reservations) this.#facts.set("reservations", "", reservations);
    if (notes) this.#facts.set("notes", `${member}/${notes.bot}`, notes.text);
    for (const task of tasks) this.#put(task);
  }

  /** False if nothing had been folded. */
  clear(): boolean {
    if (
      !this.db.value("SELECT 1 FROM activity WHERE team = ?1 UNION ALL SELECT 1 FROM bots WHERE team = ?1", this.team)
    )
      return false;
    for (const table of FOLDED_TABLES) this.db.run(`DELETE FROM ${table} WHERE team = ?`, this.team);
    this.#facts.forget();
    this.#lastRead = undefined;
    this.#counts = undefined;
    this.#waitingCosts.clear();
    return true;
  }

  /** A finished task names nobody in its columns, which keeps their indexes small. */
  #put({ brief, note, ...card }: Task): void {
    const { team } = this;
    const { id, state, openedAt } = card;
    const live = isFinished(card) ? undefined : card;
    const tally = tallyOf(card);
    const before = this.task(id);
    this.#lastRead = undefined;
    if (before) this.#count(tallyOf(before), -1);
    this.#count(tally, 1);
    this.db.run(UPSERT, {
      team,
      id,
      ...tally,
      sort: live ? (card.deadline ?? NO_DEADLINE) : -card.changedAt,
      requester: card.requester.member,
      awaitedBy: live?.requester.session ?? null,
      holder: live?.hold?.member ?? null,
      holderSession: live?.hold?.session ?? null,
      isClaimable: state === "OPEN" || (state === "ACTIVE" && !!card.hold?.offered),
      openedAt,
      now: Date.now(),
      card: JSON.stringify(card),
      brief,
      note: note && JSON.stringify(note),
    });
    // An entry that an edit made needless stays: it costs one look at a task that then does not change.
    for (const awaited of card.after)
      this.db.run("INSERT OR IGNORE INTO dependencies VALUES (?, ?, ?)", team, awaited, id);
  }

  #count({ state, specialist, waitingCost }: Tally, sign: 1 | -1): void {
    if (this.#counts) this.#counts[state] += sign;
    const cost = specialist ? this.#waitingCosts.get(specialist) : undefined;
    if (specialist && cost !== undefined) this.#waitingCosts.set(specialist, cost + sign * waitingCost);
  }

  #tasks(condition: string, ...values: string[]): Task[] {
    return this.db.all<Row>(`SELECT card, brief, note FROM tasks WHERE ${condition}`, this.team, ...values).map(taskOf);
  }

  #cards(clauses: string, ...values: (string | number)[]): TaskCard[] {
    return this.db
      .all<Row>(`SELECT card FROM tasks ${clauses}`, this.team, ...values)
      .map(({ card }) => JSON.parse(card));
  }
}
