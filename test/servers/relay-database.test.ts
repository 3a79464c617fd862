import { afterAll, beforeAll, expect, spyOn, test } from "bun:test";
import { SQL } from "bun";
import { sha256 } from "../../src/crypto/hash.ts";
import { Bucket } from "../../src/relay/postgres/bucket.ts";
import { connect } from "../../src/relay/postgres/connect.ts";
import { HASHES, KNOWN, LOG, MAIL } from "../../src/relay/postgres/reads.ts";
import { migrate } from "../../src/relay/postgres/schema.ts";
import { PostgresStore } from "../../src/relay/postgres/store.ts";
import { Interrupted } from "../../src/transport/blobs.ts";
import { dialServer } from "../../src/transport/dial.ts";
import { RelayBlobs } from "../../src/transport/relay-blobs.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { RelayProcess } from "../kit/relay.ts";
import { fileOf, relayBackend } from "../kit/relay-contract.ts";
import { startPair } from "../kit/transport-contract.ts";
import { freePort } from "./kit/port.ts";
import { startPostgres } from "./kit/postgres.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
}, 300_000);
afterAll(() => postgres[Symbol.asyncDispose]());

const pairOn = (node: RelayProcess) => startPair(() => relayBackend([dialServer(node.url)]));
const readiness = async ({ url }: RelayProcess) => (await fetch(`${url}/readyz`)).status;
const waiterOn = async (sql: SQL) =>
  (await sql`SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`)[0];

test.concurrent("a node gives up on one connection that hangs, and its teams go on", async () => {
  const database = await postgres.database();
  await using node = await new RelayProcess(["--database", database]).start();
  await using stuck = await pairOn(node);
  await using other = await pairOn(node);
  await using sql = new SQL(database, { max: 1 });

  // A lock shows which connection carries the writes. It is frozen before it gets that lock.
  await sql`BEGIN`;
  await sql`SELECT FROM brigade.teams WHERE id = ${stuck.alice.log.team} FOR UPDATE`;
  const unanswered = stuck.alice.transport.append([stuck.mail(1)]).catch(({ body }) => body.code);
  const { pid } = await eventually(() => waiterOn(sql), "the write to wait");
  process.kill(pid, "SIGSTOP");
  using _ = { [Symbol.dispose]: () => process.kill(pid, "SIGCONT") };
  await sql`COMMIT`;

  expect(await unanswered).toBe("unavailable");
  const mail = other.mail(1);
  await eventually(() => other.alice.transport.append([mail]).catch(() => false), "the other team's mail to be taken");
  await eventually(() => other.bob.mail.includes(mail), "that mail");
  expect(node.stderr).toContain("The database does not answer.");
});

test.concurrent("a team that stays locked delays the others, and ends nobody's link", async () => {
  const database = await postgres.database();
  await using node = await new RelayProcess(["--database", database]).start();
  await using locked = await pairOn(node);
  await using other = await pairOn(node);
  await using sql = new SQL(database, { max: 1 });
  await sql`BEGIN`;
  await sql`SELECT FROM brigade.teams WHERE id = ${locked.alice.log.team} FOR UPDATE`;
  const waiting = locked.alice.transport.append([locked.mail(1)]).catch(({ message }) => message);
  await eventually(() => waiterOn(sql), "the write to wait");

  expect(await other.alice.transport.append([other.mail(1)])).toMatchObject({ accepted: 1 });
  await sql`COMMIT`;
  expect(await waiting).toMatchObject({ accepted: 1 });
  expect(node.stderr).not.toContain("problem");
});

test.concurrent("a node whose store hangs while it opens says that it is not ready, and tries again", async () => {
  const database = await postgres.database();
  await using node = await new RelayProcess(["--database", database]).start();
  await using sql = new SQL(database, { max: 1 });
  await sql`SELECT pg_advisory_lock(x'62726967616465'::bigint)`;
  await sql`DELETE FROM brigade.nodes`;
  await eventually(async () => (await readiness(node)) === 503, "the node to be unready");
  await eventually(() => node.stderr.includes("lock timeout"), "the node to give up");
  await sql`SELECT pg_advisory_unlock_all()`;
  await eventually(async () => (await readiness(node)) === 200, "the node to be ready");
});

test.concurrent("a database that cannot hold every character is refused at the start", async () => {
  const database = await postgres.database();
  await using sql = new SQL(database, { max: 1 });
  await sql`CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0`;
  await using machine = new Machine();
  const args = ["relay", "--listen", ":0", "--database", new URL("latin", database).href];
  expect(await machine.stranger.fails(args)).toMatchObject({ code: "config", hint: expect.stringContaining("UTF8") });
});

