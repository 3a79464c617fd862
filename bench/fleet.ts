import { randomBytes } from "node:crypto";
import { type EventBody, type Head, headAfter, LOG_START, signEvent, teamIdOf } from "../src/core/event.ts";
import { pair, principalOf, WHOLE_TEAM } from "../src/core/membership.ts";
import { type Identity, identityFrom, newSecret, type PublicKeys, randomId } from "../src/crypto/identity.ts";
import { keyName, newAudienceKey } from "../src/crypto/seal.ts";
import { RelayLink } from "../src/transport/relay-link.ts";
import type { Page, Replica } from "../src/transport/transport.ts";
import { type Dial, Wire } from "../src/transport/wire.ts";
import { RELAY_TOKEN } from "../test/kit/relay.ts";

/** About what a 200-byte message, its receipt and a slot with two sessions come to when they are sealed. */
const SEALED = { message: sealed(700), receipt: sealed(150), slot: sealed(700) };
const EVENT_ID = /"id":"(e_\w+)"/;

function sealed(bytes: number): string {
  return randomBytes(bytes).toString("base64url");
}

interface Founded {
  team: string;
  head: Head;
  /** The key of each audience. */
  keys: Map<string, string>;
}

/**
 * As much of a daemon as a relay sees: the real link, an outbox, a slot on each new link, and a receipt for each
 * message. It stores and verifies nothing, so that thousands fit in one process.
 */
export class SimulatedDevice implements Replica {
  readonly identities: Identity[];
  readonly logOnly = false;
  readonly log: Replica["log"];
  /** It writes to this one, and gets mail from the one that has it as its `next`. */
  next: SimulatedDevice = this;
  previous: SimulatedDevice = this;
  link: RelayLink | undefined;
  readonly #outbox: string[] = [];
  #isSending = false;
  #count = 0;

  constructor(
    readonly identity: Identity,
    private readonly founded: Founded,
    private readonly onMessage: (id: string) => void,
  ) {
    const { team, head } = founded;
    this.identities = [identity];
    this.log = { team, head, hashAt: () => head.hash, eventAt: () => undefined };
  }

  connect(dial: Dial): void {
    this.link = new RelayLink(dial, this);
  }

  /** Returns the message's id. */
  send(): string {
    return this.#mail(this.next, SEALED.message);
  }

  async take({ events }: Page): Promise<void> {
    for (const event of events.filter((event) => event.includes(SEALED.message))) {
      this.onMessage(EVENT_ID.exec(event)?.[1] ?? "");
      this.#mail(this.previous, SEALED.receipt);
    }
  }

  linkChanged(): void {
    if (this.link?.state.status !== "up") return;
    this.#write({ kind: "slot", number: ++this.#count, content: this.#content(WHOLE_TEAM, SEALED.slot) });
  }

  heard(): void {}

  disagrees(how: string): never {
    throw new Error(`The relay's log has ${how}.`);
  }

  #mail({ identity: { device } }: SimulatedDevice, text: string): string {
    const audience = pair(principalOf(device), principalOf(this.identity.device));
    return this.#write({
      kind: "mail",
      audience,
      to: { [device]: ++this.#count },
      content: this.#content(audience, text),
    });
  }

  #content(audience: string, sealed: string): { key: string; sealed: string } {
    return { key: this.founded.keys.get(audience) ?? "", sealed };
  }

  #write(body: EventBody): string {
    const { identity, founded } = this;
    const id = randomId("e");
    this.#outbox.push(
      signEvent(identity, founded.team, { id, author: identity.device, at: Date.now(), seen: founded.head, body }),
    );
    void this.#flush();
    return id;
  }

  async #flush(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#outbox.length > 0 && this.link?.state.status === "up") {
      const appended = await this.link.append(this.#outbox.slice(0, 100)).catch(() => Bun.sleep(0));
      if (appended?.refusal) throw new Error(`The relay refused an event: ${appended.refusal}`);
      this.#outbox.splice(0, appended?.accepted ?? 0);
    }
    this.#isSending = false;
  }
}

/** Puts a team on the relay whose members, of one device each, write to each other in a ring. */
export async function foundTeam(dial: Dial, size: number, onMessage: (id: string) => void): Promise<SimulatedDevice[]> {
  using wire = new Wire(dial);
  const home = { url: "http://relay.example.test", relay: (await wire.challenge()).relay };
  const founded: Founded = { team: "", head: LOG_START, keys: new Map() };
  const events: string[] = [];
  const append = (by: Identity, body: EventBody): void => {
    const event = signEvent(by, founded.team, {
      id: randomId("e"),
      author: by.device,
      at: Date.now(),
      seen: founded.head,
      body,
    });
    events.push(event);
    founded.team ||= teamIdOf(event);
    founded.head = headAfter(founded.head, event);
  };
  const mint = (audience: string, holders: [Identity, ...Identity[]]): void => {
    const key = keyName(newAudienceKey());
    const wraps = Object.fromEntries(holders.map(({ device }) => [device, sealed(80)]));
    append(holders[0], { kind: "key", audience, key, replaces: null, wraps });
    founded.keys.set(audience, key);
  };

  const [keeper, others] = [newIdentity(), Array.from({ length: size - 1 }, newIdentity)];
  append(keeper, { kind: "create", name: "crew", fold: 1, handle: "keeper", keys: keysOf(keeper), home });
  for (const [index, member] of others.entries()) {
    const [invite, expires] = [newIdentity(), Date.now() + 60_000];
    append(keeper, { kind: "invite", handle: `member-${index}`, link: false, keys: keysOf(invite), expires });
    append(invite, { kind: "join", keys: keysOf(member) });
  }
  const members = [keeper, ...others];
  const after = <Item>(items: Item[], index: number): Item => items[(index + 1) % size] as Item;
  mint(WHOLE_TEAM, [keeper, ...others]);
  for (const [index, one] of members.entries()) {
    const other = after(members, index);
    mint(pair(principalOf(one.device), principalOf(other.device)), [one, other]);
  }
  await wire.restore(founded.team, 0, (position) => events[position - 1], RELAY_TOKEN);

  const devices = members.map((identity) => new SimulatedDevice(identity, founded, onMessage));
  for (const [index, device] of devices.entries()) {
    device.next = after(devices, index);
    device.next.previous = device;
  }
  return devices;
}

function newIdentity(): Identity {
  return identityFrom(newSecret("key"));
}

/** Nothing is ever wrapped for these devices. */
function keysOf({ publicKey }: Identity): PublicKeys {
  return { sign: publicKey, wrap: publicKey };
}
