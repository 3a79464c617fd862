import { z } from "zod";
import { shortSession } from "../core/names.ts";
import { PERSON } from "../core/presence.ts";
import { quoted } from "../core/quote.ts";
import { table } from "../core/table.ts";
import { SECOND, span, timestamp } from "../core/time.ts";
import { roleOf } from "../daemon/session/brief.ts";
import { monitorOf, monitorStatus } from "../daemon/session/monitor.ts";
import type { Session } from "../daemon/session/sessions.ts";
import { harnessCalled } from "../harness/list.ts";
import { flag } from "./fields.ts";
import { operation } from "./operation.ts";

const MAX_LISTED = 500;

const list = operation({
  name: "sessions",
  summary: "List the team's sessions",
  access: "routine",
  lazy: true,
  input: z.object({ all: flag("offline ones too") }),
  async run({ all }, call) {
    const team = call.activeTeam;
    await team.freshen();
    const { roster } = team;
    const entries = (all ? roster.allSessions() : roster.liveSessions())
      .concat(roster.gateways().filter(({ state }) => all || state !== "offline"))
      .filter((entry) => entry.harness !== PERSON)
      .sort((a, b) => Number(a.state === "offline") - Number(b.state === "offline") || b.activeAt - a.activeAt);
    const listed = entries.slice(0, MAX_LISTED);
    const addressOf = roster.addressesFor(listed);
    const sessions = listed.map((entry) => ({
      session_id: entry.id,
      address: addressOf(entry),
      session_name: entry.name,
      principal_ref: entry.principal,
      handle: entry.handle,
      bot: entry.bot,
      harness: entry.harness,
      repository: entry.repository,
      state: entry.state,
      wakeable: entry.wakeable,
      doing: entry.doing,
      is_self: entry.id === call.caller.session?.id && entry.device === team.device,
    }));
    return {
      team: team.row.name,
      sessions,
      not_listed: entries.length - sessions.length,
      self_reported: ["session_name", "harness", "repository", "doing"],
      age_seconds: team.ageSeconds,
    };
  },
  text({ team, sessions, not_listed, age_seconds }) {
    const rows = sessions.map((session) => [
      session.address,
      roleOf(session) + (session.is_self ? " (you)" : ""),
      session.state === "waiting" ? "waiting for owner" : session.state,
      session.wakeable ? "yes" : "no",
      session.harness,
      ...[session.session_name, session.repository, session.doing].map((claim) => (claim ? quoted(claim) : "-")),
    ]);
    const heading = ["SESSION", "MEMBER", "STATE", "WAKES", "HARNESS", "NAME", "REPOSITORY", "DOING"];
    const lines =
      rows.length > 0
        ? [table(heading, rows), "Quoted text is each session's own claim."]
        : [`No session is live in team ${quoted(team)}. Mail to a member's handle waits for their next one.`];
    if (not_listed > 0) lines.push(`${not_listed} more are not listed.`);
    if (age_seconds !== null)
      lines.push(`The link is down: other machines are shown as of ${span(age_seconds * SECOND)} ago.`);
    return lines.join("\n");
  },
});

function routeOf({ harness, wakeable }: Session, hasMonitor: boolean): string {
  const route = wakeable ? harnessCalled(harness)?.wakeRoute : undefined;
  return route ?? (hasMonitor ? "a monitor or `inbox wait`" : "none: it sees mail when it next looks");
}

const whoami = operation({
  name: "whoami",
  summary: "Show this session, its member and team, and how it is woken",
  access: "routine",
  lazy: true,
  input: z.object({}),
  run(_, { daemon, session, team }) {
    const hasMonitor = daemon.wakes.isListening(session.id);
    const seenAt = hasMonitor ? Date.now() : session.monitorSeenAt;
    const monitor = monitorOf(daemon, session);
    return {
      session_id: session.id,
      address: shortSession(session.id),
      session_name: session.name,
      harness: session.harness,
      bot: session.bot,
      principal_ref: team.me.principal,
      handle: team.me.handle,
      team: team.row.name,
      team_id: team.id,
      delivery_route: routeOf(session, hasMonitor),
      monitor_command: monitor.command,
      monitor_description: monitor.description,
      /** Null unless the model must start the monitor. */
      monitor_state: session.monitor,
      monitor_last_seen: seenAt ? timestamp(seenAt) : null,
    };
  },
  text: (me) =>
    [
      `Session ${me.address} ${quoted(me.session_name)} of ${roleOf(me)}, in team ${quoted(me.team)}.`,
      `Woken by: ${me.delivery_route}. Monitor last seen: ${me.monitor_last_seen ?? "never"}.`,
      `Monitor (${quoted(me.monitor_description)}): ${me.monitor_command}`,
      ...(me.monitor_state ? [monitorStatus(me.monitor_state)] : []),
    ].join("\n"),
});

export const rosterOperations = [list, whoami];
