import { BrigadeError } from "../../core/errors.ts";
import { activeMembers, type Member, pair } from "../../core/membership.ts";
import { BOARD_BRANCH, notesPage } from "../../core/repo/board-page.ts";
import {
  BRANCH_KINDS,
  type BranchKind,
  branchErrorText,
  mayTouch,
  notesPath,
  ownBranch,
} from "../../core/repo/keeper.ts";
import { memberPath } from "../../core/repo/member-file.ts";
import { digest } from "../../crypto/hash.ts";
import type { Commit } from "../../transport/repo/clone.ts";
import { changesOf, hasPages, othersFilesAt, writePages } from "../../transport/repo/pages.ts";
import type { Repo } from "../../transport/repo/repo.ts";
import type { Team } from "../team/team.ts";
import { welcomeNewcomers } from "./comings-and-goings.ts";
import { allNotes, boardPages, lastNumberOnBoard } from "./from-log.ts";

const HEADS = "refs/heads/";
const WRITTEN_THROUGH = "pages written through";

interface Merge {
  branch: string;
  tip: string;
  message: string;
  files: Commit["files"];
}

/** The one device that pushes to the default branch. All that it writes is output: no rule reads it back. */
export class BoardKeeper {
  /** For each branch whose tip is in main, a commit of main that has it. */
  readonly merged = new Map<string, { tip: string; as: string }>();
  readonly #writtenNotes = new Map<string, string>();

  constructor(
    private readonly team: Team,
    private readonly repo: Repo,
  ) {}

  /** Brings the default branch up to the log and the members' branches, in one push. The board must be current. */
  async update(): Promise<void> {
    const { team, repo } = this;
    const { marks } = team.board;
    const { position } = team.log.head;
    const pages = boardPages(team, Number(marks.get(WRITTEN_THROUGH) ?? 0));
    const number = lastNumberOnBoard(team, repo);

    const { branch: trunk } = await repo.base();
    const wanted = [trunk, BOARD_BRANCH, ...BRANCH_KINDS.map((kind) => ownBranch(kind, ""))];
    const main = (await repo.clone.fetch(...wanted.map((branch) => HEADS + branch))).get(HEADS + trunk);
    if (!main) throw new BrigadeError("not_found", `The branch ${trunk} is gone.`, "Restore it in the forge.");

    const tip = await writePages(repo, BOARD_BRANCH, `Update the board after #${number}`, pages);
    const notesProblem = await this.#writeNotes();
    const due = await this.#membersMerges(main);
    if (!(await hasPages(repo, main, pages)))
      due.push({ branch: BOARD_BRANCH, tip, message: `Merge the board after #${number}`, files: pages });
    const inTheWay = await this.#inTheWay(main, due);
    const merges = due.filter(({ branch }) => !inTheWay.has(branch));
    await this.#merge(trunk, main, merges);
    repo.requireOpen();
    if (!inTheWay.has(BOARD_BRANCH)) marks.set(WRITTEN_THROUGH, String(position));
    const branches = merges.map(({ branch }) => branch);
    await welcomeNewcomers(team, repo, main, branches);
    if (notesProblem) throw notesProblem;
    if (inTheWay.size > 0) throw inTheWayError(trunk, inTheWay);
  }

