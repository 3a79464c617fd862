import { hostname } from "node:os";
import { WHOLE_TEAM } from "../../core/membership.ts";
import { asName } from "../../core/names.ts";
import type { SessionClaim, SlotContent } from "../../core/presence.ts";
import { SECOND } from "../../core/time.ts";
import { randomId } from "../../crypto/identity.ts";
import { ownWorkStatus } from "../board/candidates.ts";
import { claimOf } from "../session/sessions.ts";
import { usageForLinked } from "../usage/linked.ts";
import type { Team } from "./team.ts";
import { catchUp, isKeyReady, prepareKey, sealFor, sign } from "./writer.ts";

/** Changes that come this close together go out as one. */
const GATHER_MS = 25;
const MAX_ATTEMPTS = 5;

/** Tells the team which sessions this device has. Only the latest state matters, so nothing is queued. */
export class Slot {
  #stale = false;
  /** Where each slot costs a push, one that says nothing new is not sent. */
  #published: string | undefined;
  #timer: Timer | undefined;
  #sending: Promise<void> = Promise.resolve();

  constructor(private readonly team: Team) {}

  changed(delay = GATHER_MS): void {
    if (this.team.isEmbedded) return;
    this.#stale = true;
    this.#timer ??= this.team.daemon.after(delay, () => this.flush());
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sending = this.#sending.then(() => this.#send()).catch(() => this.changed(2 * SECOND));
    return this.#sending;
  }

  async #send(): Promise<void> {
    const { team } = this;
    for (let attempt = 0; this.#stale && team.link.status === "up" && team.isActive; attempt++) {
      if (attempt === MAX_ATTEMPTS) return this.changed(SECOND);
      const transport = await team.requireLink();
      if (!isKeyReady(team, WHOLE_TEAM)) {
        await prepareKey(team, WHOLE_TEAM);
        continue;
      }
      this.#stale = false;
      const content = JSON.stringify(this.#content());
      const gist = team.can.hasLivePresence ? undefined : content + team.board.standing.status;
      if (gist && gist === this.#published) continue;
      const event = this.#event(content);
      // Peers drop a slot whose number has not risen, so a number that a crash could take back must not leave.
      await team.daemon.db.synced();
      const { refusal, position } = await transport.append([event]);
      this.#published = refusal ? undefined : gist;
      if (!refusal) continue;
      this.#stale = true;
      await catchUp(team, refusal, position);
    }
  }

  #content(): SlotContent {
    const { team } = this;
    const claims = team.daemon.sessions.listed(team.id).map(claimOf);
    const sessions = team.can.hasLivePresence ? claims : claims.map(asOfStartOrEnd);
    const work = { ...ownWorkStatus(team), usage: usageForLinked(team) };
    // On a repository people read each piece of mail as a pull request of its own.
    const parcels = team.can.sealsContent || undefined;
    return { machine: asName(hostname()), work, receipts: team.receipts.forSlot(), sessions, parcels };
  }

  #event(content: string): string {
    const { team } = this;
    const id = randomId("e");
    // The clock keeps the number rising after a restore from a backup, and the last one when the clock is set back.
    const number = Math.max(Date.now(), team.row.slotNumber + 1);
    team.save({ slotNumber: number });
    return sign(team, id, { kind: "slot", number, content: sealFor(team, WHOLE_TEAM, id, content) });
  }
}

function asOfStartOrEnd(claim: SessionClaim): SessionClaim {
  return claim.state === "offline" ? claim : { ...claim, state: "idle", activeAt: 0 };
}
