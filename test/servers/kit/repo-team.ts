import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SyncStatus } from "../../../src/operations/status.ts";
import { eventually } from "../../kit/eventually.ts";
import { type Actor, type Agent, Machine, scratchFolder } from "../../kit/machine.ts";
import type { startGitea } from "./gitea.ts";

export type Account = Awaited<ReturnType<Awaited<ReturnType<typeof startGitea>>["account"]>>;

let repositories = 0;

/** A private repository, and its path in the forge's API. */
export async function newRepository(forge: string, owner: Account, more = {}) {
  const name = `crew-${++repositories}`;
  await owner.api("POST", "/user/repos", { name, private: true, ...more });
  return { url: `${forge}/${owner.login}/${name}`, api: `/repos/${owner.login}/${name}` };
}

export async function inviteAndJoin(keeper: Machine, account: Account, machine: Machine) {
  const { invite } = await keeper.owner.ok(["team", "invite", account.login, "--login", account.login]);
  await machine.owner.ok(["team", "join"], { stdin: invite, env: account.env });
}

/** A team in a new repository of the first account. Each member has a machine and one session. */
export async function startRepoTeam<Handle extends string>(
  forge: string,
  accounts: Record<Handle, Account>,
  { askForMail = false } = {},
) {
  await using stack = new AsyncDisposableStack();
  const [keeper, ...others] = Object.values<Account>(accounts) as [Account, ...Account[]];
  const repository = await newRepository(forge, keeper);
  const first = stack.use(new Machine());
  const rest = others.map(() => stack.use(new Machine()));
  await first.owner.ok(["team", "create", "crew", "--as", keeper.login, "--repo", repository.url], keeper);
  for (const [index, account] of others.entries()) await inviteAndJoin(first, account, rest[index] as Machine);
  const agents = {} as Record<Handle, Agent>;
  for (const [index, machine] of [first, ...rest].entries()) {
    const handle = Object.keys(accounts)[index] as Handle;
    await machine.owner.ok(["limits", "set", "--none"]);
    if (!askForMail) await machine.owner.ok(["project-email", "off"]);
    await machine.liftGuards();
    agents[handle] = await machine.session(`${handle}-agent`);
  }
  for (const agent of Object.values<Agent>(agents)) await agent.ok(["team", "members"]);
  /** Every pull request, oldest first. */
  const pulls = async () => {
    const all = [];
    for (let page = 1; all.length === 50 * (page - 1); page++)
      all.push(...(await keeper.api("GET", `${repository.api}/pulls?state=all&limit=50&page=${page}`)));
    return all.sort((a, b) => a.number - b.number);
  };
  const owned = stack.move();
  return { ...agents, repository, pulls, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Looks at the forge until `sync status` passes the test. */
export function untilSync(actor: Actor, passes: (status: SyncStatus) => unknown) {
  let status: SyncStatus | undefined;
  const look = async () => {
    status = (await actor.ok(["sync", "status"])) as SyncStatus;
    return passes(status) && status;
  };
  return eventually(look, () => `sync status is ${JSON.stringify(status)}`, 90_000);
}

/** Someone with nothing but `git` and the forge's API. */
export async function workByHand(account: Account, repository: { url: string; api: string }) {
  const folder = scratchFolder();
  const settings = [
    `http.extraHeader=Authorization: token ${account.token}`,
    "user.name=hand",
    "user.email=hand@example.test",
  ];
  const git = async (...args: string[]) => {
    const command = ["git", ...settings.flatMap((setting) => ["-c", setting]), ...args];
    const child = Bun.spawn(command, { cwd: folder, env: { HOME: folder, PATH: "/usr/bin:/bin" }, stderr: "pipe" });
    const [output, errors, exit] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (exit !== 0) throw new Error(`git ${args.join(" ")}: ${errors}`);
    return output.trim();
  };
  await git("clone", "-q", `${repository.url}.git`, ".");
  const write = (path: string, content: string | Buffer) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  const push = async (branch: string, path: string, text: string, from = "origin/main") => {
    await git("checkout", "-q", "-B", branch, from);
    write(path, text);
    await git("add", "-A");
    await git("commit", "-q", "-m", path);
    await git("push", "-q", "--force", "origin", branch);
  };
  const propose = async (branch: string, path: string, text: string, from?: string): Promise<number> => {
    await push(branch, path, text, from);
    return (await account.api("POST", `${repository.api}/pulls`, { head: branch, base: "main", title: path })).number;
  };
  return { git, write, push, propose, [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }) };
}
