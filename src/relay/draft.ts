import { type Event, headAfter, isTeamWide, LOG_START } from "../core/event.ts";
import { changesMembership, fold } from "../core/fold.ts";
import { judge, type LogView } from "../core/judge.ts";
import { devicesOf, type Membership } from "../core/membership.ts";
import type { Refusal } from "../core/refusals.ts";
import type { Change, EventName, Recalled, TeamState } from "./store.ts";

/** A team that has filled its space must still be able to shed a device or leave for another relay. */
const MAY_USE_RESERVE = new Set(["revoke", "cancel", "move"]);
const RESERVE_BYTES = 1024 * 1024;

export interface Host {
  /** The id of the relay's store. */
  relay: string;
  storageBytes: number;
  now: number;
}

/** A relay's rules for what a team may write. It judges events in turn, and gathers the change that they make. */
export class Draft implements LogView {
  readonly change: Change;
  readonly #state: TeamState;
  readonly #hashes: Map<number, string>;
  readonly #known: Set<string>;

  constructor(
    readonly team: string,
    before: TeamState,
    { hashes, known }: Recalled,
    private readonly host: Host,
  ) {
    this.#state = { ...before };
    this.change = { team, before, after: this.#state, log: [], mail: [], slots: new Map(), fetched: new Map() };
    this.#hashes = new Map([LOG_START, before.head, ...hashes].map(({ position, hash }) => [position, hash]));
    this.#known = new Set(known.map(nameOf));
  }

  get membership(): Membership | undefined {
    return this.#state.membership;
  }

  hashAt(position: number): string | undefined {
    return this.#hashes.get(position);
  }

  /** A new event, which the device that sends it must have written. */
  append(device: string, event: Event): Refusal | undefined {
    const { body } = event;
    if (event.author !== device) return "forged";
    if (isTeamWide(event) && this.#known.has(nameOf(event))) return undefined;
    if (!this.#isHome() && !(body.kind === "move" && body.home.relay === this.host.relay)) return "moved";
    if (body.kind === "join" && this.host.now > (this.membership?.invites[device]?.expires ?? 0)) {
      return "invite_expired";
    }
    const refusal = this.#admit(event);
    if (!refusal && body.kind === "move") this.#state.departed = !this.#isHome();
    return refusal;
  }

  /** An event that another relay, or this one before it lost it, has already put at `position`. */
  restore(position: number, event: Event): Refusal | undefined {
    const { head, departed } = this.#state;
    if (position > head.position + 1) return "ahead";
    if (position <= head.position) {
      const previous = { position: position - 1, hash: this.hashAt(position - 1) ?? "" };
      return headAfter(previous, event.text).hash === this.hashAt(position) ? undefined : "forked";
    }
    if (!isTeamWide(event) || this.#known.has(nameOf(event))) return "malformed";
    return departed ? "moved" : this.#admit(event);
  }

  /** The operator's token lets a team that had left come back. */
  readmit(): void {
    this.#state.departed = false;
  }

  #admit(event: Event): Refusal | undefined {
    const rejection = judge(this, event);
    if (rejection) return rejection;
    const { id, author, body, text } = event;
    if (body.kind === "slot") {
      this.change.slots.set(author, text);
      return undefined;
    }
    const readers = body.kind === "mail" ? Object.keys(body.to) : [];
    const bytes = this.#state.bytes + Buffer.byteLength(text) * Math.max(1, readers.length);
    if (bytes > this.host.storageBytes + (MAY_USE_RESERVE.has(body.kind) ? RESERVE_BYTES : 0)) return "storage";
    this.#state.bytes = bytes;
    if (body.kind === "mail")
      this.change.mail.push({ id, author, readers, after: this.#state.head.position, event: text });
    else this.#extendLog(event);
    return undefined;
  }

  #extendLog(event: Event): void {
    const { id, author, body, text } = event;
    const state = this.#state;
    state.head = headAfter(state.head, text);
    this.#hashes.set(state.head.position, state.head.hash);
    this.#known.add(nameOf(event));
    this.change.log.push({ ...state.head, id, author, event: text });
    if (!changesMembership(event)) return;

    // The fold works in place, and this draft may yet be thrown away.
    if (state.membership === this.change.before.membership) state.membership = structuredClone(state.membership);
    const atRisk = body.kind === "revoke" && state.membership ? devicesOf(state.membership, body.member) : [];
    state.membership = fold(state.membership, event, state.head.position);
    for (const device of atRisk) if (device.removedAt) this.#clearOut(device.id);
  }

  #clearOut(device: string): void {
    const { mail, slots, fetched } = this.change;
    for (const each of mail) each.readers = each.readers.filter((reader) => reader !== device);
    slots.set(device, null);
    fetched.set(device, Number.MAX_SAFE_INTEGER);
  }

  #isHome(): boolean {
    return this.membership?.home.relay === this.host.relay;
  }
}

function nameOf({ id, author }: EventName): string {
  return author + id;
}
