import { frame, type Route } from "../../core/frame.ts";
import { gatewayName, type Outside, originOf } from "../../core/gateway.ts";
import {
  broadcastState,
  type Letter,
  laterState,
  type MessageState,
  outranks,
  type Priority,
  type Reason,
  type Target,
} from "../../core/mail.ts";
import { activeMembers, pair, WHOLE_TEAM } from "../../core/membership.ts";
import type { Database } from "../../sqlite/database.ts";
import type { Daemon } from "../daemon.ts";
import type { Team } from "../team/team.ts";

export interface Message {
  number: number;
  team: string;
  id: string;
  thread: string;
  replyTo: string | null;
  fromDevice: string;
  fromPrincipal: string;
  fromSession: string;
  fromName: string;
  fromBot: string | null;
  /** `brigade` is a notice from this daemon to one of its sessions. `outside` came through a gateway. */
  sender: "agent" | "person" | "brigade" | "outside";
  /** What that gateway vouches for, as JSON. */
  outside: string | null;
  /** As it was typed, on the device that sent it. */
  address: string | null;
  toKind: Target["kind"];
  toPrincipal: string | null;
  toDevice: string | null;
  toName: string | null;
  priority: Priority;
  sentAt: number;
  depth: number;
  progress: Letter["progress"];
  state: MessageState;
  reason: Reason | null;
  /** For mail to everyone: each member's state, as JSON. */
  receipts: string | null;
  summary: string;
  body: string;
}

export function audienceOf({ fromPrincipal, toPrincipal }: Pick<Message, "fromPrincipal" | "toPrincipal">): string {
  return toPrincipal ? pair(fromPrincipal, toPrincipal) : WHOLE_TEAM;
}

export function receiptsOf({ receipts }: Message): Record<string, MessageState> {
  return receipts ? JSON.parse(receipts) : {};
}

/** A member without keys sends no receipts, so the lack of one says nothing about mail that the forge has. */
export function isReadInForge({ membership }: Team, { state, toPrincipal }: Message): boolean {
  return state === "accepted" && !!membership.members[toPrincipal ?? ""]?.keyless;
}

export function outsideOf({ outside }: Message): Outside | undefined {
  return outside ? JSON.parse(outside) : undefined;
}

export function frameOf(team: Team, message: Message, route?: Route): string {
  const outside = outsideOf(message);
  if (outside) return frame(message, gatewayName(outside.channel), route, outside);
  return frame(message, message.sender === "brigade" ? "brigade" : team.handleOf(message.fromPrincipal), route);
}

export function letterOf(team: Team, message: Message): Letter {
  const { id, summary, body, replyTo, thread, priority, sentAt, depth, progress, toKind: kind } = message;
  const from = {
    session: message.fromSession,
    name: message.fromName,
    bot: message.fromBot,
    person: message.sender === "person",
  };
  const to: Target = kind === "all" ? { kind } : { kind, device: message.toDevice ?? "", name: message.toName ?? "" };
  const extras = { file: team.daemon.files.attachedTo(team.id, id), outside: outsideOf(message) };
  return {
    type: "message",
    id,
    from,
    to,
    summary,
    body,
    replyTo,
    thread,
    priority,
    sentAt,
    depth,
    progress,
    ...extras,
  };
}

function senderOf({ from, outside }: Letter): Message["sender"] {
  if (outside) return "outside";
  return from.person ? "person" : "agent";
}

function answers(reply: Message, parent: Message): boolean {
  const isFromRecipient = parent.toKind === "all" || parent.toPrincipal === reply.fromPrincipal;
  return isFromRecipient && parent.fromSession !== reply.fromSession;
}

/** Every message that this device has sent or received, with the furthest state that it knows of. */
export class Messages {
  readonly #db: Database;
  /** Built once, since every send runs it. */
  #insert: string | undefined;

  constructor(private readonly daemon: Daemon) {
    this.#db = daemon.db;
  }

  get(team: string, id: string): Message | undefined {
    return this.#db.get("SELECT * FROM messages WHERE id = ? AND team = ?", id, team);
  }

  at(number: number): Message {
    const message = this.#db.get<Message>("SELECT * FROM messages WHERE number = ?", number);
    if (!message) throw new Error(`The store names the unknown message ${number}.`);
    return message;
  }

