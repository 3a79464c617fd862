import { z } from "zod";
import { BrigadeError, errorBody } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { type Card, capturedOf } from "../daemon/owner/cards.ts";
import { newRequestId } from "../ipc/protocol.ts";
import { Call } from "./call.ts";
import { cardText } from "./cards.ts";
import { word } from "./fields.ts";
import { type Operation, operation, parseInput, runOperation } from "./operation.ts";

type Lookup = (name: string) => Operation;

export interface Answer {
  card_id: string;
  state: "approved" | "declined" | "failed";
  result?: unknown;
  text: string;
}

/** The call as its asker made it, but at the owner's terminal. */
function revive({ daemon, client, request }: Call, card: Card): Call {
  const { input, cwd = request.cwd, env } = capturedOf(card);
  const caller = { isOwner: false, session: card.session ? daemon.sessions.get(card.session) : undefined };
  const asked = { ...request, id: newRequestId(), cwd, env: { ...request.env, ...env }, stdin: undefined };
  return new Call({ daemon, client, request: asked, caller, operation: card.operation, input, card });
}

async function approveCard(owner: Call, id: string, lookup: Lookup): Promise<Answer> {
  const { cards } = owner.daemon;
  await owner.confirm(cardText(owner.daemon, cards.require(id)));
  // It may have been answered while the owner reached for their passkey.
  const card = cards.require(id);
  const action = lookup(card.operation);
  await cards.begin(card);
  try {
    const result = await runOperation(action, capturedOf(card).input, revive(owner, card));
    cards.close(card, "approved", "It was approved and has been done. Do not run it again.");
    return { card_id: id, state: "approved", result, text: `Approved ${id}.\n${action.text(result)}` };
  } catch (error) {
    cards.close(card, "failed", `It was approved, but failed: ${errorBody(error).message}`);
    throw error;
  }
}

function declineCard(owner: Call, id: string, lookup: Lookup): Answer {
  const { cards } = owner.daemon;
  const card = cards.require(id);
  const action = lookup(card.operation);
  action.declined?.(parseInput(action, capturedOf(card).input), revive(owner, card));
  cards.close(card, "declined", "It was declined. Do not ask again unless your owner says so.");
  return { card_id: id, state: "declined", text: `Declined ${id}.` };
}

/** Neither a card that fails nor Ctrl-C may lose the results so far, one of which may be an invite. */
async function walk(owner: Call, lookup: Lookup): Promise<Answer[]> {
  const { daemon, client } = owner;
  const open = daemon.cards.open();
  if (open.length > 0 && !(await client.ask("terminal", {})).interactive) {
    throw new BrigadeError("usage", "Going through the cards needs a terminal.", "Name one: brigade approve ID");
  }
  const answers: Answer[] = [];
  for (const card of open) {
    if (!daemon.cards.isOpen(card.id)) continue;
    const prompt = `${printable(cardText(daemon, card))}\nApprove this?`;
    const choice = await client.ask("choose", { prompt, choices: ["later", "approve", "decline"] }).catch(() => "stop");
    if (choice === "stop") break;
    if (choice === "later") continue;
    try {
      answers.push(await (choice === "approve" ? approveCard : declineCard)(owner, card.id, lookup));
    } catch (error) {
      const { message, hint } = errorBody(error);
      answers.push({ card_id: card.id, state: "failed", text: `${card.id} failed: ${message} ${hint}` });
    }
  }
  return answers;
}

/** These run other operations, from the list that they are part of, so they are given a way to look into it. */
export function answerOperations(lookup: Lookup): Operation[] {
  const approve = operation({
    name: "approve",
    summary: "Run the action on a card, once",
    access: "in-person",
    input: z.object({ id: word.optional().describe("the card; without it, go through the open ones") }),
    arguments: ["id"],
    run: async ({ id }, call): Promise<Answer | { answers: Answer[] }> =>
      id ? approveCard(call, id, lookup) : { answers: await walk(call, lookup) },
    text(result) {
      const answers = "answers" in result ? result.answers : [result];
      return answers.map(({ text }) => text).join("\n") || "No card was answered.";
    },
  });

  const decline = operation({
    name: "decline",
    summary: "Refuse the action on a card",
    access: "in-person",
    input: z.object({ id: word.describe("the card") }),
    arguments: ["id"],
    run: ({ id }, call) => declineCard(call, id, lookup),
    text: ({ text }) => text,
  });

  return [approve, decline];
}
