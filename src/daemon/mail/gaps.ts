import type { Forward, Letter } from "../../core/mail.ts";
import { pair } from "../../core/membership.ts";
import { plural } from "../../core/quote.ts";
import type { Team } from "../team/team.ts";
import { resendTo } from "./resend.ts";

/** A hole in the numbering of one device's mail. While it is open, that device's later letters are set aside. */
export interface Gap {
  device: string;
  /** The first number that came after the latest loss. */
  number: number;
  openedAt: number;
}

export interface EarlyMail {
  audience: string;
  mail: Letter | Forward;
}

export function gapOf({ id, daemon }: Team, device: string): Gap | undefined {
  return daemon.db.get("SELECT * FROM gaps WHERE team = ? AND device = ?", id, device);
}

export function openGaps({ id, daemon }: Team): Gap[] {
  return daemon.db.all("SELECT * FROM gaps WHERE team = ?", id);
}

/** A backend that lost their mail may have lost ours too, so both sides send again. */
export function noteGap(team: Team, device: string, number: number, missing: number): void {
  const member = team.memberOf(device);
  const sql = "INSERT INTO gaps VALUES (?, ?, ?3, ?) ON CONFLICT DO UPDATE SET number = ?3";
  team.daemon.db.run(sql, team.id, device, number, Date.now());
  const lost = `${plural(missing, "event")} from ${team.handleOf(member)}`;
  team.alarm(`The ${team.backendNoun} lost or withheld ${lost}, who was asked to send again.`);
  askAgain(team, device);
  resendTo(team, member);
  team.chaser.watch();
}

export function askAgain(team: Team, device: string): void {
  team.outbox.mail(pair(team.me.principal, team.memberOf(device)), { type: "resend" });
}

/** A letter that comes again moves to the end, so after a whole resend they stand in their sender's order. */
export function setAside(team: Team, device: string, { audience, mail }: EarlyMail): void {
  const [author, { id, sentAt }] = mail.type === "forward" ? [mail.author, mail.letter] : [device, mail];
  const values = [team.id, id, device, author, sentAt, audience, JSON.stringify(mail)];
  team.daemon.db.run("INSERT OR REPLACE INTO early VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", ...values);
}

export function dropEarly(team: Team, author: string, message: string): void {
  team.daemon.db.run("DELETE FROM early WHERE team = ? AND id = ? AND author = ?", team.id, message, author);
}

/** Closes a gap, and gives what was set aside. Without a whole resend, only the sender's clock tells its order. */
export function* closeGap({ id, daemon: { db } }: Team, device: string, isFilled: boolean): Generator<EarlyMail> {
  db.run("DELETE FROM gaps WHERE team = ? AND device = ?", id, device);
  const sql = `SELECT number FROM early WHERE team = ? AND device = ? ORDER BY ${isFilled ? "number" : "sentAt, number"}`;
  for (const { number } of db.all<{ number: number }>(sql, id, device)) {
    const row = db.get<{ audience: string; mail: string }>("SELECT * FROM early WHERE number = ?", number);
    db.run("DELETE FROM early WHERE number = ?", number);
    if (row) yield { audience: row.audience, mail: JSON.parse(row.mail) };
  }
}
