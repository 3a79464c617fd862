import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { eventually } from "../../kit/eventually.ts";
import { installHarness } from "./install.ts";
import { type HarnessOptions, type PromptTerminal, runToEnd, withPrompt } from "./launch.ts";
import { call, type Reply } from "./script.ts";
import { type Launch, openTerminal } from "./terminal.ts";

const REVIEW = "Hooks need review";
const READY = /\? for shortcuts/;

/** A paste says where it ends: Codex takes an Enter soon after fast typing for part of one. */
const asPaste = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** A call of one of Brigade's MCP tools, which is how Codex sends from its sandbox. */
export function brigadeTool(name: string, input: Record<string, unknown>): Reply {
  return call(`mcp__brigade.${name}`, input);
}

/** The path of the executable. A first install outlasts a test's default timeout, so call this before the tests. */
export async function installCodex(): Promise<string> {
  const modules = await installHarness({ name: "codex", spec: "@openai/codex@0.177.4" });
  const cwd = join(modules, `@openai/codex-${process.platform}-${process.arch}`);
  const [executable = ""] = new Bun.Glob("vendor/*/bin/codex").scanSync({ cwd, absolute: true });
  return executable;
}

/**
 * Starts Codex in a terminal, in its default sandbox, trusts new hooks as a user would, and returns at its prompt.
 * The first terminal of a home starts the background server, and its disposal ends that.
 */
export async function startCodex(options: HarnessOptions): Promise<PromptTerminal> {
  await using stack = new AsyncDisposableStack();
  // The server's socket is in /tmp, whatever the home and TMPDIR are. The home has a link to it.
  const socket = () =>
    realpath(join(options.home, ".codex/app-server-control/app-server-control.sock")).catch(() => "");
  if (!(await socket())) stack.defer(async () => rm(await socket(), { force: true }));
  const terminal = stack.use(await openTerminal(await prepare(options, stack)));
  const hasHooks = await Bun.file(join(options.home, ".codex/hooks.json")).exists();
  if (hasHooks && !(await configOf(options.home)).includes("trusted_hash")) {
    await terminal.waitForScreen(REVIEW, 60_000);
    // Codex drops a key that comes just as the question does.
    const choose = async () => {
      await terminal.press("Down");
      return terminal.waitForScreen("› 2. Trust all", 2000).then(
        () => true,
        () => false,
      );
    };
    await eventually(choose, "the choice to trust the hooks");
    await terminal.press("Enter");
  }
  await terminal.waitForScreen(/mock-model default/);
  await terminal.waitForScreen(READY);
  return withPrompt(terminal, stack.move(), (start) => new RegExp(`─\\n› ${RegExp.escape(start)}`), asPaste);
}

/** Runs `codex exec` to its end, or kills it after 90 seconds. It cannot ask for trust, so it runs the hooks without. */
export async function runCodex(prompt: string, options: HarnessOptions) {
  await using stack = new AsyncDisposableStack();
  const args = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", ...(options.args ?? []), prompt];
  return await runToEnd(await prepare({ ...options, args }, stack));
}

async function configOf(home: string): Promise<string> {
  const file = Bun.file(join(home, ".codex/config.toml"));
  return (await file.exists()) ? file.text() : "";
}

/** Points a home at the scripted model, once, above whatever its config.toml holds. */
export async function configureCodex({ home, cwd, model }: HarnessOptions): Promise<void> {
  const rest = await configOf(home);
  if (rest.includes(model.url)) return;
  const config = `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"

[analytics]
enabled = false

# Tips come at random, between a reply and the end of its turn.
[tui]
show_tooltips = false

[features]
daemon_updates = false
plugins = false

[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects.${JSON.stringify(await realpath(cwd))}]
trust_level = "trusted"
`;
  await Bun.write(join(home, ".codex/config.toml"), config + rest);
}

/** For a machine whose daemon must find Codex, as it has to where no terminal uses the background server. */
export async function pathWithCodex(): Promise<string> {
  return `${dirname(await installCodex())}:/usr/local/bin:/usr/bin:/bin`;
}

async function prepare(options: HarnessOptions, stack: AsyncDisposableStack): Promise<Launch> {
  const { home, cwd, env, args = [] } = options;
  await configureCodex(options);
  // Codex makes no sandbox helpers for a home that is inside its temp folder.
  const temp = await mkdtemp(join(tmpdir(), "cx-"));
  stack.defer(() => rm(temp, { recursive: true, force: true }));
  return {
    argv: [await installCodex(), ...args],
    cwd,
    env: {
      MOCK_KEY: "dummy",
      HOME: home,
      PATH: await pathWithCodex(),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      TMPDIR: temp,
      XDG_RUNTIME_DIR: temp,
      ...env,
    },
  };
}
