import { afterAll, beforeAll, describe } from "bun:test";
import { dialServer } from "../../src/transport/dial.ts";
import { RelayProcess } from "../kit/relay.ts";
import { relayBackend, relayContract } from "../kit/relay-contract.ts";
import { startPostgres } from "./kit/postgres.ts";
import { startSeaweed } from "./kit/seaweedfs.ts";

const servers = new AsyncDisposableStack();
let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = servers.use(await startPostgres());
}, 300_000);
afterAll(() => servers.disposeAsync());

/** The tests of one kind share their nodes, each with a team of its own. */
function onNodes(count: number, more = async () => ({ args: [], env: {} })) {
  let nodes: RelayProcess[] = [];
  beforeAll(async () => {
    const [database, { args, env }] = [await postgres.database(), await more()];
    nodes = Array.from({ length: count }, () => servers.use(new RelayProcess(["--database", database, ...args], env)));
    await Promise.all(nodes.map((node) => node.start()));
  }, 300_000);
  relayContract(() => relayBackend(nodes.map(({ url }) => dialServer(url))));
}

describe("one node on PostgreSQL", () => onNodes(1));

describe("three nodes on PostgreSQL, with each link on another", () => onNodes(3));

describe("two nodes on PostgreSQL, with files in S3", () =>
  onNodes(2, async () => {
    const { url, env } = servers.use(await startSeaweed());
    return { args: ["--s3", url], env };
  }));
