import { BrigadeError } from "../core/errors.ts";
import { gatewayName, type Outside } from "../core/gateway.ts";
import type { Letter, Target } from "../core/mail.ts";
import { activeDevice } from "../core/membership.ts";
import { quoted } from "../core/quote.ts";
import { digest } from "../crypto/hash.ts";
import type { GatewayRow } from "../daemon/gateway/gateways.ts";
import { isGranted } from "../daemon/gateway/grants.ts";
import type { Message } from "../daemon/mail/messages.ts";
import { post } from "../daemon/mail/send.ts";
import type { Team } from "../daemon/team/team.ts";
import { Links } from "./links.ts";

export type Recipient = Exclude<Target, { kind: "all" }>;

type Content = Pick<Letter, "id" | "summary" | "body" | "replyTo" | "thread"> & { outside: Outside };

const FATES = {
  failed: { summary: "Not delivered", words: "was not delivered" },
  unknown: { summary: "Perhaps not delivered", words: "was cut short, and whether it arrived is unknown" },
};

/** A gateway's place in its team, which both of its directions share. */
export class Desk {
  readonly links: Links;

  constructor(
    readonly team: Team,
    readonly row: GatewayRow,
    readonly signal: AbortSignal,
  ) {
    this.links = new Links(team.daemon.db, row.session);
  }

  /** Why it may pass nothing on, if so. */
  get hindrance(): BrigadeError | undefined {
    const { team, row } = this;
    if (team.halted) return BrigadeError.from(team.halted);
    if (isGranted(team, row.channel, team.device, row.session)) return undefined;
    const message = `The team's log no longer gives this device the ${row.channel} gateway.`;
    return new BrigadeError("unauthorized", message, `Add it again, or run: brigade gateway remove ${row.channel}`);
  }

  /** The id is the memory of a key, so what comes twice is stored once. */
  idFor(...key: string[]): string {
    return `m_${digest(this.team.row.secret, this.row.session, ...key).slice(0, 18)}`;
  }

  tokenOf(id: string): string {
    return `${id}.${digest(this.team.row.secret, "bounce", id).slice(0, 24)}`;
  }

  messageWith(token: string): Message | undefined {
    const [id = ""] = token.split(".");
    return token === this.tokenOf(id) ? this.team.daemon.messages.get(this.team.id, id) : undefined;
  }

  has(id: string): boolean {
    return !!this.team.daemon.messages.get(this.team.id, id);
  }

  /** Undefined if that device has left the team. */
  memberAt({ device }: Recipient): string | undefined {
    return activeDevice(this.team.membership, device)?.member;
  }

  pass(target: Recipient, content: Content): Message {
    const { team, row } = this;
    const letter: Letter = {
      ...content,
      type: "message",
      from: { session: row.session, name: gatewayName(row.channel), bot: null, person: false },
      to: target,
      priority: "normal",
      sentAt: Date.now(),
      depth: 0,
      progress: content.outside.sender === null ? "none" : "person",
    };
    return post(team, letter, target.name, { target, principal: this.memberAt(target) }).message;
  }

  /** Tells a message's sender, once, that it did not arrive, or may not have. */
  returnToSender(message: Message, fate: keyof typeof FATES, reason: string): void {
    const id = this.idFor(fate, message.id);
    const target = { kind: "session", device: message.fromDevice, name: message.fromSession } as const;
    if (message.outside || this.has(id) || !this.memberAt(target)) return;
    const { channel } = this.row;
    this.pass(target, {
      id,
      summary: `${FATES[fate].summary} by ${channel}`,
      body: `Your message ${message.id} (${quoted(message.summary)}) ${FATES[fate].words}. ${reason}`,
      replyTo: null,
      thread: message.thread,
      outside: { channel, sender: null, authenticated: true, invited: false, overCap: false, files: [] },
    });
  }
}
