import { chmodSync, chownSync, copyFileSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { installFromConda } from "../../kit/conda.ts";
import { eventually } from "../../kit/eventually.ts";
import { scratchFolder } from "../../kit/machine.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

function freePort() {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

/** A real Gitea on loopback. It refuses to run as root, so root runs it as nobody. */
export async function startGitea() {
  const folder = scratchFolder();
  const port = freePort();
  const url = `http://127.0.0.1:${port}`;
  const user = isRoot ? "nobody" : userInfo().username;
  const program = join(folder, "gitea");
  copyFileSync(join(await installFromConda("gitea", "1.25.5"), "gitea"), program);
  chmodSync(program, 0o755);
  const settings = join(folder, "app.ini");
  writeFileSync(
    settings,
    `RUN_USER=${user}
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT=${port}
ROOT_URL=${url}/
DISABLE_SSH=true
OFFLINE_MODE=true
[database]
DB_TYPE=sqlite3
SQLITE_JOURNAL_MODE=WAL
SQLITE_TIMEOUT=20000
[security]
INSTALL_LOCK=true
PASSWORD_HASH_ALGO=pbkdf2_v1
[cron.update_checker]
ENABLED=false
[actions]
ENABLED=false
[log]
LEVEL=Error
`,
  );
  if (isRoot) for (const path of [folder, settings]) chownSync(path, NOBODY, NOBODY);
  const asUser = isRoot ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
  const command = [...asUser, program, "-w", folder, "-c", settings];
  const options = { cwd: folder, env: { HOME: folder, USER: user, PATH: "/usr/bin:/bin" } };
  const run = async (...args: string[]) => {
    const child = Bun.spawn([...command, ...args], { ...options, stderr: "pipe" });
    const [output, errors, exit] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (exit !== 0) throw new Error(`gitea ${args.join(" ")}: ${output}${errors}`);
    return output.trim();
  };
  await run("migrate");
  await run(
    "admin",
    "user",
    "create",
    "--username",
    "root",
    "--password",
    "test-pass-1",
    "--email",
    "root@example.test",
    "--admin",
    "--must-change-password=false",
  );
  const server = Bun.spawn([...command, "web"], { ...options, stdout: "ignore", stderr: "ignore" });
  await eventually(
    () =>
      fetch(`${url}/api/healthz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    "Gitea to start",
    120_000,
  );

  const api = async (authorization: string, method: string, path: string, body?: unknown) => {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
  const withPassword = (login: string) => `Basic ${btoa(`${login}:test-pass-1`)}`;

  return {
    url,
    folder,
    /** Makes an account, and gives its token and its way to the API. */
    async account(login: string) {
      const fields = {
        username: login,
        email: `${login}@example.test`,
        password: "test-pass-1",
        must_change_password: false,
      };
      await api(withPassword("root"), "POST", "/admin/users", fields);
      const withScopes = async (scopes: string[]) => {
        const wanted = { name: crypto.randomUUID(), scopes };
        const token: string = (await api(withPassword(login), "POST", `/users/${login}/tokens`, wanted)).sha1;
        return { token, env: { BRIGADE_FORGE_TOKEN: token } };
      };
      const { token, env } = await withScopes(["all"]);
      return {
        login,
        token,
        env,
        withScopes,
        api: (method: string, path: string, body?: unknown) => api(`token ${token}`, method, path, body),
      };
    },
    deleteAccount: (login: string) => api(withPassword("root"), "DELETE", `/admin/users/${login}`),
    async [Symbol.asyncDispose]() {
      server.kill("SIGKILL");
      await server.exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
