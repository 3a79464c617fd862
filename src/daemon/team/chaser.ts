import { MINUTE, SECOND } from "../../core/time.ts";
import { askAgain, type Gap, openGaps } from "../mail/gaps.ts";
import { endGap } from "../mail/letters.ts";
import { resend } from "../mail/resend.ts";
import { samplesOfUnconfirmed, type Unconfirmed } from "../mail/unconfirmed.ts";
import type { Team } from "./team.ts";

const LOOK_EVERY = 1.5 * SECOND;
/** After this many looks, a device is left in peace until it or this one connects again. */
const MAX_LOOKS = 512;
/** How long later mail waits for a gap to be filled. */
const GAP_PATIENCE = 5 * MINUTE;

/** Something that a device owes us. `press` is told at how many earlier looks it was owed already. */
interface Debt {
  key: string;
  press(looks: number): void;
}

/**
 * A gap in the numbering of mail shows only when more mail follows. So if a device that is online leaves mail
 * unconfirmed, some of it is sent again. Whatever the relay lost, mail or receipt, then shows, and is asked for.
 */
export class Chaser {
  #timer: Timer | undefined;
  #looks = new Map<string, number>();

  constructor(private readonly team: Team) {}

  /** For when mail was accepted, or a gap showed. */
  watch(): void {
    this.#timer ??= this.team.daemon.after(LOOK_EVERY, () => this.#look());
  }

  /** For when a device, or with none given the backend, came within reach. */
  restart(device = ""): void {
    for (const key of this.#looks.keys()) if (key.startsWith(device)) this.#looks.delete(key);
    this.watch();
  }

  #look(): void {
    const { team } = this;
    this.#timer = undefined;
    if (team.link.status !== "up") return;
    const unconfirmed = team.can.hasLivePresence ? samplesOfUnconfirmed(team) : [];
    const debts = [
      ...openGaps(team).map((gap) => this.#resendOwed(gap)),
      ...unconfirmed.filter(({ device }) => this.#isOnline(device)).map((each) => this.#confirmationOwed(each)),
    ];
    const before = this.#looks;
    this.#looks = new Map();
    for (const { key, press } of debts) {
      const looks = before.get(key) ?? 0;
      this.#looks.set(key, looks + 1);
      if (looks >= MAX_LOOKS) continue;
      press(looks);
      this.watch();
    }
  }

  #resendOwed({ device, number, openedAt }: Gap): Debt {
    const { team } = this;
    const press = (looks: number): void => {
      // Even after a long time away, the sender gets a moment to answer.
      if (looks > 1 && Math.abs(Date.now() - openedAt) > GAP_PATIENCE) endGap(team, device, false);
      else if (isTurn(looks) && team.can.hasLivePresence && this.#isOnline(device)) askAgain(team, device);
    };
    return { key: `${device} gap ${number}`, press };
  }

  #confirmationOwed(unconfirmed: Unconfirmed): Debt {
    const { team } = this;
    const { device, message, type } = unconfirmed;
    const press = (looks: number): void => {
      if (isTurn(looks) && !team.outbox.holds(team.daemon.messages.at(message).id))
        resend(team, team.memberOf(device), unconfirmed);
    };
    return { key: `${device} ${type} ${message}`, press };
  }

  #isOnline(device: string): boolean {
    return !!this.team.roster.count(device, "online");
  }
}

/** Each wait is twice as long as the one before. */
function isTurn(looks: number): boolean {
  return Number.isInteger(Math.log2(looks));
}
