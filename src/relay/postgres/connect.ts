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
  // Only a migration spans statements. A node that stalls in one must not keep the others from starting.
  idle_in_transaction_session_timeout: "10s",
};

/** For the connections that all teams share. The server ends such a wait before the node would give up on it. */
export const IMPATIENT = { lock_timeout: `${ANSWER_WITHIN / 2}ms` };
const LOCK_NOT_AVAILABLE = "55P03";

export function connect(url: string, connections: number, settings = {}): SQL {
  // Bun would let PGDATABASE overrule the URL.
  const database = decodeURIComponent(new URL(url).pathname.slice(1)) || undefined;
  const connection = { ...SETTINGS, ...settings };
  return new SQL({ url, database, adapter: "postgres", max: connections, connectionTimeout: 5, connection });
}

/** Undefined if the statement waited too long for a lock. It is then known to have changed nothing. */
export async function unlessLocked<Result>(statement: PromiseLike<Result>): Promise<Result | undefined> {
  try {
    return await statement;
  } catch (error) {
    if (error instanceof SQL.PostgresError && error.errno === LOCK_NOT_AVAILABLE) return undefined;
    throw error;
  }
}

export class Unanswered extends Error {}

/** A connection can go silent alone, as when a firewall forgets it, and all that waits in line behind it would too. */
export function promptly<Result>(
  work: PromiseLike<Result>,
  milliseconds = ANSWER_WITHIN,
  who = "The database",
): Promise<Result> {
  const { promise, resolve, reject } = Promise.withResolvers<Result>();
  const timer = setTimeout(() => reject(new Unanswered(`${who} does not answer.`)), milliseconds).unref();
  work.then(resolve, reject);
  return promise.finally(() => clearTimeout(timer));
}
