import { chownSync, existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { eventually } from "../../kit/eventually.ts";
import { scratchFolder } from "../../kit/machine.ts";
import { freePort } from "./port.ts";

const NOBODY = 65534;
const NO_CLUSTER = "/etc/postgresql-common/createcluster.d/brigade-tests.conf";
const SIGNALS = { fast: "SIGINT", immediate: "SIGQUIT" } as const;
const isRoot = process.getuid?.() === 0;
const env = { PATH: "/usr/bin:/bin" };

function findPrograms() {
  if (!existsSync("/usr/lib/postgresql")) return undefined;
  const found = [...new Bun.Glob("*/bin/initdb").scanSync({ cwd: "/usr/lib/postgresql", absolute: true })];
  return found.map(dirname).sort().at(-1);
}

/** The folder of the newest PostgreSQL. Root gets it installed, without the cluster that Debian would make and start. */
async function requirePrograms() {
  if (!findPrograms() && isRoot) {
    await Bun.write(NO_CLUSTER, "create_main_cluster = false\n");
    await $`apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends postgresql`.nothrow();
    rmSync(NO_CLUSTER);
  }
  const programs = findPrograms();
  if (!programs) throw new Error("These tests need PostgreSQL. Install it: sudo apt-get install postgresql");
  return programs;
}

/**
 * A real PostgreSQL on loopback that keeps its port and its data across restarts. It refuses to run as root, so root
 * runs it as nobody. `data` is an empty folder for the cluster, and `settings` are lines such as `max_connections=20`.
 */
export async function startPostgres(options: { data?: string; settings?: string[] } = {}) {
  const programs = await requirePrograms();
  const program = (name: string) => join(programs, name);
  const folder = scratchFolder();
  const { data = join(folder, "data"), settings = [] } = options;
  const log = join(folder, "log");
  const port = freePort();
  const url = (database: string) => `postgres://brigade@127.0.0.1:${port}/${database}`;
  if (isRoot) for (const path of [folder, data].filter(existsSync)) chownSync(path, NOBODY, NOBODY);
  const user = isRoot ? [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
  const asUser = ["setpriv", ...user, "--pdeathsig=QUIT"];
  let server: Bun.Subprocess | undefined;
  let databases = 0;

  async function start() {
    const all = ["listen_addresses=127.0.0.1", `port=${port}`, "unix_socket_directories=", ...settings];
    const command = [...asUser, program("postgres"), "-D", data, ...all.map((setting) => `--${setting}`)];
    // The shell appends to the log, where Bun would write over it.
    const child = Bun.spawn(["sh", "-c", 'exec "$@" 2>>"$0"', log, ...command], { env, cwd: folder, stdout: "ignore" });
    server = child;
    const ready = async () => {
      if (child.exitCode !== null) throw new Error(`PostgreSQL did not start:\n${readFileSync(log, "utf8")}`);
      return (await $`${program("pg_isready")} -d ${url("postgres")}`.env(env).nothrow().quiet()).exitCode === 0;
    };
    await eventually(ready, "PostgreSQL to start", 120_000);
  }

  /** `immediate` is a crash: the next start recovers from the write-ahead log. */
  async function stop(mode: keyof typeof SIGNALS) {
    server?.kill(SIGNALS[mode]);
    await server?.exited;
  }

  await $`${asUser} ${program("initdb")} -D ${data} -U brigade -A trust -E UTF8 --no-sync`.env(env).cwd(folder).quiet();
  await start();
  return {
    port,
    /** The file that the server logs to. */
    log,
    /** The path of `pg_dump`, `psql` and the like. */
    program,
    start,
    stop,
    /** Makes an empty database, and gives its URL. */
    async database() {
      const name = `relay_${++databases}`;
      await $`${program("createdb")} --maintenance-db ${url("postgres")} ${name}`.env(env).quiet();
      return url(name);
    },
    async [Symbol.asyncDispose]() {
      await stop("immediate");
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
