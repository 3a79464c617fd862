import { type AskOptions, ask, attempt, newRequest } from "./client.ts";
import { print } from "./stdio.ts";

/** A hook that has heard nothing by now lets the harness go on. Starting a daemon takes a tenth of it. */
const HOOK_PATIENCE_MS = 1000;
const STANDALONE = [undefined, "help", "--help", "-h", "--version", "-V", "relay", "doctor", "completion"];

/**
 * The whole executable, as far as an everyday command is concerned: pass the arguments on, print the answer.
 * Start-up time is the product's speed, so everything else is imported only when it is needed.
 */
export async function runCommand(argv: string[]): Promise<number> {
  if (argv[0] === "hook") return runHook(argv);
  if (argv[0] === "daemon" && argv[1] === "run") return (await import("../daemon/main.ts")).runDaemon();
  if (argv[0] === "mcp" && argv.length === 1) return (await import("../mcp/server.ts")).serveTools();
  if (argv[0] === "__complete") return (await import("./complete.ts")).complete(argv.slice(1));
  try {
    return await runOrdinary(argv);
  } catch (error) {
    return (await import("./standalone.ts")).afterFailure(argv, error);
  }
}

async function runOrdinary(argv: string[]): Promise<number> {
  // No `find` or `some` here: the runtime compiles each on first use, for a fiftieth of a command's time.
  const name = argv[0] === "--json" ? argv[1] : argv[0];
  const request = newRequest({ argv });
  // Looking at a daemon, or stopping it, must not make it give way to this build.
  if (name === "daemon") request.build = 0;
  const readAhead = name === "send" && !argv.join(" ").includes(" --body-file");
  const options: AskOptions = { show: print, readAhead };
  const result = STANDALONE.includes(name) ? undefined : await attempt(request, options);
  if (typeof result === "number") return result;

  const exit = await (await import("./standalone.ts")).runStandalone(argv, result);
  if (exit !== undefined) return exit;
  if (!result) return ask(request, options);
  return (await import("./recover.ts")).recover(request, result, () => attempt(request, options));
}

/** Whatever goes wrong, a hook exits 0 in silence: any other exit means something to a harness. */
async function runHook(argv: string[]): Promise<number> {
  const deadline = setTimeout(() => process.exit(0), HOOK_PATIENCE_MS);
  try {
    return await ask(newRequest({ argv }), { show: print, readAhead: true, onLasting: () => clearTimeout(deadline) });
  } catch {
    return 0;
  }
}
