import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../../core/board/board.ts";
import { gist } from "../../core/board/gist.ts";
import type { Event } from "../../core/event.ts";
import type { Letter } from "../../core/mail.ts";
import { digest } from "../../crypto/hash.ts";
import { deliver } from "../mail/deliver.ts";
import type { Team } from "../team/team.ts";

/** A text in as many sentences as a protocol message may have. If there is more, the whole is put in a file. */
export function shortened(
  team: Team,
  task: string,
  what: "brief" | "note",
  text: string,
): { text: string; file?: string } {
  const start = gist(text);
  return start === text.trim() ? { text: start } : { text: start, file: holdText(team, task, what, text) };
}

/** Puts a task's text in the holding folder, and gives its path. */
export function holdText(team: Team, task: string, what: "brief" | "note", text: string): string {
  const folder = join(team.daemon.home, "holding", task);
  const file = join(folder, `${what}-${digest(text).slice(0, 8)}.txt`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, text);
  return file;
}

/**
 * The REPLY: a task's result reaches the session that asked for it, as a message from the session that did it.
 * Only the last of its tasks wakes it, since until then it has nothing to decide.
 */
export function deliverResult(team: Team, event: Event, task: Task): void {
  const { requester, hold, note } = task;
  if (requester.device !== team.device || !requester.session || !hold || hold.session === requester.session) return;
  const { text, file } = shortened(team, task.id, "note", note?.member === hold.member ? note.text : "");
  const id = `m_${digest(event.author, event.id).slice(0, 18)}`;
  if (team.daemon.messages.get(team.id, id)) return;
  const letter: Letter = {
    type: "message",
    id,
    thread: id,
    from: { session: hold.session, name: hold.bot ?? "worker", bot: hold.bot, person: false },
    to: { kind: "session", device: team.device, name: requester.session },
    summary: `REPLY: ${task.id} is done`,
    body: (text || "The task is done.") + (file ? `\n\nThe whole result is in ${file}` : ""),
    replyTo: null,
    priority: team.board.store.isAwaitedBy(requester) ? "quiet" : "normal",
    sentAt: event.at,
    depth: 0,
    progress: "edit",
  };
  if (hold.device !== team.device) team.roster.noteSender(hold.device, letter);
  deliver(team, team.daemon.messages.add(team, hold.device, letter, { state: "accepted", address: null }));
}
