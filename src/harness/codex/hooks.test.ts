import { expect, test } from "bun:test";
import { startHookProcess } from "../../../test/kit/hook-process.ts";
import { readHook } from "./hooks.ts";
import recorded from "./recorded.json";

const hookPid = startHookProcess();

const read = (payload: unknown) => readHook(payload, { HOME: "/home/alice" }, hookPid);

test.each([
  ["start", { kind: "start", context: "new" }],
  ["cleared", { kind: "start", context: "cleared" }],
  ["compacted", { kind: "start", context: "compacted" }],
  ["prompt", { kind: "prompt", from: "person" }],
  ["wake", { kind: "prompt", from: "wake" }],
  ["command", { kind: "command", text: recorded.command.tool_input.command }],
  ["beforePatch", { kind: "edit", paths: ["/home/alice/project/a.txt"] }],
  ["afterPatch", { kind: "tool-boundary", edited: true }],
  ["subagentsInbox", { kind: "command", text: "brigade inbox read" }],
  ["dialog", { kind: "asks-owner" }],
  ["stop", { kind: "turn-end", normal: true }],
  ["interrupt", { kind: "turn-end", normal: false }],
  ["end", { kind: "end" }],
])("the recorded %s is understood", async (name, happening) => {
  const payload = recorded[name];
  const subagent = name === "subagentsInbox";
  expect(await read(payload)).toMatchObject({ nativeId: payload.session_id, subagent, happening });
});

test("a patch names every file that it changes, and none that it only mentions", async () => {
  const lines = ["*** Update File: a.ts", "*** Move to: src/b.ts", "+*** Add File: no", "*** Delete File: /etc/c d"];
  const event = await read({ ...recorded.beforePatch, tool_input: { command: lines.join("\r\n") } });
  expect(event.happening.paths).toEqual(["/home/alice/project/a.ts", "/home/alice/project/src/b.ts", "/etc/c d"]);
});

test("a tool whose input is not an object still marks a boundary", async () => {
  const event = await read({ ...recorded.afterPatch, tool_name: "exec", tool_input: "1 + 1" });
  expect(event.happening).toEqual({ kind: "tool-boundary", edited: false });
});

test("a thread id that could pass for an option of `codex queue` is not taken", async () => {
  expect(await read({ ...recorded.start, session_id: "--remote=ws://localhost" })).toBeUndefined();
});
