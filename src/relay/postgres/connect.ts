import { SQL } from "bun";
import { SECOND } from "../../core/time.ts";

/** A node gives up on a silent database well before the others give up on that node. */
const ANSWER_WITHIN = 10 * SECOND;

const SETTINGS = {
  application_name: "brigade-relay",
  search_path: "brigade",
  // "Accepted" means on disk, whatever the server's default is.
  synchronous_commit: "on",
  // Every statement finds its rows by key. A plan that was made while the tables were small must not scan them later.
  plan_cache_mode: "force_generic_plan",
  enable_seqscan: "off",
  // A bitmap scan would read a whole mailbox for each page of it.
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  jit: "off",
  // A statement that its node has given up on must not keep its connection by waiting.
  lock_timeout: `${ANSWER_WITHIN}ms`,
  // Only a migration spans statements. A node that stalls in one must not keep the others from starting.
  idle_in_transaction_session_timeout: "10s",
};

export function connect(url: string, connections: number): SQL {
  // Bun would let PGDATABASE overrule the URL.
  const database = decodeURIComponent(new URL(url).pathname.slice(1)) || undefined;
  return new SQL({ url, database, adapter: "postgres", max: connections, connectionTimeout: 5, connection: SETTINGS });
}

/** A connection can go silent alone, as when a firewall forgets it, and all that waits in line behind it would too. */
export function promptly<Result>(work: PromiseLike<Result>, milliseconds = ANSWER_WITHIN): Promise<Result> {
  const { promise, resolve, reject } = Promise.withResolvers<Result>();
  const timer = setTimeout(() => reject(new Error("The database does not answer.")), milliseconds).unref();
  work.then(resolve, reject);
  return promise.finally(() => clearTimeout(timer));
}
