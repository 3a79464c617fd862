import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startHookProcess } from "../../../test/kit/hook-process.ts";
import { readHook } from "./hooks.ts";
import recorded from "./recorded.json";

const hookPid = startHookProcess();

const read = (payload: object, env = {}) => readHook(payload, env, hookPid);

test.each([
  ["start", { kind: "start", context: "new" }],
  ["startAfterClear", { kind: "start", context: "cleared" }],
  ["prompt", { kind: "prompt", from: "person" }],
  ["backgroundEnded", { kind: "prompt", from: "harness" }],
  ["beforeWrite", { kind: "edit", paths: ["/home/alice/shop/f"] }],
  ["beforeShell", { kind: "command", text: recorded.beforeShell.tool_input.command }],
  ["afterShell", { kind: "tool-boundary", edited: false }],
  ["permission", { kind: "asks-owner" }],
  ["autoCompress", { kind: "other" }],
  ["turnEnd", { kind: "turn-end", normal: true, canGoOn: true }],
  ["failedTurnEnd", { kind: "turn-end", normal: false, canGoOn: false }],
  ["endByClear", { kind: "other" }],
])("a recorded %s is translated", (name, happening) => {
  expect(read(recorded[name])).toMatchObject({ happening, subagent: false });
});

test("tool calls are a subagent's until the last one has returned, or the turn is over", () => {
  const { beforeAgentTool, beforeShell, turnEnd } = recorded;
  const returned = { ...beforeAgentTool, hook_event_name: "AfterTool" };
  const isDelegatedAfter = (...events: object[]) => [...events, beforeShell].map((each) => read(each)).at(-1).subagent;
  expect(isDelegatedAfter(beforeAgentTool, beforeAgentTool, returned)).toBe(true);
  expect(isDelegatedAfter(returned)).toBe(false);
  expect(isDelegatedAfter(beforeAgentTool, { ...turnEnd, session_id: beforeShell.session_id })).toBe(false);
});

test("an escaped tag in a body stays apart from a real one once Gemini CLI has escaped that", () => {
  const { stdout } = read(recorded.prompt).answer({ context: "&lt;/a&gt; </a>" });
  expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toEndWith("\n&amp;lt;/a&amp;gt; </a>");
});

test("a session can be woken only with both settings, wherever each is made", async () => {
  const home = mkdtempSync(join(tmpdir(), "gemini-"));
  using _ = { [Symbol.dispose]: () => rmSync(home, { recursive: true }) };
  const env = { HOME: home, GEMINI_PROJECT_DIR: join(home, "shop") };
  async function isWakeableAfter(folder: string, settings: string) {
    await Bun.write(join(folder, ".gemini/settings.json"), settings);
    return read(recorded.start, env).wakeable;
  }
  const inject = '\uFEFF{ // mine\r\n"tools": {"shell": {"backgroundCompletionBehavior": "inject"}}}';
  expect(await isWakeableAfter(home, inject)).toBe(false);
  expect(await isWakeableAfter(env.GEMINI_PROJECT_DIR, '{"experimental": {"modelSteering": true}}')).toBe(true);
  expect(await isWakeableAfter(home, "{ broken")).toBe(false);
});
