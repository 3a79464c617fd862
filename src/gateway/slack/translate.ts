import { z } from "zod";
import { BrigadeError } from "../../core/errors.ts";
import { quoted } from "../../core/quote.ts";
import { DAY } from "../../core/time.ts";
import type { Incoming, Outgoing, Port, Thread } from "../channel.ts";

/** Slack cuts a longer text. */
const MAX_CHARACTERS = 40_000;
/** The subtypes that are someone's words. An edit, a deletion or a join is not. */
const SPOKEN = ["thread_broadcast", "file_share", "me_message", "bot_message"];
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

const timestamp = z.string().regex(/^\d+\.\d+$/);

/** A `message` or `app_mention` event, or an entry of a history with its channel added. */
export const post = z.object({
  channel: z.string(),
  ts: timestamp,
  thread_ts: timestamp.optional(),
  subtype: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  text: z.string().default(""),
  reply_count: z.number().default(0),
  latest_reply: timestamp.optional(),
  metadata: z
    .object({ event_payload: z.object({ brigade_id: z.string() }) })
    .optional()
    .catch(undefined),
  files: z.array(z.object({ name: z.string().nullish() })).default([]),
});
export type Post = z.infer<typeof post>;

/** A thread, by its first post. */
export interface Place {
  channel: string;
  ts: string;
}

export function threadAt(place: Place): Thread {
  return { ref: `${place.channel}:${place.ts}`, place };
}

export function placeOf(ref: string): Place {
  const [channel = "", ts = ""] = ref.split(":");
  return { channel, ts };
}

function isDirect({ channel }: Post): boolean {
  return channel.startsWith("D");
}

/** Whether it is the bot's own, or is written to it. */
export function involves(post: Post, self: string): boolean {
  const isMention = [`<@${self}>`, `<@${self}|`].some((mention) => post.text.includes(mention));
  return isDirect(post) || isMention || post.user === self;
}

/** Undefined unless it is a direct message, mentions the bot, or is in a thread that the gateway is part of. */
export function translate(post: Post, self: string, port: Pick<Port, "refs">): Incoming | undefined {
  const { channel, ts, thread_ts: root = ts, subtype, user, bot_id: bot } = post;
  if (user === self || (subtype && !SPOKEN.includes(subtype))) return undefined;
  const thread = threadAt({ channel, ts: root });
  const isInOurThread = (): boolean => root !== ts && port.refs(thread.ref, 0, 1).length > 0;
  if (!involves(post, self) && !isInOurThread()) return undefined;
  // In a direct conversation people answer below the last message, more often than in its thread.
  const latest = isDirect(post) ? port.refs(`${channel}:`, Date.now() - DAY, 1) : [];
  const files = post.files.map(({ name }) => `File ${quoted(name ?? "unnamed")} stays in Slack.`);
  return {
    // The one thing that all copies of a post share. Each has an event id of its own.
    key: `${channel}:${ts}`,
    sender: user ?? bot ?? "",
    authenticated: true,
    automatic: !!bot || user === "USLACKBOT",
    text: [plainText(post.text, self), ...files].join("\n").trim(),
    answers: root === ts ? latest : [thread.ref],
    thread,
  };
}

/** Slack's markup as the person typed it, without the mention that only calls the bot. */
export function plainText(markup: string, self: string): string {
  return markup
    .replace(new RegExp(`^\\s*<@${self}(\\|[^<>]*)?>[\\s,:]*`), "")
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => spelledOut(target, label))
    .replace(/&(amp|lt|gt);/g, (entity) => Object.entries(ENTITIES).find(([, name]) => name === entity)?.[0] ?? entity);
}

/** A link keeps its target, so that a label cannot hide where it leads. */
function spelledOut(target: string, label: string | undefined): string {
  if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
  if (target.startsWith("#")) return label ? `#${label}` : target;
  if (!label || target.startsWith("@")) return target;
  return target.replace(/^(https?:\/\/|mailto:|tel:)/, "") === label ? label : `${label} (${target})`;
}

/** Every mention in Slack's markup starts with `<`, so a text that has none can ping nobody. */
export function escaped(text: string): string {
  return text.replace(/[&<>]/g, (sign) => ENTITIES[sign as keyof typeof ENTITIES]);
}

export function markupOf({ from, subject, text, place }: Outgoing): string {
  const markup = escaped(place ? `*${from}*\n${text}` : `*${from}*: ${subject}\n${text}`);
  if (markup.length <= MAX_CHARACTERS) return markup;
  throw new BrigadeError("invalid_input", `Slack takes ${MAX_CHARACTERS} characters at most.`, "Send it in parts.");
}
