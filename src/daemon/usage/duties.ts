import type { Task } from "../../core/board/board.ts";
import { dutiesOf, whyStopped } from "../../core/board/duties.ts";
import type { BoardRecord, RecordOf } from "../../core/board/records.ts";
import { plural } from "../../core/quote.ts";
import { candidates, ownAllowance } from "../board/candidates.ts";
import { markStray } from "../board/strays.ts";
import { askToDuplicate } from "../bundles/duplicate.ts";
import type { Team } from "../team/team.ts";
import { resumeIfDue } from "./resume.ts";

/** Does what the warn level and the cap call for in one team. Running it again writes nothing twice. */
export function keepWithinLimits(team: Team, refused = false): void {
  const { board } = team;
  if (!team.isActive || team.halted) return;
  if (!refused && team.daemon.usage.finishing) return;
  const allowance = ownAllowance(team);
  if (!refused && allowance.level !== "warn" && allowance.level !== "cap") return;
  const me = team.me.principal;
  const ownBots = team.roster.bots().filter(({ device }) => device === team.device);
  const isExpected = ({ hold, specialist }: Pick<Task, "hold" | "specialist">): boolean =>
    !hold && ownBots.some(({ name }) => name === specialist?.bot);
  const held = board.store.heldBy(me);
  const duties = dutiesOf({
    allowance,
    refused,
    standing: board.standing,
    isShared: !team.row.personal,
    device: team.device,
    held,
    expected: board.store.meantFor(me).flatMap((task) => (isExpected(task) ? (board.store.task(task.id) ?? []) : [])),
    othersHaveRoom: candidates(team).some(
      (other) =>
        other.member !== me &&
        other.standing.status === "ACTIVE" &&
        ["ok", "unlimited"].includes(other.allowance.level),
    ),
    notesOf: (bot) => board.store.notes(me, bot),
  });
  if (team.row.personal && duties.length > 0 && (refused || allowance.level === "cap"))
    noteReleases(team, held, refused);
  for (const duty of duties) {
    if (duty.do === "duplicate") askToDuplicate(team, duty.task);
    else if (duty.record.type === "pause") pauseAtLimit(team, duty.record);
    else board.queue(duty.record, keyOf(team, duty.record));
  }
}

function pauseAtLimit(team: Team, record: RecordOf<"pause">): void {
  team.board.pause(record);
  resumeIfDue(team);
  const text = `You are paused, and your tasks are released. ${record.detail} See: brigade resume --help`;
  team.daemon.notices.raise(team.id, "team", text);
}

/**
 * The personal team is not paused, so no resume will make its tasks news again. Those that the cap takes stay news,
 * since the cap itself holds them back. Nothing would after a refusal.
 */
function noteReleases(team: Team, held: readonly Task[], refused: boolean): void {
  const released = refused ? held : held.filter((task) => markStray(team, task));
  if (released.length === 0) return;
  const text = `${whyStopped(refused)} That released ${plural(released.length, "task")}. See: brigade board`;
  team.daemon.notices.raise(team.id, "team", text);
}

function keyOf(team: Team, record: BoardRecord): unknown[] {
  if (record.type === "offer") return [record.type, record.tasks];
  return "task" in record && record.task
    ? [record.type, record.task, team.board.store.task(record.task)?.changedAt]
    : [record];
}
