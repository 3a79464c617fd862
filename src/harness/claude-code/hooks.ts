import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { HINT } from "../../core/hint.ts";
import type { Outcome } from "../../core/outcome.ts";
import { shellWord } from "../../core/quote.ts";
import { isPlainSend } from "../../core/shell.ts";
import type { Environment } from "../../platform/paths.ts";
import { contextAfter, denial, hookOutput, NEEDLESS_WAKE } from "../claude-shape.ts";
import type { Happening, HookEvent, HookReply } from "../harness.ts";
import { nativeId, toolText } from "../hook-io.ts";
import { statusFile } from "./status.ts";

export const EDITING_TOOLS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit"]);

const hookInput = z.object({
  hook_event_name: z.string(),
  session_id: nativeId,
  cwd: z.string(),
  agent_id: z.string().optional(),
  source: z.string().optional(),
  reason: z.string().optional(),
  error: z.unknown().optional(),
  prompt: z.string().optional(),
  tool_name: z.string().optional(),
  tool_input: z.object({ command: toolText, file_path: toolText, notebook_path: toolText }).catch({}),
  tool_calls: z.array(z.object({ tool_name: z.string() })).optional(),
});
type HookInput = z.infer<typeof hookInput>;

export function readHook(payload: unknown, env: Environment): HookEvent | undefined {
  const input = hookInput.safeParse(payload).data;
  // Other harnesses run Claude Code's hooks too, and may have been started from its shell.
  if (!input || env.CLAUDE_CODE_SESSION_ID !== input.session_id || !env.CLAUDE_PID) return undefined;
  return {
    nativeId: input.session_id,
    cwd: env.CLAUDE_PROJECT_DIR || input.cwd,
    pid: Number(env.CLAUDE_PID),
    subagent: input.agent_id !== undefined,
    // Under `claude -p` a background hook runs in the foreground, where waiting would hang the run.
    wakeable: env.CLAUDE_CODE_ENTRYPOINT === "cli",
    probe: statusFile(env),
    happening: happeningOf(input),
    answer: (reply) => answer(input, reply, env),
  };
}

function happeningOf(input: HookInput): Happening {
  switch (input.hook_event_name) {
    case "SessionStart":
      return { kind: "start", context: contextAfter(input.source) };
    case "UserPromptSubmit":
      if (!input.prompt?.startsWith("<task-notification>")) return { kind: "prompt", from: "person" };
      return { kind: "prompt", from: isOnlyOurWake(input.prompt) ? "wake" : "harness" };
    case "PreToolUse":
      return beforeTool(input);
    case "PostToolBatch":
      return { kind: "tool-boundary", edited: !!input.tool_calls?.some((call) => EDITING_TOOLS.has(call.tool_name)) };
    case "PermissionRequest":
      return { kind: "asks-owner" };
    case "Stop":
    case "StopFailure":
      return { kind: "turn-end", normal: input.hook_event_name === "Stop", refused: input.error === "rate_limit" };
    case "SessionEnd":
      return input.reason === "clear" ? { kind: "other" } : { kind: "end" };
    default:
      return { kind: "other" };
  }
}

function beforeTool(input: HookInput): Happening {
  const path = input.tool_input.file_path ?? input.tool_input.notebook_path;
  if (path && EDITING_TOOLS.has(input.tool_name ?? "")) return { kind: "edit", paths: [path] };
  return { kind: "command", text: shellCommandOf(input) };
}

/** Another tool may have an input called `command` too. */
function shellCommandOf({ tool_name, tool_input }: HookInput): string {
  return tool_name === "Bash" ? (tool_input.command ?? "") : "";
}

/** A needless wake is cancelled, which must never take another tool's notification with it. */
function isOnlyOurWake(prompt: string): boolean {
  return prompt.includes(HINT) && prompt.lastIndexOf("<task-notification>") === 0;
}

function answer(input: HookInput, reply: HookReply, env: Environment): Outcome {
  const event = input.hook_event_name;
  if (reply.wake) return { stderr: HINT, exit: 2 };
  if (reply.needless) return NEEDLESS_WAKE;
  if (reply.deny) return denial(reply.deny);
  // The permission that `setup` adds does not cover a heredoc that is long or holds JSON.
  if (event === "PreToolUse" && isPlainSend(shellCommandOf(input))) {
    return hookOutput(event, { permissionDecision: "allow" });
  }
  if (event === "SessionStart" && reply.context) prepareShell(env);
  // Each of these two events replaces the list of watched files.
  const watchPaths = reply.bell && (event === "SessionStart" || event === "CwdChanged") ? [reply.bell] : undefined;
  return reply.context || watchPaths
    ? hookOutput(event, { additionalContext: reply.context, watchPaths })
    : { exit: 0 };
}

/** The agent's shell finds `brigade` even where the user's own PATH does not, and the home that its hooks use. */
function prepareShell({ CLAUDE_ENV_FILE: file, BRIGADE_HOME: home, PATH }: Environment): void {
  if (!file) return;
  if (home) appendFileSync(file, `\nexport BRIGADE_HOME=${shellWord(home)}\n`);
  if (Bun.which("brigade", { PATH: PATH ?? "" })) return;
  appendFileSync(file, `\nexport PATH="$PATH":${shellWord(dirname(process.execPath))}\n`);
}
