import { digest } from "../../crypto/hash.ts";
import type { Database } from "../../sqlite/database.ts";
import type { Team } from "../team/team.ts";
import type { Folded } from "./effects.ts";
import type { TaskCard } from "./store.ts";

/** `since` is when this device learned that the task is free, so no other clock bears on whose turn it is. */
type Opening = { task: TaskCard; since: number };

/** Which claimable tasks are news to this device's sessions and bots. This is the device's own, and no part of the fold. */
export class Openings {
  readonly #db: Database;

  constructor(private readonly team: Team) {
    this.#db = team.daemon.db;
  }

  /** What opened after `position`, and that this device has called nobody to. */
  uncalled(position: number, limit: number): Opening[] {
    return this.#find("claimableTasks", "openedAt > ?4 AND calledAt != openedAt ORDER BY openedAt", limit, position);
  }

  /** What may start a bot: its own tasks first, then those for anyone. `requesters` is a JSON list. */
  forBot(bot: string, requesters: string, specialistOnly: boolean, limit: number): Opening[] {
    const allowed = "requester IN (SELECT value FROM json_each(?4))";
    const named = `specialist = ?2 AND state = 'OPEN' AND card ->> '$.specialist.bot' = ?5 AND ${allowed}`;
    const own = this.#find("specialistTasks", `${named} ORDER BY sort, rowid`, limit, requesters, bot);
    if (specialistOnly) return own;
    const forAnyone = `specialist IS NULL AND ${allowed} ORDER BY openedAt`;
    return [...own, ...this.#find("claimableTasks", forAnyone, limit, requesters)];
  }

  setCalled(task: string, called: boolean): void {
    const sql = "UPDATE tasks SET calledAt = iif(?, openedAt, 0) WHERE team = ? AND id = ?";
    this.#db.run(sql, called, this.team.id, task);
  }

  /** All that is open is news again. */
  renew(): void {
    const sql = "UPDATE tasks SET calledAt = 0, shunnedAt = 0 WHERE team = ? AND calledAt + shunnedAt > 0";
    this.#db.run(sql, this.team.id);
  }

  /** A task that is shunned wakes and starts nothing on this device, until it opens anew. */
  boardChanged({ author, record, changed: [task] }: Folded): void {
    if (!task) return;
    const isOurs = author.device === this.team.device;
    if (record.type === "reopen" || record.type === "edit") this.#setShunned(task.id, false);
    const isRepeat = record.type === "add" && !isOurs && this.#isRepeat(task, record.details.brief);
    if (isRepeat || this.#gaveUp(task, record, isOurs)) this.#setShunned(task.id, true);
  }

  /** What we gave up is not news when another gives it up too, or two members would pass it to and fro all night. */
  #gaveUp({ id }: TaskCard, record: Folded["record"], isOurs: boolean): boolean {
    if (record.type !== "release") return isOurs && record.type === "handoff";
    if (isOurs && this.team.board.marks.take(`stray ${id}`) !== record.claim) return true;
    return !!this.#db.value("SELECT shunnedAt FROM tasks WHERE team = ? AND id = ?", this.team.id, id);
  }

  /** The same request again wakes nobody, and the owner hears of it once. It never pauses its receiver. */
  #isRepeat({ title, requester, id }: TaskCard, brief: string): boolean {
    const { team } = this;
    const { marks, store } = team.board;
    const request = digest(title, brief);
    const [last, first = ""] = marks.get(`request ${requester.member}`)?.split(" ") ?? [];
    if (last !== request || store.task(first)?.state === "DONE") {
      marks.set(`request ${requester.member}`, `${request} ${id}`);
      return false;
    }
    const text = `${team.handleOf(requester.member)} asks for ${first} again. The repeats wake nobody here.`;
    if (marks.once(`repeat ${requester.member}`, request)) team.daemon.notices.raise(team.id, "team", text);
    return true;
  }

  #setShunned(task: string, shunned: boolean): void {
    const sql = "UPDATE tasks SET shunnedAt = iif(?, openedAt, 0) WHERE team = ? AND id = ?";
    this.#db.run(sql, shunned, this.team.id, task);
  }

  /** Of the tasks that this member could claim. */
  #find(index: string, clauses: string, limit: number, ...values: (string | number)[]): Opening[] {
    const { id, me } = this.team;
    const sql = `SELECT card, openSince FROM tasks INDEXED BY ${index} WHERE team = ?1 AND isClaimable AND shunnedAt != openedAt
      AND coalesce(specialist, ?2) = ?2 AND holder IS NOT ?2 AND ${clauses} LIMIT ?3`;
    const rows = this.#db.all<{ card: string; openSince: number }>(sql, id, me.principal, limit, ...values);
    return rows.map(({ card, openSince }) => ({ task: JSON.parse(card), since: openSince }));
  }
}
