import { shortSession } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { regroup } from "../daemon/session/lifecycle.ts";
import { placeOf } from "../daemon/team/bindings.ts";
import type { Team } from "../daemon/team/team.ts";
import type { Call } from "./call.ts";

export interface Bound {
  team: string;
  team_id: string;
  handle: string;
  principal_ref: string;
  place: string;
  /** The running sessions that the binding moved out of another team. */
  moved: { session_id: string; session_name: string }[];
}

export async function bind({ daemon, request }: Call, team: Team): Promise<Bound> {
  const place = placeOf(request.cwd);
  daemon.bindings.bind(place, team.id);
  const moved = regroup(daemon).map(({ id, name }) => ({ session_id: id, session_name: name }));
  await Promise.all(daemon.teams.all().map((each) => each.settle()));
  return {
    team: team.row.name,
    team_id: team.id,
    handle: team.me.handle,
    principal_ref: team.me.principal,
    place,
    moved,
  };
}

export function bindingText({ team, handle, place, moved }: Bound): string {
  const sessions = moved.map(({ session_id, session_name }) => `${shortSession(session_id)} ${quoted(session_name)}`);
  const separated =
    moved.length > 0 ? `\nThese moved there, and no longer see their former team: ${sessions.join(", ")}` : "";
  return `Sessions in ${place} are in team ${quoted(team)}, where you are ${handle}.${separated}`;
}

export function binding({ request }: Call): string {
  return `put the sessions in ${quoted(placeOf(request.cwd))} in it`;
}
