import { brief } from "../../core/brief.ts";
import { shortSession } from "../../core/names.ts";
import { DAY } from "../../core/time.ts";
import { routeFor } from "../../harness/list.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "./sessions.ts";

/** A question this old is not worth a fresh context's attention. */
const OPEN_FOR = 7 * DAY;
const LOOK_BACK = 200;

/** A message that opens a thread is taken for a question. Replies and quiet notes ask for nothing. */
const IS_OPEN =
  "replyTo IS NULL AND messages.priority != 'quiet' AND sender != 'brigade' AND toKind != 'all' AND sentAt > ?2";
const OWED = `SELECT id, fromPrincipal AS principal
  FROM (SELECT message FROM inbox WHERE session = ?1 AND state = 'passed' ORDER BY position DESC LIMIT ${LOOK_BACK})
  JOIN messages ON number = message WHERE state = 'shown' AND team = ?3 AND ${IS_OPEN} ORDER BY number DESC`;
const AWAITED = `SELECT id, toPrincipal AS principal
  FROM (SELECT * FROM messages INDEXED BY messagesBySender
    WHERE fromSession = ?1 AND fromDevice = ?4 AND sender != 'brigade' ORDER BY number DESC LIMIT ${LOOK_BACK}) AS messages
  WHERE state IN ('queued', 'accepted', 'held', 'delivered', 'shown') AND team = ?3 AND ${IS_OPEN} ORDER BY number DESC`;

export function roleOf({ handle, bot }: { handle: string; bot: string | null }): string {
  return bot ? `${handle}/${bot}` : handle;
}

export function briefFor(daemon: Daemon, session: Session): string {
  const team = daemon.teams.get(session.team);
  const open = (sql: string, ...more: string[]): { id: string; handle: string }[] =>
    daemon.db
      .all<{ id: string; principal: string }>(sql, session.id, Date.now() - OPEN_FOR, team.id, ...more)
      .map(({ id, principal }) => ({ id, handle: team.handleOf(principal) }));
  const others = team.halted ? [] : team.roster.liveSessions().filter((other) => other.id !== session.id);
  const around = others.sort((a, b) => b.activeAt - a.activeAt).slice(0, 5);
  const addressOf = team.roster.addressesFor(around);
  return brief({
    address: shortSession(session.id),
    role: roleOf({ handle: team.me.handle, bot: session.bot }),
    route: routeFor(session.harness),
    doing: session.doing,
    around: around.map((other) => ({ address: addressOf(other), role: roleOf(other) })),
    unread: daemon.inbox.unread(session.id),
    held: team.board.store.heldBySession(team.me.principal, session.id).map(({ id }) => id),
    openTasks: team.board.store.counts().OPEN,
    isPaused: team.board.standing.status !== "ACTIVE",
    owed: open(OWED),
    awaited: open(AWAITED, team.device),
  });
}
