import { expect, test } from "bun:test";
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DAY } from "../../src/core/time.ts";
import { eventually } from "../kit/eventually.ts";
import { contentOf, filesIn, MIB, offeredTo, place, sendFile } from "../kit/files.ts";
import { Machine } from "../kit/machine.ts";
import { RelayProxy } from "../kit/proxy.ts";
import { startRelay } from "../kit/relay.ts";
import { admit, startMembers, startTeam, withToken } from "../kit/team.ts";

const CHUNKS = 10;
const BEFORE_STALL = 6;

/** Alice and Bob behind a proxy that can stall a transfer, so that a kill falls in its middle. */
async function startStallable(...options: string[]) {
  await using stack = new AsyncDisposableStack();
  const relay = stack.use(await startRelay(...options));
  const proxy = stack.use(new RelayProxy(relay.url));
  const { alice, bob } = stack.use(await startMembers(proxy.url, "alice", "bob"));
  const owned = stack.move();

  /** Lets the first chunks through and leaves the rest waiting. `hashes` names the chunks that got through. */
  function stall(method: string) {
    const gate = Promise.withResolvers<void>();
    const counts = { asked: 0, passed: 0, open: false };
    const hashes: string[] = [];
    proxy.blobs = async (request, pass) => {
      if (request.method !== method || !request.url.includes("hash=")) return pass();
      if (!counts.open && ++counts.asked > BEFORE_STALL)
        return gate.promise.then(() => new Response("", { status: 502 }));
      hashes.push(new URL(request.url).searchParams.get("hash"));
      return pass().finally(() => counts.passed++);
    };
    const release = () => {
      counts.open = true;
      gate.resolve();
    };
    const reached = () => eventually(() => counts.asked > BEFORE_STALL && counts.passed === BEFORE_STALL, "the stall");
    return { hashes, release, reached };
  }
  return { relay, proxy, alice, bob, stall, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

test.each(["client", "daemon", "relay"])(
  "a send and a get go on where they stopped after a kill of the %s",
  async (victim) => {
    await using team = await startStallable();
    const { alice, bob, relay } = team;
    const content = place(alice, "large.bin", CHUNKS * MIB);

    async function interrupted(agent, method: string, args: string[]) {
      const stall = team.stall(method);
      let command = agent.spawn([...args, "--json"]);
      await stall.reached();
      if (victim === "client") command.child.kill("SIGKILL");
      if (victim === "daemon") await agent.machine.killDaemon();
      if (victim === "relay") await relay.kill().then(() => relay.start());
      if (victim === "client") await command.done;
      stall.release();
      if (victim === "client") command = agent.spawn([...args, "--json"]);
      const { result, error } = JSON.parse((await command.done).stdout);
      expect(error).toBeUndefined();
      // Four are under way at a time, so only the last three that got through may not have been dealt with.
      const arrived = stall.hashes.slice(0, BEFORE_STALL);
      const repeated = arrived.filter((hash) => stall.hashes.includes(hash, BEFORE_STALL));
      expect(repeated.length).toBeLessThanOrEqual(3);
      return result;
    }

    const { file_id } = await interrupted(alice, "PUT", ["file", "send", "bob", "large.bin"]);
    expect(await offeredTo(bob)).toBe(file_id);
    const { path } = await interrupted(bob, "GET", ["file", "get", file_id]);
    expect(readFileSync(path).equals(content)).toBe(true);
    expect((await bob.ok(["file", "list"])).files).toHaveLength(1);
    expect(filesIn(relay.data, "blobs")).toHaveLength(CHUNKS);
  },
);

test("mail passes a transfer that is stuck, and nobody hears of the file before it is all there", async () => {
  await using team = await startStallable();
  const { alice, bob } = team;
  place(alice, "large.bin", CHUNKS * MIB);
  const stall = team.stall("PUT");
  const sending = sendFile(alice, "bob", "large.bin");
  await stall.reached();
  expect((await alice.send("bob", "meanwhile")).status).toBe("accepted");
  expect(await bob.nextBodies()).toEqual(["meanwhile"]);
  stall.release();
  expect(await offeredTo(bob)).toBe(await sending);
});

test("what a broken transfer left on this machine is not trusted", async () => {
  await using team = await startStallable();
  const { alice, bob } = team;
  const content = place(alice, "large.bin", CHUNKS * MIB);
  async function spoil(agent, method: string, folder: string, args: string[]) {
    const stall = team.stall(method);
    const command = agent.spawn(args);
    await stall.reached();
    command.child.kill("SIGKILL");
    await command.done;
    await agent.machine.killDaemon();
    stall.release();
    for (const file of filesIn(agent.machine.state, folder)) writeFileSync(file, Buffer.alloc(statSync(file).size));
  }
  await spoil(alice, "PUT", "outgoing", ["file", "send", "bob", "large.bin"]);
  await sendFile(alice, "bob", "large.bin");
  const id = await offeredTo(bob);
  await spoil(bob, "GET", "incoming", ["file", "get", id]);
  expect((await contentOf(bob, id)).equals(content)).toBe(true);
});

test("with the link down a file is refused, not queued, and one that was fetched is still there", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  place(alice, "a.txt", "a");
  const [fetched, other] = [await sendFile(alice, "bob", "a.txt"), await sendFile(alice, "bob", "a.txt")];
  await bob.next(2);
  await contentOf(bob, fetched);
  await team.relay.kill();
  for (const { machine } of [alice, bob]) await machine.stopDaemon();
  expect(await alice.fails(["file", "send", "bob", "a.txt"])).toMatchObject({ code: "unavailable", retryable: true });
  expect((await bob.fails(["file", "get", other])).code).toBe("unavailable");
  expect(String(await contentOf(bob, fetched))).toBe("a");
  expect((await alice.ok(["file", "list"])).files).toHaveLength(2);
});

test.each([
  ["damaged", "invalid_input", (blob) => writeFileSync(blob, readFileSync(blob).reverse())],
  ["too long", "invalid_input", (blob) => writeFileSync(blob, Buffer.alloc(8 * MIB), { flag: "a" })],
  ["lost", "not_found", (blob) => rmSync(blob)],
])("with a chunk that is %s nothing is used, and the sender gets one ERROR", async (_, code, harm) => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  place(alice, "data.bin", 3 * MIB);
  await sendFile(alice, "bob", "data.bin");
  const id = await offeredTo(bob);
  harm(filesIn(team.relay.data, "blobs")[1]);
  for (const _ of [1, 2]) expect((await bob.fails(["file", "get", id])).code).toBe(code);
  expect([...filesIn(bob.machine.state, "files"), ...filesIn(bob.machine.state, "incoming")]).toEqual([]);
  await bob.send("alice", "after");
  expect(await alice.nextBodies(2)).toEqual([
    expect.stringContaining(`ERROR: bob cannot use your file ${id}`),
    "after",
  ]);
});

