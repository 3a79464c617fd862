import { formatCursor } from "../../core/page.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import type { Entry, EntryState, Listed } from "./inbox.ts";

/** Kept free in a hook's output for the line that says what is left. */
const TRAILER_LENGTH = 150;
/** More short frames than this never fit one hook. */
const MAX_OFFERED = 25;
const PRECEDENCE = { urgent: 0, normal: 1, quiet: 2 };

/** Mail for a hook to add to the model's context. No other reader gets it until the offer is settled. */
export interface Offer {
  text: string;
  /** Nothing is stored before this: were the hook killed before it printed, the mail must still be unread. */
  settle(printed: boolean): void;
}

/** As many frames as fit `room` characters. */
export function offerMail(daemon: Daemon, session: Session, which: "all" | "urgent", room: number): Offer | undefined {
  const { inbox } = daemon;
  if (!inbox.hasOpen(session.id)) return undefined;
  const unread = inbox.inState(session.id, "unread", MAX_OFFERED);
  const whole: Entry[] = [];
  let left = room - TRAILER_LENGTH;
  for (const { position } of which === "all" ? urgentFirst(unread) : forMidTurn(daemon, unread)) {
    const entry = inbox.at(position);
    if (!entry) continue;
    if (entry.frame.length > left && whole.length === 0) return offerStart(daemon, entry, left);
    if (entry.frame.length > left) break;
    whole.push(entry);
    left -= entry.frame.length + 1;
  }

  const lines = whole.sort((a, b) => a.position - b.position).map(({ frame }) => frame);
  const more = which === "all" ? inbox.unread(session.id) - whole.length : 0;
  if (more > 0) lines.push(`Brigade: ${more} more unread. Read them with: brigade inbox read`);
  return lines.length > 0 ? offer(daemon, lines.join("\n"), whole, "offered") : undefined;
}

function isUrgent({ priority }: Listed): boolean {
  return priority === "urgent";
}

/** Quiet mail takes what room is left. Were it to crowd out the rest, each hookful of it would cost another wake. */
function urgentFirst(unread: Listed[]): Listed[] {
  return unread.toSorted((a, b) => PRECEDENCE[a.priority] - PRECEDENCE[b.priority]);
}

/** Urgent mail brings its sender's earlier mail along, so that "cancel X" does not come before "do X". */
function forMidTurn({ messages }: Daemon, unread: Listed[]): Listed[] {
  if (!unread.some(isUrgent)) return [];
  const senderOf = ({ message }: Listed): string => messages.at(message).fromSession;
  const lastUrgent = new Map(unread.filter(isUrgent).map((entry) => [senderOf(entry), entry.position]));
  return urgentFirst(unread.filter((entry) => entry.position <= (lastUrgent.get(senderOf(entry)) ?? 0)));
}

/** A frame too long for a hook starts there and goes on in pages. It counts as unread until its last page. */
function offerStart(daemon: Daemon, entry: Entry, room: number): Offer {
  const start = entry.frame.slice(0, room).replace(/[\uD800-\uDBFF]$/, "");
  const cursor = formatCursor(entry.session, { position: entry.position, offset: Buffer.byteLength(start) });
  daemon.inbox.update(entry, { paged: 1 });
  const text = `${start}\nBrigade: this message goes on. Read the rest with: brigade inbox read --cursor ${cursor}`;
  return offer(daemon, text, [entry], "begun");
}

function offer({ inbox }: Daemon, text: string, entries: Entry[], state: EntryState): Offer {
  for (const { position } of entries) inbox.claimed.add(position);
  return {
    text,
    settle(printed) {
      for (const entry of entries) {
        inbox.claimed.delete(entry.position);
        if (printed && inbox.at(entry.position)?.state === "unread") inbox.update(entry, { state });
      }
    },
  };
}
