import { z } from "zod";
import { bundleAnswer, bundleOffer } from "./bundle.ts";
import { fileError, fileIndex } from "./file.ts";
import { outside } from "./gateway.ts";
import { parseJson } from "./json.ts";
import {
  botName,
  deviceId,
  instant,
  line,
  messageId,
  principalRef,
  ROUTING_BOT,
  sessionId,
  sessionName,
} from "./names.ts";
import { branchError, headroomMail, welcomeMail } from "./repo/keeper.ts";
import { DAY } from "./time.ts";

export const MAX_BODY_BYTES = 64 * 1024;
/** How long mail may stay undelivered before its sender's daemon withdraws it. */
export const MAIL_LIFETIME = 30 * DAY;
export const BODY_TOO_LARGE = "The body is larger than 64 KiB. Send it as a file with `brigade file send`.";

export const summary = line("The summary", 200, "Put the rest in the body, or use `brigade file send`.");
export const messageBody = z
  .string()
  .refine((text) => /[^\s\uFEFF]/.test(text), "The body is empty. Give it on stdin or with --body-file.")
  .refine((text) => Buffer.byteLength(text) <= MAX_BODY_BYTES, BODY_TOO_LARGE)
  .refine((text) => text.isWellFormed(), "The body is not valid Unicode.");

const target = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("all") }),
  z.object({ kind: z.literal("session"), device: deviceId, name: sessionId }),
  z.object({ kind: z.literal("bot"), device: deviceId, name: z.union([z.literal(ROUTING_BOT), botName]) }),
]);

export const letter = z.object({
  type: z.literal("message"),
  id: messageId,
  from: z.object({ session: sessionId, name: sessionName, bot: botName.nullable(), person: z.boolean() }),
  to: target,
  summary,
  body: messageBody,
  replyTo: messageId.nullable(),
  thread: messageId,
  priority: z.enum(["quiet", "normal", "urgent"]),
  sentAt: instant,
  /** How many agents' messages in a row led to this one. */
  depth: z.int().min(0),
  progress: z.enum(["none", "edit", "person"]),
  file: fileIndex.optional(),
  /** Only a gateway may set it. */
  outside: outside.optional(),
});

/**
 * A letter for a role, passed from one of its member's devices to another. `author` is the device that wrote it.
 * `hop` counts its moves, so that one which comes again cannot undo a later one.
 */
const forward = z.object({ type: z.literal("forward"), author: deviceId, hop: z.int().min(1), letter });

export const receipt = z.object({
  id: messageId,
  state: z.enum(["held", "delivered", "refused", "shown", "answered"]),
  reason: z.enum(["policy", "declined", "rate", "gone"]).nullable(),
});

/** A device has mail of this type about this message, whatever became of the message there. */
const confirmation = z.object({ id: messageId, type: z.enum(["message", "forward", "withdraw"]) });

const receipts = z.object({
  type: z.literal("receipts"),
  receipts: z.array(receipt),
  confirmed: z.array(confirmation).optional(),
  /** The `count` events before this one were all that this member had not confirmed, in order. */
  resent: z.object({ member: principalRef, count: z.int().min(0) }).optional(),
});

/** What sealed mail can hold. Only a message is ever seen by a model. */
export const mailContent = z.discriminatedUnion("type", [
  letter,
  forward,
  receipts,
  z.object({ type: z.literal("withdraw"), id: messageId, state: z.enum(["withdrawn", "expired"]) }),
  z.object({ type: z.literal("resend") }),
  fileError,
  headroomMail,
  branchError,
  welcomeMail,
  bundleOffer,
  bundleAnswer,
  /** Tells a member without keys why its hand-written pull request does not count. */
  z.object({ type: z.literal("error"), number: z.int(), problem: z.string().max(1000) }),
  z.object({ type: z.literal("loop"), session: sessionId, peer: sessionId, stopped: z.boolean() }),
]);

export type Target = z.infer<typeof target>;
/** A piece that makes no sense spoils none of the others. */
const parcel = z.array(mailContent.optional().catch(undefined));

/** The mail in an event's opened content: one piece, or as many as a parcel states. What is malformed is undefined. */
export function mailIn(text: string, pieces: number | undefined): (MailContent | undefined)[] {
  if (!pieces) return [parseJson(mailContent, text)];
  const list = parseJson(parcel, text);
  return list?.length === pieces ? list : Array(pieces).fill(undefined);
}

export type Letter = z.infer<typeof letter>;
export type Forward = z.infer<typeof forward>;
export type Priority = Letter["priority"];
export type Receipt = z.infer<typeof receipt>;
export type Confirmation = z.infer<typeof confirmation>;
export type ReceiptsMail = z.infer<typeof receipts>;
export type Reason = NonNullable<Receipt["reason"]>;
export type MailContent = z.infer<typeof mailContent>;

export const REASONS: Record<Reason, string> = {
  policy: "the recipient's owner set that rule for such mail",
  declined: "the recipient's owner declined it",
  rate: "it came faster than the recipient's limit allows",
  gone: "the sender or the recipient is no longer in the team",
};

/** A state only ever gives way to a later one, so receipts may come twice or out of order. */
const STATES = [
  "queued",
  "accepted",
  "held",
  "delivered",
  "refused",
  "expired",
  "withdrawn",
  "shown",
  "answered",
] as const;
export type MessageState = (typeof STATES)[number];

export function laterState(one: MessageState, other: MessageState): MessageState {
  return STATES.indexOf(other) > STATES.indexOf(one) ? other : one;
}

/** Whether a member's state for mail to everyone is news. One of their devices may refuse what another has taken. */
export function outranks(state: MessageState, known: MessageState | undefined): boolean {
  if (!known) return true;
  if (state === "refused") return known === "held";
  if (known === "refused") return state !== "held";
  return laterState(known, state) !== known;
}

/** Mail to everyone is as far as its furthest recipient. It is refused only once every one of them has refused it. */
export function broadcastState(states: readonly MessageState[]): MessageState {
  const taken: MessageState[] = states.filter((state) => state !== "refused");
  return taken.length > 0 ? taken.reduce(laterState) : "refused";
}
