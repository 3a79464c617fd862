import { BrigadeError } from "../../core/errors.ts";
import { chunkAt, formatCursor, type Page, type Place, pageOf, parseCursor } from "../../core/page.ts";
import type { Client } from "../client.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import type { Entry, EntryState } from "./inbox.ts";

function markShown(daemon: Daemon, session: string, entry: Pick<Entry, "message">): void {
  const message = daemon.messages.at(entry.message);
  daemon.teams.get(message.team).receipts.report(message, "shown");
  daemon.wakes.answered(session);
}

/** Moves the bookmark past frames that were handed over whole, now that something shows that the model has them. */
export function confirmTaken(daemon: Daemon, session: Session, states: EntryState[], before = Infinity): void {
  if (!daemon.inbox.hasOpen(session.id)) return;
  for (const entry of states.flatMap((state) => daemon.inbox.inState(session.id, state))) {
    if (entry.position >= before) continue;
    if (entry.state === "offered") markShown(daemon, session.id, entry);
    daemon.inbox.close(entry, "passed");
  }
}

/** One page of `inbox read`. The frame counts as read only once the caller has printed its last chunk. */
export function readInbox(daemon: Daemon, session: Session, client: Client, cursor: string | undefined): Page {
  const { inbox } = daemon;
  const place = cursor === undefined ? undefined : placeOf(daemon, session, cursor);
  if (place) confirmTaken(daemon, session, ["read"], place.position);
  const entry = place ? inbox.pageableFrom(session.id, place.position) : bookmark(daemon, session);
  // A cursor names the gap before a frame, not the frame, which its sender may yet withdraw.
  const upTo = (following?: Entry): string =>
    formatCursor(session.id, { position: inbox.lastBefore(session.id, following?.position) + 1, offset: 0 });
  const isFree = (found?: Entry): found is Entry => !!found && !inbox.claimed.has(found.position);
  if (!isFree(entry)) return pageOf(cursor ?? upTo(), true);

  const { position } = entry;
  const { id } = daemon.messages.at(entry.message);
  const { chunk, end } = chunkAt(entry.frame, position === place?.position ? place.offset : 0);
  if (entry.state === "unread") inbox.update(entry, { paged: 1, state: "begun" });
  else if (!entry.paged) inbox.update(entry, { paged: 1 });
  if (!chunk.frame_complete) return pageOf(formatCursor(session.id, { position, offset: end }), false, id, chunk);

  if (entry.state === "begun") {
    client.whenPrinted((printed) => printed && daemon.background(() => markRead(daemon, session, entry)));
  }
  const following = inbox.pageableFrom(session.id, position + 1);
  return pageOf(upTo(following), !isFree(following), id, chunk);
}

function markRead(daemon: Daemon, session: Session, entry: Entry): void {
  if (daemon.inbox.at(entry.position)?.state === "begun") daemon.inbox.update(entry, { state: "read" });
  markShown(daemon, session.id, entry);
}

function placeOf(daemon: Daemon, session: Session, cursor: string): Place {
  const place = parseCursor(session.id, cursor);
  if (place && place.position <= daemon.inbox.lastBefore(session.id) + 1) return place;
  const message = "This cursor is damaged, or belongs to another session.";
  throw new BrigadeError("invalid_input", message, "Copy next_cursor exactly, or start again: brigade inbox read");
}

function bookmark({ inbox }: Daemon, session: Session): Entry | undefined {
  if (!inbox.hasOpen(session.id)) return undefined;
  const open = (["read", "begun", "unread"] as const).flatMap((state) =>
    inbox.inState(session.id, state, inbox.claimed.size + 1),
  );
  return open.length > 0 ? inbox.at(Math.min(...open.map(({ position }) => position))) : undefined;
}
