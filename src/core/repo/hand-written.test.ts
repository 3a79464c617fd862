import { expect, test } from "bun:test";
import fc from "fast-check";
import { readMemberFile, readMessageFile } from "./hand-written.ts";

const REPLY = { header: { TYPE: "REPLY", "TASK-ID": "T-4k2x9a1b" }, text: "It is done.\n\nRef: the parser" };

test.each([
  "TYPE: REPLY\nTASK-ID: T-4k2x9a1b\nREF: -\n\nIt is done.\n\nRef: the parser\n",
  "\uFEFFTYPE: REPLY\r\nTASK-ID: T-4k2x9a1b\r\n\r\nIt is done.\r\n\r\nRef: the parser",
  "# A reply\n\n- **Type:** REPLY\n- **Task id**: `T-4k2x9a1b`\n\nIt is done.\n\nRef: the parser",
  '---\ntype: "REPLY"\ndate: today\n# note\ntask_id: T-4k2x9a1b\n---\nIt is done.\n\nRef: the parser',
  "| Field | Value |\n| --- | --- |\n| TYPE | REPLY |\n| TASK-ID | T-4k2x9a1b |\n\nIt is done.\n\nRef: the parser",
  "```text\nTYPE: REPLY\nTASK-ID: T-4k2x9a1b\n```\n\n```text\nIt is done.\n\nRef: the parser\n```\n",
  "TYPE：\u00a0REPLY  \n\nTASK–ID = T-4k2x9a1b\nIt is done.\n\nRef: the parser",
])("reads a message written as %j", (page) => {
  expect(readMessageFile(page)).toEqual(REPLY);
});

test("text that looks like a header stays text", () => {
  for (const text of ["TYPE: TASK\nwas what you sent", "Ref: the parser", "```sh\nmake\n```", "# Title"])
    expect(readMessageFile(`TYPE: REPLY\n\n${text}`)).toEqual({ header: { TYPE: "REPLY" }, text });
});

test("a message with no header, or with two types, is not guessed at", () => {
  expect(readMessageFile("hello")).toEqual({ problem: expect.stringContaining("no header") });
  expect(readMessageFile("TYPE: REPLY\nTYPE: CLOSE")).toEqual({ problem: expect.stringContaining("TYPE twice") });
});

test("a member file gives its versions, address and headroom", () => {
  const page =
    "* Protocol version: v6\r\n* Project email: <c+crew@example.com>\nLimits: 80 %\nHeadroom: 15,5%\nResets: 2030-01-07 09:00 UTC";
  const allowance = { level: "warn", headroom: 15.5, whole: 80, renewsAt: Date.UTC(2030, 0, 7, 9) };
  expect(readMemberFile(page)).toEqual({ email: "c+crew@example.com", work: { protocol: 6, skills: 0, allowance } });
  expect(readMemberFile(page.replace("2030-01-07", "01/07/2030"))).toMatchObject({
    work: { allowance: { level: "unread" } },
  });
  expect(readMemberFile("Status: ACTIVE")).toEqual({ problem: expect.stringContaining("protocol_version") });
});

test("any line ends give the same reading", () => {
  const line = fc.oneof(fc.string(), fc.constantFrom("TYPE: TASK", "REF: x", "", "```", "---", "protocol_version: 6"));
  fc.assert(
    fc.property(fc.array(line), fc.constantFrom(readMessageFile, readMemberFile), (lines, read) => {
      expect(read(`\uFEFF${lines.join("\r\n")}`)).toEqual(read(lines.join("\n")));
    }),
    { seed: 1 },
  );
});

test.each(["2030-02-30 09:00 UTC", "9999-12-31T19:30-11:00"])(
  "a reset at %s, which is no time, is not read",
  (time) => {
    const page = `protocol_version: 6\nHeadroom: 45%\nResets: ${time}`;
    expect(readMemberFile(page)).toMatchObject({ work: { allowance: { level: "unread" } } });
  },
);
