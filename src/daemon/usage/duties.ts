import type { Task } from "../../core/board/board.ts";
import { dutiesOf } from "../../core/board/duties.ts";
import type { BoardRecord } from "../../core/board/records.ts";
import { candidates, ownAllowance } from "../board/candidates.ts";
import { askToDuplicate } from "../bundles/duplicate.ts";
import type { Team } from "../team/team.ts";
import { resumeIfDue } from "./resume.ts";

/** Does what the warn level and the cap call for in one team. Running it again writes nothing twice. */
export function keepWithinLimits(team: Team, refused = false): void {
  const { board, daemon } = team;
  if (!team.isActive || team.halted) return;
  const allowance = ownAllowance(team);
  if (!refused && allowance.level !== "warn" && allowance.level !== "cap") return;
  const me = team.me.principal;
  const ownBots = team.roster.bots().filter(({ device }) => device === team.device);
  const isExpected = ({ hold, specialist }: Pick<Task, "hold" | "specialist">): boolean =>
    !hold && ownBots.some(({ name }) => name === specialist?.bot);
  const duties = dutiesOf({
    allowance,
    refused,
    standing: board.standing,
    isShared: !team.row.personal,
    device: team.device,
    held: board.store.heldBy(me),
    expected: board.store.meantFor(me).flatMap((task) => (isExpected(task) ? (board.store.task(task.id) ?? []) : [])),
    othersHaveRoom: candidates(team).some(
      (other) =>
        other.member !== me &&
        other.standing.status === "ACTIVE" &&
        ["ok", "unlimited"].includes(other.allowance.level),
    ),
    notesOf: (bot) => board.store.notes(me, bot),
  });
  for (const duty of duties) {
    if (duty.do === "duplicate") askToDuplicate(team, duty.task);
    else if (duty.record.type !== "pause") board.queue(duty.record, keyOf(team, duty.record));
    else {
      board.pause(duty.record);
      resumeIfDue(team);
      daemon.notices.raise(
        team.id,
        "team",
        `You are paused, and your tasks are released. ${duty.record.detail} See: brigade resume --help`,
      );
    }
  }
}

function keyOf(team: Team, record: BoardRecord): unknown[] {
  if (record.type === "offer") return [record.type, record.tasks];
  return "task" in record && record.task
    ? [record.type, record.task, team.board.store.task(record.task)?.changedAt]
    : [record];
}