test("files fill the team's storage but leave room for mail, until they are dropped or expire", async () => {
  await using team = await startStallable("--team-storage", "3");
  const { alice, bob, relay } = team;
  const refused = async () => (await alice.fails(["file", "send", "bob", "b.bin"])).message;
  place(alice, "a.bin", 2 * MIB);
  place(alice, "b.bin", 2 * MIB);
  const first = await sendFile(alice, "bob", "a.bin");
  expect(await refused()).toMatch(/left for files on its relay, and this needs 2 MiB/);
  await relay.kill().then(() => relay.start());
  await eventually(async () => (await refused()).includes("left for files"), "the link to be back");
  expect((await alice.send("bob", "x".repeat(60_000))).status).toBe("accepted");

  await eventually(async () => (await bob.ok(["file", "list"])).files.length === 1, "Bob to hear of it");
  expect((await bob.machine.owner.fails(["file", "drop", first])).code).toBe("unauthorized");
  await alice.machine.owner.ok(["approve", (await alice.fails(["file", "drop", first])).card_id]);
  await sendFile(alice, "bob", "b.bin");

  await relay.kill();
  const longAgo = new Date(Date.now() - 31 * DAY);
  utimesSync(dirname(filesIn(relay.data, "blobs")[0]), longAgo, longAgo);
  await relay.start();
  await eventually(() => filesIn(relay.data, "blobs").length === 0, "the old file to be removed");
});

test("a team takes its files along, from the embedded relay to a server and on to another", async () => {
  await using first = await startRelay();
  await using second = await startRelay();
  await using here = new Machine();
  await using there = new Machine();
  await here.owner.ok(["team", "create", "crew", "--as", "alice"]);
  const [alice, helper] = [await here.session("alice-agent"), await here.session("helper")];
  const early = place(alice, "early.bin", 2 * MIB + 5);
  const earlyId = await sendFile(alice, "helper", "early.bin");
  await here.owner.ok(["team", "move", first.url], withToken);

  await admit(here, "bob", there);
  const bob = await there.session("bob-agent");
  const late = place(bob, "late.bin", MIB + 5);
  await sendFile(bob, "alice-agent", "late.bin");
  const lateId = await offeredTo(alice);
  await there.stopDaemon();
  await here.owner.ok(["team", "move", second.url], withToken);
  await first.kill();
  expect((await contentOf(helper, earlyId)).equals(early)).toBe(true);
  expect((await contentOf(alice, lateId)).equals(late)).toBe(true);
});

test("a file's message that a relay lost is sent again with its index", async () => {
  await using team = await startStallable();
  const { alice, bob, proxy } = team;
  await bob.machine.stopDaemon();
  place(alice, "a.txt", "a");
  const id = await sendFile(alice, "bob", "a.txt");
  const lost = proxy.once("mail", () => []);
  await bob.ok(["sync", "status"]);
  await lost;
  await alice.send("bob", "next");
  await bob.next(2);
  expect(String(await contentOf(bob, id))).toBe("a");
});
