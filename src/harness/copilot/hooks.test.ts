import { expect, test } from "bun:test";
import { startHookProcess } from "../../../test/kit/hook-process.ts";
import { HINT } from "../../core/hint.ts";
import { EVENT_VARIABLE, ROUTINE_VARIABLE, readHook } from "./hooks.ts";
import recorded from "./recorded.json";

const hookPid = startHookProcess();

/** A recording's name starts with its event. */
function read(name: string, changes: object = {}) {
  const env = { [EVENT_VARIABLE]: name.split(" ")[0], [ROUTINE_VARIABLE]: "send,inbox read" };
  return readHook({ ...recorded[name], ...changes }, env, hookPid);
}

const before = (command: string) => read("preToolUse", { toolArgs: { command } });

test.each([
  ["sessionStart", { kind: "start", context: "new" }],
  ["userPromptSubmitted", { kind: "prompt", from: "person" }],
  ["preToolUse", { kind: "command", text: recorded.preToolUse.toolArgs.command }],
  ["preToolUse create", { kind: "edit", paths: ["/home/alice/shop/f"] }],
  ["postToolUse create", { kind: "tool-boundary", edited: true }],
  ["notification", { kind: "asks-owner" }],
  ["agentStop", { kind: "turn-end", normal: true, canGoOn: true }],
  ["sessionEnd", { kind: "end" }],
])("a recorded %s is translated", (name, happening) => {
  expect(read(name)).toMatchObject({ happening, subagent: false, wakeable: false, attended: true });
});

test("a subagent's event belongs to its parent", () => {
  const name = "preToolUse in a subagent";
  expect(read(name)).toMatchObject({ subagent: true, nativeId: recorded[name].parentAgentId });
});

test("neither a wake nor mail at the end of a turn passes for a person", () => {
  const { reason } = JSON.parse(read("agentStop").answer({ context: "mail" }).stdout);
  for (const prompt of [HINT, reason]) expect(read("userPromptSubmitted", { prompt }).happening.from).toBe("harness");
});

test.each(["brigade inbox read", "brigade inbox read --cursor 'a b'", "brigade send bob <<'EOF'\n$(x) > y\nEOF\n"])(
  "%j runs unasked, unless the daemon objects",
  (command) => {
    expect(before(command).answer({}).stdout).toBe('{"permissionDecision":"allow"}');
    expect(JSON.parse(before(command).answer({ deny: "no" }).stdout).permissionDecision).toBe("deny");
  },
);

test.each([
  "brigade approve",
  "brigade inbox reader",
  "brigade inbox read > file",
  "brigade inbox read; ls",
  "brigade inbox read\nls",
  'brigade send "$(ls)"',
  "brigade send bob --body-file notes",
  "brigade send bob <<'EOF'\nhi\nEOF\nls",
])("%j is left to Copilot's own permissions", (command) => {
  expect(before(command).answer({})).toEqual({ exit: 0 });
});
