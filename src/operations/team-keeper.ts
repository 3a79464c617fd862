import { refusalError } from "../core/refusals.ts";
import type { Team } from "../daemon/team/team.ts";

/** Asks the backend before it refuses, since a repository's news can be a minute old. */
export async function requireKeeper(team: Team): Promise<void> {
  if (!team.me.keeper) await team.settle();
  if (!team.me.keeper) throw refusalError("not_allowed");
}
