import { foldRecord, foldRevocation } from "../../core/board/fold.ts";
import { type BoardRecord, boardRecord } from "../../core/board/records.ts";
import { type Event, parseEvent } from "../../core/event.ts";
import { grantRecord } from "../../core/gateway.ts";
import { parseJson } from "../../core/json.ts";
import { firstDeviceOf } from "../../core/membership.ts";
import { botRecord } from "../../core/presence.ts";
import { foldGrant } from "../gateway/grants.ts";
import type { Team } from "../team/team.ts";
import { noteActivity } from "./activity.ts";
import { react, tellOfStranded } from "./effects.ts";

/** A long backlog is folded in steps of this many events, so that the daemon goes on answering. */
const STEP = 1000;

/** Folds the next part of the log. A record whose key has not come is waited for, never skipped. */
export function foldSome(team: Team, atHand?: ReadonlyMap<number, Event>): "done" | "more" | "no_key" {
  const { log, row } = team;
  const end = Math.min(log.head.position, row.recordsAt + STEP);
  const history = Math.max(
    Number(team.board.marks.get("refolded") ?? 0),
    log.membership?.devices[team.device]?.addedAt ?? end,
  );
  let position = row.recordsAt;
  for (; position < end; position++) {
    const event = atHand?.get(position + 1) ?? parseEvent(log.eventAt(position + 1) ?? "");
    if (event?.body.kind === "revoke") {
      const changed = foldRevocation(team.board.store, team.membership, event.body.member, position + 1);
      if (position >= history) tellOfStranded(team, event.body.member, changed);
    }
    if (event?.body.kind === "transcript") {
      const record = parseJson(boardRecord, event.body.clear);
      if (record) takeRecord(team, event, firstDeviceOf(event.body.member), record, position + 1, position >= history);
    }
    if (event?.body.kind !== "record") continue;
    if (!team.keyring.canOpen(event.body.content)) break;
    const text = team.keyring.open(event, event.body.content) ?? "";
    const record = parseJson(boardRecord, text);
    if (record) takeRecord(team, event, event.author, record, position + 1, position >= history);
    else foldPlacement(team, event, text, position + 1);
  }
  if (position > row.recordsAt) team.save({ recordsAt: position });
  return position < end ? "no_key" : end < log.head.position ? "more" : "done";
}

/** Where a bot or a gateway lives. */
function foldPlacement(team: Team, { author }: Event, text: string, position: number): void {
  const record = parseJson(botRecord, text);
  if (record) team.roster.placeBot(record.name, author);
  const grant = parseJson(grantRecord, text);
  if (grant) foldGrant(team, author, grant, position);
}

/** What was written before this device came is not news, and sets nothing off. */
function takeRecord(
  team: Team,
  event: Event,
  device: string,
  record: BoardRecord,
  position: number,
  isNews: boolean,
): void {
  const { store } = team.board;
  const { devices } = team.membership;
  const author = { member: devices[device]?.member ?? "", device, position };
  const before = "task" in record && record.task ? store.task(record.task) : undefined;
  const { changed, rejected } = foldRecord(store, author, record);
  noteActivity(team, event, author, record, before ?? changed[0], rejected);
  if (isNews) react(team, { event, author, record, before, changed, rejected });
}
