import { addressOf, type Bot, type Directory } from "../../core/address.ts";
import type { WorkStatus } from "../../core/board/records.ts";
import { channelOf } from "../../core/gateway.ts";
import type { Letter } from "../../core/mail.ts";
import { activeDevice, devicesOf, type Membership } from "../../core/membership.ts";
import { shortSession } from "../../core/names.ts";
import { PERSON, type RosterEntry, type SessionClaim, type SlotContent } from "../../core/presence.ts";
import type { Database } from "../../sqlite/database.ts";
import { gatewaysOf } from "../gateway/grants.ts";
import { claimOf } from "../session/sessions.ts";
import type { Team } from "./team.ts";

type PeerRow = Omit<SessionClaim, "wakeable"> & { device: string; wakeable: number; online: number | null };
type OwnRow = Omit<PeerRow, "device" | "online">;
type Counter = "sent" | "received" | "mailedAt" | "slotNumber" | "online" | "parcels";

const OWN = "SELECT id, name, harness, repository, bot, state, wakeable, doing, activeAt FROM sessions";
const PEERS = "SELECT peers.*, online FROM peers LEFT JOIN devices ON devices.team = ?1 AND devices.id = peers.device";

const STARTS_ALIKE = "team = ?1 AND id BETWEEN short.value AND short.value || '~'";
/** Which of some short ids begin the ids of several sessions. */
const SHARED_SHORT_IDS = `SELECT value FROM json_each(?2) AS short
  WHERE (SELECT count(*) FROM sessions WHERE ${STARTS_ALIKE}) + (SELECT count(*) FROM peers WHERE ${STARTS_ALIKE}) > 1`;

/** Who and what is in a team: this device's sessions, and what the other devices have said of theirs. */
export class Roster implements Directory {
  readonly #db: Database;

  constructor(private readonly team: Team) {
    this.#db = team.daemon.db;
  }

  get membership(): Membership {
    return this.team.membership;
  }

