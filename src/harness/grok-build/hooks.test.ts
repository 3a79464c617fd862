import { expect, test } from "bun:test";
import { startHookProcess } from "../../../test/kit/hook-process.ts";
import { claudeCode } from "../claude-code/index.ts";
import { cursor } from "../cursor/index.ts";
import { readHook } from "./hooks.ts";
import recorded from "./recorded.json";

const hookPid = startHookProcess();

test.each([
  ["start", { kind: "start", context: "new" }],
  ["prompt", { kind: "prompt", from: "person" }],
  ["monitorEvent", { kind: "prompt", from: "harness" }],
  ["beforeMonitor", { kind: "command", text: "tail -f build.log" }],
  ["afterEdit", { kind: "tool-boundary", edited: true }],
  ["permissionPrompt", { kind: "asks-owner" }],
  ["stop", { kind: "turn-end", normal: true, monitors: [] }],
  ["stopWithMonitor", { kind: "turn-end", normal: true, monitors: ["[monitor] Inbox"] }],
  ["stopFailure", { kind: "turn-end", normal: false }],
  ["stopCancelled", { kind: "turn-end", normal: false }],
  ["end", { kind: "end" }],
  ["stopAtExit", { kind: "other" }],
])("the recorded %s is understood", (name, happening) => {
  const { sessionId } = recorded[name];
  const event = readHook(recorded[name], {}, hookPid);
  expect(event).toMatchObject({ happening, nativeId: sessionId, cwd: "/home/alice/project", subagent: false });
});

test("an edit names its file", () => {
  const { happening } = readHook({ ...recorded.afterEdit, hook_event_name: "PreToolUse" }, {}, hookPid);
  expect(happening).toEqual({ kind: "edit", paths: ["/home/alice/project/a.txt"] });
});

test("a subagent is told from its parent", () => {
  expect(readHook(recorded.subagentCommand, {}, hookPid).subagent).toBe(true);
});

test("the other hooks that Grok runs take none of its events, even when it was started from Claude Code", () => {
  const env = { CLAUDE_CODE_SESSION_ID: "outer", CLAUDE_PID: "2", CLAUDE_CODE_ENTRYPOINT: "cli" };
  for (const payload of Object.values(recorded)) {
    expect(claudeCode.readHook(payload, env, hookPid)).toBeUndefined();
    expect(cursor.readHook(payload, env, hookPid)).toBeUndefined();
  }
});
