import { expect, test } from "bun:test";
import { CheckedLog } from "../../src/core/checked-log.ts";
import {
  abilitiesOf,
  type Content,
  type EventBody,
  type ForgeAccount,
  type Home,
  isTeamWide,
  LOG_START,
  parseEvent,
  signEvent,
  teamIdOf,
} from "../../src/core/event.ts";
import { type Identity, identityFrom, newSecret, randomId } from "../../src/crypto/identity.ts";
import { keyName, newAudienceKey } from "../../src/crypto/seal.ts";
import type { Page, Replica, Transport } from "../../src/transport/transport.ts";
import { eventually } from "./eventually.ts";

/** What a kind of transport gives this suite. */
export interface Backend extends AsyncDisposable {
  home: Home;
  /** On a forge, the account that every device writes from. */
  account?: ForgeAccount;
  /** So many events from each of two devices fill more than one page. */
  burst: number;
  found(team: string, firstEvent: string): Promise<void>;
  connect(replica: Replica): Transport;
}

const STATUS = {
  machine: "one",
  work: { protocol: 6, skills: 1, allowance: { level: "unset" } },
  receipts: [],
  sessions: [],
};

/** The least that a device can be: it keeps what it is handed, in memory. */
export class Device implements Replica {
  readonly identities: Identity[];
  readonly logOnly = false;
  readonly log: CheckedLog & Replica["log"];
  readonly mail: string[] = [];
  /** Every event that it was handed, in that order. */
  readonly taken: string[] = [];
  readonly presence = new Map<string, Page["presence"][number]>();
  transport!: Transport;
  failing = false;

  constructor(
    private readonly backend: Backend,
    team: string,
    readonly identity: Identity,
  ) {
    const log = new CheckedLog(team);
    this.log = Object.assign(log, { eventAt: (position: number) => log.events[position - 1]?.text });
    this.identities = [identity];
  }

  async connect() {
    this.transport?.close();
    this.transport = this.backend.connect(this);
    await this.transport.probe();
    return this;
  }

  sign(body: EventBody) {
    const { identity, log } = this;
    return signEvent(identity, log.team, { id: randomId("e"), author: identity.device, at: 0, seen: log.head, body });
  }

  async write(body: EventBody) {
    const { accepted, position } = await this.transport.append([this.sign(body)]);
    expect(accepted).toBe(1);
    await this.reach(position);
  }

  async reach(position: number) {
    await this.transport.probe();
    await eventually(() => this.log.head.position >= position, `position ${position}`);
  }

  async take({ events, presence }: Page) {
    if (this.failing) throw new Error("The disk is full.");
    this.taken.push(...events);
    for (const event of events.map(parseEvent)) {
      if (isTeamWide(event)) expect(this.log.offer(event.text)).toBeUndefined();
      else this.mail.push(event.text);
    }
    for (const entry of presence) this.presence.set(entry.device, { ...this.presence.get(entry.device), ...entry });
  }

  linkChanged() {}
  heard() {}
  disagrees() {}
}

