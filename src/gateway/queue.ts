import type { Desk } from "./desk.ts";

const NOT_REPEATED = "It is not sent again. If it matters, ask them whether it came.";

export interface Queued {
  message: number;
  at: number;
  /** Set while the provider may or may not have it. */
  leftAt: number | null;
}

/** The messages that have yet to go out through a gateway. */
export class Queue {
  constructor(private readonly desk: Desk) {}

  all(): Queued[] {
    const { team, row } = this.desk;
    return team.daemon.db.all("SELECT * FROM gatewayQueue WHERE gateway = ? ORDER BY message", row.session);
  }

  setLeftAt(entry: Queued, leftAt: number | null): void {
    entry.leftAt = leftAt;
    this.desk.team.daemon.db.run("UPDATE gatewayQueue SET leftAt = ? WHERE message = ?", leftAt, entry.message);
  }

  forget({ message }: Queued): void {
    this.desk.team.daemon.db.run("DELETE FROM gatewayQueue WHERE message = ?", message);
  }

  /** `reason` is told only if the provider certainly does not have it. */
  giveUp(entry: Queued, reason = ""): void {
    const message = this.desk.team.daemon.messages.at(entry.message);
    this.forget(entry);
    if (entry.leftAt === null) this.desk.returnToSender(message, "failed", reason);
    else this.desk.returnToSender(message, "unknown", NOT_REPEATED);
  }
}
