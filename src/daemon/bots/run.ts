import type { Task } from "../../core/board/board.ts";
import type { RecordOf } from "../../core/board/records.ts";
import { reasonOf } from "../../core/errors.ts";
import { quoted } from "../../core/quote.ts";
import { findCredential, holdsOwnSecret } from "../../core/secrets.ts";
import { span } from "../../core/time.ts";
import { isRunning, processInfo } from "../../platform/processes.ts";
import { ownAllowance } from "../board/candidates.ts";
import type { TaskCard } from "../board/store.ts";
import { offerMail } from "../mail/handover.ts";
import { confirmTaken } from "../mail/pages.ts";
import { beginRun, changeSession, endRun } from "../session/lifecycle.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { mailBrief, taskBrief } from "./brief.ts";
import { type BotCommand, botCommands, commandOf, HELPER_RUN, MAIL, updateCommand } from "./commands.ts";
import { outputOf } from "./output.ts";
import { killGroup, RunFolder } from "./process.ts";
import { endFinishing, takeDueReading, tellIfUnread } from "./readings.ts";
import { keepResult } from "./results.ts";

const MAIL_ROOM = 100_000;
const HANDED_OVER = ["begun", "offered", "read"] as const;

/** A bot's command with its session, whether it is running or not. */
export class Run {
  readonly #folder: RunFolder;

  constructor(
    private readonly team: Team,
    readonly bot: BotCommand,
    readonly session: Session,
  ) {
    this.#folder = new RunFolder(team.daemon.home, bot);
  }

  static all(team: Team): Run[] {
    return botCommands(team.daemon.db, team.id).flatMap(({ session }) => Run.of(team, session) ?? []);
  }

  /** Undefined for a session that has no command. */
  static of(team: Team, id: string): Run | undefined {
    const { db, sessions } = team.daemon;
    const [bot, session] = [commandOf(db, id), sessions.get(id)];
    return bot && session && new Run(team, bot, session);
  }

  get held(): TaskCard[] {
    return this.team.board.store.heldBySession(this.team.me.principal, this.session.id);
  }

  /** Whether the member is in a state in which no command may run. */
  get isBarred(): boolean {
    const { team } = this;
    if (team.halted || team.board.standing.status !== "ACTIVE") return true;
    return ownAllowance(team).level === "cap" && team.daemon.usage.finishing !== this.session.id;
  }

  /** Starts the command for a task that the session holds, or else for its mail. */
  async start(task: Task | undefined, inputs: readonly string[]): Promise<void> {
    const { team, session } = this;
    const { daemon } = team;
    this.#update({ work: task?.id ?? MAIL });
    daemon.wakes.spend(session.id);
    beginRun(daemon, session, { state: "busy", briefed: 1, pid: null });
    // Waiting mail meets the owner's rules only now, and they may have held all of it.
    if (!task && daemon.inbox.unread(session.id) === 0) return this.#close(null);
    const child = this.#spawn(task, inputs);
    if (!child) return;
    changeSession(daemon, session, { pid: child.pid, started: processInfo(child.pid)?.started ?? null });
    void child.exited.then(() => {
      killGroup(child.pid);
      daemon.background(() => superviseRuns(team));
    });
    try {
      await daemon.db.synced();
      await child.stdin.write("go\n");
    } finally {
      await child.stdin.end();
    }
  }

