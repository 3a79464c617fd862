import { join } from "node:path";
import {
  type Change,
  type Finding,
  hookCommand,
  type Installation,
  type InstallContext,
  sharedSkillFiles,
} from "../installation.ts";
import { copilotFolder } from "./events.ts";
import extension from "./extension.js" with { type: "text" };
import { EDITING_TOOLS, EVENT_VARIABLE, ROUTINE_VARIABLE } from "./hooks.ts";

const EVENTS = [
  "sessionStart",
  "userPromptSubmitted",
  "preToolUse",
  "postToolUse",
  "postToolUseFailure",
  "notification",
  "preCompact",
  "agentStop",
  "sessionEnd",
];

export const installation: Installation = {
  programs: ["copilot"],
  folder: copilotFolder,
  changes,
  afterwards:
    'Restart its open sessions. Mail wakes an idle one only with "experimental": true in its settings.json, ' +
    "or under --experimental. Brigade leaves that choice to you.",
  gaps: [
    "Outside experimental mode a session joins at its first prompt, and gets mail at a prompt or at the end of a turn.",
    "A `copilot -p` run is not woken: it gets the mail that waits at its prompt, and urgent mail between tools.",
    "`/new` opens a second session beside the first, with an address of its own. `/clear` keeps the session.",
    "A routine command runs unasked only when it stands alone, with no pipe, variable or second command.",
    "An edit by `apply_patch` is not checked against reserved paths.",
    "A subagent is known only by its hook input, so a script that it runs can pass for the top-level session.",
    "It reports no subscription usage.",
  ],
  check,
};

function changes(context: InstallContext): Change[] {
  const { env, executable, variables } = context;
  const file = (name: string, what: string, content: string): Change => {
    return { kind: "file", path: join(copilotFolder(env), name), what, content };
  };
  const hooks = Object.fromEntries(EVENTS.map((event) => [event, [hookFor(event, context)]]));
  return [
    file("hooks/brigade.json", "hooks, and permission for routine commands", asJson({ version: 1, hooks })),
    file("extensions/brigade/extension.mjs", "the extension that wakes a session", extension),
    file("extensions/brigade/brigade.json", "the extension's settings", asJson({ executable, variables })),
    ...sharedSkillFiles(context),
  ];
}

function hookFor(event: string, context: InstallContext): object {
  // A preToolUse hook that fails denies its tool.
  const bash = `${hookCommand(context, "copilot")} || true`;
  const env = { [EVENT_VARIABLE]: event };
  if (event !== "preToolUse") return { type: "command", bash, env };
  const matcher = ["bash", ...EDITING_TOOLS].join("|");
  return { type: "command", matcher, bash, env: { ...env, [ROUTINE_VARIABLE]: context.routine.join() } };
}

function asJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function check({ env, cwd, setting }: InstallContext): Finding[] {
  const own = join(copilotFolder(env), "settings.json");
  const project = ["settings.local.json", "settings.json"].map((name) => join(cwd, ".github/copilot", name));
  const silencing = [...project, own].find((file) => setting(file, "disableAllHooks") === true);
  if (silencing) {
    const text = "All hooks are switched off, so no session gets its mail.";
    return [{ status: "failed", text, fix: `Remove "disableAllHooks" from ${silencing}.` }];
  }
  if (setting(own, "experimental") === true) return [];
  const text = "Mail cannot wake an idle session, since only experimental mode loads extensions.";
  return [{ status: "warning", text, fix: `Set "experimental": true in ${own}, or start it with --experimental.` }];
}
