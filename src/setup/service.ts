import { existsSync } from "node:fs";
import { BrigadeError, errorBody } from "../core/errors.ts";
import { inertLine } from "../core/text.ts";
import { SECOND } from "../core/time.ts";
import type { Change, Finding, InstallContext } from "../harness/installation.ts";
import type { Call } from "../operations/call.ts";
import { AS_SERVICE, serviceManager } from "../platform/service.ts";
import { readLedger } from "./ledger.ts";

/** The daemon's other variables belong to one login, and the service manager gives them. */
const LASTING_VARIABLES = ["PATH", "LANG", "TZ", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"];
const MANAGER_WITHIN = 2 * SECOND;

export interface ServiceState {
  file: string;
  /** Why the service manager does not run the daemon yet. */
  problem: string | null;
  reach: string;
}

/** The service gets this daemon's variables and not the caller's, which a card would not show to the owner. */
export function serviceChanges({ env, home, executable }: InstallContext): Change[] {
  const { program, file, link, describe } = serviceManager;
  if (!Bun.which(program)) {
    const hint = "Run `brigade setup` without --service, and have your own init system run `brigade daemon run`.";
    throw new BrigadeError("config", `No service can be installed, since ${program} is not on PATH.`, hint);
  }
  const inherited = LASTING_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
  const variables = { ...Object.fromEntries(inherited), BRIGADE_HOME: home, [AS_SERVICE]: "1" };
  const content = describe({ argv: [executable, "daemon", "run"], variables });
  const path = file(env);
  return [
    { kind: "file", path, what: "the daemon's service", content },
    ...(link ? [{ kind: "link", path: link(env), what: "starts the service at login", target: path } as const] : []),
  ];
}

/**
 * Where setup has installed a service, a daemon that was started on demand gives way to it.
 * Should a hook start another one first, that one serves, and the service's own exits with 0.
 */
export async function handOverToService(call: Call, { env, home }: InstallContext): Promise<ServiceState | null> {
  const { reload, start, reach } = serviceManager;
  const file = serviceManager.file(env);
  if (!readLedger(home).files[file]) return null;
  if (process.env[AS_SERVICE]) return { file, problem: null, reach };
  await manage(reload);
  call.client.linger();
  call.daemon.host.stop();
  return { file, problem: await manage(start(file)), reach };
}

export function serviceFinding({ env, home }: InstallContext, runsDaemon: boolean): Finding {
  const file = serviceManager.file(env);
  try {
    if (!readLedger(home).files[file]) return { status: "ok", text: "None is installed. The daemon starts on demand." };
  } catch (error) {
    const { message, hint } = errorBody(error);
    return { status: "failed", text: message, fix: hint };
  }
  if (!existsSync(file)) return { status: "failed", text: `${file} is gone.`, fix: "Run `brigade setup --service`." };
  if (runsDaemon) return { status: "ok", text: `${file} runs the daemon.` };
  const fix = "Run `brigade setup`, which hands the daemon back or says why it cannot.";
  return { status: "warning", text: "It is installed, but this daemon was started on demand.", fix };
}

/** Gives the reason if it failed. */
async function manage(args: string[]): Promise<string | null> {
  const { program } = serviceManager;
  if (!Bun.which(program)) return `${program} is not on PATH`;
  const child = Bun.spawn([program, ...args], { stdout: "ignore", stderr: "pipe", timeout: MANAGER_WITHIN });
  const [complaint, exit] = await Promise.all([child.stderr.text(), child.exited]);
  return exit === 0 ? null : inertLine(complaint.trim()) || `${program} exited with ${exit}`;
}
