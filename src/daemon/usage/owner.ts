import { PERSON } from "../../core/presence.ts";
import { DEFAULT_CAP, warnLevel } from "../../core/usage.ts";
import type { Daemon } from "../daemon.ts";
import { tellSession } from "../mail/tell.ts";
import type { Card } from "../owner/cards.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";

export const SETUP_ACTION =
  `Cap your agents' shared work at ${DEFAULT_CAP}% of your allowance. Claims then stop at ${warnLevel(DEFAULT_CAP)}%\n` +
  "  Declining skips the question, which also sets this cap. For another, or for none: brigade limits set --help";

export function openSetupCard(daemon: Daemon): Card | undefined {
  return daemon.cards.open().find(({ operation }) => operation === "limits default");
}

/** The one set-up card. The limits cover all teams, so it is one for the whole machine. */
export function askForLimits(team: Team, session?: Session): Card {
  if (session && session.harness !== PERSON) team.board.marks.set(`awaits limits ${session.id}`, session.id);
  const question = {
    operation: "limits default",
    input: {},
    action: SETUP_ACTION,
    team: team.id,
  };
  return (
    openSetupCard(team.daemon) ?? team.daemon.cards.raise({ ...question, askedBy: "brigade, before a first claim" })
  );
}

/** However the owner answered, each session that was turned away for it hears once. */
export function tellOfLimits(team: Team): void {
  const text = "Your owner has settled the usage limits. Go on with: brigade task next";
  for (const id of team.board.marks.takeAll("awaits limits "))
    tellSession(team.daemon, id, "The limits are set", text, "normal");
}

export function askForReading(team: Team): void {
  const { readings, limits } = team.daemon.usage;
  const last = readings.map(({ figures }) => JSON.stringify(figures)).join();
  if (!team.board.marks.once("asked for reading", last)) return;
  const shares = typeof limits === "object" && limits.bot ? "--overall PCT --bot PCT" : "--overall PCT";
  const how = `Enter what your vendor's usage page shows: brigade usage record ${shares} --resets-at TIME`;
  team.daemon.notices.raise(team.id, "team", `Work waits for a usage reading. ${how}`);
}
