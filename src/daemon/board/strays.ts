import { PERSON } from "../../core/presence.ts";
import { commandOf, isRun } from "../bots/commands.ts";
import { tellSession } from "../mail/tell.ts";
import type { Team } from "../team/team.ts";
import { forgetHeldBack } from "./held-back.ts";
import type { TaskCard } from "./store.ts";

/** No agent chose the task's coming release, so another on this device may be woken for it. False if that is known. */
export function markStray({ board }: Team, { id, hold }: TaskCard): boolean {
  return !!hold && board.marks.once(`stray ${id}`, hold.claim);
}

export function isStray({ board }: Team, { id, hold }: TaskCard): boolean {
  return !!hold && board.marks.get(`stray ${id}`) === hold.claim;
}

/** Frees a task that nobody here is working on. */
export function freeStray(team: Team, held: TaskCard): void {
  const { id: task, hold } = held;
  if (hold && markStray(team, held))
    team.board.queue({ type: "release", task, claim: hold.claim, note: "", forced: true });
}

/** The claim won, but its maker was told that nobody knew. A paused member can neither work nor release, so it waits. */
export function settleLateClaim(team: Team, id: string): void {
  const { board, daemon } = team;
  const task = board.store.task(id);
  // A bot's command is started for what its session holds.
  if (task?.hold?.device !== team.device || commandOf(daemon.db, task.hold.session)) return;
  const session = daemon.sessions.get(task.hold.session);
  const text = `Your claim won. Do the task now: brigade task show ${id}`;
  if (board.standing.status !== "ACTIVE") board.marks.set(`late claim ${id}`, id);
  else if (!session || (session.state === "offline" && session.harness !== PERSON)) freeStray(team, task);
  else {
    forgetHeldBack(team, session.id);
    tellSession(daemon, session.id, `You won ${id}`, text, "normal");
  }
}

/** After a pause, during which nothing could be released. */
export function settleStrays(team: Team): void {
  const { board, daemon } = team;
  const marked = new Set(board.marks.takeAll("stray "));
  for (const id of board.marks.takeAll("late claim ")) settleLateClaim(team, id);
  for (const task of board.store.heldBy(team.me.principal)) {
    const session = daemon.sessions.get(task.hold?.session ?? "");
    const hasLostCommand = session && isRun(session) && !commandOf(daemon.db, session.id);
    if (hasLostCommand || marked.has(task.hold?.claim ?? "")) freeStray(team, task);
  }
}