  liveSessions(): RosterEntry[] {
    const { id } = this.team;
    return this.#entries(
      this.#db.all(`${OWN} INDEXED BY liveSessions WHERE team = ? AND state != 'offline'`, id),
      this.#db.all(`${PEERS} WHERE peers.team = ?1 AND state != 'offline' AND online`, id),
    );
  }

  allSessions(): RosterEntry[] {
    const { id } = this.team;
    const own = this.#db.all<OwnRow>(`${OWN} WHERE team = ?`, id);
    return this.#entries(own, this.#db.all(`${PEERS} WHERE peers.team = ?1`, id));
  }

  sessionsMatching(text: string): RosterEntry[] {
    const isId = /^s_[0-9a-z]{6,16}$/i.test(text);
    const where = (table: string): string =>
      `WHERE ${table}.team = ?1 AND ${isId ? `${table}.id BETWEEN ?2 AND ?2 || '~'` : "name = ?2 COLLATE NOCASE"}`;
    const bindings = [this.team.id, isId ? text.toLowerCase() : text];
    return this.#entries(
      this.#db.all(`${OWN} ${where("sessions")}`, ...bindings),
      this.#db.all(`${PEERS} ${where("peers")}`, ...bindings),
    );
  }

  gateways(): RosterEntry[] {
    return gatewaysOf(this.team);
  }

  /** Gives the shortest address of any of these sessions. One query finds the few whose short id will not do. */
  addressesFor(sessions: readonly RosterEntry[]): (session: RosterEntry) => string {
    const shortIds = JSON.stringify(sessions.map(({ id }) => shortSession(id)));
    const rows = this.#db.all<{ value: string }>(SHARED_SHORT_IDS, this.team.id, shortIds);
    const shared = new Set(rows.map(({ value }) => value));
    return (session) => {
      if (channelOf(session.harness)) return session.harness;
      const short = shortSession(session.id);
      return shared.has(short) ? addressOf(session, this.sessionsMatching(short)) : short;
    };
  }

  bots(): Bot[] {
    const bots = this.#db.all<Bot>("SELECT principal, name, device FROM bots WHERE team = ?", this.team.id);
    return bots.filter((bot) => activeDevice(this.membership, bot.device));
  }

  placeBot(name: string, device: string): void {
    const principal = this.membership.devices[device]?.member ?? "";
    this.#db.run("INSERT OR REPLACE INTO bots VALUES (?, ?, ?, ?)", this.team.id, principal, name, device);
  }

  /** From whichever of the member's devices is online, or spoke last. */
  workStatus(member: string): WorkStatus | undefined {
    const devices = JSON.stringify(devicesOf(this.membership, member).map(({ id }) => id));
    const sql = `SELECT work FROM devices WHERE team = ? AND id IN (SELECT value FROM json_each(?)) AND work IS NOT NULL
      ORDER BY online DESC, slotNumber DESC LIMIT 1`;
    const text = this.#db.value<string>(sql, this.team.id, devices);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** The project address in a member's file. Of several devices, only one may have set it. */
  emailOf(member: string): string | undefined {
    const devices = JSON.stringify(devicesOf(this.membership, member).map(({ id }) => id));
    const sql = `SELECT lower(work ->> '$.email') AS email FROM devices
      WHERE team = ? AND id IN (SELECT value FROM json_each(?)) AND email IS NOT NULL ORDER BY slotNumber DESC LIMIT 1`;
    return this.#db.value(sql, this.team.id, devices);
  }

  machine(device: string): string | undefined {
    return this.#db.value("SELECT machine FROM devices WHERE team = ? AND id = ?", this.team.id, device);
  }

  count(device: string, counter: Counter): number {
    return this.#db.value(`SELECT ${counter} FROM devices WHERE team = ? AND id = ?`, this.team.id, device) ?? 0;
  }

  setCount(device: string, counter: Counter, value: number): void {
    const sql = `INSERT INTO devices (team, id, ${counter}) VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET ${counter} = ?3`;
    this.#db.run(sql, this.team.id, device, value);
  }

  setOnline(device: string, online: boolean): void {
    if (this.count(device, "online") !== Number(online)) this.setCount(device, "online", Number(online));
  }

  applySlot(device: string, number: number, { machine, sessions, work, parcels = false }: SlotContent): void {
    const { id: team } = this.team;
    this.setCount(device, "slotNumber", number);
    const sql = "UPDATE devices SET machine = ?, work = ?, parcels = ? WHERE team = ? AND id = ?";
    this.#db.run(sql, machine, JSON.stringify(work), Number(parcels), team, device);
    this.#db.run(
      "UPDATE peers SET state = 'offline' WHERE team = ? AND device = ? AND state != 'offline'",
      team,
      device,
    );
    for (const { id, name, harness: claimed, repository, bot, state, wakeable, doing, activeAt } of sessions) {
      // Only a keeper's grant makes a gateway.
      const harness = claimed.startsWith("gateway") ? "unknown" : claimed;
      const values = [team, id, device, name, harness, repository, bot, state, Number(wakeable), doing, activeAt];
      this.#db.run("INSERT OR REPLACE INTO peers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", ...values);
    }
  }

  /** Makes a sender's session a working address, even if no slot ever lists it. */
  noteSender(device: string, { from, sentAt, outside }: Letter): void {
    if (outside) return;
    const sql = "INSERT OR IGNORE INTO peers VALUES (?, ?, ?, ?, ?, NULL, ?, 'offline', 0, NULL, ?)";
    this.#db.run(
      sql,
      this.team.id,
      from.session,
      device,
      from.name,
      from.person ? PERSON : "unknown",
      from.bot,
      sentAt,
    );
  }

  #entries(own: OwnRow[], peers: PeerRow[]): RosterEntry[] {
    const { team, membership } = this;
    const { principal, handle } = team.me;
    const entries = own.map((session) => Object.assign(claimOf(session), { device: team.device, principal, handle }));
    for (const peer of peers) {
      const principal = activeDevice(membership, peer.device)?.member;
      if (!principal) continue;
      const claim = claimOf({ ...peer, state: peer.online ? peer.state : "offline" });
      entries.push(Object.assign(claim, { device: peer.device, principal, handle: team.handleOf(principal) }));
    }
    return entries;
  }
}
