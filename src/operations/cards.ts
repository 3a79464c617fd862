import { z } from "zod";
import { quoted } from "../core/quote.ts";
import { timestamp } from "../core/time.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { authorOf } from "../daemon/mail/messages.ts";
import { type Card, capturedOf, headline } from "../daemon/owner/cards.ts";
import type { Call } from "./call.ts";
import { operation } from "./operation.ts";

const MAX_SHOWN = 50;

interface CardView {
  card_id: string;
  operation: string;
  action: string;
  /** The held message or the offered bot that it is about. */
  subject: string | null;
  asked_by: string;
  team: string;
  raised_at: string;
  handling: { message_id: string; from: string; summary: string } | null;
}

const SUBJECT_FIELDS: Record<string, string> = { "message release": "id", "bot import": "bot", "bot apply": "bot" };

function subjectOf(card: Card): string | null {
  const field = SUBJECT_FIELDS[card.operation];
  return field ? ((capturedOf(card).input as Record<string, string>)[field] ?? null) : null;
}

function view(daemon: Daemon, card: Card): CardView {
  const team = daemon.teams.get(card.team);
  const message = card.handling ? daemon.messages.get(team.id, card.handling) : undefined;
  return {
    card_id: card.id,
    operation: card.operation,
    action: card.action,
    subject: subjectOf(card),
    asked_by: card.askedBy,
    team: team.row.name,
    raised_at: timestamp(card.raisedAt),
    handling: message ? { message_id: message.id, from: authorOf(team, message), summary: message.summary } : null,
  };
}

function show({ card_id, action, asked_by, team, raised_at, handling }: CardView): string {
  const cause = handling
    ? `\n  It was handling ${handling.message_id} from ${handling.from}: ${quoted(handling.summary)}`
    : "";
  return `${card_id}  ${action}\n  Asked by ${asked_by}, in team ${quoted(team)}, at ${raised_at}.${cause}`;
}

export function cardText(daemon: Daemon, card: Card): string {
  return show(view(daemon, card));
}

/** An agent sees what it asked for. Agents with no session cannot be told apart, so they see each other's headlines. */
function visibleTo(call: Call): Card[] {
  const { isOwner, session } = call.caller;
  const open = call.daemon.cards.open();
  if (isOwner) return open;
  if (session) return open.filter((card) => card.session === session.id);
  return open
    .filter((card) => card.team === call.team.id && !card.session && capturedOf(card).cwd)
    .map((card) => ({ ...card, action: headline(card.action) }));
}

export const listCards = operation({
  name: "cards",
  summary: "List what waits for the owner",
  access: "routine",
  input: z.object({}),
  run(_, call) {
    const { daemon, caller } = call;
    const notices = (caller.isOwner ? daemon.notices.all() : []).map(({ team, kind, text, at, count }) => ({
      team: daemon.teams.find(team)?.row.name ?? team,
      kind,
      text,
      at: timestamp(at),
      count,
    }));
    return { cards: visibleTo(call).map((card) => view(daemon, card)), notices };
  },
  text({ cards, notices }) {
    const section = (items: string[], gap: string, next: string): string[] =>
      items.length > 0 ? [[...items, next].join(gap)] : [];
    const shown = cards.slice(0, MAX_SHOWN).map(show);
    if (cards.length > MAX_SHOWN) shown.push(`And ${cards.length - MAX_SHOWN} more.`);
    // None is left out, since the next step clears them all.
    const lines = notices.map(
      ({ at, team, text, count }) => `${at} ${quoted(team)}: ${text}${count > 1 ? ` (${count} times)` : ""}`,
    );
    const sections = [
      ...section(shown, "\n\n", "The owner answers with: brigade approve [ID], or brigade decline ID"),
      ...section(lines, "\n", "Once read: brigade notices clear"),
    ];
    return sections.join("\n\n") || "Nothing waits for you.";
  },
});
