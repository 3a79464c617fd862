import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import type { Message } from "../daemon/mail/messages.ts";
import type { Scope } from "../daemon/mail/search.ts";
import { withdraw } from "../daemon/mail/withdraw.ts";
import { ownersSessionId } from "../daemon/session/lifecycle.ts";
import type { Call } from "./call.ts";
import { word } from "./fields.ts";
import { inFull, OUTSIDE, viewOf } from "./message-view.ts";
import { operation } from "./operation.ts";

const id = word.describe("a message id");

/** An agent sees only the mail of its own session or bot. The owner sees all. */
export function scopeOf(call: Call): Scope {
  const { team } = call;
  if (call.caller.isOwner) return { team: team.id };
  return { team: team.id, reader: { session: call.session, device: team.device, principal: team.me.principal } };
}

export function requireMessage(call: Call, id: string): Message {
  const message = call.daemon.search.get(scopeOf(call), id);
  if (message) return message;
  throw new BrigadeError("not_found", `You have no message ${quoted(id)} in this team.`, "See: brigade log");
}

/** Once these are printed whole for their recipient, their senders are told. They keep their place in the inbox. */
export function noteShown(call: Call, messages: readonly Message[]): void {
  const { daemon, team, client, caller } = call;
  const reader = caller.isOwner ? ownersSessionId(team) : caller.session?.id;
  const received = messages.filter(({ number }) =>
    daemon.inbox.ofMessage(number).some(({ session, state }) => session === reader && state !== "withdrawn"),
  );
  const report = (): void => {
    for (const { number } of received) team.receipts.report(daemon.messages.at(number), "shown");
  };
  if (received.length > 0) client.whenPrinted((printed) => printed && daemon.background(report));
}

const show = operation({
  name: "message show",
  summary: "Show a message and its true state",
  access: "routine",
  lazy: true,
  input: z.object({ id }),
  arguments: ["id"],
  async run({ id }, call) {
    await call.team.freshen();
    const message = requireMessage(call, id);
    noteShown(call, [message]);
    return viewOf(call.team, message);
  },
  text: (message) => `${inFull(message)}\n${OUTSIDE}`,
});

const withdrawMessage = operation({
  name: "message withdraw",
  summary: "Take back a message that has not been shown",
  access: "routine",
  input: z.object({ id }),
  arguments: ["id"],
  async run({ id }, call) {
    const { team } = call;
    const message = requireMessage(call, id);
    if (message.fromDevice !== team.device || (!call.caller.isOwner && message.fromSession !== call.session.id)) {
      throw new BrigadeError(
        "unauthorized",
        "Only the session that sent a message, or its owner, can withdraw it.",
        "Do it from there.",
      );
    }
    withdraw(team, message, "withdrawn");
    await team.settle();
    return { message_id: id, state: requireMessage(call, id).state };
  },
  text: ({ message_id, state }) =>
    `${message_id} is ${state}. If it was read first, \`brigade message show\` will say shown.`,
});

export const messageOperations = [show, withdrawMessage];
