import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { plural, quoted } from "../core/quote.ts";
import { deliver } from "../daemon/mail/deliver.ts";
import type { Message } from "../daemon/mail/messages.ts";
import { RELEASE_FLOOD, RELEASE_ONE, releaseAction } from "../daemon/owner/held-mail.ts";
import type { Call } from "./call.ts";
import { flag, option, word } from "./fields.ts";
import { operation } from "./operation.ts";

/** Takes those of the messages that are still held out of the owner's questions. A running card's own is one. */
function answered({ daemon, team, card }: Call, messages: readonly Message[]): Message[] {
  return messages.filter(
    (message) => card?.action === releaseAction(team, message) || daemon.held.forget(team, message),
  );
}

function named({ daemon, team }: Call, ids: readonly string[]): Message[] {
  return ids.flatMap((id) => daemon.messages.get(team.id, id) ?? []);
}

function release(call: Call, asked: readonly Message[]): { released: string[] } {
  const { team, card } = call;
  if (!card && asked.length > 0) call.needsOwner(asked.map((message) => releaseAction(team, message)).join("\n"));
  const held = answered(call, asked);
  for (const message of held) deliver(team, message, true);
  return { released: held.map(({ id }) => id) };
}

function refuse(call: Call, ids: readonly string[]): void {
  for (const message of answered(call, named(call, ids))) call.team.receipts.report(message, "refused", "declined");
}

function text({ released }: { released: string[] }): string {
  return `Released ${plural(released.length, "message")}.`;
}

const releaseHeld = operation({
  name: RELEASE_ONE,
  summary: "Deliver held mail",
  // Not a card of an agent's: held mail has its cards already, and an agent must not learn what it says.
  access: "in-person",
  input: z
    .object({ id: word.optional().describe("a held message's id"), all: flag("every held message of this team") })
    .refine(({ id, all }) => !id !== !all, "Give a message id, or --all."),
  arguments: ["id"],
  run({ id }, call) {
    const result = release(call, id ? named(call, [id]) : call.daemon.held.all(call.team));
    if (!id || result.released.length > 0) return result;
    throw new BrigadeError("not_found", `No message ${quoted(id)} is held.`, "See: brigade cards");
  },
  declined: ({ id = "" }, call) => refuse(call, [id]),
  text,
});

/** What a flood's card runs. */
const releaseFlood = operation({
  name: RELEASE_FLOOD,
  summary: "Deliver the named held messages",
  hidden: true,
  access: "in-person",
  input: z.object({ ids: option(z.string(), "ids", "message ids, with commas") }),
  run: ({ ids = "" }, call) => release(call, named(call, ids.split(","))),
  declined: ({ ids = "" }, call) => refuse(call, ids.split(",")),
  text,
});

export const heldMailOperations = [releaseHeld, releaseFlood];
