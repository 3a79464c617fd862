import { resolve } from "node:path";
import { z } from "zod";
import { HINT } from "../../core/hint.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { Environment } from "../../platform/paths.ts";
import { contextAfter, denial, hookOutput, NEEDLESS_WAKE } from "../claude-shape.ts";
import type { Happening, HookEvent, HookReply } from "../harness.ts";
import { toolText } from "../hook-io.ts";
import { hostOf } from "./host.ts";
import { codexFolder, type Thread } from "./thread.ts";

const PATCH = "apply_patch";
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const INBOX_TOOL = "mcp__brigade__inbox";
const RUN_TOOL = "mcp__brigade__run";

/** The tools that Brigade looks at before they run. */
export const WATCHED_TOOLS = ["Bash", PATCH, INBOX_TOOL, RUN_TOOL];

const hookInput = z.object({
  hook_event_name: z.string(),
  session_id: z.uuid(),
  transcript_path: z.string().nullable(),
  cwd: z.string(),
  agent_id: z.string().optional(),
  source: z.string().optional(),
  prompt: z.string().optional(),
  tool_name: z.string().optional(),
  tool_input: z.object({ command: toolText, args: z.array(z.string()).optional() }).catch({}),
});
type HookInput = z.infer<typeof hookInput>;

export async function readHook(payload: unknown, env: Environment, hookPid: number): Promise<HookEvent | undefined> {
  const input = hookInput.safeParse(payload).data;
  if (!input) return undefined;
  const happening = happeningOf(input);
  const thread: Thread = { id: input.session_id, folder: codexFolder(env), transcript: input.transcript_path };
  const host = await hostOf(thread, hookPid, happening.kind === "prompt" || happening.kind === "start");
  if (!host) return undefined;
  return {
    nativeId: thread.id,
    cwd: input.cwd,
    pid: host.pid,
    subagent: input.agent_id !== undefined,
    // After Esc, Codex holds its queue back until the person's next prompt.
    wakeable: host.wakeable && input.hook_event_name !== "Interrupt",
    probe: JSON.stringify(thread),
    happening,
    answer: (reply) => answer(input.hook_event_name, reply),
  };
}

function happeningOf(input: HookInput): Happening {
  switch (input.hook_event_name) {
    case "SessionStart":
      return { kind: "start", context: contextAfter(input.source) };
    case "UserPromptSubmit":
      return { kind: "prompt", from: input.prompt === HINT ? "wake" : "person" };
    case "PreToolUse":
      return beforeTool(input);
    case "PostToolUse":
      return { kind: "tool-boundary", edited: input.tool_name === PATCH };
    case "PermissionRequest":
      return { kind: "asks-owner" };
    case "Stop":
    case "Interrupt":
      return { kind: "turn-end", normal: input.hook_event_name === "Stop" };
    case "SessionEnd":
      return { kind: "end" };
    default:
      return { kind: "other" };
  }
}

/** A call of one of Brigade's own tools counts as the command that it stands for. */
function beforeTool({ tool_name, tool_input: { command = "", args = [] }, cwd }: HookInput): Happening {
  switch (tool_name) {
    case "Bash":
      return { kind: "command", text: command };
    case INBOX_TOOL:
      return { kind: "command", text: "brigade inbox read" };
    case RUN_TOOL:
      return { kind: "command", text: ["brigade", ...args].join(" ") };
    case PATCH:
      return {
        kind: "edit",
        paths: [...command.matchAll(PATCHED_FILE)].map(([, path = ""]) => resolve(cwd, path.trim())),
      };
    default:
      return { kind: "other" };
  }
}

function answer(event: string, { needless, deny, context }: HookReply): Outcome {
  if (needless) return NEEDLESS_WAKE;
  if (deny) return denial(deny);
  return context ? hookOutput(event, { additionalContext: context }) : { exit: 0 };
}