/** Alice and Bob, connected, with a team key named in the log where content is sealed. */
export async function startPair(open: () => Promise<Backend>) {
  const stack = new AsyncDisposableStack();
  const backend = stack.use(await open());
  const [first, invite, second] = [1, 2, 3].map(() => identityFrom(newSecret("key")));
  const { home, account, burst } = backend;
  const body = {
    kind: "create",
    name: "crew",
    fold: 1,
    handle: "alice",
    keys: await first.publicKeys(),
    home,
    account,
  } as const;
  const created = signEvent(first, "", { id: randomId("e"), author: first.device, at: 0, seen: LOG_START, body });
  await backend.found(teamIdOf(created), created);
  const device = (identity: Identity) =>
    stack.adopt(new Device(backend, teamIdOf(created), identity), ({ transport }) => transport.close()).connect();

  const alice = await device(first);
  const [keys, expires] = [await invite.publicKeys(), Date.now() + 60_000];
  const invited = { kind: "invite", handle: "bob", link: false, keys, expires, account } as const;
  const statement = { id: randomId("e"), author: first.device, at: Date.now(), seen: alice.log.head, body: invited };
  await alice.transport.append([signEvent(first, alice.log.team, statement)]);
  await (await device(invite)).write({ kind: "join", keys: await second.publicKeys() });
  const bob = await device(second);
  const content: Content = abilitiesOf(home).sealsContent
    ? { key: keyName(newAudienceKey()), sealed: "" }
    : { clear: JSON.stringify(STATUS) };
  const wraps = { [first.device]: "", [second.device]: "" };
  if ("key" in content) await bob.write({ kind: "key", audience: "team", key: content.key, replaces: null, wraps });
  await alice.reach(bob.log.head.position);

  const mail = (number: number) =>
    alice.sign({ kind: "mail", audience: "team", to: { [second.device]: number }, content });
  const record = { kind: "record", content } as const;
  return { alice, bob, burst, device, content, record, mail, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

/** What every transport promises. */
export function transportContract(open: () => Promise<Backend>) {
  const start = () => startPair(open);

  test("puts events that race in one order for everyone, over many pages", async () => {
    await using pair = await start();
    const { alice, bob, record, burst } = pair;
    const end = alice.log.head.position + 2 * burst;
    await Promise.all(
      [alice, bob].map((each) => each.transport.append(Array.from({ length: burst }, () => each.sign(record)))),
    );
    await Promise.all([alice.reach(end), bob.reach(end)]);
    expect(bob.log.head).toEqual(alice.log.head);
    // Two links of one device would end each other.
    bob.transport.close();
    expect((await pair.device(bob.identity)).log.head).toEqual(alice.log.head);
  });

  test("appends an event once, however often it is sent", async () => {
    await using pair = await start();
    const event = pair.alice.sign(pair.record);
    const position = pair.alice.log.head.position + 1;
    expect(await pair.alice.transport.append([event, event])).toMatchObject({ accepted: 2, position });
    expect(await pair.alice.transport.append([event])).toMatchObject({ accepted: 1, position });
  });

  test("stops at the first event that it refuses, and says why", async () => {
    await using pair = await start();
    const { alice, bob, record } = pair;
    const refusals = [
      ["malformed", "nonsense"],
      ["forged", alice.sign(record)],
      ["forged", bob.sign(record).replace('"at":0', '"at":1')],
      ["not_allowed", bob.sign({ kind: "upgrade", fold: 2 })],
    ];
    for (const [refusal, event] of refusals) {
      expect(await bob.transport.append([bob.sign(record), event, bob.sign(record)])).toMatchObject({
        accepted: 1,
        refusal,
      });
    }
    const early = bob.sign(record);
    await alice.write({ kind: "keeper", member: `p${bob.identity.device.slice(1)}`, keeper: true });
    expect(await bob.transport.append([early])).toMatchObject({ accepted: 0, refusal: "stale" });
  });

  test("keeps mail for its reader alone, in order, until that has stored it", async () => {
    await using pair = await start();
    const { alice, bob } = pair;
    const mail = [1, 2, 3].map(pair.mail);
    bob.failing = true;
    await alice.transport.append(mail);
    await bob.transport.probe();
    await eventually(() => bob.transport.state.status === "down", "the link to drop");
    bob.failing = false;
    await bob.connect();
    await bob.transport.probe();
    expect(bob.mail).toEqual(mail);
    // Another node may hand it out once more before it is deleted.
    await eventually(async () => {
      bob.mail.length = 0;
      return (await bob.connect()).mail.length === 0;
    }, "the mail to be deleted");
    expect(alice.mail).toEqual([]);
  });

  test("rejects an append once it is closed", async () => {
    await using pair = await start();
    pair.alice.transport.close();
    await expect(pair.alice.transport.append([pair.mail(1)])).rejects.toMatchObject({ body: { code: "unavailable" } });
  });

  test("gives each device's latest slot, outside the log", async () => {
    await using pair = await start();
    const { alice, bob, content } = pair;
    const { head } = alice.log;
    const slots = [1, 2].map((number) => alice.sign({ kind: "slot", number, content }));
    await alice.transport.append(slots);
    await bob.connect();
    expect(bob.presence.get(alice.identity.device)).toMatchObject({ online: true, slot: slots[1] });
    expect(bob.log.head).toEqual(head);
  });
}
