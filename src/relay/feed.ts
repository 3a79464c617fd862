import type { Refusal } from "../core/refusals.ts";
import type { HostedTeam } from "./hosted-team.ts";
import { type FrameOf, isFullBatch, type RelayFrame, takeBatch } from "./protocol.ts";
import type { News, StoredMail } from "./store.ts";

type Slot = string | null;
type Presence = FrameOf<"page">["presence"][number];

/** A longer slot is read again when its turn comes, so that a slow reader keeps little in memory. */
const MAX_HELD_SLOT = 8 * 1024;

export interface Reader {
  send(frame: RelayFrame): void;
  end(refusal?: Refusal): void;
  fail(error: unknown): void;
}

/**
 * What one device has yet to be given: the log, its mail in between, then news of other devices.
 * One page is under way at a time, so a slow reader costs the relay a page and holds up nobody else.
 */
export class Feed {
  readonly name: string;
  /** Resolves when the page that is being read, if any, has been sent. */
  reading: Promise<void> | undefined;
  #stage: "new" | "idle" | "reading" | "sent" = "new";
  #mailThrough = 0;
  #prunedThrough = 0;
  #mailDue = true;
  /** With its text where that is at hand. */
  readonly #slotsDue = new Map<string, Slot | undefined>();
  readonly #presenceDue = new Set<string>();
  /** The reader has not been told yet that it has everything. */
  #more = true;

  constructor(
    private readonly team: HostedTeam,
    readonly device: string,
    private position: number,
    readonly reader: Reader,
    readonly logOnly: boolean,
  ) {
    this.name = logOnly ? `${device}/log` : device;
  }

  start(): void {
    this.#stage = "idle";
    this.hear({ state: false, mailFor: "anyone", slotsOf: "anyone" });
  }

  /** `written` has the slots that this node has just stored. */
  hear({ mailFor, slotsOf }: News, written?: Map<string, Slot>): void {
    this.#mailDue ||= mailFor === "anyone" || mailFor.includes(this.device);
    for (const device of this.#others(slotsOf === "anyone" ? this.#activeDevices() : slotsOf)) {
      const slot = written?.get(device);
      this.#slotsDue.set(device, slot && slot.length > MAX_HELD_SLOT ? undefined : slot);
    }
    this.pump();
  }

  cameOrWent(devices: readonly string[]): void {
    for (const device of this.#others(devices)) this.#presenceDue.add(device);
    this.pump();
  }

  acknowledged(): void {
    if (this.#stage !== "sent") return;
    if (this.#mailThrough > this.#prunedThrough) this.team.prune(this.device, this.#mailThrough);
    this.#prunedThrough = this.#mailThrough;
    if (this.position >= this.#lastAllowed()) this.reader.end();
    else {
      this.#stage = "idle";
      this.pump();
    }
  }

  pump(): void {
    if (this.#stage !== "idle") return;
    const isDue = this.#more || this.#mailDue || this.#slotsDue.size > 0 || this.#presenceDue.size > 0;
    if (!isDue && this.position >= this.#reach()) return;
    this.#stage = "reading";
    this.reading = this.team.pages.pass(() => this.#sendPage()).catch((error) => this.reader.fail(error));
  }

  #others(devices: readonly string[]): string[] {
    return this.logOnly ? [] : devices.filter((device) => device !== this.device);
  }

  async #sendPage(): Promise<void> {
    const slots = this.#slotsDue.size > 0 ? await this.#takeSlots() : new Map<string, Slot>();
    const events = await this.#takeEvents();
    // A slot is checked against the log that its author had read, so it waits until the reader has all of that.
    const isFull = isFullBatch(events);
    if (isFull) this.#putBack(slots.keys());
    const presence = isFull ? [] : this.#takePresence(slots);
    const more = isFull || isFullBatch(presence.map(({ slot }) => slot ?? ""));
    if (events.length === 0 && presence.length === 0 && !this.#more) {
      this.#stage = "idle";
      return this.pump();
    }
    this.#more = more;
    this.#stage = "sent";
    this.reader.send({ type: "page", events, presence, more });
  }

  async #takeSlots(): Promise<Map<string, Slot>> {
    const due = new Map(this.#slotsDue);
    this.#slotsDue.clear();
    const unread = [...due.keys()].filter((device) => due.get(device) === undefined);
    if (unread.length > 0) {
      const slots = await this.team.store.slots(this.team.id, unread);
      for (const [index, device] of unread.entries()) due.set(device, slots[index]);
      // Their authors may have read further on another node than this one has heard.
      await this.team.refresh();
    }
    const atHand = due.entries().filter((entry): entry is [string, Slot] => entry[1] !== undefined);
    const taken = new Map(
      takeBatch(
        () => atHand.next().value,
        ([, slot]) => Buffer.byteLength(slot ?? ""),
      ),
    );
    this.#putBack(due.keys().filter((device) => !taken.has(device)));
    return taken;
  }

  #putBack(devices: Iterable<string>): void {
    for (const device of devices) this.#slotsDue.getOrInsert(device, undefined);
  }

  async #takeEvents(): Promise<string[]> {
    const { store, id } = this.team;
    const reach = this.#reach();
    const isBehind = this.position < reach;
    // Mail that belongs before `reach` is stored by now, though its news may not have come.
    const readsMail = !this.logOnly && (this.#mailDue || isBehind);
    this.#mailDue = false;
    const [log, mail] = await Promise.all([
      isBehind ? store.log(id, this.position, reach) : [],
      readsMail ? store.mail(id, this.device, this.#mailThrough) : [],
    ]);
    if (isBehind && log.length === 0) throw new Error(`The store lacks event ${this.position + 1} of team ${id}.`);
    const events = this.#interleave(log, mail);
    this.#mailDue ||= isFullBatch(events);
    return events;
  }

  #interleave(log: string[], mail: StoredMail[]): string[] {
    const start = this.position;
    let mailTaken = 0;
    const next = (): string | undefined => {
      const letter = mail[mailTaken];
      if (letter && letter.after <= this.position) {
        mailTaken++;
        this.#mailThrough = letter.number;
        return letter.event;
      }
      const event = log[this.position - start];
      if (event !== undefined) this.position++;
      return event;
    };
    return takeBatch(next, (event) => Buffer.byteLength(event));
  }

  #takePresence(slots: Map<string, Slot>): Presence[] {
    const devices = this.#lastAllowed() === Number.POSITIVE_INFINITY ? [...this.#presenceDue.union(slots)] : [];
    this.#presenceDue.clear();
    const { online } = this.team.state;
    return devices.map((device) => ({ device, online: online.includes(device), slot: slots.get(device) ?? undefined }));
  }

  #reach(): number {
    return Math.min(this.team.durable, this.#lastAllowed());
  }

  /** A removed device reads as far as the event that removed it, which is its proof. So does an invite that ended. */
  #lastAllowed(): number {
    const { devices, invites } = this.team.state.membership ?? {};
    return devices?.[this.device]?.removedAt ?? invites?.[this.device]?.endedAt ?? Number.POSITIVE_INFINITY;
  }

  #activeDevices(): string[] {
    return Object.values(this.team.state.membership?.devices ?? {}).flatMap(({ id, removedAt }) =>
      removedAt ? [] : id,
    );
  }
}
