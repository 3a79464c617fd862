import { SECOND } from "../../core/time.ts";
import type { Figures } from "../../core/usage.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import type { BotCommand } from "./commands.ts";

/** How long a run that has given its last reading gets to print its result and exit. */
const TIME_TO_EXIT = 5 * SECOND;

/** A reading at the cap ends a run. So the one at the end of a turn waits a moment, or finished work would be lost. */
export function readAfterTurn(team: Team, run: Session, source: Pick<Session, "harness" | "probe">): void {
  takeDueReading(team, run);
  team.board.marks.set(`reading ${run.id}`, JSON.stringify(source));
  team.daemon.after(TIME_TO_EXIT, () => takeDueReading(team, run));
}

export function takeDueReading({ board, daemon }: Team, run: Session): void {
  const source = board.marks.take(`reading ${run.id}`);
  if (source) daemon.usage.read(JSON.parse(source));
}

/** A script's reading counts at once. If it is the one that reaches the cap, the run gets that moment too. */
export function recordInRun(daemon: Daemon, run: Session, account: string, figures: Figures): void {
  const { usage } = daemon;
  const isAtCap = (): boolean => usage.allowance().level === "cap";
  if (!isAtCap()) usage.finishing = run.id;
  usage.record(account, figures);
  if (isAtCap()) daemon.after(TIME_TO_EXIT, () => endFinishing(daemon, run));
  else endFinishing(daemon, run);
}

export function endFinishing({ usage }: Daemon, run: Session): void {
  if (usage.finishing !== run.id) return;
  usage.finishing = undefined;
  usage.changed();
}

/** Usage is never estimated, so a cap cannot stop a command that gives no reading. Its owner must not rely on that. */
export function tellIfUnread(team: Team, bot: BotCommand, startedAt: number): void {
  const { usage, notices } = team.daemon;
  if (typeof usage.limits === "string" || usage.readings.some(({ at }) => at >= startedAt)) return;
  if (!team.board.marks.once(`unread run ${bot.session}`, bot.command)) return;
  const gap = `A run of your bot ${bot.name} gave no usage reading, so your cap does not see what it uses.`;
  notices.raise(team.id, "team", `${gap} To bound its runs: brigade config set wakes-per-hour COUNT`);
}
