/** A pause or a limit tells a session to stop. If it holds a task, no call for an open one will ever start it again. */
import { isRun } from "../bots/commands.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { hindrance } from "./claims.ts";
import type { TaskCard } from "./store.ts";

const MARK = "held back ";

/** Notes which sessions cannot go on with what they hold. */
export function noteHeldBack(team: Team, sessions = team.daemon.sessions.live(team.id)): void {
  for (const session of sessions) {
    const held = heldBy(team, session);
    if (held.length > 0 && !toGoOnWith(team, session, held)) team.board.marks.once(MARK + session.id, session.id);
  }
}

/** Those of them that can again, once each. One that has ended learns of its tasks from its next brief. */
export function noLongerHeldBack(team: Team): { session: Session; task: TaskCard }[] {
  return team.board.marks.all(MARK).flatMap((id) => {
    const session = team.daemon.sessions.live(team.id).find((each) => each.id === id);
    const held = session ? heldBy(team, session) : [];
    const task = session && toGoOnWith(team, session, held);
    if (task || held.length === 0) forgetHeldBack(team, id);
    return session && task ? [{ session, task }] : [];
  });
}

export function forgetHeldBack({ board }: Team, session: string): void {
  board.marks.take(MARK + session);
}

/** What a bot's run holds is started by its command. */
function heldBy({ board, me }: Team, session: Session): TaskCard[] {
  return isRun(session) ? [] : board.store.heldBySession(me.principal, session.id);
}

function toGoOnWith(team: Team, session: Session, held: readonly TaskCard[]): TaskCard | undefined {
  if (team.board.standing.status !== "ACTIVE") return undefined;
  const started = held.find(({ hold }) => hold?.started);
  return started ?? held.find((task) => task.state === "ACTIVE" && !hindrance(team, session, task));
}
