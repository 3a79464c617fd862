import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { LOG_START } from "../../src/core/event.ts";
import { fileIdPrefix, MAX_BLOB_BYTES } from "../../src/core/file.ts";
import { sha256 } from "../../src/crypto/hash.ts";
import { identityFrom, newSecret } from "../../src/crypto/identity.ts";
import { RelayLink } from "../../src/transport/relay-link.ts";
import { type Dial, Wire } from "../../src/transport/wire.ts";
import { eventually } from "./eventually.ts";
import { RELAY_TOKEN } from "./relay.ts";
import { type Backend, type Device, startPair, transportContract } from "./transport-contract.ts";

/** Each new link goes to the next of `nodes`. */
export async function relayBackend(nodes: Dial[], dispose = async () => {}): Promise<Backend> {
  let links = 0;
  const wire = new Wire(nodes[0]);
  return {
    home: { url: "embedded", relay: (await wire.challenge()).relay },
    burst: 300,
    found: (team, first) => wire.restore(team, 0, (at) => [first][at - 1], RELAY_TOKEN).finally(() => wire.end()),
    connect: (replica) => new RelayLink(nodes[links++ % nodes.length], replica),
    [Symbol.asyncDispose]: dispose,
  };
}

export const fileOf = ({ identity }: Device) => `${fileIdPrefix(identity.device)}0123456789`;

/** What a relay promises on any store, with one node or several. */
export function relayContract(open: () => Promise<Backend>) {
  const start = () => startPair(open);

  transportContract(open);

  test("says whether each device is connected", async () => {
    await using pair = await start();
    const { alice, bob } = pair;
    await eventually(() => bob.presence.get(alice.identity.device)?.online, "Alice to be online");
    alice.transport.close();
    await eventually(() => !bob.presence.get(alice.identity.device)?.online, "Alice to be offline");
    expect(bob.presence.get(alice.identity.device)).toMatchObject({ online: false });
  });

  test("shows a stranger nothing, and a removed device nothing past its removal", async () => {
    await using pair = await start();
    const { alice, bob } = pair;
    const stranger = await pair.device(identityFrom(newSecret("key")));
    expect(stranger.transport.state).toMatchObject({ status: "down", error: { code: "unauthorized" } });
    expect(stranger.log.head).toEqual(LOG_START);

    await alice.write({ kind: "revoke", member: `p${bob.identity.device.slice(1)}` });
    const removal = alice.log.head;
    await alice.write({ kind: "upgrade", fold: 2 });
    await bob.connect();
    expect(bob.log.head).toEqual(removal);
  });

  test("keeps a file's chunks by their hash, once each, until its sender drops it", async () => {
    await using pair = await start();
    const [ours, theirs] = [pair.alice.transport.blobs, pair.bob.transport.blobs];
    const [file, chunk] = [fileOf(pair.alice), randomBytes(MAX_BLOB_BYTES)];
    const hash = sha256(chunk);
    const { room } = await ours.held(file);
    await Promise.all([ours.put(file, hash, chunk), ours.put(file, hash, chunk)]);
    await expect(ours.put(file, sha256("other"), chunk)).rejects.toThrow("damaged");
    expect(await theirs.held(file)).toEqual({ hashes: [hash], room: room - chunk.length });
    expect(await theirs.files()).toEqual([file]);
    expect(sha256(await theirs.get(file, hash))).toBe(hash);

    await expect(theirs.drop(file)).rejects.toMatchObject({ body: { code: "unauthorized" } });
    await ours.drop(file);
    expect(await theirs.get(file, hash)).toBeUndefined();
    expect(await theirs.held(file)).toEqual({ hashes: [], room });
  });

  test("gives a removed device no blob, and takes none from it", async () => {
    await using pair = await start();
    const { alice, bob } = pair;
    const [file, chunk, { blobs }] = [fileOf(bob), randomBytes(100), bob.transport];
    await blobs.put(file, sha256(chunk), chunk);
    await alice.write({ kind: "revoke", member: `p${bob.identity.device.slice(1)}` });
    await eventually(() => bob.transport.state.status === "down", "the link to end");
    const requests = [
      () => blobs.get(file, sha256(chunk)),
      () => blobs.put(file, sha256(""), Buffer.alloc(0)),
      () => blobs.held(file),
      () => blobs.files(),
      () => blobs.drop(file),
    ];
    for (const request of requests) await expect(request()).rejects.toThrow("not in the team");
  });

  test.each([10, 300_000])("passes a slot of %d bytes on to a device that is connected", async (bytes) => {
    await using pair = await start();
    const { alice, bob, content } = pair;
    const slot = alice.sign({ kind: "slot", number: 1, content: { ...content, sealed: "x".repeat(bytes) } });
    await alice.transport.append([slot]);
    await eventually(() => bob.presence.get(alice.identity.device)?.slot, "the slot");
    expect(sha256(bob.presence.get(alice.identity.device).slot)).toBe(sha256(slot));
  });

  test("hands out a backlog of many pages whole, with each piece of mail at its place in the log", async () => {
    await using pair = await start();
    const { alice, bob, content } = pair;
    bob.transport.close();
    const large = { ...content, sealed: "x".repeat(100_000) };
    const sent: string[] = [];
    for (let round = 0; round < 4; round++) {
      const to = { [bob.identity.device]: round };
      const batch = [
        ...Array.from({ length: 200 }, (_, index) => (index % 3 ? pair.mail(index) : alice.sign(pair.record))),
        ...[1, 2].map(() => alice.sign({ kind: "mail", audience: "team", to, content: large })),
        alice.sign({ kind: "record", content: large }),
      ];
      expect(await alice.transport.append(batch)).toMatchObject({ accepted: batch.length });
      sent.push(...batch);
    }
    bob.taken.length = 0;
    await bob.connect();
    expect(bob.taken.map(sha256)).toEqual(sent.map(sha256));
  });

  test("counts mail against the team's space until it is fetched, and a repeat only once", async () => {
    await using pair = await start();
    const { alice, bob } = pair;
    const room = async () => (await alice.transport.blobs.held(fileOf(alice))).room;
    bob.transport.close();
    const [before, mail] = [await room(), pair.mail(1)];
    for (const _ of [1, 2]) await alice.transport.append([mail, mail]);
    expect(await room()).toBe(before - mail.length);
    await bob.connect();
    expect(bob.mail).toEqual([mail]);
    await eventually(async () => (await room()) === before, "the space to be freed");

    bob.transport.close();
    await alice.transport.append([pair.mail(2)]);
    await alice.write({ kind: "revoke", member: `p${bob.identity.device.slice(1)}` });
    expect(await room()).toBe(before - alice.log.events.at(-1).text.length);
  });
}
