import { join } from "node:path";
import { socketPath } from "../../platform/paths.ts";
import { socketsAllowedByPath } from "../../platform/sandbox.ts";
import {
  type Change,
  type Entry,
  type Finding,
  hookCommand,
  type Installation,
  type InstallContext,
  skillFiles,
} from "../installation.ts";
import { EDITING_TOOLS } from "./hooks.ts";
import { configFolder } from "./status.ts";
import { statusLineEntry } from "./status-line.ts";

const EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolBatch",
  "PermissionRequest",
  "Stop",
  "StopFailure",
  "SessionEnd",
  "CwdChanged",
];

/** Each leaves a hook waiting for mail. FileChanged is the bell, for a turn that ended with no hook. */
const WAITING_EVENTS = ["SessionStart", "Stop", "StopFailure", "FileChanged"];

/** 23 days. Much more would overflow a JavaScript timer. */
const WAIT_SECONDS = 2_000_000;

export const installation: Installation = {
  programs: ["claude"],
  folder: configFolder,
  changes,
  afterwards: "Restart its open sessions.",
  gaps: [
    "A `claude -p` run is not woken: it gets the mail that waits at its prompt, and urgent mail between tools.",
    "No hook reports Esc or a refused permission, so such a session may stay listed as busy and wake five minutes late.",
    "A subagent is known only by its hook input, so a script that it runs can pass for the top-level session.",
    "Usage is read from the status line, so an API key gives no reading, nor does `claude -p` unless a bot runs it with `stream-json`.",
  ],
  check: (context) => [...hooksSwitchedOff(context), ...socketDenied(context), ...statusLineReplaced(context)],
};

function settingsFile({ env }: InstallContext): string {
  return join(configFolder(env), "settings.json");
}

function changes(context: InstallContext): Change[] {
  const path = settingsFile(context);
  const rules = context.routine.map((name) => ({ at: ["permissions", "allow"], item: `Bash(brigade ${name}:*)` }));
  const run = hookCommand(context, "claude-code");
  const statusLine = statusLineEntry(run, context.setting(path, "statusLine", "command"));
  return [
    { kind: "json", path, what: "hooks", entries: hooks(run) },
    { kind: "json", path, what: "a usage reading from the status line", entries: [statusLine] },
    { kind: "json", path, what: "permission for routine commands", entries: rules },
    ...skillFiles(join(configFolder(context.env), "skills"), context.skills),
  ];
}

function hooks(run: string): Entry[] {
  const hook = { type: "command", command: run };
  const waiter = {
    type: "command",
    command: `${run} --wait`,
    asyncRewake: true,
    timeout: WAIT_SECONDS,
    // Without these two, a wake is shown to the person and to the model as an error of a hook.
    rewakeSummary: "Brigade: new mail",
    rewakeMessage: "Brigade:",
  };
  return [
    ...EVENTS.map((event) => ({
      at: ["hooks", event],
      item:
        event === "PreToolUse" ? { matcher: ["Bash", ...EDITING_TOOLS].join("|"), hooks: [hook] } : { hooks: [hook] },
    })),
    ...WAITING_EVENTS.map((event) => ({ at: ["hooks", event], item: { hooks: [waiter] } })),
  ];
}

/** The value that counts in the current folder, and the file that gives it. A project's settings beat the user's. */
function effective(context: InstallContext, ...at: string[]): { file: string; value: unknown } | undefined {
  const project = ["settings.local.json", "settings.json"].map((name) => join(context.cwd, ".claude", name));
  return [...project, settingsFile(context)]
    .map((file) => ({ file, value: context.setting(file, ...at) }))
    .find(({ value }) => value !== undefined);
}

function hooksSwitchedOff(context: InstallContext): Finding[] {
  const setting = effective(context, "disableAllHooks");
  if (setting?.value !== true) return [];
  const text = "All hooks are switched off, so no session registers or wakes.";
  return [{ status: "failed", text, fix: `Remove "disableAllHooks" from ${setting.file}.` }];
}

function statusLineReplaced(context: InstallContext): Finding[] {
  const setting = effective(context, "statusLine");
  if (!setting || setting.file === settingsFile(context)) return [];
  const text = `${setting.file} has a status line of its own, so sessions in this folder give no usage reading.`;
  return [{ status: "warning", text, fix: "Remove it there, or give readings with `brigade usage record`." }];
}

function socketDenied(context: InstallContext): Finding[] {
  const sandbox = effective(context, "sandbox", "enabled");
  if (sandbox?.value !== true || effective(context, "sandbox", "network", "allowAllUnixSockets")?.value) return [];
  const socket = socketPath(context.home);
  const allowed = effective(context, "sandbox", "network", "allowUnixSockets")?.value;
  if (socketsAllowedByPath && Array.isArray(allowed) && allowed.includes(socket)) return [];
  const fix = socketsAllowedByPath
    ? `Add ${JSON.stringify(socket)} to sandbox.network.allowUnixSockets in ${sandbox.file}.`
    : `Set sandbox.network.allowAllUnixSockets to true in ${sandbox.file}. That opens every Unix socket to it.`;
  return [{ status: "failed", text: "Its sandbox denies the daemon's socket, so its agents cannot send.", fix }];
}
