import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { BrigadeError } from "../../core/errors.ts";
import { liesInside } from "../../core/file.ts";
import { SCRATCH_FOLDERS } from "../../platform/paths.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";

/** Not even the owner can send Brigade's own state: it holds the keys, and the mail and files of every team. */
export function requireOutsideState({ daemon }: Team, path: string): void {
  if (!liesInside(realpathSync(daemon.home), path)) return;
  const hint = "To pass on a file that you were sent, copy it into your checkout first.";
  throw new BrigadeError("unauthorized", "Nothing in the Brigade home can be sent.", hint);
}

/**
 * Whether a real path lies in the checkout that a session started in, wherever its agent has gone since.
 * A folder in there that belongs to another team does not count.
 */
export function isInCheckout(team: Team, session: Session, path: string): boolean {
  const { bindings, teams } = team.daemon;
  const checkout = bindings.checkoutAt(session.cwd);
  return !!checkout && liesInside(checkout, path) && teams.at(dirname(path)) === team;
}

/** The temporary folder, where agents put text on its way to a command. */
export function isScratch(path: string): boolean {
  return SCRATCH_FOLDERS.some((folder) => liesInside(folder, path));
}
