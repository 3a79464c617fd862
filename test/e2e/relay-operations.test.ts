import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { sha256 } from "../../src/crypto/hash.ts";
import { dialServer } from "../../src/transport/dial.ts";
import { RelayBlobs } from "../../src/transport/relay-blobs.ts";
import { Wire } from "../../src/transport/wire.ts";
import { eventually } from "../kit/eventually.ts";
import { contentOf, place, sendFile } from "../kit/files.ts";
import { asOwner, untilUp } from "../kit/membership.ts";
import { RELAY_TOKEN, RelayProcess, startRelay } from "../kit/relay.ts";
import { fileOf, relayBackend } from "../kit/relay-contract.ts";
import { column, copyData, relayStore } from "../kit/stores.ts";
import { startMembers, startTeam } from "../kit/team.ts";
import { type Device, startPair } from "../kit/transport-contract.ts";

const pairOn = (relay: RelayProcess) => startPair(() => relayBackend([dialServer(relay.url)]));

async function metricOf(relay: RelayProcess, name: string) {
  const text = await (await fetch(`${relay.url}/metrics`)).text();
  return Number(
    text
      .split("\n")
      .find((line) => line.startsWith(`brigade_relay_${name} `))
      ?.split(" ")[1],
  );
}

/** Signs in as the device, and leaves the rest to the test. */
async function bareLink(relay: RelayProcess, device: Device) {
  device.transport.close();
  const wire = new Wire(dialServer(relay.url));
  await wire.hello((await wire.challenge()).nonce, device);
  return wire;
}

test("a relay reports its health, counts what it does, and shows the counts to its operator alone", async () => {
  await using relay = await startRelay();
  await using pair = await pairOn(relay);
  const statusOf = async (path: string, headers = {}) => (await fetch(relay.url + path, { headers })).status;
  expect([await statusOf("/healthz"), await statusOf("/readyz")]).toEqual([200, 200]);

  const before = await metricOf(relay, "events_accepted_total");
  await pair.alice.transport.append([pair.mail(1), pair.mail(2), "nonsense"]);
  expect(await metricOf(relay, "events_accepted_total")).toBe(before + 2);
  expect(await metricOf(relay, 'refusals_total{reason="malformed"}')).toBe(1);
  expect(await metricOf(relay, "teams")).toBe(1);
  expect(await (await fetch(`${relay.url}/metrics`)).text()).not.toMatch(/\b[td]_[0-9a-f]{16}/);

  const proxied = { "x-forwarded-for": "192.0.2.1" };
  expect(await statusOf("/metrics", proxied)).toBe(403);
  expect(await statusOf("/metrics", { ...proxied, authorization: "Bearer wrong" })).toBe(403);
  expect(await statusOf("/metrics", { ...proxied, authorization: `Bearer ${RELAY_TOKEN}` })).toBe(200);
});

test("a relay with a public address trusts no caller with its counts for being on its host", async () => {
  await using relay = await startRelay("--public-url", "https://relay.example.test");
  expect((await fetch(`http://127.0.0.1:${relay.port}/metrics`)).status).toBe(403);
});

test("told to stop, a relay answers what it has stored, exits with 0, and logs only JSON without content", async () => {
  await using relay = await startRelay();
  await using pair = await pairOn(relay);
  pair.bob.transport.close();
  let accepted = 0;
  const writers = Array.from({ length: 8 }, async () => {
    for (;;) {
      await pair.alice.transport.append([pair.mail(1)]);
      accepted++;
    }
  });
  const ended = Promise.allSettled(writers);
  await eventually(() => accepted > 100, "traffic");
  expect(await relay.kill("SIGTERM")).toBe(0);
  await ended;
  expect(column(relayStore(relay), "SELECT count(*) FROM mail")).toEqual([accepted]);

  await eventually(() => relay.stderr.includes("stopping"), "the log");
  const lines = relay.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toMatchObject([
    { level: "info", event: "listening" },
    { event: "stopping", signal: "SIGTERM" },
  ]);
  expect(relay.stderr).not.toContain(RELAY_TOKEN);
});

test("a client that never finishes its request does not spoil a relay's stop", async () => {
  await using relay = await startRelay();
  const socket = connect(relay.port, "127.0.0.1").on("error", () => {});
  await new Promise((resolve) => socket.write("GET / HTTP/1.1\r\nHost", resolve));
  await fetch(`${relay.url}/healthz`);
  expect(await relay.kill("SIGTERM")).toBe(0);
  expect(relay.stderr).not.toContain('"error"');
});

