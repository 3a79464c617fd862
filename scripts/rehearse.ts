import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PATIENCE_MS = 20_000;

/** Runs a program as it will be used, and gives the profiles that it wrote to `folder`, the most important first. */
export type Rehearsal = (executable: string, folder: string) => Promise<string[]>;

/**
 * Plays everyday commands against a daemon in a home of their own. A run that fails, as in a sandbox that allows no
 * sockets, only leaves the executable a little slower.
 */
export const rehearse: Rehearsal = async (executable, folder) => {
  await using stack = new AsyncDisposableStack();
  const home = stack.adopt(await mkdtemp(join(tmpdir(), "brigade-")), (path) => rm(path, { recursive: true }));
  const env: Record<string, string> = { HOME: home, BRIGADE_HOME: home };
  const start = (args: string[], profile?: string): Bun.Subprocess<Uint8Array, "pipe", "ignore"> =>
    Bun.spawn([executable, ...args], {
      cwd: home,
      env: { ...env, BUN_BYTECODE_ORDER_OUT: profile && join(folder, profile) },
      stdio: [Buffer.from("{}"), "pipe", "ignore"],
      timeout: PATIENCE_MS,
    });

  const daemon = start(["daemon", "run"], "daemon");
  await daemon.stdout.getReader().read();
  const started = await start(["session", "start", "--name", "rehearsal", "--json"]).stdout.text();
  env.BRIGADE_SESSION = /s_\w+/.exec(started)?.[0] ?? "";
  await Promise.all([
    start(["hook", "none"], "hook").exited,
    start(["send", "all", "--summary", "Rehearsal"], "send").exited,
    start(["inbox", "wait", "--timeout", "0"], "wait").exited,
    start(["inbox", "read"]).exited,
    start(["sessions"]).exited,
    start(["board"]).exited,
  ]);
  daemon.kill();
  await daemon.exited;
  return ["hook", "send", "wait", "daemon"].map((profile) => join(folder, profile)).filter(existsSync);
};
