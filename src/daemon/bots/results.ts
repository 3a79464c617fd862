/** A run's result is kept until the board has taken it, since a pause can come between the two. */
import type { RecordOf } from "../../core/board/records.ts";
import type { Rejected } from "../../core/board/rules.ts";
import { holdText } from "../board/reply.ts";
import type { Team } from "../team/team.ts";

export function keepResult({ board }: Team, record: RecordOf<"done">): void {
  board.marks.set(`result ${record.claim}`, JSON.stringify(record));
}

export function hasResult({ board }: Team, claim: string): boolean {
  return board.marks.get(`result ${claim}`) !== undefined;
}

/** After a pause. */
export function sendKeptResults({ board }: Team): void {
  for (const text of board.marks.all("result ")) board.queue(JSON.parse(text));
}

/** The board has answered. A result that it will never take goes to the bot's owner. */
export function settleResult(team: Team, { task, claim, note }: RecordOf<"done">, rejected?: Rejected): void {
  if (rejected?.objection === "paused") return;
  const wasKept = team.board.marks.take(`result ${claim}`) !== undefined;
  if (!wasKept || !rejected) return;
  const text = `Your bot finished ${task}, but no longer held it. The result is in ${holdText(team, task, "note", note)}`;
  team.daemon.notices.raise(team.id, "team", text);
}
