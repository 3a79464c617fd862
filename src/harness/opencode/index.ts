import { join } from "node:path";
import { configFolder, type Environment } from "../../platform/paths.ts";
import type { Harness } from "../harness.ts";
import { type Change, type InstallContext, sharedSkillFiles } from "../installation.ts";
import { entryFile, moduleFiles } from "../plugin/files.ts";
import { readHook } from "../plugin/hooks.ts";
import conversations from "./conversations.js" with { type: "text" };
import server from "./server.js" with { type: "text" };
import terminal from "./terminal.js" with { type: "text" };

export const openCode: Harness = {
  id: "opencode",
  title: "OpenCode",
  markers: ["OPENCODE"],
  // OpenCode gives its shell no id, so the plugin does.
  sessionVariable: "BRIGADE_OPENCODE_SESSION",
  variables: [],
  // OpenCode sets no limit. This one takes a body of 16 KiB whole.
  contextLimit: 20_000,
  wakeRoute: "a plugin that prompts the session on screen",
  waitProvesWake: true,
  clearsByEnding: true,
  sharesProcess: true,
  installation: {
    programs: ["opencode"],
    folder,
    changes,
    afterwards: "Restart it. A session joins with its first prompt.",
    gaps: [
      "It has no session before the first prompt, and after /new the session is offline until the next.",
      "Only the session on screen is woken. Its address and its mail pass to the conversation that you switch to, unless a turn still runs or that has its own.",
      "Sessions of `opencode run`, `serve`, `attach` and the apps are not woken: they get mail at a prompt, and urgent mail between tools.",
      "A subagent's script can pass for the top-level session.",
      "It reports no subscription usage.",
    ],
  },
  readHook,
};

function folder(env: Environment): string {
  return join(configFolder(env), "opencode");
}

function changes(context: InstallContext): Change[] {
  const config = folder(context.env);
  const modules = { "server.js": server, "conversations.js": conversations, "terminal.js": terminal };
  const entries = [{ at: ["plugin"], item: "./brigade/terminal.js" }];
  return [
    ...moduleFiles(join(config, "brigade"), modules),
    entryFile(join(config, "plugins/brigade.js"), "../brigade/server.js", openCode.id, context),
    { kind: "json", path: join(config, "tui.json"), what: "the plugin that tells which session is on screen", entries },
    ...sharedSkillFiles(context),
  ];
}