  supervise(): void {
    if (this.bot.work === null) return;
    if (this.#livePid() === undefined) this.#ended();
    else if (this.isBarred) this.stop();
  }

  /** Ends the run, if there is one. What the bot holds goes back to the board, with its last status. */
  stop(): void {
    const pid = this.#livePid();
    if (pid !== undefined) killGroup(pid);
    for (const task of this.held) this.release(task, "");
    this.#close(null);
  }

  release({ id, hold }: TaskCard, note: string): void {
    if (hold) this.#report({ type: "release", task: id, claim: hold.claim, note, forced: false });
  }

  giveUp(cause: string): void {
    this.#update({ broken: 1 });
    this.#tellOwner(`${cause}, and is not started again until you run \`brigade bot retry ${this.bot.name}\``);
    this.stop();
  }

  #spawn(task: Task | undefined, inputs: readonly string[]): Bun.Subprocess<"pipe"> | undefined {
    const { team, bot, session } = this;
    const isHelper = session.harness === HELPER_RUN;
    try {
      const copies = this.#folder.prepare(inputs);
      const brief = task ? taskBrief(team, bot, task, copies, isHelper) : mailBrief(team, bot, this.#takeMail());
      return this.#folder.start(brief, isHelper ? this.#folder.work : session.cwd);
    } catch (error) {
      this.giveUp(`could not be started (${quoted(reasonOf(error))})`);
      return undefined;
    }
  }

  #takeMail(): string {
    const mail = offerMail(this.team.daemon, this.session, "all", MAIL_ROOM);
    mail?.settle(true);
    return mail?.text ?? "";
  }

  #livePid(): number | undefined {
    const { pid, started } = this.session;
    return this.bot.work !== null && pid !== null && isRunning(pid, started) ? pid : undefined;
  }

  /** The result goes first: a reading at the cap would release the task that was just done. */
  #ended(): void {
    const { team, bot } = this;
    const { result, reading } = outputOf(bot.command, this.#folder);
    this.#conclude(result);
    if (reading) team.daemon.usage.report(reading.account, reading.figures);
    tellIfUnread(team, bot, this.#folder.startedAt);
  }

  #conclude(output: string): void {
    const { team, bot, session } = this;
    const { ending } = this.#folder;
    const task = this.held.find(({ id }) => id === bot.work);
    // A run that finished or released its task by itself has done its part, however it exited.
    if (ending === "failed" && (task || bot.work === MAIL)) {
      if (bot.failedAt === bot.work) this.giveUp("failed twice");
      else this.#close(bot.work);
      return;
    }
    confirmTaken(team.daemon, session, [...HANDED_OVER]);
    if (ending === "late") {
      this.#tellOwner(`was stopped at its limit of ${span(bot.timeLimit)}`);
      this.stop();
      return;
    }
    if (task?.hold) {
      const record = { type: "done", task: task.id, claim: task.hold.claim, note: this.#screened(output) } as const;
      keepResult(team, record);
      this.#report(record);
    }
    this.#close(null);
  }

  /** No owner is there to ask, so output that looks like a credential stays on this machine. */
  #screened(output: string): string {
    if (!findCredential(output) && !holdsOwnSecret(output)) return output;
    this.#tellOwner("printed what looks like a credential, so its result was not sent");
    return "The task is done. Its result looks like a credential, so it stays with the bot's owner.";
  }

  /** Mail that was not dealt with and tasks that are still held are the next run's work. */
  #close(failedAt: string | null): void {
    const { daemon, board } = this.team;
    if (this.bot.work === null) return;
    daemon.inbox.unreadAgain(this.session.id, HANDED_OVER);
    this.#update({ work: null, failedAt });
    endRun(daemon, this.session);
    takeDueReading(this.team, this.session);
    endFinishing(daemon, this.session);
    board.calls.reviewSoon();
  }

  /** The board takes nothing from a paused member. The bot then keeps the task, unless the pause released it. */
  #report(record: RecordOf<"done" | "release">): void {
    const { board } = this.team;
    if (board.standing.status !== "ACTIVE") return;
    this.#update({ lastReport: board.queue(record, ["run", record.claim, this.session.incarnation]) });
  }

  #update(changes: Partial<BotCommand>): void {
    updateCommand(this.team.daemon.db, this.bot, changes);
  }

  #tellOwner(what: string): void {
    const { name, work } = this.bot;
    const text = `Your bot ${name} ${what}. The brief for ${work} and the output are in ${this.#folder.path}`;
    this.team.daemon.notices.raise(this.team.id, "team", text);
  }
}

/** Deals with each run of a team that has ended, or must stop for a limit. */
export function superviseRuns(team: Team): void {
  for (const run of Run.all(team)) run.supervise();
}
