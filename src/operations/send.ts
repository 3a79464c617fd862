import { z } from "zod";
import type { Addressee } from "../core/address.ts";
import type { Standing } from "../core/board/board.ts";
import { channelOf } from "../core/gateway.ts";
import {
  BODY_TOO_LARGE,
  MAX_BODY_BYTES,
  type MessageState,
  messageBody,
  type Priority,
  summary,
} from "../core/mail.ts";
import { activeMembers, WHOLE_TEAM } from "../core/membership.ts";
import { PERSON } from "../core/presence.ts";
import { blockQuoted, quoted } from "../core/quote.ts";
import type { Message } from "../daemon/mail/messages.ts";
import { type Draft, messageIdFor, type Sending, sendMail } from "../daemon/mail/send.ts";
import type { Session } from "../daemon/session/sessions.ts";
import type { Team } from "../daemon/team/team.ts";
import { flag, option, word } from "./fields.ts";
import { permitOutside } from "./gateway-send.ts";
import { recipientOf } from "./message-view.ts";
import { requireMessage } from "./messages.ts";
import { operation } from "./operation.ts";
import { credentialIn } from "./screen.ts";

const input = z
  .object({
    address: word.describe("a session (id, short id or name), a bot (alice/reviewer), a handle, or all"),
    summary: summary.meta({ value: "text", description: "one line of up to 200 characters" }),
    body: messageBody,
    replyTo: option(word, "id", "the message that this answers"),
    key: option(word, "key", "sending again with the same key gives the first message"),
    quiet: flag("deliver without a wake, for a note that needs no answer"),
    urgent: flag("show it at the next tool boundary, even in mid-turn"),
  })
  .refine(({ quiet, urgent }) => !(quiet && urgent), "A message cannot be both quiet and urgent.");

export const sendFields = input.shape;

export interface Sent {
  status: "accepted" | "queued";
  message_id: string;
  /** What the sender should know about the recipient or the link, if anything. */
  note?: string;
  next: string;
}

const SETBACKS: Partial<Record<MessageState, string>> = {
  held: "It is held until its recipient's owner releases it.",
  refused: "It was refused.",
  withdrawn: "It was withdrawn.",
  expired: "It has expired.",
};

export const send = operation({
  name: "send",
  summary: "Send a message",
  access: "routine",
  input,
  arguments: ["address"],
  stdin: { field: "body", what: "The body", limit: MAX_BODY_BYTES, tooLarge: BODY_TOO_LARGE, fileOption: "bodyFile" },
  // It waits for the disk itself. What the relay's answer changes need not be waited for.
  lazy: true,
  async run(input, call): Promise<Sent> {
    const { activeTeam: team, sender } = call;
    const { address, summary, body, replyTo, key } = input;
    const id = messageIdFor(team, sender, key, call.request.id);
    const parent = replyTo ? requireMessage(call, replyTo) : undefined;
    const draft = { id, address, summary, body, priority: priorityOf(input), parent, mayLeaveTeam: true };
    const sending = await sendMail(team, sender, draft, (addressee) => {
      const channel = channelOf(addressee.session?.harness ?? "");
      if (channel) return permitOutside(call, channel, draft);
      const credential = credentialIn(call, [summary, body]);
      const partners = unaskedPartners(team, addressee, parent);
      if (credential || partners.length > 0) call.needsOwner(describe(team, draft, addressee, credential, partners));
    });
    return sentAnswer(team, sender, sending);
  },
  text: ({ status, message_id, note, next }) => [`${status} ${message_id}.`, note, next].filter(Boolean).join(" "),
});

function priorityOf({ quiet, urgent }: z.output<typeof input>): Priority {
  if (quiet) return "quiet";
  return urgent ? "urgent" : "normal";
}

