import type { Author, Task } from "../../core/board/board.ts";
import { objectionError } from "../../core/board/objections.ts";
import { type BoardRecord, protocolType } from "../../core/board/records.ts";
import type { Rejected } from "../../core/board/rules.ts";
import type { Event } from "../../core/event.ts";
import { plural } from "../../core/quote.ts";
import { timestamp } from "../../core/time.ts";
import { sendKeptResults, settleResult } from "../bots/results.ts";
import { Run } from "../bots/run.ts";
import { alertOfPause } from "../gateway/alerts.ts";
import { deliverDeferred } from "../mail/deliver.ts";
import { settleClose } from "../mail/departed.ts";
import { tellSession } from "../mail/tell.ts";
import type { Team } from "../team/team.ts";
import { forgetResume } from "../usage/resume.ts";
import { deliverResult } from "./reply.ts";
import { freeEndedReservations } from "./reservations.ts";
import { settleLateClaim, settleStrays } from "./strays.ts";
import { heedVersion, heedVersions } from "./versions.ts";

/** A record that has just been folded. */
export interface Folded {
  event: Event;
  author: Author;
  record: BoardRecord;
  /** The task that it names, as it was. */
  before: Task | undefined;
  changed: Task[];
  rejected: Rejected | undefined;
}

/** What a record means for this device's sessions and owner. A model is woken only for work or judgement. */
export function react(team: Team, folded: Folded): void {
  const { board, daemon } = team;
  const { event, author, record, before, changed, rejected } = folded;
  if (author.device === team.device) reactToOwn(team, folded);
  const isOwnersPause = record.type === "pause" && record.reason === "owner" && author.member === team.me.principal;
  if (isOwnersPause && author.device !== team.device) forgetResume(team);
  if (rejected) return;
  const [task] = changed;
  const isSessionsOwn = (record.type === "release" || record.type === "handoff") && !record.forced;
  if (before && task && !isSessionsOwn) tellFormerHolder(team, before, task);
  board.calls.boardChanged(folded);
  board.openings.boardChanged(folded);
  if (record.type === "done" && task) deliverResult(team, event, task);
  if (record.type === "done" && task?.requester.device === team.device) board.guard.noteProgress();
  if (record.type === "close") tellOfStranded(team, author.member, changed);
  if (record.type === "close" && author.member === team.me.principal) settleClose(team);
  if (record.type === "keep" && task?.requester.device === team.device) {
    const text = `${task.id} waits until ${timestamp(record.until)}. Then the allowance of ${team.handleOf(author.member)} renews.`;
    if (task.requester.session) tellSession(daemon, task.requester.session, "A task waits", text, "quiet");
    else daemon.notices.raise(team.id, "team", text);
  }
  if (record.type === "version" && record.to === team.me.principal) heedVersion(team, author.member, record.protocol);
  if (record.type === "pause" && author.member === team.me.principal) alertOfPause(team, record.reason);
  if (record.type === "resume" && author.member === team.me.principal) {
    forgetResume(team);
    board.guard.forget();
    freeEndedReservations(team);
    sendKeptResults(team);
    settleStrays(team);
    heedVersions(team);
    deliverDeferred(team);
    board.calls.startAfresh(true);
  }
}

/** Only the requester's owner can give a task to someone else, so they hear when its specialist leaves. */
export function tellOfStranded(team: Team, member: string, changed: readonly Task[]): void {
  const stranded = changed.filter(
    ({ blockedBy, requester }) => blockedBy === member && requester.device === team.device,
  );
  const [first] = stranded;
  if (!first) return;
  const cause = `${team.handleOf(member)} has left, and was the specialist for ${plural(stranded.length, "task")} of yours.`;
  team.daemon.notices.raise(
    team.id,
    "team",
    `${cause} To open one to all: brigade task edit ${first.id} --specialist none`,
  );
}

function reactToOwn(team: Team, { event, record, rejected }: Folded): void {
  const { board, daemon } = team;
  if (record.type === "pause") board.pauseLogged();
  if (record.type === "done") settleResult(team, record, rejected);
  if (record.type === "claim" && !rejected && !board.awaitedClaims.has(record.claim))
    settleLateClaim(team, record.task);
  const asker = board.marks.take(`asker ${event.id}`);
  if (!asker || !rejected) return;
  const { message, hint } = objectionError(rejected, (member) => team.handleOf(member)).body;
  tellSession(daemon, asker, `Your queued ${protocolType(record)} was refused`, `${message} ${hint}`, "quiet");
}

/** A session that is at work must stop at once. One that is not loses nothing by hearing it later. */
function tellFormerHolder(team: Team, { id, hold, state }: Task, now: Task): void {
  const wasTaken = hold?.device === team.device && now.hold?.claim !== hold.claim && state !== "DONE";
  const session = wasTaken ? team.daemon.sessions.get(hold.session) : undefined;
  if (!session) return;
  const run = Run.of(team, session.id);
  if (run?.bot.work === id) run.stop();
  if (run) return;
  const text = `You no longer hold ${id}. Stop work on it.`;
  tellSession(
    team.daemon,
    session.id,
    `${id} is not yours any more`,
    text,
    session.state === "busy" && hold?.started ? "urgent" : "quiet",
  );
}
