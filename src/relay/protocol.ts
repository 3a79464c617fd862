import { z } from "zod";
import { runningHash } from "../core/event.ts";
import { deviceId, relayId, teamId } from "../core/names.ts";
import { REFUSALS } from "../core/refusals.ts";

export const LINK_PROTOCOL = 1;
export const MAX_FRAME_BYTES = 4 * 1024 * 1024;
/** A batch of events is closed once it holds this many, or this many bytes. */
export const MAX_BATCH_EVENTS = 512;
export const BATCH_BYTES = 256 * 1024;

const count = z.int().min(0);
const events = z.array(z.string()).max(MAX_BATCH_EVENTS);
const refusal = z.enum(REFUSALS).catch("protocol");

export const deviceFrame = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("hello"),
    team: teamId,
    /** The relay takes the first that it knows. A joiner offers its device, then its invite. */
    proofs: z.array(z.object({ device: deviceId, signature: z.string() })).max(2),
    position: count,
    /** For a device that is not ready to keep mail. It does not count as online, and its usual link stays open. */
    logOnly: z.boolean(),
  }),
  z.object({ type: z.literal("append"), ref: count, events }),
  /** Gives a relay the log from position `after` on: with its token for a new team, or as a member for a lost end. */
  z.object({
    type: z.literal("restore"),
    ref: count,
    team: teamId,
    token: z.string().optional(),
    after: count,
    events,
  }),
  z.object({ type: z.literal("ping"), ref: count }),
  /** The last page is on the device's disk. */
  z.object({ type: z.literal("ack") }),
]);

const presence = z.object({ device: deviceId, online: z.boolean(), slot: z.string().optional() });

export const relayFrame = z.discriminatedUnion("type", [
  z.object({ type: z.literal("challenge"), protocol: count, relay: relayId, nonce: z.string().max(200) }),
  /** `hash` is the running hash at the relay's position or the device's, whichever is lower. */
  z.object({ type: z.literal("welcome"), position: count, hash: runningHash }),
  z.object({ type: z.literal("page"), events, presence: z.array(presence), more: z.boolean() }),
  /** The first `accepted` events are on disk. `refusal` is about the next one, and the rest were not looked at. */
  z.object({ type: z.literal("reply"), ref: count, accepted: count, refusal: refusal.optional(), position: count }),
  z.object({ type: z.literal("goodbye"), refusal }),
]);

export type DeviceFrame = z.infer<typeof deviceFrame>;
export type RelayFrame = z.infer<typeof relayFrame>;
export type FrameOf<Type extends (DeviceFrame | RelayFrame)["type"]> = Extract<
  DeviceFrame | RelayFrame,
  { type: Type }
>;

/** One end of a link: a WebSocket, or a pair of function calls inside the daemon. */
export interface Channel {
  send(text: string): void;
  close(): void;
}

export interface ChannelListener {
  message(text: string): void;
  closed(cause: string): void;
}

/** Takes from `next` until it runs dry or the batch is full. */
export function takeBatch<Item>(next: () => Item | undefined, size: (item: Item) => number): Item[] {
  const batch: Item[] = [];
  for (let bytes = 0; bytes < BATCH_BYTES && batch.length < MAX_BATCH_EVENTS; ) {
    const item = next();
    if (item === undefined) break;
    batch.push(item);
    bytes += size(item);
  }
  return batch;
}

export function isFullBatch(events: readonly string[]): boolean {
  const bytes = events.reduce((sum, event) => sum + Buffer.byteLength(event), 0);
  return events.length >= MAX_BATCH_EVENTS || bytes >= BATCH_BYTES;
}
