import { z } from "zod";
import { fileIndex } from "./file.ts";
import { sessionId } from "./names.ts";

const CHANNEL_NAMES = ["email", "slack"] as const;
export type ChannelName = (typeof CHANNEL_NAMES)[number];
export const MAX_OUTSIDE_FILES = 20;

/** A gateway's harness, and also its address. */
export function gatewayName(channel: ChannelName): string {
  return `gateway-${channel}`;
}

export function channelOf(name: string): ChannelName | undefined {
  return CHANNEL_NAMES.find((channel) => gatewayName(channel) === name);
}

/** The sealed record by which a keeper puts a gateway on their own device. Without a session, it ends the gateway. */
export const grantRecord = z.object({
  type: z.literal("gateway"),
  channel: z.enum(CHANNEL_NAMES),
  session: sessionId.nullable(),
});
export type GrantRecord = z.infer<typeof grantRecord>;

/** What a gateway vouches for about a message that it passes in. */
export const outside = z.object({
  channel: z.enum(CHANNEL_NAMES),
  /** The person's address, which has no space or bracket to hide words in. Null for the gateway's own report. */
  sender: z
    .string()
    .regex(/^[\w.!#$%&'*+/=?^`{|}~@-]{1,254}$/)
    .nullable(),
  authenticated: z.boolean(),
  /** The member whom it is for has written to this person in this thread. */
  invited: z.boolean(),
  /** This person or thread has passed the cap on messages. */
  overCap: z.boolean(),
  files: z.array(fileIndex).max(MAX_OUTSIDE_FILES),
});
export type Outside = z.infer<typeof outside>;

/** Whether it may reach an agent unasked. `isAllowed` is the word of that agent's own owner. */
export function isWelcome({ sender, authenticated, invited, overCap }: Outside, isAllowed: boolean): boolean {
  return sender === null || (authenticated && !overCap && (invited || isAllowed));
}

/** Who wrote, in words that a sender cannot choose. */
export function originOf({ channel, sender, authenticated }: Outside): string {
  if (sender === null) return `the ${channel} gateway`;
  return `${sender} (${channel}, ${authenticated ? "authenticated" : "not authenticated"})`;
}

export interface Form {
  to?: string;
  subject?: string;
  text: string;
  /** Why the body must not be sent as it is. */
  fault?: string;
}

const FORM_LINE = /^(to|subject)[ \t]*:(.*)(?:\r\n|\r|\n|$)/i;
/** As text it would go to the reader, and the message to whoever is being answered. */
const NEARLY_FORM_LINE = /^[^\S\r\n]*(to|subject)[^\S\r\n]*:/i;

/** Splits the `to:` and `subject:` lines off the top of a body. */
export function readForm(body: string): Form {
  const form: Form = { text: body.trimStart() };
  for (let line = FORM_LINE.exec(form.text); line; line = FORM_LINE.exec(form.text)) {
    const field = line[1]?.toLowerCase() === "to" ? "to" : "subject";
    if (form[field] !== undefined) return { ...form, fault: `The body has two \`${field}:\` lines.` };
    form[field] = line[2]?.trim();
    form.text = form.text.slice(line[0].length);
  }
  const stray = NEARLY_FORM_LINE.exec(form.text)?.[1]?.toLowerCase();
  if (stray) return { ...form, fault: `The \`${stray}:\` line is indented, or holds an unusual space or line break.` };
  return { ...form, text: form.text.replace(/^\s*\n/, "") };
}
