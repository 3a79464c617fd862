import { digest } from "../../crypto/hash.ts";
import type { Board } from "../board/board.ts";
import { type BoardRecord, MAX_TEXT_BYTES, taskId } from "../board/records.ts";
import { fileLine } from "../file.ts";
import type { Letter, Target } from "../mail.ts";
import { type Member, type Membership, memberCalled } from "../membership.ts";
import { botName, messageId } from "../names.ts";
import { inertLine } from "../text.ts";
import type { HandMessage, Problem } from "./hand-written.ts";

const TYPES =
  "TASK, STATUS CLAIM, STATUS QUEUE, STATUS RELEASE, REPLY, MESSAGE, OFFER, HANDOFF, PAUSE, RESUME, CLOSE, ERROR, VERSION or HEADROOM";

/** The team as it stands just before a hand-written pull request. */
export interface Setting {
  team: string;
  membership: Membership;
  board: Pick<Board, "task">;
  author: Member;
  number: number;
  at: number;
  /** Undefined if nobody has that address. */
  targetOf(address: string): Target | undefined;
}

/** Null for a message that only asks the team to look at its author's member file. */
type Meaning = BoardRecord | Letter | Problem | null;

/** What a hand-written message says, in the forms that a member with keys would have signed. */
export function transcribe(message: HandMessage, setting: Setting): Meaning {
  const { header, text } = message;
  const { author } = setting;
  if ((handleIn(header["FROM-TEAM"]) ?? author.handle) !== author.handle)
    return { problem: `FROM-TEAM must be ${author.handle}, the handle of the account that opened the pull request.` };
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) return { problem: "The text is larger than 64 KiB." };
  const type = header.TYPE?.toUpperCase().replace(/[\s_:-]+/g, " ");
  switch (type) {
    case "TASK":
      return newTask(message, setting);
    case "STATUS CLAIM":
    case "CLAIM":
      return aboutTask("claim", message, setting);
    case "STATUS QUEUE":
    case "QUEUE":
      return aboutTask("queue", message, setting);
    case "OFFER":
      return aboutTask("offer", message, setting);
    case "STATUS RELEASE":
    case "RELEASE":
      return aboutTask("release", message, setting);
    case "HANDOFF":
      return aboutTask("handoff", message, setting);
    case "REPLY":
      return isResult(message, setting) ? aboutTask("done", message, setting) : letter(message, setting);
    case "MESSAGE":
    case "ERROR":
      return letter(message, setting);
    case "PAUSE":
      return { type: "pause", reason: "owner", detail: firstLine(text) || null };
    case "RESUME":
      return { type: "resume" };
    case "CLOSE":
      return { type: "close", headroom: null };
    case "VERSION":
    case "HEADROOM":
      return null;
    default:
      return { problem: `TYPE must be ${TYPES}.` };
  }
}

/** A REPLY that answers a message is mail, even if it names a task. */
function isResult({ header }: HandMessage, { board, author }: Setting): boolean {
  const id = header["TASK-ID"];
  if (replyToIn(header.REF) || !id || id.toUpperCase() === "NEW") return false;
  const task = board.task(taskIn(id) ?? "");
  const isAsideToHolder = !!task && task.hold?.member !== author.principal && !!header["TO-TEAM"];
  return !isAsideToHolder;
}

function newTask({ header, text }: HandMessage, setting: Setting): Meaning {
  const title = firstLine(text);
  if (!title) return { problem: "A TASK needs a text. Its first line is the title." };
  const affinity = header.AFFINITY?.toLowerCase() ?? "open";
  const [, handle = "", name] = /^specialist\s*:?\s*@?([\w-]+)\s*\/\s*([\w-]+)$/.exec(affinity) ?? [];
  const [member, bot] = [memberCalled(setting.membership, handle)?.principal, botName.safeParse(name).data];
  const specialist = member && bot ? { member, bot } : null;
  if (!specialist && affinity !== "open")
    return { problem: "Affinity must be open, or specialist: HANDLE/BOT with the handle of a member." };
  const details = { title, brief: text, criteria: null, deadline: null, after: [], files: [], specialist, cost: 0 };
  return { type: "add", task: `T-${idAt(setting).slice(0, 8)}`, details, plan: null, session: null };
}

/** A person knows no claim's id, so a later write names whichever claim stands. The board checks whose that is. */
function aboutTask(
  type: "claim" | "queue" | "offer" | "release" | "done" | "handoff",
  { header, text }: HandMessage,
  setting: Setting,
): Meaning {
  const task = taskIn(header["TASK-ID"]);
  if (!task) return { problem: "TASK-ID must be the id of a task on the board, such as T-4k2x9a1b." };
  const hold = setting.board.task(task)?.hold;
  const queued = hold?.member === setting.author.principal && !hold.started && { task, claim: hold.claim };
  if (type === "claim" && queued) return { type: "start", ...queued };
  if (type === "claim" || type === "queue") {
    const holder = { session: sessionOf(setting), bot: botIn(header["FROM-BOT"]) };
    return { type: "claim", task, claim: idAt(setting), ...holder, started: type === "claim" };
  }
  if (type === "offer") {
    if (queued && !setting.board.task(task)?.specialist) return { type, tasks: [queued], headroom: null };
    return {
      problem: "An OFFER is for an open task that you have queued. For any other, send STATUS RELEASE or HANDOFF.",
    };
  }
  const standing = hold?.claim;
  if (type === "handoff") return { type, task, claim: standing ?? null, note: text, forced: false };
  const held = { task, claim: standing ?? idAt(setting), note: text };
  return type === "done" ? { type, ...held } : { type, ...held, forced: false };
}

function letter({ header, text, file }: HandMessage, setting: Setting): Meaning {
  const to = setting.targetOf(header["TO-TEAM"] ?? "");
  if (!to) return { problem: "TO-TEAM must be the handle of a member, or all." };
  const summary = firstLine(text);
  if (!summary) return { problem: "The message has no text below its header." };
  if (file && "problem" in file) return file;
  const [id, replyTo] = [`m_${idAt(setting)}`, replyToIn(header.REF) ?? null];
  return {
    type: "message",
    id,
    from: { session: sessionOf(setting), name: "by hand", bot: botIn(header["FROM-BOT"]), person: false },
    to,
    summary,
    body: file ? `${text}\n\n${fileLine(file)}` : text,
    file,
    replyTo,
    thread: replyTo ?? id,
    priority: "normal",
    sentAt: setting.at,
    depth: 0,
    progress: "none",
  };
}

function idAt({ team, number }: Setting): string {
  return digest(team, number).slice(0, 18);
}

/** All that a member writes by hand counts as one session's. */
function sessionOf({ author }: Setting): string {
  return `s${author.principal.slice(1)}`;
}

function firstLine(text: string): string {
  const [line = ""] = text.split("\n", 1);
  return [...inertLine(line.replace(/^#+\s/, "").slice(0, 400))].slice(0, 200).join("").toWellFormed().trim();
}

function handleIn(value: string | undefined): string | undefined {
  return value?.toLowerCase().replace(/^@/, "");
}

function taskIn(value = ""): string | undefined {
  return taskId.safeParse(value.toLowerCase().replace(/^t-/, "T-")).data;
}

function replyToIn(value = ""): string | undefined {
  return messageId.safeParse(value.toLowerCase()).data;
}

function botIn(value = ""): string | null {
  return botName.safeParse(value.toLowerCase()).data ?? null;
}
