import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { eventually } from "../../kit/eventually.ts";
import { scratchFolder } from "../../kit/machine.ts";
import { freePort } from "./port.ts";

const SITE = join(import.meta.dir, "../../../deploy/nginx.conf");
const UNPACKED = join(import.meta.dir, "../../../.cache/nginx");
const isRoot = process.getuid?.() === 0;

/** The system's nginx, or else Debian's package unpacked: installing it would start a server on port 80. */
async function requireNginx() {
  const program = ["/usr/sbin/nginx", UNPACKED].find(existsSync);
  if (program) return program;
  if (!Bun.which("apt-get")) throw new Error("These tests need nginx as /usr/sbin/nginx.");
  const folder = `${UNPACKED}-${process.pid}`;
  mkdirSync(folder, { recursive: true });
  if (isRoot) await $`apt-get update -qq`.nothrow().quiet();
  await $`apt-get download nginx && dpkg-deb -x nginx_*.deb .`.cwd(folder).quiet();
  renameSync(join(folder, "usr/sbin/nginx"), UNPACKED);
  rmSync(folder, { recursive: true });
  return UNPACKED;
}

/** The shipped site, with only those lines changed that an operator would change. */
function site(nodes: number[], port: number, certificate: string) {
  const changes: [RegExp, string][] = [
    [/(?: +server 127\.0\.0\.1:\d+(.*\n))+/, nodes.map((node) => `server 127.0.0.1:${node}$1`).join("")],
    [/listen 443/, `listen 127.0.0.1:${port}`],
    [/\S+fullchain\.pem/, certificate],
    [/\S+privkey\.pem/, join(dirname(certificate), "key.pem")],
  ];
  let text = readFileSync(SITE, "utf8");
  for (const [pattern, replacement] of changes) {
    if (!pattern.test(text)) throw new Error(`${SITE} no longer holds ${pattern}`);
    text = text.replace(pattern, replacement);
  }
  return text;
}

/** One process without workers, so that it runs as whoever started it and ends with one signal. */
function settings(site: string) {
  return `daemon off;
master_process off;
pid pid;
events {
  worker_connections 4096;
}
http {
  access_log off;
  ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join("\n")}
  ${site}
}
`;
}

/** A real nginx on loopback that ends TLS and balances over the relay nodes at these ports. */
export async function startNginx(nodes: number[]) {
  const program = await requireNginx();
  const folder = scratchFolder();
  const [certificate, log] = [join(folder, "cert.pem"), join(folder, "log")];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"];
  const names = ["-subj", "/CN=relay.example.test", "-addext", "subjectAltName=IP:127.0.0.1"];
  await $`openssl req -x509 ${key} ${names} -out ${certificate}`.cwd(folder).quiet();
  const port = freePort();
  writeFileSync(join(folder, "nginx.conf"), settings(site(nodes, port, certificate)));
  const command = ["setpriv", "--pdeathsig=KILL", program, "-p", folder, "-c", "nginx.conf", "-e", log];
  const server = Bun.spawn(command, { env: { PATH: "/usr/bin:/bin" }, stderr: "ignore" });
  await eventually(() => {
    if (server.exitCode !== null) throw new Error(`nginx did not start:\n${readFileSync(log, "utf8")}`);
    // It writes this file once it listens.
    return existsSync(join(folder, "pid"));
  }, "nginx to start");
  return {
    url: `https://127.0.0.1:${port}`,
    port,
    /** The file to give as `NODE_EXTRA_CA_CERTS`. */
    certificate,
    async [Symbol.asyncDispose]() {
      server.kill("SIGKILL");
      await server.exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
