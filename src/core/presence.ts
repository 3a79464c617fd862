import { z } from "zod";
import { type BoardRecord, workStatus } from "./board/records.ts";
import type { GrantRecord } from "./gateway.ts";
import { receipt } from "./mail.ts";
import { botName, doingLine, instant, sessionId, sessionName } from "./names.ts";

/** A slot lists a device's live sessions, then its most recent offline ones, up to this many. */
export const MAX_LISTED_SESSIONS = 500;

export const MAX_SLOT_RECEIPTS = 1000;

/** What a session says of itself. None of it is verified. */
const sessionClaim = z.object({
  id: sessionId,
  name: sessionName,
  harness: z.string().regex(/^[a-z][a-z0-9-]{0,31}$/),
  repository: sessionName.nullable(),
  bot: botName.nullable(),
  state: z.enum(["busy", "idle", "waiting", "offline"]),
  wakeable: z.boolean(),
  doing: doingLine.nullable(),
  activeAt: instant,
});

export const slotContent = z.object({
  machine: sessionName,
  work: workStatus,
  receipts: z.array(receipt).max(MAX_SLOT_RECEIPTS),
  sessions: z.array(sessionClaim).max(MAX_LISTED_SESSIONS),
  /** This device reads several pieces of mail in one event. */
  parcels: z.boolean().optional(),
});

/** The sealed record that says which device a bot lives on: its author's. */
export const botRecord = z.object({ type: z.literal("bot"), name: botName });

export type SessionClaim = z.infer<typeof sessionClaim>;
export type SessionState = SessionClaim["state"];
export type SlotContent = z.infer<typeof slotContent>;
export type RecordContent = z.infer<typeof botRecord> | GrantRecord | BoardRecord;

/** A session's claim, with the device and member that verifiably made it. */
export interface RosterEntry extends SessionClaim {
  device: string;
  principal: string;
  handle: string;
}

/** The harness of the session through which an owner writes in person. It has no model and is on no roster. */
export const PERSON = "person";
