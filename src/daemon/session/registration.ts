/** Which session a hook's event belongs to. */
import type { HookEvent } from "../../harness/harness.ts";
import { processInfo } from "../../platform/processes.ts";
import type { Daemon } from "../daemon.ts";
import type { Hook } from "./hooks.ts";
import { addSession, beginRun, changeSession, sessionIdFrom } from "./lifecycle.ts";
import type { Session } from "./sessions.ts";

export function running({ daemon, harness, event }: Hook): Session | undefined {
  const session = daemon.sessions.byNativeId(harness.id, event.nativeId);
  return session && isCurrentRun(session, event) ? session : undefined;
}

/** Any event registers its session, so one that began before Brigade was there, or was missed, still joins. */
export function register(hook: Hook): Session | undefined {
  const { daemon, harness, event } = hook;
  const { sessions, teams } = daemon;
  const { nativeId, cwd, pid } = event;
  const known = sessions.byNativeId(harness.id, nativeId);
  if (known && isCurrentRun(known, event)) {
    if (harness.wake) followRoute(daemon, known, event);
    return known;
  }
  const started = processInfo(pid)?.started;
  if (started === undefined) return undefined;

  const session = known ?? beforeClear(hook, started) ?? newSession(hook);
  if (!known) sessions.addNativeId(session, nativeId);
  const monitor = event.wakeable && harness.askForMonitor ? "not_asked" : null;
  const run = { pid, started, cwd, probe: event.probe ?? null, wakeable: Number(event.wakeable && !monitor) };
  beginRun(daemon, session, { ...run, monitor, team: teams.at(cwd).id });
  void daemon.db.synced().catch(() => undefined);
  return session;
}

/** The session that a conversation which Brigade has not seen yet takes over, if it is a cleared context. */
function beforeClear({ daemon: { sessions }, harness, event }: Hook, started: string): Session | undefined {
  const { happening, pid, cwd, attended } = event;
  const inProcess = (): Session[] => sessions.ofProcess(harness.id, pid, started);
  if (happening.kind === "start" && happening.context === "cleared")
    return inProcess().find(({ state }) => state !== "offline");
  if (!harness.clearsByEnding || !attended) return undefined;
  const ended = inProcess().find((session) => session.state === "offline" && session.cwd === cwd);
  // The old conversation can be opened again beside the new one, and must not then speak for this session.
  if (ended) sessions.dropNativeIds(ended);
  return ended;
}

function newSession({ daemon, harness, event }: Hook): Session {
  const id = sessionIdFrom(daemon.teams.personal.id, harness.id, event.nativeId);
  const wasPassedOn = !!daemon.sessions.get(id);
  return addSession(daemon, wasPassedOn ? sessionIdFrom(id, `${Date.now()}`) : id, harness.id, event.cwd);
}

/** The conversation from before a cleared context may end much later, while the session goes on. */
export function isLeftBehind({ harness, event }: Hook, session: Session): boolean {
  return !!harness.wake && event.probe !== session.probe;
}

function isCurrentRun(session: Session, event: HookEvent): boolean {
  return session.state !== "offline" && session.pid === event.pid;
}

/** Where the daemon hands over the hint itself, each event tells afresh whether it can, and to which conversation. */
function followRoute(daemon: Daemon, session: Session, { wakeable, probe }: HookEvent): void {
  if (wakeable === !!session.wakeable && probe === session.probe) return;
  changeSession(daemon, session, { wakeable: Number(wakeable), probe });
}
