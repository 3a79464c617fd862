import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../kit/machine.ts";
import { RELAY_TOKEN } from "../kit/relay.ts";
import { startNginx } from "../servers/kit/nginx.ts";
import { freePort } from "../servers/kit/port.ts";
import { startPostgres } from "../servers/kit/postgres.ts";
import { mountDisk } from "./disk.ts";
import { startLinks } from "./links.ts";
import { Service, type Witness } from "./service.ts";

/** Small enough that the write-ahead log leaves room on the disk. */
const POSTGRES_SETTINGS = ["max_wal_size=128MB"];

function startNode(name: string, port: number, database: string, witness: Witness) {
  const args = ["relay", "--listen", `127.0.0.1:${port}`, "--database", database];
  const isReady = () =>
    fetch(`http://127.0.0.1:${port}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  return new Service(name, { args, env: { BRIGADE_RELAY_TOKEN: RELAY_TOKEN }, isReady }, witness).start();
}

/** daemons → links → nginx → two nodes → links → PostgreSQL, which has a disk of its own. */
export async function startCluster(messages: number, witness: Witness) {
  const disk = await mountDisk(scratchFolder(), 384 + Math.ceil(messages / 200));
  const data = join(disk.folder, "data");
  mkdirSync(data);
  const postgres = await startPostgres({ data, settings: POSTGRES_SETTINGS });
  const databaseLinks = await startLinks(postgres.port);
  const database = new URL(await postgres.database());
  database.port = String(databaseLinks.port);
  const ports = [freePort(), freePort()];
  const nodes = await Promise.all(ports.map((port, at) => startNode(`node-${at + 1}`, port, database.href, witness)));
  const nginx = await startNginx(ports);
  const deviceLinks = await startLinks(nginx.port);
  const url = `https://127.0.0.1:${deviceLinks.port}`;
  return { url, certificate: nginx.certificate, nodes, postgres, disk, databaseLinks, deviceLinks };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
