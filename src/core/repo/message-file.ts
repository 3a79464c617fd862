import { sha256 } from "../../crypto/hash.ts";
import { type BoardRecord, boardRecord, protocolType } from "../board/records.ts";
import type { BodyOf, Event, EventBody } from "../event.ts";
import { parseJson } from "../json.ts";
import { type MailContent, mailContent } from "../mail.ts";
import type { Membership } from "../membership.ts";
import { botRecord } from "../presence.ts";
import { timestamp } from "../time.ts";
import { recipientOf } from "./keeper.ts";
import { embed, fenced } from "./markdown.ts";
import { readProtocolMail } from "./protocol-mail.ts";

/** The types that a partner must act on, and so gets a notice of. */
const WAKING =
  /^(TASK|REPLY|STATUS (CLAIM|RELEASE)|PAUSE|RESUME|CLOSE|ERROR|VERSION|AGENT(-UPDATE)?|HEADROOM|OFFER|HANDOFF|MESSAGE)$/;

/** An event as a person reads it in the forge. It is output only: what counts is the event beneath it. */
interface Reading {
  type: string;
  task?: string;
  bot?: string | null;
  to?: string;
  ref?: string | null;
  affinity?: string;
  text?: string;
  /** Its recipient waits for it, whatever its type. */
  isAwaited?: boolean;
}

export interface MessageFile {
  type: string;
  /** A handle, or `all`. */
  to: string;
  isWaking: boolean;
  branch: string;
  path: string;
  title: string;
  page: string;
}

/** The branch's name fixes the bytes that count, whatever is pushed to it later. */
function branchOf(event: string): string {
  return `messages/${sha256(event)}`;
}

export function hashIn(messageBranch: string): string {
  return messageBranch.slice("messages/".length);
}

export function isMessageBranch(branch: string): boolean {
  return /^messages\/[0-9a-f]{64}$/.test(branch);
}

/** Also as a person would name it. A pull request from any other branch may be someone's own work. */
export function isNamedForMessage(branch: string): boolean {
  return /^messages?\//i.test(branch);
}

/** Whether a message's branch holds the event that started this team. */
export function isFirstBranch(branch: string, team: string): boolean {
  return branch.startsWith(`messages/${team.slice(2)}`);
}

export function messageFile(event: Event, team: Membership | undefined): MessageFile {
  const { body, author } = event;
  const handleOf = (member: string | undefined): string => team?.members[member ?? ""]?.handle ?? "unknown";
  const from =
    body.kind === "create" ? body.handle : (team?.invites[author]?.handle ?? handleOf(team?.devices[author]?.member));
  const { type, task, bot, to = "all", ref, affinity, text, isAwaited } = readingOf(event, team, handleOf);
  const header = {
    TYPE: type,
    "TASK-ID": type === "TASK" ? "NEW" : task,
    "FROM-TEAM": from,
    "FROM-BOT": bot,
    "TO-TEAM": to,
    REF: ref,
  };
  const lines = [...Object.entries(header), ...(affinity ? [["Affinity", affinity]] : [])].map(
    ([name, value]) => `${name}: ${value ?? "-"}`,
  );
  const title = [type, task, `from ${from}`, to !== "all" && `to ${to}`].filter(Boolean).join(" ");
  const name = [
    timestamp(event.at).replace(/[-:]/g, ""),
    type.replace(" ", "-"),
    from,
    header["TASK-ID"] ?? "NONE",
  ].join("-");
  return {
    type,
    to,
    isWaking: isAwaited || WAKING.test(type),
    branch: branchOf(event.text),
    path: `messages/${name}.md`,
    title,
    page: `${[fenced(lines.join("\n")), text?.trim() && fenced(text), embed(event.text)].filter(Boolean).join("\n\n")}\n`,
  };
}

type HandleOf = (member: string | undefined) => string;

