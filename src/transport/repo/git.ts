import { BrigadeError } from "../../core/errors.ts";
import { MINUTE } from "../../core/time.ts";

const FINISH_WITHIN = 30 * MINUTE;
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

const SETTINGS = {
  // Only with this version does a fetch list just the refs that it asks for.
  "protocol.version": "2",
  "http.followRedirects": "false",
  "http.lowSpeedLimit": "1",
  "http.lowSpeedTime": "30",
  "core.hooksPath": "/dev/null",
  "core.logAllRefUpdates": "false",
  "fetch.recurseSubmodules": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  // With these, git streams a large file and never holds it whole.
  "core.bigFileThreshold": "1m",
  "core.packedGitWindowSize": "4m",
  "core.packedGitLimit": "16m",
  "core.compression": "1",
};

export interface GitOptions {
  input?: string | AsyncIterable<string | Uint8Array>;
  /** A file descriptor that takes the output, however long it is. */
  output?: number;
  settings?: Record<string, string>;
}

const running = new Set<Bun.Subprocess>();
process.on("exit", () => {
  for (const child of running) child.kill();
});

/** Runs git on one bare folder, with no configuration but ours. It gives what git printed. */
export async function runGit(folder: string, token: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { input = "", output, settings } = options;
  const child = Bun.spawn([gitProgram(), ...args], {
    cwd: folder,
    env: environment(folder, {
      ...SETTINGS,
      ...settings,
      // In the environment, so that it is in no argument, URL or file.
      "http.extraHeader": `Authorization: ${gitAuthorization(token)}`,
    }),
    stdin: "pipe",
    stdout: output ?? "pipe",
    stderr: "pipe",
    timeout: FINISH_WITHIN,
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  running.add(child);
  const printed = child.stdout instanceof ReadableStream ? child.stdout.bytes() : new Uint8Array();
  const fed = feed(child.stdin, typeof input === "string" ? [input] : input);
  fed.catch(() => child.kill());
  const [bytes, errors, exit] = await Promise.all([printed, child.stderr.text(), child.exited]);
  running.delete(child);
  // A git that gave up has closed its input, and knows better why.
  await fed.catch((error) => {
    if (error?.code !== "EPIPE") throw error;
  });
  if (exit !== 0) throw gitError(args[0] ?? "", errors);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function gitAuthorization(token: string): string {
  return `Basic ${btoa(`x-access-token:${token}`)}`;
}

async function feed(sink: Bun.FileSink, pieces: Iterable<string> | AsyncIterable<string | Uint8Array>): Promise<void> {
  for await (const piece of pieces) {
    await sink.write(piece);
    await sink.flush();
  }
  await sink.end();
}

function gitProgram(): string {
  const git = Bun.which("git");
  if (git) return git;
  const message = "A team on a repository needs the git program.";
  throw new BrigadeError("config", message, "Install it, then: brigade daemon stop");
}

function environment(folder: string, settings: Record<string, string>): Record<string, string | undefined> {
  const pairs = Object.entries(settings).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    PATH: process.env.PATH,
    GIT_SSL_CAINFO: process.env.SSL_CERT_FILE ?? process.env.NODE_EXTRA_CA_CERTS,
    GIT_DIR: folder,
    GIT_ALLOW_PROTOCOL: "http:https",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_CONFIG_COUNT: String(pairs.length / 2),
    ...Object.fromEntries(pairs),
  };
}

/** What git prints may be the forge's own text, so it only picks among ours. */
export function gitError(command: string, errors: string): BrigadeError {
  if (
    /fetch first|non-fast-forward|cannot lock ref|failed to update ref|already exists|incorrect old value/.test(errors)
  )
    return new BrigadeError("conflict", "Someone else pushed to the branch first.", "Try again.", { retryable: true });
  if (/remote rejected|protected|[0-9a-f]{4}ng refs/i.test(errors)) {
    const hint = "Check the repository's branch protection and hooks, and that it is not archived.";
    return new BrigadeError("unauthorized", "The forge rejected a push.", hint);
  }
  if (/Authentication failed|could not read Username|error: 40[13]/.test(errors)) {
    const message = "The forge does not accept the token for git.";
    return new BrigadeError("unauthenticated", message, "Give a new one: brigade team token");
  }
  const hint = "Check that the forge can be reached, and that the disk has room.";
  return new BrigadeError("unavailable", `git ${command} failed.`, hint);
}
