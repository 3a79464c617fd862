import type { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import type { GatewayHealth, GatewayRow } from "../daemon/gateway/gateways.ts";
import type { Team } from "../daemon/team/team.ts";
import type { Channel, Incoming, Port } from "./channel.ts";
import { Desk } from "./desk.ts";
import { receive } from "./inbound.ts";
import { channels } from "./list.ts";
import { Outbound } from "./outbound.ts";
import { Queue } from "./queue.ts";

/** Undefined if it was stopped while its channel loaded. */
export async function startGateway(team: Team, row: GatewayRow, signal: AbortSignal): Promise<Gateway | undefined> {
  const channel = await channels[row.channel].load();
  return signal.aborted ? undefined : new Gateway(new Desk(team, row, signal), channel);
}

/** Returns what a stopped gateway had yet to send. */
export function abandonQueue(team: Team, row: GatewayRow): void {
  const queue = new Queue(new Desk(team, row, AbortSignal.abort()));
  for (const entry of queue.all()) queue.giveUp(entry, "The gateway was removed.");
}

/** Joins one channel to one team. */
export class Gateway implements Port {
  readonly signal: AbortSignal;
  readonly position: unknown;
  readonly outbound: Outbound;
  #reported: { problem: BrigadeError | undefined } | undefined;

  constructor(
    private readonly desk: Desk,
    channel: Channel,
  ) {
    this.signal = desk.signal;
    this.position = JSON.parse(desk.row.position);
    this.outbound = new Outbound(desk, channel.open(JSON.parse(desk.row.settings), this));
  }

  get condition(): Pick<GatewayHealth, "state" | "problem"> {
    const problem = (this.desk.hindrance ?? this.#reported?.problem)?.body ?? this.outbound.problem;
    if (problem) return { state: "down", problem };
    return { state: this.#reported ? "up" : "connecting" };
  }

  async receive(message: Incoming): Promise<void> {
    const { links, team } = this.desk;
    // An answer can overtake the provider's word that it has taken our message.
    if (message.answers.length > 0 && !links.find(message)) await this.outbound.round;
    await receive(this.desk, message);
    await team.daemon.db.synced();
  }

  async bounce(token: string, reason: string): Promise<boolean> {
    const message = this.desk.messageWith(token);
    if (!message) return false;
    this.desk.returnToSender(message, "failed", `It came back: ${quoted(reason.slice(0, 500))}`);
    await this.desk.team.daemon.db.synced();
    return true;
  }

  refs(prefix: string, after: number, limit: number): string[] {
    return this.desk.links.refs(prefix, after, limit);
  }

  advance(position: unknown): void {
    if (this.signal.aborted) return;
    const { team, row } = this.desk;
    team.daemon.db.update("gateways", "session", row, { position: JSON.stringify(position) });
  }

  report(problem: BrigadeError | undefined): void {
    this.#reported = { problem };
  }
}
