import { z } from "zod";
import type { WorkStatus } from "../board/records.ts";
import type { FileIndex } from "../file.ts";
import { instant } from "../names.ts";
import { warnLevel } from "../usage.ts";

const MESSAGE_FIELDS = ["TYPE", "TASK-ID", "FROM-TEAM", "FROM-BOT", "TO-TEAM", "REF", "AFFINITY"] as const;
/** What people put in a field that they have no value for. */
const NO_VALUE = /^(-*|[–—]|none|n\/a)$/i;
/** Empty but for layout: a rule, or the line under a table's head. */
const BLANK = /^[\s|:*_=-]*$/;
const COMMENT = /^\s*(#|<!--)/;

type MessageField = (typeof MESSAGE_FIELDS)[number];

export interface HandMessage {
  header: Partial<Record<MessageField, string>>;
  text: string;
  /** The file that was committed with it. */
  file?: FileIndex | Problem;
}

/** Why a hand-written file cannot be used, as a sentence for its author. It never repeats their text. */
export interface Problem {
  problem: string;
}

export interface HandMember {
  work: WorkStatus;
  email: string | undefined;
}

function linesOf(page: string): string[] {
  return page.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

/** `Name: value`, also in a list, in bold, in code marks or as a table's row. The name comes in capitals, with dashes. */
function fieldIn(line: string): { name: string; value: string } | undefined {
  // A heading or a comment may look like a field, and is none.
  const plain = line
    .slice(0, 1000)
    .normalize("NFKC")
    .replace(/[*`\p{Cf}]/gu, "")
    .replace(/[‐‑–]/g, "-");
  const [, name, value = ""] = /^[\s|+-]*([a-z][\w -]{0,30})\s*[:=|](.*)$/i.exec(plain) ?? [];
  if (!name) return undefined;
  const bare = value
    .replace(/\|\s*$/, "")
    .trim()
    .replace(/^["'“‘](.*)["'”’]$/, "$1");
  return {
    name: name
      .trim()
      .toUpperCase()
      .replace(/[\s_-]+/g, "-"),
    value: bare.replace(/\s+/g, " "),
  };
}

function headerFieldIn(line: string): { name: MessageField; value: string } | undefined {
  const field = fieldIn(line);
  const name = MESSAGE_FIELDS.find((each) => each === field?.name);
  return field && name && { name, value: field.value };
}

/** The header is the first run of known fields. What stands above it is a title, and what follows is the text. */
export function readMessageFile(page: string): HandMessage | Problem {
  const lines = linesOf(page);
  const start = lines.findIndex(headerFieldIn);
  if (start < 0) return { problem: "The message has no header. Start it with a line such as TYPE: REPLY." };
  const end = endOfHeader(lines, start);
  const header: HandMessage["header"] = {};
  for (const { name, value } of lines.slice(start, end).flatMap((line) => headerFieldIn(line) ?? [])) {
    if (NO_VALUE.test(value)) continue;
    if ((header[name] ?? value) !== value) return { problem: `The header gives ${name} twice, with different values.` };
    header[name] = value;
  }
  const rest = lines.slice(end);
  const isHeaderFenced = lines.slice(0, end).filter(isFence).length % 2 === 1;
  if (isHeaderFenced && rest.some(isFence)) rest.splice(rest.findIndex(isFence), 1);
  const first = rest.findIndex((line) => !BLANK.test(line));
  return { header, text: first < 0 ? "" : unfenced(rest.slice(first).join("\n").trim()) };
}

/** After a blank line, only a new field in the protocol's own spelling goes on with the header. Any other is text. */
function endOfHeader(lines: string[], start: number): number {
  const seen = new Set<string>();
  let end = start;
  let hasGap = false;
  for (const [offset, line] of lines.slice(start).entries()) {
    const name = headerFieldIn(line)?.name;
    const isText = name
      ? hasGap && (seen.has(name) || !/^\W*([A-Z]{2}|Affinity)/.test(line))
      : !BLANK.test(line) && !COMMENT.test(line) && (hasGap || !fieldIn(line));
    if (isText) break;
    if (name) {
      seen.add(name);
      end = start + offset + 1;
    }
    hasGap = !name && (hasGap || line.trim() === "");
  }
  return end;
}

function isFence(line: string): boolean {
  return /^\s*(```|~~~)/.test(line);
}

/** Brigade's own messages have their text in a fence, and people copy that. */
function unfenced(text: string): string {
  const [first = "", ...rest] = text.split("\n");
  const isWhole = /^`{3,}(text)?$/.test(first) && rest.length > 0 && rest.findIndex(isFence) === rest.length - 1;
  return isWhole ? rest.slice(0, -1).join("\n").trim() : text;
}

export function fieldsIn(page: string): Map<string, string> {
  const fields = linesOf(page).flatMap((line) => fieldIn(line) ?? []);
  return new Map(fields.map(({ name, value }) => [name, value]));
}

/** Only the protocol's version must be there. A figure that is missing counts as not read, never as zero. */
export function readMemberFile(page: string): HandMember | Problem {
  const fields = fieldsIn(page);
  const version = (name: string): number => Number(/^v?(\d{1,6})(\.0+)?$/i.exec(fields.get(name) ?? "")?.[1]);
  const protocol = version("PROTOCOL-VERSION");
  if (Number.isNaN(protocol)) return { problem: "The member file has no line such as protocol_version: 6." };
  const [project, bot] = [fields.get("PROJECT-EMAIL"), fields.get("BOT-EMAIL")];
  const address = (protocol === 3 ? (bot ?? project) : (project ?? bot))?.match(/[\w.+-]+@[\w.-]*\w/)?.[0];
  return {
    work: { protocol, skills: version("SKILLS-VERSION") || 0, allowance: allowanceIn(fields) },
    email: z.email().safeParse(address).data,
  };
}

function allowanceIn(fields: Map<string, string>): WorkStatus["allowance"] {
  if (/^(none|no limits?)$/i.test(fields.get("LIMITS") ?? "")) return { level: "unlimited" };
  const [headroom, whole = headroom] = [percentIn(fields.get("HEADROOM")), percentIn(fields.get("LIMITS"))];
  const renewsAt = utcIn(fields.get("RESETS"));
  if (headroom === undefined || whole === undefined)
    return { level: "unread", reason: "its file has no Headroom such as 40%" };
  if (renewsAt === undefined) return { level: "unread", reason: "its file has no Resets such as 2027-01-09 14:00 UTC" };
  if (headroom === 0) return { level: "cap", headroom, whole, renewsAt };
  return { level: whole - headroom >= warnLevel(whole) ? "warn" : "ok", headroom, whole, renewsAt };
}

function percentIn(text = ""): number | undefined {
  const number = Number(/^(\d{1,3}(?:[.,]\d{1,2})?)\s*(%|$)/.exec(text)?.[1]?.replace(",", "."));
  return number <= 100 ? number : undefined;
}

/** Year first, and in UTC unless it names an offset: any other order is ambiguous. */
function utcIn(text = ""): number | undefined {
  const form = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:Z|UTC|([+-]\d\d:\d\d))?)?$/i;
  const [, day, time = "00:00", offset = "Z"] = form.exec(text) ?? [];
  // Left to itself, `Date.parse` takes 30 February for a day in March.
  if (!z.iso.date().safeParse(day).success) return undefined;
  return instant.safeParse(Date.parse(`${day}T${time}${offset}`)).data;
}
