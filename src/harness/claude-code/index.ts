import type { Harness } from "../harness.ts";
import { readHook } from "./hooks.ts";
import { installation } from "./installation.ts";
import { hasGoneIdle } from "./status.ts";
import { readStatusLine } from "./status-line.ts";
import { readRun } from "./stream.ts";

export const claudeCode: Harness = {
  id: "claude-code",
  title: "Claude Code",
  markers: ["CLAUDECODE"],
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  variables: ["CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CONFIG_DIR", "CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR"],
  // Past 10,000 the model gets only a preview.
  contextLimit: 9900,
  wakeRoute: "a background hook that starts a turn",
  installation,
  usageSource: "its status line",
  readHook: (payload, env) => readHook(payload, env) ?? readStatusLine(payload),
  hasGoneIdle,
  readRun,
};
