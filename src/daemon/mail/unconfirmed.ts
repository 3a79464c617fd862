import { type Confirmation, MAIL_LIFETIME } from "../../core/mail.ts";
import { devicesOf } from "../../core/membership.ts";
import type { Team } from "../team/team.ts";
import { audienceOf, type Message } from "./messages.ts";

/**
 * Mail about a message that a device has not said it has. A letter to one recipient shows that in its state. Mail to
 * everyone, a forward and a withdrawal are confirmed by each device that they go to.
 */
export interface Unconfirmed {
  device: string;
  message: number;
  type: Confirmation["type"];
}

const LETTERS = `messages INDEXED BY undelivered
  WHERE team = ?1 AND state IN ('queued', 'accepted') AND fromDevice = ?2 AND toDevice != ?2`;

/** Whoever joins later is not waited for. */
export function awaitConfirmation(team: Team, message: Message, type: Unconfirmed["type"]): void {
  const { membership, daemon } = team;
  for (const { id, member } of devicesOf(membership, audienceOf(message))) {
    if (id !== team.device && !membership.members[member]?.keyless)
      daemon.db.run("INSERT OR REPLACE INTO awaited VALUES (?, ?, ?, ?)", team.id, id, message.number, type);
  }
  team.chaser.watch();
}

export function noteConfirmed({ id, daemon }: Team, { device, message, type }: Unconfirmed): void {
  const sql = "DELETE FROM awaited WHERE team = ? AND device = ? AND message = ? AND type = ?";
  daemon.db.run(sql, id, device, message, type);
}

export function stopAwaiting(team: Team, message: Message): void {
  for (const { id } of devicesOf(team.membership, audienceOf(message)))
    team.daemon.db.run(
      "DELETE FROM awaited WHERE team = ? AND device = ? AND message = ?",
      team.id,
      id,
      message.number,
    );
}

export function stopAwaitingOld({ id, daemon }: Team): void {
  // Mail that expires is withdrawn when it is one lifetime old, and that withdrawal gets another.
  const sql = `DELETE FROM awaited WHERE team = ?1
    AND (SELECT sentAt FROM messages WHERE number = message) < ?2 - ?3 * iif(type = 'withdraw', 2, 1)`;
  daemon.db.run(sql, id, Date.now(), MAIL_LIFETIME);
}

/** All that any of a member's devices may lack, in the order in which it was written. */
export function unconfirmedBy(team: Team, principal: string): Omit<Unconfirmed, "device">[] {
  const devices = JSON.stringify(devicesOf(team.membership, principal).map(({ id }) => id));
  const sql = `SELECT number AS message, 'message' AS type FROM ${LETTERS} AND toPrincipal = ?3
    UNION SELECT message, type FROM awaited WHERE team = ?1 AND device IN (SELECT value FROM json_each(?4)) ORDER BY 1`;
  return team.daemon.db.all(sql, team.id, team.device, principal, devices);
}

/** For each device that owes a confirmation, something whose repeat would show what was lost. */
export function samplesOfUnconfirmed({ id, device, daemon }: Team): Unconfirmed[] {
  const sql = `SELECT toDevice AS device, min(number) AS message, 'message' AS type FROM ${LETTERS} GROUP BY toDevice
    UNION ALL SELECT device, max(message), type FROM awaited WHERE team = ?1 GROUP BY device`;
  return daemon.db.all(sql, id, device);
}
