import { Database } from "bun:sqlite";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/crypto/hash.ts";
import { type Agent, Machine } from "../../test/kit/machine.ts";
import { startForgeProxy } from "../../test/servers/kit/forge-proxy.ts";
import { startGitea } from "../../test/servers/kit/gitea.ts";
import type { Row } from "../report.ts";
import { peakMegabytes, writeRandomFile } from "./files.ts";

const [FEW, MANY] = [50, 2000];
const MESSAGES = 3;
const QUIET_MS = 7000;
const IDLE_MS = 20_000;
const POLL = /^GET .*\/pulls\?state=all&limit=5&/;

type Gitea = Awaited<ReturnType<typeof startGitea>>;
type Account = Awaited<ReturnType<Gitea["account"]>>;
type Proxy = ReturnType<typeof startForgeProxy>;
type Crew = { sender: Agent; receiver: Agent; api: string } & AsyncDisposable;

/**
 * Opening thousands of pull requests takes Gitea most of an hour. So one is opened and closed, and then copied in
 * Gitea's own store, each copy with the three refs that a message has.
 */
async function addEarlierPulls(gitea: Gitea, owner: Account, api: string, count: number): Promise<void> {
  const { commit } = await owner.api("POST", `${api}/contents/first.md`, { content: btoa("x"), new_branch: "first" });
  const first = await owner.api("POST", `${api}/pulls`, { head: "first", base: "main", title: "earlier" });
  await owner.api("PATCH", `${api}/pulls/1`, { state: "closed" });
  const { id: repository, name } = first.base.repo;

  using db = new Database(join(gitea.folder, "data/gitea.db"));
  db.run("PRAGMA busy_timeout = 20000");
  const copy = (table: string, where: string, changes: object): number | bigint => {
    const row = {
      ...(db.query(`SELECT * FROM ${table} WHERE ${where} AND "index" = 1`).get() ?? {}),
      ...changes,
      id: null,
    };
    const columns = Object.keys(row).map((column) => `"${column}"`);
    const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`;
    return db.query(sql).run(...Object.values(row)).lastInsertRowid;
  };
  const refs: string[] = [];
  db.transaction(() => {
    for (let index = 2; index <= count; index++) {
      const issue = copy("issue", `repo_id = ${repository}`, { index });
      copy("pull_request", `base_repo_id = ${repository}`, { index, issue_id: issue });
      const hash = sha256(String(index));
      refs.push(`heads/messages/${hash}`, `brigade/copies/${hash}`, `pull/${index}/head`);
    }
    db.run("UPDATE issue_index SET max_index = ? WHERE group_id = ?", [count, repository]);
  }).immediate();
  const packed = join(gitea.folder, "data/gitea-repositories", owner.login, `${name}.git/packed-refs`);
  appendFileSync(
    packed,
    refs
      .sort()
      .map((ref) => `${commit.sha} refs/${ref}\n`)
      .join(""),
  );
}

async function startCrew(gitea: Gitea, proxy: Proxy, [alice, bob]: [Account, Account], earlier: number): Promise<Crew> {
  await using stack = new AsyncDisposableStack();
  const [here, there] = [stack.use(new Machine()), stack.use(new Machine())];
  const name = `crew-${earlier}`;
  const [url, api] = [`${proxy.url}/alice/${name}`, `/repos/alice/${name}`];
  await alice.api("POST", "/user/repos", { name, private: true, auto_init: true });
  await addEarlierPulls(gitea, alice, api, earlier);
  await here.owner.ok(["team", "create", "crew", "--as", "alice", "--repo", url], alice);
  const { invite } = await here.owner.ok(["team", "invite", "bob", "--login", "bob"]);
  await there.owner.ok(["team", "join"], { stdin: invite, env: bob.env });
  const [sender, receiver] = [await here.session("sender"), await there.session("receiver")];
  const owned = stack.move();
  return { sender, receiver, api, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Waits until only polls reach the forge, and gives how many other requests have since the last call. */
async function requestsUntilQuiet({ requests }: Proxy): Promise<number> {
  const count = (): number => requests.filter((request) => !POLL.test(request)).length;
  for (let before = -1; before !== count(); await Bun.sleep(QUIET_MS)) before = count();
  const total = count();
  requests.length = 0;
  return total;
}

/** Medians. `requests` are those of both members, until the receipt is on main and the pull request is closed. */
async function oneMessage(
  proxy: Proxy,
  { sender, receiver }: Crew,
): Promise<Record<"sent" | "requests" | "git", number>> {
  const samples = { sent: [] as number[], requests: [] as number[], git: [] as number[] };
  let bytes = 0;
  proxy.rule = async (_, path, pass, body) => {
    if (path.startsWith("/api/")) return undefined;
    const response = await pass();
    const answer = await response.clone().bytes();
    bytes += (body?.length ?? 0) + answer.length;
    return response;
  };
  await requestsUntilQuiet(proxy);
  for (let number = 0; number < MESSAGES; number++) {
    bytes = 0;
    const start = performance.now();
    const { status } = await sender.send(receiver.id, `message ${number}`);
    if (status !== "accepted") throw new Error(`The message was ${status}.`);
    samples.sent.push(performance.now() - start);
    await receiver.next();
    samples.requests.push(await requestsUntilQuiet(proxy));
    samples.git.push(bytes / 1000);
  }
  proxy.rule = undefined;
  const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
  return { sent: median(samples.sent), requests: median(samples.requests), git: median(samples.git) };
}

/** What a process and all below it have resident now. Shared pages count once for each. */
function treeMegabytes(pid: number | string): number {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) * 1024e-6;
    const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8"),
    );
    return (lists.join(" ").match(/\d+/g) ?? []).reduce((sum, child) => sum + treeMegabytes(child), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

async function transfer(agent: Agent, args: string[]): Promise<{ id: string; rows: Row[] }> {
  const { pid } = await agent.ok(["daemon", "status"]);
  const done = agent.ok(args);
  let peak = 0;
  for (; Bun.peek.status(done) === "pending"; await Bun.sleep(20)) peak = Math.max(peak, treeMegabytes(pid));
  const what = `Repository: \`${args.slice(0, 2).join(" ")}\` of 250 MB`;
  const memory = { unit: "MB resident", goal: { atMost: 150 } };
  const rows = [
    { what: `${what}, peak of the daemon`, figure: peakMegabytes(pid), ...memory },
    { what: `${what}, peak of the daemon and git together`, figure: peak, ...memory },
  ];
  return { id: (await done).file_id, rows };
}

async function* largeFile({ sender, receiver, api }: Crew, owner: Account): AsyncGenerator<Row> {
  writeRandomFile(join(sender.cwd, "large.bin"), 250);
  const { id, rows } = await transfer(sender, ["file", "send", receiver.id, "large.bin"]);
  const { parts } = await owner.api("GET", `${api}/raw/files/${id}/INDEX.json?ref=files/${id}`);
  yield { what: "Repository: a file of 250 MB", unit: "parts", figure: parts.length, goal: { atMost: 3 } };
  yield* rows;
  await receiver.next();
  yield* (await transfer(receiver, ["file", "get", id])).rows;
}

/** A team of two on a real Gitea, behind a proxy that counts its requests. */
export async function* repository(): AsyncGenerator<Row> {
  await using gitea = await startGitea();
  using proxy = startForgeProxy(gitea.url);
  const accounts: [Account, Account] = [await gitea.account("alice"), await gitea.account("bob")];
  const young = await startCrew(gitea, proxy, accounts, FEW);
  const few = await oneMessage(proxy, young).finally(() => young[Symbol.asyncDispose]());
  await using old = await startCrew(gitea, proxy, accounts, MANY);
  const many = await oneMessage(proxy, old);
  for (const [key, what, unit] of [
    ["requests", "one message, all requests of both members but polls", "requests"],
    ["sent", "`send` until it is accepted", "ms"],
    ["git", "one message, all git traffic of both members", "kB"],
  ] as const) {
    const baseline = { name: `after ${FEW}`, figure: few[key] };
    yield { what: `Repository, after 2,000 pull requests: ${what}`, unit, figure: many[key], baseline };
  }

  await Bun.sleep(IDLE_MS);
  const others = proxy.requests.filter((request) => !POLL.test(request)).length;
  const what = `Repository: two idle members in 20 s, beside ${proxy.requests.length - others} polls`;
  yield { what, unit: "other requests", figure: others, goal: { atMost: 0 } };
  if (process.platform === "linux") yield* largeFile(old, accounts[0]);
}
