import { basename } from "node:path";
import { asName } from "../../core/names.ts";
import { PERSON, type SessionState } from "../../core/presence.ts";
import { SECOND } from "../../core/time.ts";
import { digest } from "../../crypto/hash.ts";
import { harnessCalled } from "../../harness/list.ts";
import { isRunning } from "../../platform/processes.ts";
import { freeReservationsOf } from "../board/reservations.ts";
import { botCommands, isRun } from "../bots/commands.ts";
import type { Daemon } from "../daemon.ts";
import { deliverWaiting, takeBackBotMail } from "../mail/deliver.ts";
import { repositoryOf } from "../team/bindings.ts";
import type { Team } from "../team/team.ts";
import type { Session } from "./sessions.ts";

/** A script counts as wakeable for this long after it last waited for mail, since it waits again in a loop. */
const LISTENER_GRACE = 10 * SECOND;
/** A busy session's `activeAt` is kept only this fresh, so that a tool call costs no write. */
const ACTIVITY_GRAIN = 30 * SECOND;

export function sessionIdFrom(...seed: string[]): string {
  return `s_${digest(...seed).slice(0, 16)}`;
}

export function addSession(
  daemon: Daemon,
  id: string,
  harness: string,
  cwd: string,
  team = daemon.teams.at(cwd),
): Session {
  const repository = repositoryOf(cwd);
  const claims = { name: asName(basename(cwd)), repository: repository ? asName(basename(repository)) : null };
  return daemon.sessions.add({ id, team: team.id, harness, cwd, ...claims });
}

export function ownersSessionId(team: Team): string {
  return sessionIdFrom(PERSON, team.device);
}

/** The session through which the owner writes and is answered in person. */
export function ownersSession(team: Team): Session {
  const { sessions } = team.daemon;
  const id = ownersSessionId(team);
  return sessions.get(id) ?? sessions.add({ id, team: team.id, harness: PERSON, name: team.me.handle, cwd: "/" });
}

/** Changes what the roster shows of a session. */
export function changeSession(daemon: Daemon, session: Session, changes: Partial<Session>): void {
  daemon.sessions.update(session, changes);
  daemon.teams.get(session.team).slot.changed();
}

export function setState(daemon: Daemon, session: Session, state: SessionState): void {
  const activeAt = Date.now();
  if (session.state !== state) {
    changeSession(daemon, session, { state, activeAt, underDialog: null });
    daemon.wakes.check(session.id);
  } else if (activeAt - session.activeAt > ACTIVITY_GRAIN) daemon.sessions.update(session, { activeAt });
}

/** Starts a new incarnation. Mail that the last one took, but was not seen to deal with, is unread again. */
export function beginRun(daemon: Daemon, session: Session, changes: Partial<Session>): void {
  daemon.wakes.dismiss(session.id, "replaced");
  daemon.inbox.unreadAgain(session.id, ["begun", "read", "offered"]);
  const run = { state: "idle", incarnation: session.incarnation + 1, briefed: 0, activeAt: Date.now() } as const;
  const from = daemon.teams.get(session.team);
  changeSession(daemon, session, { ...run, underDialog: null, ...changes });
  if (session.team !== from.id) afterMove(from, session);
  takeRole(daemon, session);
  daemon.wakes.check(session.id);
}

export function endRun(daemon: Daemon, session: Session): void {
  changeSession(daemon, session, { state: "offline", wakeable: 0, monitor: null, activeAt: Date.now() });
  daemon.wakes.dismiss(session.id, "ended");
  leaveTeam(daemon.teams.get(session.team), session);
}

function leaveTeam(team: Team, session: Session): void {
  takeBackBotMail(team, session);
  team.board.calls.dismiss(session);
  freeReservationsOf(team, session);
}

/** Neither its unread mail nor its doing line follows a session into another team. */
function afterMove(from: Team, session: Session): void {
  from.daemon.sessions.update(session, { briefed: 0, doing: null });
  from.slot.changed();
  leaveTeam(from, session);
}

/** A bot lives on the device where a session last took its role, or the owner last gave it a command. */
export function placeBot(team: Team, bot: string): void {
  if (team.halted || team.roster.bots().some(({ name, device }) => name === bot && device === team.device)) return;
  team.outbox.record({ type: "bot", name: bot });
  team.roster.placeBot(bot, team.device);
  team.slot.changed();
}

/** A bot whose device was removed from the team goes on here, if it has a session or a command here. */
export function adoptBots(team: Team): void {
  const { db, sessions } = team.daemon;
  const housed = team.roster.bots().flatMap(({ principal, name }) => (principal === team.me.principal ? name : []));
  const ours = [...sessions.live(team.id).map(({ bot }) => bot), ...botCommands(db, team.id).map(({ name }) => name)];
  for (const bot of ours) if (bot && !housed.includes(bot)) placeBot(team, bot);
}

export function takeRole(daemon: Daemon, session: Session): void {
  const team = daemon.teams.get(session.team);
  if (session.bot) placeBot(team, session.bot);
  deliverWaiting(team);
  team.board.calls.enlist(session);
}

/** After a binding changed: moves each live session to its folder's team, and returns those that moved. */
export function regroup(daemon: Daemon): Session[] {
  return daemon.sessions.live().filter((session) => {
    const from = daemon.teams.get(session.team);
    const to = daemon.teams.at(session.cwd);
    if (from === to || isRun(session)) return false;
    changeSession(daemon, session, { team: to.id });
    afterMove(from, session);
    takeRole(daemon, session);
    return true;
  });
}

function listens({ wakes }: Daemon, { id, monitorSeenAt }: Session): boolean {
  return wakes.isListening(id) || Date.now() - (monitorSeenAt ?? 0) < LISTENER_GRACE;
}

/** Presence follows the harness's process, whether or not its hooks got to say goodbye. */
export function checkPresence(daemon: Daemon): void {
  for (const session of daemon.sessions.live()) {
    if (isRun(session)) continue;
    const { pid, started, state, probe, activeAt } = session;
    const mustListen = pid === null || harnessCalled(session.harness)?.waitProvesWake;
    if (mustListen && session.wakeable && !listens(daemon, session)) changeSession(daemon, session, { wakeable: 0 });
    if (pid === null) continue;
    if (!isRunning(pid, started)) endRun(daemon, session);
    else if (session.monitor === "live" && !daemon.wakes.hasListener(session.id)) {
      changeSession(daemon, session, { monitor: "unverified", wakeable: 0 });
    } else if (state !== "idle" && probe && harnessCalled(session.harness)?.hasGoneIdle?.(probe, activeAt)) {
      setState(daemon, session, "idle");
    }
  }
}
