import { type ErrorBody, errorBody } from "../../core/errors.ts";
import { pair } from "../../core/membership.ts";
import { boardKeeperOf } from "../../core/repo/keeper.ts";
import { MINUTE, SECOND } from "../../core/time.ts";
import type { Repo } from "../../transport/repo/repo.ts";
import { RepoLink } from "../../transport/repo/repo-link.ts";
import { ownAllowance } from "../board/candidates.ts";
import type { Team } from "../team/team.ts";
import { BoardKeeper } from "./board-keeper.ts";
import { closeHandled } from "./closing.ts";
import { askAboutLeavers } from "./comings-and-goings.ts";

const GO_ON_AFTER = 15 * SECOND;
const RETRY_AFTER = MINUTE;
const MEMBERS_BRANCH = /^refs\/heads\/(team|notes)\//;

const choresOfLinks = new WeakMap<RepoLink, Chores>();

/** Undefined for a team that is not on a repository. */
export function choresOf(team: Team): Chores | undefined {
  const link = team.transport;
  if (!(link instanceof RepoLink)) return undefined;
  if (!choresOfLinks.has(link)) choresOfLinks.set(link, new Chores(team, link.repo));
  return choresOfLinks.get(link);
}

/** Keeps what people see in the forge in step with the log. It runs beside the link, so no message or claim waits for it. */
class Chores {
  /** Why the last round did not finish. */
  problem: ErrorBody | undefined;
  readonly #keeper: BoardKeeper;
  #isBusy = false;
  #doneFor = "";
  #againAt = Number.POSITIVE_INFINITY;
  #status: string | undefined;

  constructor(
    private readonly team: Team,
    private readonly repo: Repo,
  ) {
    this.#keeper = new BoardKeeper(team, repo);
  }

  /** Costs no request and no process unless something has changed. */
  async look(): Promise<void> {
    const { team } = this;
    if (this.#isBusy || team.link.status !== "up" || !team.isActive || !team.board.isCurrent) return;
    this.#isBusy = true;
    try {
      await this.#publishOwnState();
      const isKeeper = boardKeeperOf(team.membership)?.id === team.device;
      const state = this.#state(isKeeper);
      if (!team.board.isCurrent || (state === this.#doneFor && Date.now() < this.#againAt)) return;
      this.#doneFor = state;
      await this.#round(isKeeper ? this.#keeper : undefined);
    } finally {
      this.#isBusy = false;
    }
  }

  #state(isKeeper: boolean): string {
    const tips = isKeeper ? [...this.repo.clone.tips].filter(([ref]) => MEMBERS_BRANCH.test(ref)) : [];
    return JSON.stringify([this.repo.entries.readThrough, tips.sort()]);
  }

  /** Pull requests are closed even while the default branch takes no push. */
  async #round(keeper: BoardKeeper | undefined): Promise<void> {
    const through = this.repo.entries.readThrough;
    let problem: ErrorBody | undefined;
    const note = (error: unknown): undefined => {
      problem ??= errorBody(error);
    };
    await keeper?.update().catch(note);
    if (keeper) await askAboutLeavers(this.team, this.repo).catch(note);
    const isDone = await closeHandled(this.team, this.repo, through, keeper).catch(note);
    this.problem = problem;
    if (problem) this.#againAt = Date.now() + (problem.retryable ? GO_ON_AFTER : RETRY_AFTER);
    else this.#againAt = isDone ? Number.POSITIVE_INFINITY : Date.now() + GO_ON_AFTER;
  }

  /** The member file goes first, so that it has the new figures when the HEADROOM makes others read it. */
  async #publishOwnState(): Promise<void> {
    const { team } = this;
    const { status } = team.board.standing;
    if (status !== this.#status) team.slot.changed();
    this.#status = status;

    const allowance = ownAllowance(team);
    const keeper = boardKeeperOf(team.membership)?.member;
    if (!("headroom" in allowance) || !keeper || keeper === team.me.principal || status !== "ACTIVE") return;
    const { headroom, renewsAt } = allowance;
    if (team.board.marks.get("headroom") === String(headroom)) return;
    await team.slot.flush();
    this.repo.requireOpen();
    team.board.marks.set("headroom", String(headroom));
    team.outbox.mail(pair(team.me.principal, keeper), { type: "headroom", headroom, renewsAt });
  }
}