function readingOf(event: Event, team: Membership | undefined, handleOf: HandleOf): Reading {
  const { body } = event;
  if (body.kind === "transcript") return readTranscript(body, handleOf);
  const clear = "content" in body && "clear" in body.content ? body.content.clear : "";
  const mail = body.kind === "mail" ? parseJson(mailContent, clear) : undefined;
  const to = handleOf(team && recipientOf(team, event));
  const protocol = mail && readProtocolMail(mail, to);
  if (protocol) return { ...protocol, to };
  if (mail) return readMail(mail, (device) => handleOf(team?.devices[device]?.member));
  const record = parseJson(boardRecord, clear);
  if (record)
    return {
      type: protocolType(record),
      task: ("task" in record && record.task) || undefined,
      ...readRecord(record, handleOf),
    };
  const bot = parseJson(botRecord, clear);
  return bot
    ? { type: "BOT", bot: bot.name, text: "This bot now lives on this device." }
    : { type: "MEMBERSHIP", text: readMembership(body, handleOf) };
}

function readTranscript({ number, member, clear, problem }: BodyOf<"transcript">, handleOf: HandleOf): Reading {
  const record = parseJson(boardRecord, clear);
  const counted = clear ? `counts as ${record ? protocolType(record) : "a message"}.` : "is noted.";
  return {
    type: "TRANSCRIPT",
    isAwaited: record?.type === "claim" && !problem,
    task: (record && "task" in record && record.task) || undefined,
    to: handleOf(member),
    ref: `#${number}`,
    text: `Pull request #${number} ${problem ? `does not count. ${problem}` : counted}`,
  };
}

function readMail(mail: MailContent, ownerOf: (device: string) => string): Reading {
  if (mail.type !== "message") return { type: mail.type.toUpperCase(), ref: "id" in mail ? String(mail.id) : null };
  const { id, from, to, replyTo, summary, body } = mail;
  const text = `${summary}\n\n${body}\n\n(To answer this, use REF: ${id})`;
  return {
    type: replyTo ? "REPLY" : "MESSAGE",
    bot: from.bot,
    to: to.kind === "all" ? "all" : ownerOf(to.device),
    ref: replyTo,
    text,
  };
}

function readRecord(record: BoardRecord, handleOf: HandleOf): Omit<Reading, "type"> {
  switch (record.type) {
    case "add": {
      const { title, brief, criteria, deadline, after, specialist } = record.details;
      const terms = [
        criteria && `Done when: ${criteria}`,
        deadline && `Deadline: ${timestamp(deadline)}`,
        after.length > 0 && `Waits for: ${after.join(", ")}`,
      ];
      return {
        to: specialist ? handleOf(specialist.member) : "all",
        ref: record.task,
        affinity: specialist ? `specialist: ${handleOf(specialist.member)}/${specialist.bot}` : "open",
        text: [title, brief.trim(), terms.filter(Boolean).join("\n")].filter(Boolean).join("\n\n"),
      };
    }
    case "claim":
      return { bot: record.bot, text: "I claim this task. The valid claim with the lowest number wins." };
    case "done":
      return { text: record.note || "The task is done." };
    case "release":
    case "handoff":
    case "note":
      return { text: record.note || "The task is free again." };
    case "offer":
      return {
        text: `My headroom is ${record.headroom}%. Claim one of these tasks to take it: ${record.tasks.map(({ task }) => task).join(", ")}.`,
      };
    case "pause":
      return { text: `I am paused. ${record.detail ?? "My owner paused me."}` };
    case "version":
      return { to: handleOf(record.to), text: `I use protocol ${record.protocol}.` };
    case "notes":
      return { bot: record.bot, text: record.text };
    default: {
      const { type: _, ...fields } = record;
      return {
        text: Object.entries(fields)
          .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
          .join("\n"),
      };
    }
  }
}

function readMembership(body: EventBody, handleOf: HandleOf): string {
  switch (body.kind) {
    case "create":
      return `The team ${body.name} starts here.`;
    case "invite":
      return body.link ? "I add another device." : `I invite ${body.handle}.`;
    case "admit":
      return `I admit ${body.handle}, who writes by hand from the account ${body.account.login}.`;
    case "join":
      return "I join the team.";
    case "revoke":
      return `I remove ${body.device ? "a device of " : ""}${handleOf(body.member)}.`;
    case "keeper":
      return `${handleOf(body.member)} is ${body.keeper ? "" : "not "}a keeper.`;
    default:
      return `The change is: ${body.kind}.`;
  }
}
