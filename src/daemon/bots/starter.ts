import { BrigadeError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { newRequestId } from "../../ipc/protocol.ts";
import { outcomeOf } from "../board/activity.ts";
import { candidates, ownAllowance } from "../board/candidates.ts";
import { claimTask } from "../board/claims.ts";
import type { TaskCard } from "../board/store.ts";
import { freeStray, isStray } from "../board/strays.ts";
import type { Team } from "../team/team.ts";
import { askForLimits } from "../usage/owner.ts";
import { type BotCommand, HELPER_RUN, MAIL } from "./commands.ts";
import { fetchInputs } from "./inputs.ts";
import { hasResult } from "./results.ts";
import { Run } from "./run.ts";

const TRY_AGAIN_AFTER = 5 * SECOND;
const MAX_CONSIDERED = 20;
const NEVER = Number.POSITIVE_INFINITY;

/** Starts a bot's command when work arrives and no session holds its role. Nothing here starts one on a timer. */
export class Starter {
  /** The sessions of bots whose start is under way. */
  readonly #starting = new Set<string>();

  constructor(private readonly team: Team) {}

  /** Returns when the next turn comes for work that it passed over, if one does. */
  review(): number {
    let next = NEVER;
    const taken = new Set<string>();
    for (const run of Run.all(this.team)) {
      if (this.#starting.has(run.session.id) || !this.#isAtRest(run)) continue;
      if (!this.#hasRole(run)) {
        for (const task of run.held) freeStray(this.team, task);
        continue;
      }
      const now = Date.now();
      const offers = this.#tasksFor(run.bot).filter(({ task }) => !taken.has(task.id));
      next = Math.min(next, ...offers.map(({ at }) => at).filter((at) => at > now));
      const due = offers.filter(({ at }) => at <= now).map(({ task }) => task);
      if (run.bot.broken) {
        this.#passToOwner(run, due);
        continue;
      }
      const task = this.#heldTask(run) ?? due[0];
      // Failed mail gets its second try before a task, or a broken command could go unnoticed.
      const isForMail = (!task || run.bot.failedAt === MAIL) && this.#hasMail(run);
      if (!task && !isForMail) continue;
      const wait = this.team.daemon.wakes.waitForLimit(run.session.id, now);
      if (wait > 0) next = Math.min(next, now + wait);
      else if (isForMail) this.#start(run, undefined);
      else if (task) {
        taken.add(task.id);
        this.#start(run, task);
      }
    }
    return next;
  }

  #isAtRest({ bot: { work, lastReport }, isBarred }: Run): boolean {
    // Until its last result is in the log, the board still shows that task as held.
    return work === null && !isBarred && (!lastReport || !!outcomeOf(this.team, lastReport));
  }

  /** Not while a session holds the role, here or on another device. */
  #hasRole({ bot: { name } }: Run): boolean {
    const { team } = this;
    const livesHere = team.roster.bots().some((bot) => bot.name === name && bot.device === team.device);
    return livesHere && !team.daemon.sessions.live(team.id).some(({ bot }) => bot === name);
  }

  /** What it holds with no run: a task that gets one more try, one that a run queued, or one won before a crash. */
  #heldTask({ held }: Run): TaskCard | undefined {
    const active = held.filter(
      (task) => task.state === "ACTIVE" && !isStray(this.team, task) && !hasResult(this.team, task.hold?.claim ?? ""),
    );
    return (
      active.find(({ hold }) => hold?.started) ?? (ownAllowance(this.team).level === "warn" ? undefined : active[0])
    );
  }

  #tasksFor({ name, starters, specialistOnly }: BotCommand): { task: TaskCard; at: number }[] {
    const { team } = this;
    const open = team.board.openings.forBot(name, starters, !!specialistOnly, MAX_CONSIDERED);
    const members = open.length > 0 ? candidates(team) : [];
    return open.flatMap(({ task, since }) => {
      const at = team.board.calls.dueAt(task, since, members, true);
      return at === undefined ? [] : [{ task, at }];
    });
  }

  /** Mail for its role, or an answer to its session, that is worth a wake and comes from someone who may start it. */
  #hasMail({ bot: { name, starters }, session }: Run): boolean {
    const { team } = this;
    const { db, inbox, policies } = team.daemon;
    // Mail that has come to be refused stays where it waits, and no run would ever be given it.
    const isHeard = (member: string): boolean => policies.decide(team.id, member, session.id) !== "refuse";
    const senders = JSON.stringify(JSON.parse(starters).filter(isHeard));
    const unread = JSON.stringify(inbox.inState(session.id, "unread", MAX_CONSIDERED).map(({ message }) => message));
    const sql = `SELECT 1 FROM messages
      WHERE number IN (SELECT message FROM waiting WHERE team = ? AND bot = ? UNION ALL SELECT value FROM json_each(?))
      AND priority != 'quiet' AND sender != 'brigade' AND fromPrincipal IN (SELECT value FROM json_each(?))
      AND (fromSession != ? OR fromDevice != ?) LIMIT 1`;
    const values = [team.id, name, unread, senders, session.id, team.device];
    if (session.harness === HELPER_RUN || !db.value(sql, ...values)) return false;
    const { level } = ownAllowance(team);
    if (level === "unset") askForLimits(team);
    return level === "ok" || level === "unlimited" || level === "unread";
  }

  #start(run: Run, task: TaskCard | undefined): void {
    const { daemon, board } = this.team;
    const { id } = run.session;
    if (task) board.openings.setCalled(task.id, true);
    this.#starting.add(id);
    daemon.background(async () => {
      let pause = 0;
      try {
        await (task ? this.#startForTask(run, task.id) : run.start(undefined, []));
      } catch (error) {
        if (!(error instanceof BrigadeError)) daemon.host.report(String(error));
        // A lost race costs nothing, since no model has run yet.
        if (!(error instanceof BrigadeError && error.body.code === "conflict")) pause = TRY_AGAIN_AFTER;
      }
      daemon.after(pause, () => {
        this.#starting.delete(id);
        board.calls.reviewSoon();
      });
    });
  }

  async #startForTask(earlier: Run, id: string): Promise<void> {
    const { team } = this;
    const task = await claimTask(team, earlier.session, id, { request: newRequestId() });
    const inputs = await fetchInputs(team, task);
    // Meanwhile the owner may have changed the command, taken it away, or freed the task.
    const run = Run.of(team, earlier.session.id);
    if (!run) earlier.stop();
    else if (!run.held.some((held) => held.id === id) || !this.#isAtRest(run) || !this.#hasRole(run)) return;
    else if ("paths" in inputs) await run.start(task, inputs.paths);
    else {
      run.release(task, inputs.problem);
      team.daemon.notices.raise(team.id, "team", `Your bot ${run.bot.name} gave ${id} back. ${inputs.problem}`);
    }
  }

  #passToOwner(run: Run, tasks: readonly TaskCard[]): void {
    const { team } = this;
    const { name } = run.bot;
    const work = tasks.map(({ id }) => `${id} (brigade task show ${id})`);
    if (this.#hasMail(run)) work.push("Mail (brigade log)");
    for (const what of work) {
      const text = `${what} waits for your bot ${name}. Once that works again: brigade bot retry ${name}`;
      if (team.board.marks.once(text, String(run.session.incarnation)))
        team.daemon.notices.raise(team.id, "team", text);
    }
  }
}
