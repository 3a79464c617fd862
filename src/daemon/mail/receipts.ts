import { type Confirmation, MAIL_LIFETIME, type MessageState, type Reason, type Receipt } from "../../core/mail.ts";
import { pair } from "../../core/membership.ts";
import { MAX_SLOT_RECEIPTS } from "../../core/presence.ts";
import type { Team } from "../team/team.ts";
import { type Message, receiptsOf } from "./messages.ts";
import { tellRefused } from "./tell.ts";
import { noteConfirmed } from "./unconfirmed.ts";

/** Receipts from this long go out as one event. */
const GATHER_MS = 40;
const MAX_PER_EVENT = 2000;
/** How far back a device that missed some of our mail is told the states again. */
const MAX_REPEATED = 2000;

/** Keeps a message's sender told of its true state. A receipt wakes nobody. */
export class Receipts {
  /** If a crash loses these, their mail only comes again. */
  readonly #confirmed: (Confirmation & { principal: string })[] = [];
  #timer: Timer | undefined;

  constructor(private readonly team: Team) {}

  /** What became of a message on this device. */
  report(message: Message, state: Receipt["state"], reason: Reason | null = null): void {
    if (this.apply(message, this.team.me.principal, state, reason)) this.#owe(message, state, reason);
  }

  /** A message came again, so its sender never heard what became of it. */
  repeat(message: Message): void {
    const state = message.toKind === "all" ? receiptsOf(message)[this.team.me.principal] : message.state;
    if (isReceipt(state)) this.#owe(message, state, message.reason);
  }

  /** A device missed some of our mail, which may have been receipts. */
  repeatLatest(device: string): void {
    const { id, daemon } = this.team;
    const sql = `SELECT number FROM (SELECT * FROM messages ORDER BY number DESC LIMIT ${MAX_REPEATED})
      WHERE team = ? AND fromDevice = ? AND (toDevice = ? OR toKind = 'all')`;
    for (const { number } of daemon.db.all<{ number: number }>(sql, id, device, this.team.device))
      this.repeat(daemon.messages.at(number));
  }

  /** Tells a member's devices that this one has some mail of theirs. Not where that would cost a pull request. */
  confirm(principal: string, confirmation: Confirmation): void {
    if (!this.team.can.hasLivePresence) return;
    this.#confirmed.push({ ...confirmation, principal });
    this.sendSoon();
  }

  /** What became of a message at one of its recipients. False if that is no news. */
  apply(message: Message, recipient: string, state: Receipt["state"], reason: Reason | null): boolean {
    if (!this.team.daemon.messages.advance(message, recipient, state, reason)) return false;
    if (state === "refused") tellRefused(this.team, [message], recipient, reason ?? "policy");
    return true;
  }

  /** Receipts from a device count only for mail that was for it. */
  take(device: string, receipts: readonly Receipt[], confirmed: readonly Confirmation[] = []): void {
    const { team } = this;
    for (const { id, state, reason } of receipts) {
      const message = team.daemon.messages.get(team.id, id);
      if (message?.toKind === "all") noteConfirmed(team, { device, message: message.number, type: "message" });
      if (message?.toKind === "all" || message?.toDevice === device)
        this.apply(message, team.memberOf(device), state, reason);
    }
    for (const { id, type } of confirmed) {
      const message = team.daemon.messages.get(team.id, id);
      if (message) noteConfirmed(team, { device, message: message.number, type });
    }
  }

  /** Where every event is one that people read, receipts ride in the slot, which lists the latest. Older ones go. */
  forSlot(): Receipt[] {
    const { id, can, daemon } = this.team;
    if (can.hasLivePresence) return [];
    const latest = `FROM receiptsDue AS due CROSS JOIN messages USING (team, id)
      WHERE team = ?1 AND sentAt > ?2 ORDER BY number DESC LIMIT ${MAX_SLOT_RECEIPTS}`;
    const values = [id, Date.now() - MAIL_LIFETIME];
    daemon.db.run(`DELETE FROM receiptsDue WHERE team = ?1 AND id NOT IN (SELECT due.id ${latest})`, ...values);
    return daemon.db.all(`SELECT due.id, due.state, due.reason ${latest}`, ...values);
  }

  sendSoon(): void {
    if (!this.team.can.hasLivePresence) {
      this.team.slot.changed();
      return;
    }
    this.#timer ??= this.team.daemon.after(GATHER_MS, () => this.#send());
  }

  #owe(message: Message, state: Receipt["state"], reason: Reason | null): void {
    const { team } = this;
    if (!team.outbox.hasReaders(pair(team.me.principal, message.fromPrincipal)) || message.sender === "brigade") return;
    const values = [team.id, message.fromPrincipal, message.id, state, reason];
    team.daemon.db.run("INSERT OR REPLACE INTO receiptsDue VALUES (?, ?, ?, ?, ?)", ...values);
    this.sendSoon();
  }

  #send(): void {
    const { team } = this;
    const { db } = team.daemon;
    this.#timer = undefined;
    const due = db.all<Receipt & { principal: string }>("SELECT * FROM receiptsDue WHERE team = ?", team.id);
    if (due.length > 0) db.run("DELETE FROM receiptsDue WHERE team = ?", team.id);
    for (const [principal, rows] of Map.groupBy([...due, ...this.#confirmed.splice(0)], (row) => row.principal)) {
      while (rows.length > 0) {
        const part = rows.splice(0, MAX_PER_EVENT);
        const receipts = part.filter((row) => "state" in row).map(({ id, state, reason }) => ({ id, state, reason }));
        const confirmed = part.filter((row) => "type" in row).map(({ id, type }) => ({ id, type }));
        team.outbox.mail(pair(team.me.principal, principal), { type: "receipts", receipts, confirmed });
      }
    }
  }
}

function isReceipt(state: MessageState | undefined): state is Receipt["state"] {
  return !!state && !["queued", "accepted", "withdrawn", "expired"].includes(state);
}
