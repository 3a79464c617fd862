import type { Refusal } from "../core/refusals.ts";
import type { HostedTeam } from "./hosted-team.ts";
import { type FrameOf, isFullBatch, type RelayFrame, takeBatch } from "./protocol.ts";
import type { News, StoredMail } from "./store.ts";

type Presence = FrameOf<"page">["presence"][number];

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
  readonly #slotsDue = new Set<string>();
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

  hear({ mailFor, slotsOf }: News): void {
    this.#mailDue ||= mailFor === "anyone" || mailFor.includes(this.device);
    this.#note(this.#slotsDue, slotsOf === "anyone" ? this.#activeDevices() : slotsOf);
  }

  cameOrWent(devices: Iterable<string>): void {
    this.#note(this.#presenceDue, devices);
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

  #note(due: Set<string>, devices: Iterable<string>): void {
    if (!this.logOnly) for (const device of devices) if (device !== this.device) due.add(device);
    this.pump();
  }

  async #sendPage(): Promise<void> {
    const slots = this.#slotsDue.size > 0 ? await this.#takeSlots() : new Map<string, string | undefined>();
    const events = await this.#takeEvents();
    // A slot is checked against the log that its author had read, so it waits until the reader has all of that.
    const isFull = isFullBatch(events);
    if (isFull) for (const device of slots.keys()) this.#slotsDue.add(device);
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

  async #takeSlots(): Promise<Map<string, string | undefined>> {
    const { team } = this;
    const wanted = [...this.#slotsDue];
    this.#slotsDue.clear();
    const slots = await team.store.slots(team.id, wanted);
    for (const device of wanted.slice(slots.length)) this.#slotsDue.add(device);
    // Their authors may have read further on another node than this one has heard.
    await team.refresh();
    return new Map(wanted.slice(0, slots.length).map((device, index) => [device, slots[index] ?? undefined]));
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

  #takePresence(slots: Map<string, string | undefined>): Presence[] {
    const devices = this.#lastAllowed() === Number.POSITIVE_INFINITY ? [...this.#presenceDue.union(slots)] : [];
    this.#presenceDue.clear();
    const { online } = this.team.state;
    return devices.map((device) => ({ device, online: online.includes(device), slot: slots.get(device) }));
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
