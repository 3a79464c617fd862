/** How a session's state and mail follow its turns. */
import { DOING_REMINDER } from "../../core/brief.ts";
import type { Happening, HookReply } from "../../harness/harness.ts";
import type { Daemon } from "../daemon.ts";
import { notePerson, noteWork } from "../mail/loops.ts";
import { confirmTaken } from "../mail/pages.ts";
import { needsReminder, withContext } from "./context.ts";
import type { Hook } from "./hooks.ts";
import { setState } from "./lifecycle.ts";
import { monitorRequest, reviewMonitor } from "./monitor.ts";
import type { Session } from "./sessions.ts";

export function react(hook: Hook, session: Session, happening: Happening): HookReply {
  const { daemon } = hook;
  switch (happening.kind) {
    case "start":
      daemon.sessions.update(session, { briefed: 0 });
      return { ...withContext(hook, session, [], "none"), bell: bellOf(daemon, session) };
    case "prompt":
      return onPrompt(hook, session, happening.from);
    case "tool-boundary":
      return onToolBoundary(hook, session, happening.edited);
    case "asks-owner":
      setState(daemon, session, "waiting");
      return {};
    case "turn-end":
      return onTurnEnd(hook, session, happening);
    default:
      return {};
  }
}

function onPrompt(hook: Hook, session: Session, from: "person" | "wake" | "harness"): HookReply {
  const { daemon, event } = hook;
  // Nothing showed that the model got what the last turn was offered. A person may have just interrupted that turn.
  if (session.state === "idle" || from === "person") daemon.inbox.unreadAgain(session.id, ["offered"]);
  if (from === "wake" && !daemon.wakes.newestWorthATurn(session))
    return session.state === "idle" ? { needless: true } : {};
  setState(daemon, session, "busy");
  // A headless run's prompt may come from a script, which proves no person.
  const byPerson = from === "person" && (event.attended ?? event.wakeable);
  if (byPerson) notePerson(daemon, session);
  const reminds = byPerson && !event.mute && needsReminder(daemon, session);
  const notes = reminds ? [DOING_REMINDER] : [];
  // Asking now saves a round. The end of the turn asks again if no monitor has come of it.
  const request = monitorRequest(daemon, hook.harness, session);
  return withContext(hook, session, request ? [...notes, request] : notes, "all");
}

function onToolBoundary(hook: Hook, session: Session, edited: boolean): HookReply {
  const { daemon, harness } = hook;
  setState(daemon, session, "busy");
  confirmTaken(daemon, session, ["offered"]);
  if (edited) noteWork(daemon, session);
  const reminds = edited && harness.mutePrompts && session.briefed && needsReminder(daemon, session);
  return withContext(hook, session, reminds ? [DOING_REMINDER] : [], "urgent");
}

function onTurnEnd(hook: Hook, session: Session, happening: Happening & { kind: "turn-end" }): HookReply {
  const { daemon } = hook;
  if (happening.normal) confirmTaken(daemon, session, ["offered", "read"]);
  else daemon.inbox.unreadAgain(session.id, ["offered"]);
  if (happening.refused) daemon.usage.vendorRefused();
  else daemon.usage.readUnderLimits(session);
  reviewMonitor(daemon, session, happening.monitors ?? []);
  const reply = happening.canGoOn ? lastWord(hook, session) : {};
  setState(daemon, session, reply.context ? "busy" : "idle");
  return reply;
}

/** A session that nothing would wake is asked for its monitor, once, or else gets its mail before it falls idle. */
function lastWord(hook: Hook, session: Session): HookReply {
  const { daemon, harness } = hook;
  const request = monitorRequest(daemon, harness, session);
  if (request) {
    daemon.sessions.update(session, { monitor: "asked" });
    return withContext(hook, session, [request], "none");
  }
  return !session.wakeable && daemon.wakes.spendOnTurnEnd(session) ? withContext(hook, session, [], "all") : {};
}

/** A subagent gets no mail, but its dialogs hold up its session and its edits are that session's work. */
export function noteSubagent(daemon: Daemon, session: Session, happening: Happening): void {
  const { state, underDialog } = session;
  if (happening.kind === "asks-owner" && state !== "waiting") {
    setState(daemon, session, "waiting");
    daemon.sessions.update(session, { underDialog: state });
  }
  if (happening.kind !== "tool-boundary") return;
  if (underDialog) setState(daemon, session, underDialog);
  if (happening.edited) noteWork(daemon, session);
}

export function bellOf(daemon: Daemon, session: Session): string | undefined {
  return session.wakeable ? daemon.wakes.bell(session.id) : undefined;
}