test("a removed device cannot use up its team's rate", async () => {
  await using relay = await startRelay("--team-rate", "50");
  await using pair = await pairOn(relay);
  const { alice, bob } = pair;
  using removed = await bareLink(relay, bob);
  await alice.write({ kind: "revoke", member: `p${bob.identity.device.slice(1)}` });
  await removed.request({ type: "append", events: Array(100).fill("") });
  const repeats = Array(40).fill(alice.log.events.at(-1).text);
  expect(await alice.transport.append(repeats)).toMatchObject({ accepted: 40 });
});

test("a reader that has stopped is sent one page, and holds up nobody", async () => {
  await using relay = await startRelay();
  await using pair = await pairOn(relay);
  const { alice, bob, content } = pair;
  using stalled = await bareLink(relay, bob);
  await stalled.next("page");
  const before = await metricOf(relay, "events_delivered_total");
  const large = { ...content, sealed: "x".repeat(100_000) };
  for (let number = 0; number < 100; number++) {
    const mail = alice.sign({ kind: "mail", audience: "team", to: { [bob.identity.device]: number }, content: large });
    expect(await alice.transport.append([mail])).toMatchObject({ accepted: 1 });
  }
  expect(await metricOf(relay, "events_delivered_total")).toBe(before);
  stalled.send({ type: "ack" });
  expect((await stalled.next("page")).events).toHaveLength(3);
});

test("teams that strangers name take no memory", async () => {
  await using relay = await startRelay();
  for (let number = 0; number < 20; number++) {
    using wire = new Wire(dialServer(relay.url));
    await wire.challenge();
    wire.send({
      type: "hello",
      team: `t_${String(number).padStart(40, "0")}`,
      proofs: [],
      position: 0,
      logOnly: false,
    });
    await expect(wire.next("welcome")).rejects.toThrow("does not have this team");
  }
  expect(await metricOf(relay, "teams")).toBe(0);
});

test("a device whose uploads hang can start only so many, and the others go on", async () => {
  await using relay = await startRelay();
  await using pair = await pairOn(relay);
  const { alice, bob } = pair;
  const [file, chunk] = [fileOf(alice), Buffer.from("chunk")];
  const hanging = new AbortController();
  const body = () => new ReadableStream({ start: (stream) => stream.enqueue(chunk) });
  const stalling = new RelayBlobs({
    fetch: (query, init) => fetch(`${relay.url}?${query}`, { ...init, body: body() }),
    relay: alice.transport.backend,
    team: alice.log.team,
    identity: alice.identity,
    signal: hanging.signal,
  });
  const uploads = Promise.allSettled(Array.from({ length: 80 }, () => stalling.put(file, sha256(chunk), chunk)));
  const refusalOf = ({ transport }: Device) =>
    transport.blobs.put(file, sha256(chunk), chunk).catch(({ body }) => body.code);
  await eventually(async () => (await refusalOf(alice)) === "rate_limited", "the limit");
  await expect(alice.transport.blobs.files()).rejects.toMatchObject({ body: { code: "rate_limited" } });
  expect(await refusalOf(bob)).toBeUndefined();
  hanging.abort();
  await uploads;
  await eventually(async () => (await refusalOf(alice)) === undefined, "the uploads to be let go");
});

test("a backup of a running relay restores, and members give back what came after it", async () => {
  await using team = await startTeam("alice", "bob");
  await using backup = new RelayProcess();
  const { alice, bob, relay } = team;
  place(alice, "a.txt", "from before the backup");
  const file = await sendFile(alice, "bob", "a.txt");
  await bob.next();
  {
    using store = new Database(relayStore(relay), { readonly: true });
    store.run("VACUUM INTO ?", [relayStore(backup)]);
    cpSync(join(relay.data, "blobs"), join(backup.data, "blobs"), { recursive: true });
  }
  await bob.machine.stopDaemon();
  await asOwner(alice, "team", "invite", "carol");
  await alice.send("bob", "after the backup");

  await relay.kill("SIGTERM");
  copyData(backup, relay);
  await relay.start();
  await untilUp(alice);
  expect(await bob.nextBodies()).toEqual(["after the backup"]);
  expect((await asOwner(bob, "team", "members")).invites).toMatchObject([{ handle: "carol" }]);
  expect(String(await contentOf(bob, file))).toBe("from before the backup");
});

test("mail past the retention is deleted, and its sender sends it again when its reader is back", async () => {
  await using relay = await startRelay("--retention", "2d");
  await using team = await startMembers(relay.url, "alice", "bob");
  await team.bob.machine.stopDaemon();
  await team.alice.send("bob", "old");
  await relay.kill("SIGTERM");
  {
    using store = new Database(relayStore(relay));
    store.run("UPDATE mail SET at = at - 3 * 86400000");
  }
  await relay.start();
  await eventually(() => column(relayStore(relay), "SELECT 1 FROM mail").length === 0, "the mail to be deleted");
  expect(await team.bob.nextBodies()).toEqual(["old"]);
});
