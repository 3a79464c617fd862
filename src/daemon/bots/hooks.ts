import type { Harness, HookEvent, HookReply } from "../../harness/harness.ts";
import { warnOfReserved } from "../board/reservations.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { readAfterTurn } from "./readings.ts";
import { Run } from "./run.ts";

/** A harness inside a bot's run is that bot, not a second session. Its hooks only guard edits and report usage. */
export function handleRunHook(daemon: Daemon, run: Session, harness: Harness, event: HookEvent): HookReply {
  const { happening, probe, cwd } = event;
  const team = daemon.teams.get(run.team);
  const source = { harness: harness.id, probe: probe ?? null };
  if (happening.kind === "edit") return { deny: warnOfReserved(team, run, cwd, happening.paths) };
  if (happening.kind === "usage") daemon.usage.report(harness.id, happening.figures);
  if (happening.kind === "start") daemon.usage.read(source);
  if (happening.kind === "turn-end") readAfterTurn(team, run, source);
  if (happening.kind === "turn-end" && happening.refused) heedRefusal(team, run);
  return {};
}

/** No pause stops the personal team, where the bot would go on to be refused for one open task after another. */
function heedRefusal(team: Team, session: Session): void {
  const run = Run.of(team, session.id);
  if (team.row.personal && run?.bot.work) run.giveUp("was refused by its vendor for a limit");
  team.daemon.usage.vendorRefused();
}
