import type { ErrorBody } from "../../core/errors.ts";
import type { ChannelName } from "../../core/gateway.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Daemon } from "../daemon.ts";
import type { Message } from "../mail/messages.ts";

/** A gateway that this device runs. */
export interface GatewayRow {
  session: string;
  team: string;
  channel: ChannelName;
  account: string;
  /** JSON, with the channel's secrets. */
  settings: string;
  /** JSON. */
  position: string;
}

export interface GatewayHealth {
  channel: ChannelName;
  account: string;
  state: "connecting" | "up" | "down";
  problem?: ErrorBody;
  /** Messages that have yet to go out. */
  waiting: number;
}

/** Starts and stops this device's gateways. Their code is loaded only if there is one. */
export class Gateways {
  readonly #running = new Map<string, { stop: AbortController; gateway?: Gateway }>();

  constructor(private readonly daemon: Daemon) {}

  get(session: string): GatewayRow | undefined {
    return this.daemon.db.get("SELECT * FROM gateways WHERE session = ?", session);
  }

  open(): void {
    for (const row of this.daemon.db.all<GatewayRow>("SELECT * FROM gateways")) this.#start(row);
  }

  add(row: GatewayRow): void {
    const sending = this.#running.get(row.session)?.gateway?.outbound.round;
    this.#stop(row.session);
    this.daemon.db.run("DELETE FROM gateways WHERE session = ?", row.session);
    this.daemon.db.insert("gateways", row);
    this.#start(row, sending);
  }

  async remove(session: string): Promise<void> {
    const { abandonQueue } = await import("../../gateway/gateway.ts");
    const row = this.get(session);
    if (!row) return;
    this.#stop(session);
    abandonQueue(this.daemon.teams.get(row.team), row);
    this.daemon.db.run("DELETE FROM gateways WHERE session = ?", session);
  }

  isFor({ team, toKind, toName }: Message): boolean {
    return toKind === "session" && this.#running.has(toName ?? "") && this.get(toName ?? "")?.team === team;
  }

  /** A message for a gateway, or one from it that was refused, of which its sender may be owed word. */
  enqueue({ number, outside, fromSession, toName }: Message): void {
    const session = outside ? fromSession : (toName ?? "");
    const run = this.#running.get(session);
    const sql = "INSERT OR IGNORE INTO gatewayQueue (message, gateway, at) VALUES (?, ?, ?)";
    if (run) this.daemon.db.run(sql, number, session, Date.now());
    run?.gateway?.outbound.wake();
  }

  health(team: string): GatewayHealth[] {
    const { db } = this.daemon;
    return db.all<GatewayRow>("SELECT * FROM gateways WHERE team = ?", team).map(({ session, channel, account }) => ({
      channel,
      account,
      ...(this.#running.get(session)?.gateway?.condition ?? { state: "connecting" }),
      waiting: db.value("SELECT count(*) FROM gatewayQueue WHERE gateway = ?", session) ?? 0,
    }));
  }

  close(): void {
    for (const session of this.#running.keys()) this.#stop(session);
  }

  /** `sending` is the last round of the gateway that this one replaces, which would otherwise look cut short. */
  #start(row: GatewayRow, sending?: Promise<void>): void {
    const run: { stop: AbortController; gateway?: Gateway } = { stop: new AbortController() };
    this.#running.set(row.session, run);
    this.daemon.background(async () => {
      await sending;
      const { startGateway } = await import("../../gateway/gateway.ts");
      run.gateway = await startGateway(this.daemon.teams.get(row.team), row, run.stop.signal);
      run.gateway?.outbound.wake();
    });
  }

  #stop(session: string): void {
    this.#running.get(session)?.stop.abort();
    this.#running.delete(session);
  }
}
