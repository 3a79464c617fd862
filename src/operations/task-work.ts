import { z } from "zod";
import type { Hold, Task } from "../core/board/board.ts";
import { speaksFor } from "../core/board/consent.ts";
import { objectionError } from "../core/board/objections.ts";
import type { BoardRecord } from "../core/board/records.ts";
import { BrigadeError } from "../core/errors.ts";
import { shortSession } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { claimNext, claimTask, openTo, requireTask } from "../daemon/board/claims.ts";
import { noteHeldBack } from "../daemon/board/held-back.ts";
import { type TaskInFull, taskInFull, taskText, taskView } from "../daemon/board/view.ts";
import { noteWork } from "../daemon/mail/loops.ts";
import { tellSession } from "../daemon/mail/tell.ts";
import type { Session } from "../daemon/session/sessions.ts";
import type { Call } from "./call.ts";
import { flag, option, word } from "./fields.ts";
import { type Operation, operation } from "./operation.ts";
import { screen } from "./screen.ts";
import { countAction, indented, longText, onBehalfOf, textOnStdin, typedTaskId } from "./task-fields.ts";

const READING_DUE =
  "A usage reading is due, and this harness gives none. If you can see the vendor's figures: brigade usage record --help";

type Won = TaskInFull & { status: "won"; reading_due: boolean };

/** A claim counts towards a runaway once it has won: losing a race is no fault of the loser. */
function won(call: Call, session: Session, task: Task): Won {
  countAction(call, "other", task.id);
  const reading_due = !!task.hold?.started && call.daemon.usage.mustBeTyped(session, "start");
  return { status: "won", ...taskInFull(call.team, task), reading_due };
}

function wonText(task: Won): string {
  const next = task.queued
    ? "It is queued. Finish the task that you have started, then: brigade task next"
    : `When it is finished: brigade task done ${task.task_id} <<'EOF' (the result, then EOF)`;
  return [`Won ${taskText(task)}`, ...(task.reading_due ? [READING_DUE] : []), next].join("\n");
}

function handedTo(call: Call, id: string, task: string): Session {
  const session = call.daemon.sessions.find(id);
  if (session?.team !== call.team.id || session.state === "offline") {
    throw new BrigadeError(
      "not_found",
      `This team has no live session ${quoted(id)} on this machine.`,
      "See: brigade sessions",
    );
  }
  call.needsOwner(`Hand the task ${task} to session ${shortSession(session.id)} ${quoted(session.name)}`);
  return session;
}

const claim = operation({
  name: "task claim",
  summary: "Take a task. The first claim in the log wins",
  access: "routine",
  final: true,
  input: z.object({
    id: typedTaskId,
    queue: flag("hold it for later, without starting it"),
    session: option(word, "id", "for the owner: hand it to this session"),
  }),
  arguments: ["id"],
  async run({ id, queue, session: to }, call) {
    const { activeTeam: team, caller, daemon, request } = call;
    const session = to ? handedTo(call, to, id) : call.mailbox;
    const task = await claimTask(team, session, id, { request: request.id, queue, isHanded: caller.isOwner || !!to });
    if (to)
      tellSession(
        daemon,
        session.id,
        `TASK: ${id} is yours`,
        `Your owner gives you this task: brigade task show ${id}`,
        "normal",
      );
    return won(call, session, task);
  },
  text: wonText,
});

const next = operation({
  name: "task next",
  summary: "Take the best task for this session",
  access: "routine",
  final: true,
  input: z.object({}),
  run: async (_, call) => won(call, call.session, await claimNext(call.activeTeam, call.session, call.request.id)),
  text: wonText,
});

function isHolder(call: Call, hold: Hold | null): hold is Hold {
  const { team, caller, daemon } = call;
  const hand = { member: team.me.principal, device: team.device, session: caller.isOwner ? undefined : call.session };
  return !!hold && speaksFor(hold, hand, daemon.sessions.get(hold.session)?.state === "offline");
}

function recordFor(
  call: Call,
  type: "done" | "release" | "note" | "handoff",
  { id: task, hold, specialist }: Task,
  note: string,
): BoardRecord {
  const { team, caller } = call;
  const forced = caller.isOwner;
  if (type === "handoff" && !hold && specialist?.member === team.me.principal)
    return { type, task, claim: null, note, forced };
  const holder = hold?.member;
  if (!isHolder(call, hold))
    throw objectionError({ objection: "not_holder", about: task, holder }, (member) => team.handleOf(member));
  return type === "done" || type === "note"
    ? { type, task, claim: hold.claim, note }
    : { type, task, claim: hold.claim, note, forced };
}

const ACTIONS = { done: "finish", release: "release", handoff: "release", note: "other" } as const;

function report(type: keyof typeof ACTIONS, summary: string, what: string): Operation {
  const needsText = type === "note" || type === "handoff";
  return operation({
    name: `task ${type}`,
    summary,
    access: "routine",
    input: z.object({
      id: typedTaskId,
      note: longText.refine((text) => !needsText || !!text.trim(), `${what} is empty. Give it on stdin.`),
    }),
    arguments: ["id"],
    stdin: textOnStdin("note", what),
    async run({ id, note }, call) {
      const { activeTeam: team, daemon, mailbox: session } = call;
      const { board } = team;
      let task = await requireTask(team, id);
      const options = onBehalfOf(call);
      let status = board.statusOf(options);
      if (!status) {
        board.requireActive();
        // A claim is answered before it is on this disk, so after a crash only the backend may know of it.
        if (!task.hold && type !== "handoff") task = await team.requireLink().then(() => requireTask(team, id));
        const record = recordFor(call, type, task, note);
        screen(
          call,
          [note],
          (credential) => `Put what looks like ${credential} on the board, in ${id}${indented(note)}`,
        );
        countAction(call, ACTIONS[type], id);
        status = await board.write(record, options);
        if (type === "done") noteWork(daemon, session);
      }
      if (type !== "note") daemon.usage.readAtEnd(session);
      noteHeldBack(team, [session]);
      return {
        status,
        ...taskView(team, board.store.task(id) ?? task),
        reading_due: type !== "note" && daemon.usage.mustBeTyped(session, "end"),
        more_work: type !== "note" && openTo(team, session).some((other) => other.id !== id),
      };
    },
    text({ status, task_id, state, more_work, reading_due }) {
      if (status === "queued")
        return `This is queued for ${task_id}, and goes out by itself. Do not do it again or poll.`;
      if (type === "note") return `Noted on ${task_id}.`;
      const next = more_work ? "There is more to do: brigade task next" : "Nothing else is open for you. Do not poll.";
      return [`${task_id} is ${state}.`, ...(reading_due ? [READING_DUE] : []), next].join(reading_due ? "\n" : " ");
    },
  });
}

export const workerOperations = [
  claim,
  next,
  report("done", "Finish a task that you hold", "The result (with its branch or pull request)"),
  report("release", "Give back a task that you hold", "The last status"),
  report("note", "Record how far you are with a task, for whoever may have to take it over", "The status"),
  report(
    "handoff",
    "Open a specialist task of yours to everyone",
    "The note of files, decisions, status and next steps",
  ),
];
