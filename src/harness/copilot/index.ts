import type { Harness } from "../harness.ts";
import { hasGoneIdle } from "./events.ts";
import { EVENT_VARIABLE, ROUTINE_VARIABLE, readHook } from "./hooks.ts";
import { installation } from "./installation.ts";

export const copilot: Harness = {
  id: "copilot",
  title: "GitHub Copilot CLI",
  markers: ["COPILOT_CLI"],
  sessionVariable: "COPILOT_AGENT_SESSION_ID",
  variables: ["COPILOT_HOME", "COPILOT_PROJECT_DIR", EVENT_VARIABLE, ROUTINE_VARIABLE],
  // It documents a cap of 10 KB, and a UTF-16 unit takes up to three bytes.
  contextLimit: 3300,
  wakeRoute: "an extension that starts a turn",
  waitProvesWake: true,
  clearsByEnding: true,
  installation,
  readHook,
  hasGoneIdle,
};
