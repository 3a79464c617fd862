import { SQL } from "bun";

const SETTINGS = {
  application_name: "brigade-relay",
  search_path: "brigade",
  // "Accepted" means on disk, whatever the server's default is.
  synchronous_commit: "on",
  // Every statement finds its rows by key. A plan that was made while the tables were small must not scan them later.
  plan_cache_mode: "force_generic_plan",
  enable_seqscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  jit: "off",
  // Only a migration spans statements. A node that stalls in one must not keep the others from starting.
  idle_in_transaction_session_timeout: "10s",
};

export function connect(url: string, connections: number): SQL {
  return new SQL({ url, adapter: "postgres", max: connections, connectionTimeout: 5, connection: SETTINGS });
}