test.concurrent("a bucket that cannot be reached is named as the cause", async () => {
  await using machine = new Machine();
  const stores = ["--database", await postgres.database(), "--s3", `http://127.0.0.1:${freePort()}/files`];
  const env = { AWS_ACCESS_KEY_ID: "key", AWS_SECRET_ACCESS_KEY: "hunter2" };
  const { message } = await machine.stranger.fails(["relay", "--listen", ":0", ...stores], { env });
  expect(message).toMatch(/S3 storage failed with .*refused/i);
  expect(message).not.toContain("hunter2");
});

test.concurrent("the database is the one in the URL, whatever PGDATABASE says", async () => {
  const [named, other] = [await postgres.database(), await postgres.database()];
  const env = { PGDATABASE: new URL(other).pathname.slice(1) };
  await using _ = await new RelayProcess(["--database", named], env).start();
  await using sql = new SQL(named, { max: 1 });
  expect(await sql`SELECT FROM brigade.nodes`).toHaveLength(1);
});

test.concurrent("a transfer that meets a store that is down is told to try again", async () => {
  const database = await postgres.database();
  await using node = await new RelayProcess(["--database", database]).start();
  await using pair = await pairOn(node);
  const { log, identity, transport } = pair.alice;
  const blobs = new RelayBlobs({
    fetch: dialServer(node.url).fetch,
    relay: transport.backend,
    team: log.team,
    identity,
  });
  const put = () => blobs.put(fileOf(pair.alice), sha256("chunk"), Buffer.from("chunk")).catch((error) => error);
  await using sql = new SQL(database, { max: 1 });

  await sql`ALTER TABLE brigade.chunks RENAME TO lost_chunks`;
  expect((await put()).message).toContain("cannot write to its disk");
  await sql`ALTER TABLE brigade.teams RENAME TO lost_teams`;
  expect(await put()).toBeInstanceOf(Interrupted);
});

test.concurrent("a page reads its own rows alone, whatever size the tables had when it was planned", async () => {
  await using sql = connect(await postgres.database(), 1);
  await migrate(sql);
  const statements = Object.entries({ HASHES, KNOWN, LOG, MAIL });
  for (const [name, statement] of statements) await sql.unsafe(`PREPARE ${name} AS ${statement}`);
  for (const [rows, teams] of [
    [60, 30],
    [30_000, 100],
  ]) {
    const numbered = `SELECT md5((n % ${teams})::text) AS team, n FROM generate_series(1, ${rows}) AS n`;
    await sql.unsafe(`TRUNCATE log, mail;
      INSERT INTO log SELECT team, n, '', md5(n::text), n % 3, '' FROM (${numbered}) AS rows;
      INSERT INTO mail (team, device, id, author, after, event) SELECT team, author, id, '', 0, '' FROM log ORDER BY id;
      ANALYZE`);
    for (const [name] of statements) {
      const plan = (await sql.unsafe(`EXPLAIN EXECUTE ${name}('[]')`).values()).join("\n");
      expect(plan).not.toMatch(/Seq Scan|Bitmap|Filter: (?!\(measured|\(+(asked|found)\.team)/);
    }
  }
});

/** Every wait of a minute or more in this process ends after a tenth of a second. */
function hurried() {
  const real = setTimeout;
  return spyOn(globalThis, "setTimeout").mockImplementation((run, delay) => real(run, delay < 60_000 ? delay : 100));
}

test("a statement about files that hangs has the store opened anew", async () => {
  const database = await postgres.database();
  const failures: string[] = [];
  const listener = { hosts: () => false, heard() {}, failed: ({ message }) => failures.push(message) };
  const store = await PostgresStore.open(database, undefined, listener);
  await using sql = new SQL(database, { max: 1 });
  await sql`BEGIN`;
  await sql`LOCK brigade.chunks`;
  using _ = hurried();
  await expect(store.chunks.files("team")).rejects.toThrow("The database does not answer.");
  expect(failures).toEqual(["The database does not answer."]);
  await sql`ROLLBACK`;
});

test("a bucket that takes a request and says nothing is given up on", async () => {
  using silent = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  using _ = hurried();
  const bucket = new Bucket(`http://127.0.0.1:${silent.port}/files`, {
    accessKeyId: "key",
    secretAccessKey: "hunter2",
  });
  await expect(bucket.check()).rejects.toThrow("S3 storage does not answer.");
});
