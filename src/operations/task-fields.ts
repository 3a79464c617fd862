import { z } from "zod";
import { MAX_TEXT_BYTES, taskId, taskText } from "../core/board/records.ts";
import type { Action } from "../core/board/runaway.ts";
import { BrigadeError } from "../core/errors.ts";
import { blockQuoted, quoted } from "../core/quote.ts";
import { digest } from "../crypto/hash.ts";
import type { WriteOptions } from "../daemon/board/board.ts";
import type { Call } from "./call.ts";
import { momentOf } from "./moment.ts";
import type { StdinField } from "./operation.ts";

/** In any letter case, and with or without its prefix. */
export function boardId<Schema extends z.ZodString>(prefix: string, schema: Schema): z.ZodType<string, string> {
  const tidy = (text: string): string =>
    `${prefix}-${text
      .trim()
      .toLowerCase()
      .replace(/^[tp]-/, "")}`;
  return z
    .string()
    .transform(tidy)
    .pipe(schema as z.ZodString);
}

export const typedTaskId = boardId("T", taskId).describe("a task's id");

/** A BOM and CRLF are how a file was saved, not part of what it says. */
export const longText = z
  .string()
  .transform((text) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"))
  .pipe(taskText)
  .default("");

export function textOnStdin(field: string, what: string): StdinField {
  const tooLarge = `${what} is larger than 64 KiB. Send the bulk of it with \`brigade file send\`.`;
  return { field, what, limit: MAX_TEXT_BYTES, tooLarge, fileOption: "bodyFile", optional: true };
}

/** The same for a repeat of one request, and different on every machine. */
export function newBoardId(prefix: string, { request, team }: Call): string {
  const number = BigInt(`0x${digest(team.device, request.id).slice(0, 16)}`) % 36n ** 8n;
  return `${prefix}-${number.toString(36).padStart(8, "0")}`;
}

export function onBehalfOf({ request, caller, card }: Call): WriteOptions {
  return { key: [request.id], session: caller.session?.id, byOwner: caller.isOwner || !!card };
}

export function futureMoment(call: Call, typed: string, what: string): number {
  const at = momentOf(call, typed, "future");
  if (at > Date.now()) return at;
  throw new BrigadeError(
    "invalid_input",
    `${what}, ${quoted(typed)}, is in the past.`,
    "Give a time to come, such as: in 3d",
  );
}

/** Other people's text inside a card. */
export function indented(text: string): string {
  return text.trim() ? `\n${blockQuoted(text.trim())}` : "";
}

/** What an owner does in person, or has approved, is no runaway. */
export function countAction({ caller, card, team, request }: Call, kind: Action["kind"], ...subject: unknown[]): void {
  if (!caller.isOwner && !card && request.attempt === 0) team.board.guard.count(kind, ...subject);
}
