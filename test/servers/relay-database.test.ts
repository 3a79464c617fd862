import { afterAll, beforeAll, expect, test } from "bun:test";
import { SQL } from "bun";
import { dialServer } from "../../src/transport/dial.ts";
import { eventually } from "../kit/eventually.ts";
import { RelayProcess } from "../kit/relay.ts";
import { relayBackend } from "../kit/relay-contract.ts";
import { startPair } from "../kit/transport-contract.ts";
import { startPostgres } from "./kit/postgres.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
}, 300_000);
afterAll(() => postgres[Symbol.asyncDispose]());

const pairOn = (node: RelayProcess) => startPair(() => relayBackend([dialServer(node.url)]));
const readiness = async ({ url }: RelayProcess) => (await fetch(`${url}/readyz`)).status;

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
  const waiter = async () =>
    (await sql`SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`)[0];
  const { pid } = await eventually(waiter, "the write to wait");
  process.kill(pid, "SIGSTOP");
  using _ = { [Symbol.dispose]: () => process.kill(pid, "SIGCONT") };
  await sql`COMMIT`;

  expect(await unanswered).toBe("unavailable");
  const mail = other.mail(1);
  await eventually(() => other.alice.transport.append([mail]).catch(() => false), "the other team's mail to be taken");
  await eventually(() => other.bob.mail.includes(mail), "that mail");
  expect(node.stderr).toContain("The database does not answer.");
});

test.concurrent("a node whose store hangs while it opens says that it is not ready, and tries again", async () => {
  const database = await postgres.database();
  await using node = await new RelayProcess(["--database", database]).start();
  await using sql = new SQL(database, { max: 1 });
  await sql`SELECT pg_advisory_lock(x'62726967616465'::bigint)`;
  await sql`DELETE FROM brigade.nodes`;
  await eventually(async () => (await readiness(node)) === 503, "the node to be unready");
  await eventually(() => node.stderr.includes("does not answer"), "the node to give up");
  await sql`SELECT pg_advisory_unlock_all()`;
  await eventually(async () => (await readiness(node)) === 200, "the node to be ready");
});
