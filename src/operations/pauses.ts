import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import { timestamp } from "../core/time.ts";
import { isPausedForSetup } from "../daemon/project-email/setup.ts";
import type { Team } from "../daemon/team/team.ts";
import { linkedMachines } from "../daemon/usage/linked.ts";
import { approveResume, isPausedAtLimit, takeBackResume } from "../daemon/usage/resume.ts";
import type { Call } from "./call.ts";
import { flag, option, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { futureMoment, onBehalfOf } from "./task-fields.ts";

const pause = operation({
  name: "pause",
  summary: "Stop your agents' part in this team. Their mail waits, and their tasks are blocked",
  input: z.object({}),
  describe(_, { activeTeam: team }) {
    if (team.board.standing.status === "LEFT") team.board.requireActive();
    return `Pause ${team.me.handle} in team ${quoted(team.row.name)}`;
  },
  async run(_, { team }) {
    const record = { type: "pause", reason: "owner", detail: null } as const;
    if (team.board.standing.status === "PAUSE") takeBackResume(team, record);
    else team.board.pause(record);
    await team.settle();
    return { team: team.row.name, status: "PAUSE" };
  },
  text: ({ team }) => `You are paused in team ${quoted(team)}. To go on: brigade resume`,
});

/** A limit pauses every shared team, so its end resumes them all. */
function teamsToResume({ daemon, activeTeam: team }: Call): Team[] {
  if (isPausedForSetup(team))
    throw new BrigadeError("paused", "This pause ends when its set-up card is answered.", "See: brigade cards");
  const atLimit = daemon.teams.all().filter(isPausedAtLimit);
  if (atLimit.includes(team) || (team.row.personal && team.board.standing.status === "ACTIVE" && atLimit.length > 0))
    return atLimit;
  if (team.board.standing.status === "PAUSE") return [team];
  team.board.requireActive();
  throw new BrigadeError("conflict", "This member is not paused.", "See: brigade board");
}

function renewalTime(call: Call, at: string | undefined): number {
  if (at) return futureMoment(call, at, "The time");
  const allowance = call.daemon.usage.allowance();
  if ("renewsAt" in allowance) return allowance.renewsAt;
  throw new BrigadeError(
    "conflict",
    "No reading says when the allowance renews.",
    "Name the time: brigade resume --at TIME",
  );
}

/** A machine that is at its cap would pause the member again at once. */
function requireRoom({ daemon }: Call): void {
  for (const session of daemon.sessions.live()) daemon.usage.read(session);
  const wait = "or wait: brigade resume --when-renewed";
  if (daemon.usage.allowance().level === "cap")
    throw new BrigadeError("paused", "Usage is still at the cap.", `Raise it with \`brigade limits set\`, ${wait}`);
  const capped = linkedMachines(daemon).find(
    ({ team, isOnline, work: { allowance } }) =>
      isOnline && team.can.hasLivePresence && allowance.level === "cap" && allowance.renewsAt > Date.now(),
  );
  if (!capped) return;
  const message = `Usage is still at the cap on your machine ${quoted(capped.name)}.`;
  throw new BrigadeError("paused", message, `Approve the new limit there (see \`brigade cards\`), ${wait}`);
}

const resume = operation({
  name: "resume",
  summary: "End a pause, now or when the allowance renews",
  input: z.object({
    whenRenewed: flag("approve one resume ahead, for a pause at a limit that has come or may come"),
    at: option(word, "time", "the same, at this time"),
  }),
  describe({ whenRenewed, at }, call) {
    const { team } = call;
    if (whenRenewed || at) {
      renewalTime(call, at);
      return `Resume once after a pause at a limit, ${at ? `at ${quoted(at)}` : "when the allowance renews"}`;
    }
    teamsToResume(call);
    requireRoom(call);
    return `Resume ${team.me.handle} in team ${quoted(team.row.name)}`;
  },
  async run({ whenRenewed, at }, call) {
    if (whenRenewed || at) {
      const time = renewalTime(call, at);
      const teams = call.daemon.teams.all().filter((team) => team.isActive && !team.row.personal);
      for (const team of teams) approveResume(team, at ? time : undefined);
      return { teams: teams.map(({ row }) => row.name), status: "scheduled", resumes_at: timestamp(time) };
    }
    const teams = teamsToResume(call);
    const written = await Promise.all(teams.map(({ board }) => board.write({ type: "resume" }, onBehalfOf(call))));
    return {
      teams: teams.map(({ row }) => row.name),
      status: written.includes("queued") ? "queued" : "ACTIVE",
      resumes_at: null,
    };
  },
  text({ teams, status, resumes_at }) {
    const where = teams.map(quoted).join(", ") || "no team";
    if (resumes_at)
      return `One pause at a limit in ${where} ends by itself. As things stand, that is at ${resumes_at}.`;
    return status === "queued"
      ? `The pause in ${where} ends when the link is back.`
      : `You are active again in ${where}.`;
  },
});

const close = operation({
  name: "close",
  summary: "End your agents' part in this team for good. Their tasks are freed",
  input: z.object({}),
  async describe(_, { activeTeam: team }) {
    if (team.row.personal)
      throw new BrigadeError("conflict", "The personal team cannot be closed.", "Use: brigade pause");
    await team.board.check({ type: "close", headroom: null });
    return `Close the part of ${team.me.handle} in team ${quoted(team.row.name)}, for good`;
  },
  async run(_, call) {
    const allowance = call.daemon.usage.allowance();
    const written = await call.team.board.write(
      { type: "close", headroom: "headroom" in allowance ? allowance.headroom : null },
      onBehalfOf(call),
    );
    return { team: call.team.row.name, status: written === "queued" ? written : "LEFT" };
  },
  text: ({ team, status }) =>
    `Your part in team ${quoted(team)} ${status === "queued" ? "ends when the link is back" : "is closed"}. To give up its keys too: brigade team leave`,
});

export const pauseOperations = [pause, resume, close];