  /** Stores a letter from `device`. A reply from whom its parent was for marks that as answered. */
  add(team: Team, device: string, letter: Letter, own: Pick<Message, "state" | "address"> & Partial<Message>): Message {
    const { from, to, id, thread, replyTo, priority, sentAt, depth, progress, summary, body } = letter;
    const fields: Omit<Message, "number"> = {
      team: team.id,
      id,
      thread,
      replyTo,
      fromDevice: device,
      fromPrincipal: team.memberOf(device),
      fromSession: from.session,
      fromName: from.name,
      fromBot: from.bot,
      sender: own.sender ?? senderOf(letter),
      outside: letter.outside ? JSON.stringify(letter.outside) : null,
      address: own.address,
      toKind: to.kind,
      toPrincipal: to.kind === "all" ? null : team.memberOf(to.device),
      toDevice: to.kind === "all" ? null : to.device,
      toName: to.kind === "all" ? null : to.name,
      priority,
      sentAt,
      depth,
      progress,
      state: own.state,
      reason: null,
      receipts: null,
      summary,
      body,
    };
    this.#insert ??= `INSERT INTO messages (${Object.keys(fields)}) VALUES (${Object.keys(fields).fill("?")})`;
    const message = Object.assign(fields, { number: this.#db.run(this.#insert, ...Object.values(fields)).rowid });
    if (letter.file) this.daemon.files.note(team, device, letter.file, id);
    for (const file of letter.outside?.files ?? []) this.daemon.files.note(team, device, file, id);
    const parent = replyTo ? this.get(team.id, replyTo) : undefined;
    if (parent && answers(message, parent)) this.advance(parent, message.fromPrincipal, "answered");
    this.daemon.search.index.updateSoon();
    return message;
  }

  markAccepted(team: string, id: string): void {
    this.#db.run("UPDATE messages SET state = 'accepted' WHERE id = ? AND team = ? AND state = 'queued'", id, team);
  }

  /** Notes what became of a message at a recipient. False if that is no news. */
  advance(message: Message, recipient: string, state: MessageState, reason: Reason | null = null): boolean {
    if (message.toKind !== "all") {
      if (laterState(message.state, state) === message.state) return false;
      this.setState(message, state, reason);
      return true;
    }
    const receipts = receiptsOf(message);
    if (!outranks(state, receipts[recipient])) return false;
    this.setReceipts(message, { ...receipts, [recipient]: state });
    return true;
  }

  /** For mail to everyone, whose own state follows from them. */
  setReceipts(message: Message, receipts: Record<string, MessageState>): void {
    const silent = activeMembers(this.daemon.teams.get(message.team).membership)
      .filter(({ principal }) => principal !== message.fromPrincipal && !receipts[principal])
      .map((): MessageState => (message.state === "queued" ? "queued" : "accepted"));
    const furthest = broadcastState([...Object.values(receipts), ...silent]);
    const wasTakenBack = message.state === "withdrawn" || message.state === "expired";
    const changes = {
      state: wasTakenBack ? laterState(message.state, furthest) : furthest,
      receipts: JSON.stringify(receipts),
    };
    this.#db.update("messages", "number", message, changes);
  }

  setState(message: Message, state: MessageState, reason: Reason | null): void {
    this.#db.run("UPDATE messages SET state = ?, reason = ? WHERE number = ?", state, reason, message.number);
    message.state = state;
    message.reason = reason;
  }

  /** When a session sent its `count`-th latest message. Brigade's notices bear the owner's session, and are not theirs. */
  nthLatestSend(device: string, session: string, count: number): number | undefined {
    const sql = `SELECT sentAt FROM messages INDEXED BY messagesBySender
      WHERE fromSession = ? AND fromDevice = ? AND sender != 'brigade' ORDER BY number DESC LIMIT 1 OFFSET ?`;
    return this.#db.value(sql, session, device, count - 1);
  }

  /** What this device sent that has reached no recipient's disk, oldest first. */
  undelivered(team: Team, sentBefore = Number.MAX_SAFE_INTEGER): Message[] {
    const sql = `SELECT * FROM messages INDEXED BY undelivered
      WHERE team = ? AND state IN ('queued', 'accepted') AND fromDevice = ? AND sentAt < ? ORDER BY number`;
    return this.#db.all(sql, team.id, team.device, sentBefore);
  }
}

export function authorOf(team: Team, message: Message): string {
  const outside = outsideOf(message);
  return outside ? originOf(outside) : team.handleOf(message.fromPrincipal);
}