  /** For each branch whose merge would replace people's own files, those. */
  async #inTheWay(main: string, merges: readonly Merge[]): Promise<Map<string, string[]>> {
    // A member without keys writes its own file, and may have put it on main too.
    const byHand = activeMembers(this.team.membership).flatMap(({ keyless, handle }) =>
      keyless ? [memberPath(handle)] : [],
    );
    const found = new Map<string, string[]>();
    for (const { branch, files } of merges) {
      const theirs = (await othersFilesAt(this.repo, main, Object.keys(files))).filter(
        (path) => !byHand.includes(path),
      );
      if (theirs.length > 0) found.set(branch, theirs);
    }
    return found;
  }

  /** Gives the first failure, so that one member's branch does not hold up the board. */
  async #writeNotes(): Promise<unknown> {
    let problem: unknown;
    const all = Map.groupBy(allNotes(this.team), ({ member }) => member);
    for (const { principal, handle } of activeMembers(this.team.membership)) {
      const notes = all.get(principal);
      if (!notes || this.#writtenNotes.get(principal) === digest(notes)) continue;
      const pages = Object.fromEntries(notes.map(({ bot, text }) => [notesPath(bot), notesPage(handle, bot, text)]));
      try {
        await writePages(this.repo, ownBranch("notes", handle), `Update the notes of ${handle}`, pages);
        this.#writtenNotes.set(principal, digest(notes));
      } catch (error) {
        problem ??= error;
      }
    }
    return problem;
  }

  async #membersMerges(main: string): Promise<Merge[]> {
    const merges: Merge[] = [];
    for (const member of activeMembers(this.team.membership)) {
      for (const kind of BRANCH_KINDS) {
        const branch = ownBranch(kind, member.handle);
        const tip = this.repo.clone.tips.get(HEADS + branch);
        if (!tip || this.merged.get(branch)?.tip === tip) continue;
        this.merged.delete(branch);
        // Only a member without keys makes its branches itself. Any other that Brigade did not make is someone's work.
        if (!member.keyless && !(await this.repo.clone.isOurs(tip))) continue;
        const othersBots = this.#botsOfOthers(member.principal);
        const files = await changesOf(this.repo, main, tip, (path) => mayTouch(kind, member.handle, othersBots, path));
        this.#noteVerdict(member, kind, files === "refused");
        if (files === "merged") this.merged.set(branch, { tip, as: main });
        else if (files !== "refused") merges.push({ branch, tip, message: `Merge ${branch}`, files });
      }
    }
    return merges;
  }

  #botsOfOthers(principal: string): Set<string> {
    const placed = this.team.roster.bots().map((bot) => ({ member: bot.principal, bot: bot.name }));
    const all = [...placed, ...allNotes(this.team)];
    const own = all.filter(({ member }) => member === principal);
    return new Set(all.map(({ bot }) => bot)).difference(new Set(own.map(({ bot }) => bot)));
  }

  /** One ERROR for as long as a branch stays as wrong, however often it moves. */
  #noteVerdict({ principal, handle }: Member, kind: BranchKind, isRefused: boolean): void {
    const { team } = this;
    this.repo.requireOpen();
    const mark = `refused ${kind} ${principal}`;
    if (!isRefused) team.board.marks.take(mark);
    if (!isRefused || !team.board.marks.once(mark)) return;
    team.daemon.notices.raise(team.id, "team", `ERROR: ${branchErrorText(kind, handle)}`);
    team.outbox.mail(pair(team.me.principal, principal), { type: "branch-error", to: principal, kind });
  }

  async #merge(trunk: string, main: string, merges: readonly Merge[]): Promise<void> {
    if (merges.length === 0) return;
    const { clone } = this.repo;
    const made = new Map<string, { tip: string; as: string }>();
    let head = main;
    for (const { branch, tip, message, files } of merges) {
      head = await clone.commit({ parents: [head, tip], author: "brigade", message, files });
      made.set(branch, { tip, as: head });
    }
    const onForge = [main, ...merges.map(({ tip }) => tip)];
    await clone.push({ refs: [HEADS + trunk], from: main, to: head }, onForge).catch((error) => {
      throw error instanceof BrigadeError && error.body.code === "unauthorized" ? protectedError(trunk) : error;
    });
    for (const [branch, merge] of made) this.merged.set(branch, merge);
  }
}

function protectedError(trunk: string): BrigadeError {
  return new BrigadeError(
    "unauthorized",
    `The branch ${trunk} is protected, so the board is up to date only on the branch ${BOARD_BRANCH}. Mail and claims work.`,
    `Let this account push to ${trunk} in the forge's settings.`,
  );
}

function inTheWayError(trunk: string, inTheWay: ReadonlyMap<string, string[]>): BrigadeError {
  const paths = [...new Set([...inTheWay.values()].flat())].join(", ");
  return new BrigadeError(
    "conflict",
    `The team needs paths on ${trunk} that hold files which are not Brigade's: ${paths}. Not merged: ${[...inTheWay.keys()].join(", ")}. Mail and claims work.`,
    `Move or delete those files on ${trunk}.`,
  );
}
