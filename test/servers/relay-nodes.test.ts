import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { $, SQL } from "bun";
import { dialServer } from "../../src/transport/dial.ts";
import { eventually } from "../kit/eventually.ts";
import { contentOf, place, sendFile } from "../kit/files.ts";
import { Machine } from "../kit/machine.ts";
import { asOwner, syncOf, untilUp } from "../kit/membership.ts";
import { RelayProcess } from "../kit/relay.ts";
import { relayBackend } from "../kit/relay-contract.ts";
import { admit, createTeam, startMembers } from "../kit/team.ts";
import { startPair } from "../kit/transport-contract.ts";
import { startNginx } from "./kit/nginx.ts";
import { startPostgres } from "./kit/postgres.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
}, 300_000);
afterAll(() => postgres[Symbol.asyncDispose]());

/** Nodes that start together on a new database. */
async function startNodes(count: number) {
  const stack = new AsyncDisposableStack();
  const database = await postgres.database();
  const nodes = Array.from({ length: count }, () => stack.use(new RelayProcess(["--database", database])));
  await Promise.all(nodes.map((node) => node.start()));
  const query = async (text: string) => {
    await using sql = new SQL(database, { max: 1 });
    return [...(await sql.unsafe(text))];
  };
  /** Alice is on the first node, and Bob on the second. */
  const startSplitPair = async () => {
    const [first, second] = nodes.map(({ url }) => dialServer(url));
    const dials = [first];
    const pair = await startPair(() => relayBackend(dials));
    dials[0] = second;
    await pair.bob.connect();
    return pair;
  };
  return { nodes, database, query, startSplitPair, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

/** Alice is on the first node, and Bob on the second. */
async function startSplitTeam() {
  const stack = new AsyncDisposableStack();
  const relay = stack.use(await startNodes(2));
  const team = stack.use(await startMembers(relay.nodes[0].url, "alice", "bob"));
  await asOwner(team.bob, "team", "move", relay.nodes[1].url);
  await untilUp(team.bob, relay.nodes[1].url);
  return { ...relay, ...team, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const statusOf = async (node: RelayProcess, path: string) => (await fetch(node.url + path)).status;

test("nodes that start together migrate once, share one generated token, and write no file", async () => {
  const database = await postgres.database();
  await using machine = new Machine();
  const started = [1, 2, 3, 4].map(() =>
    machine.stranger.spawn(["relay", "--listen", ":0", "--database", database, "--json"]),
  );
  await eventually(() => started.every(({ lines }) => lines.length > 0), "every node's greeting");
  const greetings = started.map(({ lines }) => JSON.parse(lines[0]));
  expect(greetings.map(({ error }) => error)).toEqual(started.map(() => undefined));
  expect(readdirSync(machine.project)).toEqual([]);

  await using sql = new SQL(database, { max: 1 });
  const [{ token }] = await sql.unsafe(greetings[0].result.token_query);
  expect(JSON.stringify(greetings)).not.toContain(token);
  for (const [index, { result }] of greetings.entries()) {
    const create = ["team", "create", `crew-${index}`, "--as", "alice", "--relay", result.url];
    await machine.owner.ok(create, { env: { BRIGADE_RELAY_TOKEN: token } });
  }
  expect([...(await sql`SELECT count(*)::int AS teams FROM brigade.teams`)]).toEqual([{ teams: 4 }]);
});

test("a node that cannot use its database says why, and never repeats the password", async () => {
  await using relay = await startNodes(1);
  await using machine = new Machine();
  const failure = (...args: string[]) => machine.stranger.fails(["relay", "--listen", ":0", ...args]);
  const missing = await failure("--database", `${relay.database.replace("@", ":hunter2@")}_missing`);
  expect(missing).toMatchObject({ code: "config", message: expect.stringContaining("does not exist") });
  expect(JSON.stringify([missing, await failure("--database", "mysql://a:hunter2@b/c")])).not.toContain("hunter2");
  expect((await failure()).message).toContain("--data");
  expect((await failure("--data", machine.root, "--s3", "https://127.0.0.1/files")).message).toContain("--database");
  expect((await failure("--database", relay.database, "--s3", `${relay.nodes[0].url}/files`)).message).toContain(
    "bucket",
  );

  await using onDisk = await new RelayProcess().start();
  expect((await failure("--data", onDisk.data, "--database", relay.database)).hint).toContain("team move");
  await relay.query("INSERT INTO brigade.migrations VALUES (1000)");
  expect(await failure("--database", relay.database)).toMatchObject({ code: "protocol_mismatch" });
});

test("through nginx with TLS, mail, a file and a claim outlast each node in turn", async () => {
  await using relay = await startNodes(2);
  await using nginx = await startNginx(relay.nodes.map(({ port }) => port));
  await using here = new Machine();
  await using there = new Machine();
  for (const { env } of [here, there]) env.NODE_EXTRA_CA_CERTS = nginx.certificate;
  await createTeam(here, "alice", nginx.url);
  await admit(here, "bob", there);
  const [alice, bob] = [await here.session("alice-agent"), await there.session("bob-agent")];
  const content = place(alice, "data.bin", 3_000_000);
  const file = await sendFile(alice, "bob", "data.bin");
  await bob.next();

  for (const [node, signal] of [
    [relay.nodes[0], "SIGKILL"],
    [relay.nodes[1], "SIGTERM"],
  ] as const) {
    await node.kill(signal);
    await alice.send("bob", `after ${signal}`);
    expect(await bob.nextBodies()).toEqual([`after ${signal}`]);
    await node.start();
  }
  expect((await contentOf(bob, file)).equals(content)).toBe(true);
  for (const { owner } of [here, there]) await owner.ok(["limits", "set", "--none"]);
  const { task_id } = await here.owner.ok(["task", "add", "--title", "Mend the test"], { stdin: "It fails." });
  await eventually(async () => (await bob.try(["task", "claim", task_id])).ok, "Bob's claim");
  expect(await alice.fails(["task", "claim", task_id])).toMatchObject({ code: "conflict", holder: "bob" });
  expect((await fetch(`${nginx.url}/metrics`, { tls: { ca: Bun.file(nginx.certificate) } })).status).toBe(404);
});

test("with every notification lost, mail, the log and presence are only late", async () => {
  await using relay = await startNodes(2);
  await using pair = await relay.startSplitPair();
  const { alice, bob } = pair;
  await relay.query(`CREATE OR REPLACE FUNCTION pg_catalog.pg_notify(text, text) RETURNS void LANGUAGE sql AS ''`);
  const [mail, slot] = [pair.mail(1), alice.sign({ kind: "slot", number: 1, content: pair.content })];
  const { position } = await alice.transport.append([mail, alice.sign(pair.record), slot]);
  await eventually(() => bob.presence.get(alice.identity.device)?.slot === slot, "the slot");
  expect(bob.mail).toEqual([mail]);
  expect(bob.log.head.position).toBe(position);
  alice.transport.close();
  await eventually(() => !bob.presence.get(alice.identity.device)?.online, "Alice to be offline");
});

test("a node that writes without pause does not keep another node's writes out", async () => {
  await using relay = await startNodes(2);
  await using pair = await relay.startSplitPair();
  const { alice, bob, record } = pair;
  let isDone = false;
  const flood = Array.from({ length: 8 }, async () => {
    for (let count = 0; !isDone && count < 2000; count++) await alice.transport.append([alice.sign(record)]);
    return isDone;
  });
  for (let count = 0; count < 20; count++) expect((await bob.transport.append([bob.sign(record)])).accepted).toBe(1);
  isDone = true;
  expect(await Promise.all(flood)).not.toContain(false);
});

test("the devices of a node that died show offline", async () => {
  await using relay = await startNodes(2);
  await using pair = await relay.startSplitPair();
  const { alice, bob } = pair;
  await eventually(() => bob.presence.get(alice.identity.device)?.online, "Alice to be online");
  await relay.nodes[0].kill();
  // This stands in for the wait until its silence counts as death.
  await eventually(async () => {
    await relay.query("UPDATE brigade.nodes SET seen = seen - interval '1 minute' WHERE seen < now() - interval '5 s'");
    return !bob.presence.get(alice.identity.device)?.online;
  }, "Alice to be offline");
});

test("while the database is down a node is alive but not ready, and mail is queued and follows", async () => {
  await using team = await startSplitTeam();
  const [node] = team.nodes;
  await postgres.stop("immediate");
  try {
    await eventually(async () => (await statusOf(node, "/readyz")) === 503, "the node to be unready");
    expect(await statusOf(node, "/healthz")).toBe(200);
    expect(await team.alice.send("bob", "during the outage")).toMatchObject({ status: "queued" });
  } finally {
    await postgres.start();
  }
  await untilUp(team.alice);
  expect(await team.bob.nextBodies()).toEqual(["during the outage"]);
  expect(await statusOf(node, "/readyz")).toBe(200);
  const lines = node.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ level: "error", event: "problem" }));
});

test("a relay restored from a dump gets back what came after it", async () => {
  await using team = await startSplitTeam();
  const { alice, bob, nodes, database } = team;
  place(alice, "a.txt", "from before the dump");
  const file = await sendFile(alice, "bob", "a.txt");
  await bob.next();
  const dump = join(alice.machine.root, "relay.dump");
  await $`${postgres.program("pg_dump")} --format=custom --schema=brigade --file=${dump} ${database}`;
  await bob.machine.stopDaemon();
  await asOwner(alice, "team", "invite", "carol");
  expect(await alice.send("bob", "after the dump")).toMatchObject({ status: "accepted" });

  for (const node of nodes) expect(await node.kill("SIGTERM")).toBe(0);
  await $`${postgres.program("pg_restore")} --clean --if-exists --single-transaction --dbname=${database} ${dump}`;
  await Promise.all(nodes.map((node) => node.start()));
  await untilUp(alice);
  await syncOf(bob);
  expect(await bob.nextBodies()).toEqual(["after the dump"]);
  expect((await asOwner(bob, "team", "members")).invites).toMatchObject([{ handle: "carol" }]);
  expect(String(await contentOf(bob, file))).toBe("from before the dump");
});

test("mail and files past the retention are deleted, and their space is freed", async () => {
  await using team = await startSplitTeam();
  const { alice, bob, nodes, query } = team;
  await bob.machine.stopDaemon();
  place(alice, "old.txt", "old");
  await sendFile(alice, "bob", "old.txt");
  await query("UPDATE brigade.mail SET at = at - interval '31 days'");
  await query("UPDATE brigade.chunks SET at = at - interval '31 days'");
  place(alice, "new.txt", "new");
  await sendFile(alice, "bob", "new.txt");
  await alice.machine.stopDaemon();
  await nodes[0].kill("SIGTERM");
  await nodes[0].start();

  const counts = `SELECT (SELECT count(*)::int FROM brigade.chunks) AS chunks,
    (SELECT count(*)::int FROM brigade.mail WHERE at < now() - interval '1 day') AS old,
    (SELECT count(*) > 0 FROM brigade.mail) AS new,
    (SELECT sum(bytes) FROM brigade.teams) = (SELECT sum(octet_length(event)) FROM brigade.log)
      + (SELECT sum(octet_length(event)) FROM brigade.mail) + (SELECT sum(charge) FROM brigade.chunks) AS adds_up`;
  await eventually(async () => (await query(counts))[0].chunks === 1, "the old file to go");
  expect(await query(counts)).toEqual([{ chunks: 1, old: 0, new: true, adds_up: true }]);
});
