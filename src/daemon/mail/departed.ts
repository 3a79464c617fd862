import { activeDevice, devicesOf } from "../../core/membership.ts";
import type { Team } from "../team/team.ts";
import { openGaps } from "./gaps.ts";
import { endGap } from "./letters.ts";
import { isReadInForge, type Message, receiptsOf } from "./messages.ts";
import { tellRefused } from "./tell.ts";
import { removeUnread } from "./withdraw.ts";

const UNSHOWN = `SELECT * FROM messages WHERE team = ?1 AND sender != 'brigade'
  AND (toDevice IN (SELECT value FROM json_each(?2)) AND state IN ('queued', 'accepted', 'held', 'delivered')
    OR toKind = 'all' AND receipts ->> ?3 IN ('held', 'delivered'))
  ORDER BY number`;

/** After this member has closed: what waited for a pause to end, or for a session, would wait for good. */
export function settleClose(team: Team): void {
  const sql = `SELECT * FROM messages
    WHERE number IN (SELECT message FROM deferred WHERE team = ?1 UNION SELECT message FROM waiting WHERE team = ?1)`;
  for (const message of team.daemon.db.all<Message>(sql, team.id)) {
    removeUnread(team, message);
    team.receipts.report(message, "refused", "gone");
  }
}

/** After a member lost a device: what no model there has been shown never will be, and its senders are told. */
export function settleDeparture(team: Team, member: string): void {
  const { membership, daemon } = team;
  for (const { device } of openGaps(team)) if (!activeDevice(membership, device)) endGap(team, device, false);
  const gone = Object.values(membership.devices).filter((device) => device.member === member && device.removedAt);
  for (const { id } of gone) daemon.db.run("DELETE FROM awaited WHERE team = ? AND device = ?", team.id, id);

  const hasLeft = devicesOf(membership, member).length === 0;
  const unshown = daemon.db
    .all<Message>(UNSHOWN, team.id, JSON.stringify(gone.map(({ id }) => id)), hasLeft ? member : null)
    .filter((message) => !isReadInForge(team, message))
    // What a removed device's own sessions wrote to each other needs no team.
    .filter(({ fromDevice, toDevice }) => fromDevice !== (toDevice ?? (team.isActive ? "" : team.device)));
  for (const message of unshown) {
    // The removed device keeps its word too.
    if (!team.isActive) removeUnread(team, message);
    if (message.toKind === "all") daemon.messages.setReceipts(message, { ...receiptsOf(message), [member]: "refused" });
    else {
      team.outbox.forget(message.id);
      daemon.messages.setState(message, "refused", "gone");
    }
  }
  tellRefused(team, unshown, member, "gone");
}
