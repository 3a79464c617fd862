import type { RecordOf } from "../../core/board/records.ts";
import { devicesOf } from "../../core/membership.ts";
import { timestamp } from "../../core/time.ts";
import type { Team } from "../team/team.ts";

const MARK = "resume at";
/** In place of a time: whenever the allowance renews after the next pause at a limit. */
const RENEWAL = "renewal";

export function isPausedAtLimit({ isActive, board }: Team): boolean {
  return isActive && board.standing.status === "PAUSE" && board.standing.reason === "limit";
}

/** The owner approves one RESUME ahead. With no time, it waits for a pause, however late that comes. */
export function approveResume(team: Team, at: number | undefined): void {
  team.board.marks.set(MARK, String(at ?? RENEWAL));
  resumeIfDue(team);
}

export function forgetResume(team: Team): void {
  team.board.marks.take(MARK);
}

/**
 * Makes a pause that is on last until the owner ends it. A resume may wait in the outbox or on a linked machine, so the
 * pause is then written again: it follows the first, and the second reads it even where the board rejects it.
 */
export function takeBackResume(team: Team, pause: RecordOf<"pause">): void {
  forgetResume(team);
  if (team.outbox.waiting().count === 0 && devicesOf(team.membership, team.me.principal).length < 2) return;
  team.outbox.record(pause);
  team.board.pause(pause);
}

/** Carries out the RESUME that the owner approved ahead, once its time has come and the allowance has renewed. */
export function resumeIfDue(team: Team): void {
  const { board, daemon } = team;
  const approved = team.isActive ? board.marks.get(MARK) : undefined;
  if (approved === RENEWAL && isPausedAtLimit(team)) awaitRenewal(team);
  if (approved === undefined || approved === RENEWAL || Date.now() < Number(approved)) return;
  // The owner may have taken it back on another machine.
  if (team.link.status !== "up" || !board.isCurrent) return;
  for (const session of daemon.sessions.live(team.id)) daemon.usage.read(session);
  if (!isPausedAtLimit(team)) lapse(team, `At ${timestamp(Number(approved))} you were not paused at a limit`);
  else if (daemon.usage.allowance().level !== "cap") {
    forgetResume(team);
    board.queue({ type: "resume" });
  }
}

function awaitRenewal(team: Team): void {
  const allowance = team.daemon.usage.allowance();
  if ("renewsAt" in allowance) team.board.marks.set(MARK, String(allowance.renewsAt));
  else lapse(team, "No reading says when your allowance renews");
}

function lapse(team: Team, cause: string): void {
  forgetResume(team);
  const text = `${cause}, so the resume that you approved ahead has lapsed. See: brigade resume --help`;
  team.daemon.notices.raise(team.id, "team", text);
}
