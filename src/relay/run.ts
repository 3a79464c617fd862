import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { isatty } from "node:tty";
import { BrigadeError } from "../core/errors.ts";
import { MAIL_LIFETIME } from "../core/mail.ts";
import { SECOND } from "../core/time.ts";
import { log, logProblem } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { Relay } from "./relay.ts";
import { serveRelay } from "./server.ts";
import { configured, prepareStorage, type StorageOptions } from "./storage.ts";

const DEFAULT_PORT = 7411;
/** A node that cannot finish in this time stops anyway. Devices send again what it had not answered. */
const STOP_WITHIN = 5 * SECOND;
/** A request that takes longer is cut off. Its device goes on where it stopped. */
const REQUESTS_WITHIN = 2 * SECOND;

interface RunOptions extends StorageOptions {
  listen?: string;
  publicUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
  teamRate?: number;
  teamStorage?: number;
  retention?: number;
}

export interface RunningRelay {
  url: string;
  port: number;
  /** Where the generated token is kept. Both are missing when `BRIGADE_RELAY_TOKEN` gives it. */
  token_file?: string;
  token_query?: string;
  /** Shown to a terminal alone, so that it stays out of service logs. */
  token?: string;
}

/** Serves until the process is told to end. */
export async function runRelay(options: RunOptions, announce: (relay: RunningRelay) => Promise<void>): Promise<void> {
  const { host, port } = parseListen(options.listen ?? "");
  const { tlsCert, tlsKey, teamRate = 5000, teamStorage = 8192, retention = MAIL_LIFETIME } = options;
  const given = process.env.BRIGADE_RELAY_TOKEN?.trim() || undefined;
  const { open, token, tokenFile } = await prepareStorage(options, given);
  // Bun's PostgreSQL client reports a lost LISTEN connection there, in plain text.
  console.warn = logProblem;
  const metrics = new Metrics(logProblem);
  const limits = { eventsPerSecond: teamRate, storageBytes: teamStorage * 1024 * 1024 };
  await using relay = new Relay({ open, token, limits, retention, observer: metrics });
  metrics.watch(relay);
  const { store } = await configured("The relay cannot open its store", "Try again.", () => relay.hosting());
  const server = await configured(
    `The relay cannot listen on ${host}:${port}`,
    "Check --listen, and --tls-cert and --tls-key if given.",
    () => {
      const tls = tlsCert && tlsKey ? { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) } : undefined;
      return serveRelay(relay, metrics, {
        hostname: host.replace(/^\[|\]$/g, ""),
        port,
        tls,
        isBehindProxy: !!options.publicUrl,
      });
    },
  );

  const told = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  const name = host === "0.0.0.0" || host === "[::]" ? hostname() : host;
  const url = options.publicUrl?.replace(/\/+$/, "") ?? `${tlsCert ? "https" : "http"}://${name}:${server.port}`;
  const kept = tokenFile ? { token_file: tokenFile } : { token_query: "SELECT token FROM brigade.relay" };
  await announce({ url, port: server.port ?? port, ...(!given && { ...kept, token: isatty(1) ? token : undefined }) });
  log("info", "listening", { port: server.port, relay: store.id, store: options.database ? "postgresql" : "sqlite" });

  log("info", "stopping", { signal: await told, links: relay.counts.links });
  setTimeout(() => {
    log("error", "stopped_unfinished", { links: relay.counts.links });
    process.exit(1);
  }, STOP_WITHIN).unref();
  await Promise.all([Promise.race([server.stop(), Bun.sleep(REQUESTS_WITHIN)]), relay.drain()]);
  await server.stop(true);
}

/** Takes `HOST:PORT`, `HOST`, `:PORT` or `PORT`. Without a host it is loopback. */
function parseListen(text: string): { host: string; port: number } {
  const match = /^(\[[\da-f:]+\]|[\w.-]*?)(?:(?:^|:)(\d+))?$/i.exec(text);
  const port = Number(match?.[2] ?? DEFAULT_PORT);
  if (match && port <= 65535) return { host: match[1] || "127.0.0.1", port };
  throw new BrigadeError(
    "invalid_input",
    "--listen is not a host and a port.",
    "Give one such as 127.0.0.1:7411 or [::]:7411.",
  );
}
