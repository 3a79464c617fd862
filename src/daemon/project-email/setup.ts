import { activeMembers } from "../../core/membership.ts";
import { quoted } from "../../core/quote.ts";
import type { Team } from "../team/team.ts";
import { openSetupCard } from "../usage/owner.ts";

const OPERATION = "project-email skip";
const ANSWERED = "project email answered";
const PAUSED = "paused for project email";

export function setupAction({ row }: Team): string {
  return (
    `Go on without mail in team ${quoted(row.name)}, though nothing else wakes its members without keys\n` +
    "  You are paused there until you answer. Declining does the same. To set up mail: brigade project-email set --help"
  );
}

/** A member without keys is woken by mail alone, so the owner must settle that before their agents do any task. */
export function reviewSetup(team: Team): void {
  const { board, daemon, id } = team;
  const isDue =
    activeMembers(team.membership).some(({ keyless }) => keyless) &&
    board.marks.get(ANSWERED) === undefined &&
    !team.roster.emailOf(team.me.principal);
  if (!isDue) {
    if (board.marks.get(PAUSED) !== undefined) endPause(team);
    return;
  }
  if (!board.isCurrent || (board.standing.status !== "ACTIVE" && board.marks.get(PAUSED) === undefined)) return;
  if (board.marks.once(PAUSED))
    board.pause({ type: "pause", reason: "setup", detail: "A set-up card waits for my owner." });
  // Set-up cards come one at a time.
  if (openSetupCard(team.daemon)) return;
  daemon.cards.raise({ operation: OPERATION, input: {}, action: setupAction(team), team: id, askedBy: "brigade" });
}

export function settleSetup(team: Team): void {
  team.board.marks.set(ANSWERED, "");
  endPause(team);
}

export function isPausedForSetup({ board: { standing } }: Team): boolean {
  return standing.status === "PAUSE" && standing.reason === "setup";
}

function endPause(team: Team): void {
  team.board.marks.take(PAUSED);
  team.daemon.cards.drop(team.id, OPERATION, {});
  if (isPausedForSetup(team)) team.board.queue({ type: "resume" });
}