/** The members without keys that a message would reach, other than in answer to their own. */
export function unaskedPartners(team: Team, { principal }: Addressee, parent: Draft["parent"]): string[] {
  return activeMembers(team.membership)
    .filter((member) => member.keyless && member.principal === (principal ?? member.principal))
    .flatMap((member) => (member.principal === parent?.fromPrincipal ? [] : [member.handle]));
}

/** It names the true recipient, since a session's name may have passed to someone else by the time of the approval. */
function describe(
  team: Team,
  { summary, body }: Draft,
  addressee: Addressee,
  credential: string | undefined,
  partners: string[],
): string {
  const where = `${nameOf(team, addressee)} in team ${quoted(team.row.name)}`;
  const what = credential ? `what looks like ${credential}` : "a message";
  const byHand = partners.length > 0 ? ` (without keys: ${partners.join(", ")})` : "";
  return `Send ${what} to ${where}${byHand}\n  Summary: ${quoted(summary)}\n${blockQuoted(body)}`;
}

export function nameOf(team: Team, { target, principal }: Addressee): string {
  const toName = target.kind === "all" ? null : target.name;
  return recipientOf(team, { toKind: target.kind, toPrincipal: principal ?? null, toName });
}

export function sentAnswer(team: Team, sender: Session, sending: Sending): Sent {
  return sending.isAccepted ? accepted(team, sender, sending) : queued(team, sending);
}

function accepted(team: Team, sender: Session, sending: Sending): Sent {
  const { message } = sending;
  return {
    status: "accepted",
    message_id: message.id,
    note: noteOn(team, sending),
    next: nextAfter(team, sender, sending),
  };
}

/** A reply is promised only where one can come, and would wake the sender. */
function nextAfter(team: Team, sender: Session, sending: Sending): string {
  const { message } = sending;
  const advice = "Do not send it again or poll";
  const isInVain = SETBACKS[message.state] || reachesNobody(team, message) || standingOf(team, sending) === "LEFT";
  if (isInVain || message.priority === "quiet") return `${advice}.`;
  return sender.wakeable ? `${advice}: a reply comes by itself.` : `${advice}. To wait for a reply: brigade inbox wait`;
}

function reachesNobody(team: Team, { toKind, state }: Message): boolean {
  return toKind === "all" && state === "accepted" && !team.outbox.hasReaders(WHOLE_TEAM);
}

function queued({ link, outbox, backendNoun }: Team, { message }: Sending): Sent {
  const note = (link.status === "down" ? link.error : outbox.stuck)?.message ?? `The ${backendNoun} is slow.`;
  const next = "It goes out by itself later. Do not send it again or poll.";
  return { status: "queued", message_id: message.id, note, next };
}

/** Of the recipient, where that keeps the message from their agents. */
function standingOf(team: Team, { addressee }: Sending): Standing["status"] | undefined {
  const { principal, session } = addressee ?? {};
  if (!principal || principal === team.me.principal || channelOf(session?.harness ?? "")) return undefined;
  return team.board.store.standing(principal).status;
}

function noteOn(team: Team, sending: Sending): string | undefined {
  const { message, addressee } = sending;
  if (reachesNobody(team, message)) return "No other session is live, so nobody got it.";
  const setback = SETBACKS[message.state];
  if (setback || !addressee || message.toKind === "all") return setback;
  const { session, principal = "" } = addressee;
  if (team.membership.members[principal]?.keyless) return "That member has no keys, and reads it in the forge.";
  const standing = standingOf(team, sending);
  if (standing === "PAUSE") return `${team.handleOf(principal)} is paused: it waits until they resume.`;
  if (standing === "LEFT") return `${team.handleOf(principal)} has closed their part in the team: no agent gets it.`;
  if (!session) return `No session of ${nameOf(team, addressee)} is live: it waits for the next.`;
  if (session.harness === PERSON) return `It goes to ${session.handle} in person.`;
  if (session.state === "offline") return "That session is offline: it waits until that resumes.";
  if (session.wakeable || message.priority === "quiet") return undefined;
  return "That session cannot be woken: it sees this when it next looks.";
}
