import { holdersOf } from "../../core/address.ts";
import { devicesOf } from "../../core/membership.ts";
import { ROUTING_BOT } from "../../core/names.ts";
import { isRun } from "../bots/commands.ts";
import type { Team } from "../team/team.ts";
import { audienceOf, letterOf, type Message } from "./messages.ts";
import { awaitConfirmation } from "./unconfirmed.ts";

/**
 * Mail that waits here for a role goes on to another of the member's devices, once a session there holds that role.
 * With no session anywhere it goes to the device that has a command to start for the bot.
 */
export function forwardWaiting(team: Team): void {
  if (!team.isActive || devicesOf(team.membership, team.me.principal).length < 2) return;
  if (!team.daemon.db.value("SELECT 1 FROM waiting WHERE team = ? LIMIT 1", team.id)) return;
  const elsewhere = holdersOf(team.roster, team.me.principal, ROUTING_BOT).filter(
    ({ device }) => device !== team.device,
  );
  const commands = commandsElsewhere(team);
  const roles = new Set([...elsewhere.flatMap(({ bot }) => [ROUTING_BOT, bot ?? ROUTING_BOT]), ...commands.keys()]);
  const sql = `SELECT messages.* FROM waiting CROSS JOIN messages ON number = message
    WHERE waiting.team = ? AND bot IN (SELECT value FROM json_each(?)) AND toKind = 'bot' ORDER BY message`;
  for (const message of team.daemon.db.all<Message>(sql, team.id, JSON.stringify([...roles]))) {
    const role = message.toName ?? ROUTING_BOT;
    const devices = holdersOf(team.roster, team.me.principal, role)
      .filter(({ id }) => id !== message.fromSession)
      .map(({ device }) => device);
    const next = devices[0] ?? commands.get(role);
    if (next && !devices.includes(team.device)) forward(team, message, next);
  }
}

/** The member's bots that have a command on another device which is online, each with that device. */
function commandsElsewhere({ roster, me, device: here }: Team): Map<string, string> {
  const bots = roster
    .bots()
    .filter(({ principal, device }) => principal === me.principal && device !== here && roster.count(device, "online"))
    .filter(({ name, device }) => roster.sessionsMatching(name).some((run) => run.device === device && isRun(run)));
  return new Map(bots.map(({ name, device }) => [name, device]));
}

function forward(team: Team, message: Message, toDevice: string): void {
  team.daemon.db.run("DELETE FROM waiting WHERE message = ?", message.number);
  noteHop(team, message, toDevice, hopsOf(team, message) + 1);
  sendOn(team, message);
  awaitConfirmation(team, message, "forward");
}

export function hopsOf({ daemon }: Team, { number }: Message): number {
  return daemon.db.value("SELECT hop FROM forwarded WHERE message = ?", number) ?? 0;
}

export function noteHop({ daemon }: Team, message: Message, toDevice: string, hop: number): void {
  daemon.db.run("INSERT OR REPLACE INTO forwarded VALUES (?, ?)", message.number, hop);
  daemon.db.update("messages", "number", message, { toDevice });
}

/** The sender's devices read it too, so that they believe the receipts of the new device. */
export function sendOn(team: Team, message: Message): void {
  team.outbox.mail(audienceOf(message), {
    type: "forward",
    author: message.fromDevice,
    hop: hopsOf(team, message),
    letter: letterOf(team, message),
  });
}
