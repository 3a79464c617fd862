import { z } from "zod";
import { linkedUsage } from "../linked-usage.ts";
import { botName, instant, line, principalRef, sessionId } from "../names.ts";

/** Members work on each other's tasks only while both run the same one. */
export const PROTOCOL_VERSION = 6;
/** Published beside it. A difference here alone blocks nothing. */
export const SKILLS_VERSION = 1;

export const MAX_TEXT_BYTES = 64 * 1024;
export const MAX_NOTES_BYTES = 8 * 1024;
export const MAX_LINKS = 50;

function text(what: string, bytes: number): z.ZodString {
  return z.string().refine((text) => Buffer.byteLength(text) <= bytes, `${what} is larger than ${bytes / 1024} KiB.`);
}

export const taskId = z.string().regex(/^T-[0-9a-z]{8}$/, "A task's id looks like T-4k2x9a1b.");
export const planId = z.string().regex(/^P-[0-9a-z]{8}$/, "A plan's id looks like P-4k2x9a1b.");
export const taskTitle = line("The title", 200);
export const doneCriteria = line("The done criteria", 1000);
export const planGoal = line("The goal", 300);
export const taskText = text("The text", MAX_TEXT_BYTES);
export const notesText = text("The notes", MAX_NOTES_BYTES);
const percent = z.number().min(0).max(100);

const details = z.object({
  title: taskTitle,
  brief: taskText,
  criteria: doneCriteria.nullable(),
  deadline: instant.nullable(),
  after: z.array(taskId).max(MAX_LINKS),
  files: z.array(z.string().regex(/^\w{1,64}$/)).max(MAX_LINKS),
  specialist: z.object({ member: principalRef, bot: botName }).nullable(),
  /** The share of an allowance that is set aside for it, while it waits for its specialist. */
  cost: percent,
});

/** Every write to a held task names the claim, so one that comes after the task was freed changes nothing. */
const held = { task: taskId, claim: z.string().regex(/^[0-9a-z]{18}$/) };
/** The last reading, or null if there is none. */
const headroom = percent.nullable();
/** The daemon or the owner wrote it, not the session that held the task. */
const forced = z.boolean();
const pauseReason = z.enum(["limit", "loop", "owner", "setup"]);

/** What the board is folded from. Records are sealed for the whole team, and a reader skips a type it does not know. */
export const boardRecord = z.discriminatedUnion("type", [
  z.object({ type: z.literal("add"), task: taskId, details, plan: planId.nullable(), session: sessionId.nullable() }),
  z.object({ type: z.literal("edit"), task: taskId, details: details.partial() }),
  z.object({ type: z.literal("claim"), ...held, session: sessionId, bot: botName.nullable(), started: z.boolean() }),
  z.object({ type: z.literal("start"), ...held }),
  z.object({ type: z.literal("note"), ...held, note: taskText }),
  z.object({ type: z.literal("release"), ...held, note: taskText, forced }),
  z.object({ type: z.literal("done"), ...held, note: taskText }),
  z.object({ type: z.literal("handoff"), task: taskId, claim: held.claim.nullable(), note: taskText, forced }),
  z.object({ type: z.literal("offer"), tasks: z.array(z.object(held)).max(1000), headroom }),
  z.object({ type: z.literal("keep"), task: taskId, until: instant }),
  z.object({ type: z.literal("drop"), task: taskId }),
  z.object({ type: z.literal("reopen"), task: taskId, claim: held.claim.nullable() }),
  z.object({ type: z.literal("pause"), reason: pauseReason, detail: line("The cause", 200).nullable() }),
  z.object({ type: z.literal("resume") }),
  z.object({ type: z.literal("close"), headroom }),
  z.object({
    type: z.literal("plan"),
    plan: planId,
    goal: planGoal,
    budget: z.int().min(0).max(100_000),
    ends: instant,
    carryOn: z.boolean(),
  }),
  z.object({
    type: z.literal("reserve"),
    repository: z.string().max(64),
    paths: z.array(line("A path", 500)).min(1).max(MAX_LINKS),
    session: sessionId,
    task: taskId.nullable(),
  }),
  z.object({ type: z.literal("unreserve"), session: sessionId, paths: z.array(z.string()).max(MAX_LINKS).nullable() }),
  z.object({ type: z.literal("version"), to: principalRef, protocol: z.int().min(0) }),
  z.object({ type: z.literal("notes"), bot: botName, text: notesText }),
]);

export type BoardRecord = z.infer<typeof boardRecord>;
export type RecordOf<Type extends BoardRecord["type"]> = Extract<BoardRecord, { type: Type }>;
export type TaskDetails = z.infer<typeof details>;
export type PauseReason = z.infer<typeof pauseReason>;

/** What a device's slot says of its member's fitness for work. It decides who is woken, never who wins. */
export const workStatus = z.object({
  protocol: z.int().min(0),
  skills: z.int().min(0),
  /** The project address, on a repository. */
  email: z.string().max(254).regex(z.regexes.html5Email).optional().catch(undefined),
  allowance: z
    .discriminatedUnion("level", [
      z.object({ level: z.enum(["unlimited", "unset"]) }),
      z.object({ level: z.literal("unread"), reason: line("The reason", 200) }),
      z.object({ level: z.enum(["ok", "warn", "cap"]), headroom: percent, whole: percent, renewsAt: instant }),
    ])
    // Another protocol may say this in another way, and its version must get through all the same.
    .catch({ level: "unset" }),
  usage: linkedUsage.optional().catch(undefined),
});
export type WorkStatus = z.infer<typeof workStatus>;

/** The protocol's name for a record, as the log shows it. */
export function protocolType(record: BoardRecord): string {
  if (record.type === "pause" && record.reason === "loop") return "ERROR";
  const names: Partial<Record<BoardRecord["type"], string>> = {
    add: "TASK",
    claim: "STATUS CLAIM",
    release: "STATUS RELEASE",
    done: "REPLY",
  };
  return names[record.type] ?? record.type.toUpperCase();
}
