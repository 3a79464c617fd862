import { expect, test } from "bun:test";
import { boardRecord } from "../board/records.ts";
import { letter } from "../mail.ts";
import { readMessageFile } from "./hand-written.ts";
import { transcribe } from "./transcribe.ts";

const member = (handle: string) => ({ principal: `p_${handle.padEnd(16, "0")}`, handle, status: "active" });
const [alice, carol] = [member("alice"), member("carol")];
const [hers, theirs, claim, asked] = ["T-aaaaaaaa", "T-bbbbbbbb", "c".repeat(18), `m_${"1".repeat(18)}`];
const queued = "T-cccccccc";
const holders = { [queued]: carol.principal, [hers]: carol.principal, [theirs]: alice.principal };

function meaningOf(page: string) {
  return transcribe(readMessageFile(page), {
    team: "t_1",
    membership: { members: { alice, carol } },
    board: { task: (id) => holders[id] && { hold: { member: holders[id], claim, started: id !== queued } } },
    author: carol,
    number: 7,
    at: 0,
    targetOf: (address) => (address === "all" ? { kind: "all" } : undefined),
  });
}

test.each([
  [
    "TYPE: task\nAffinity: specialist: @Alice / docs\n\n# Write it\nSoon.",
    { type: "add", details: { title: "Write it", specialist: { member: alice.principal, bot: "docs" } } },
  ],
  [
    "TYPE: status_claim\nTASK-ID: t-AAAAAAAA\nFROM-BOT: Docs",
    { type: "claim", task: hers, bot: "docs", started: true },
  ],
  ["TYPE: STATUS QUEUE\nTASK-ID: T-dddddddd", { type: "claim", started: false }],
  [`TYPE: STATUS CLAIM\nTASK-ID: ${queued}`, { type: "start", claim }],
  [`TYPE: OFFER\nTASK-ID: ${queued}`, { type: "offer", tasks: [{ task: queued, claim }] }],
  [`TYPE: STATUS RELEASE\nTASK-ID: ${hers}\n\nHalf done.`, { type: "release", claim, note: "Half done." }],
  [`TYPE: HANDOFF\nTASK-ID: ${hers}`, { type: "handoff", claim }],
  [`TYPE: REPLY\nTASK-ID: ${hers}\nTO-TEAM: all\n\nDone.`, { type: "done", claim }],
  [`TYPE: REPLY\nTASK-ID: ${hers}\nTO-TEAM: all\nREF: ${asked}\n\nNot yet.`, { type: "message", replyTo: asked }],
  [`TYPE: REPLY\nTASK-ID: ${theirs}\nTO-TEAM: all\n\nA tip.`, { type: "message", body: "A tip." }],
  ["TYPE: REPLY\nTASK-ID: NEW\nTO-TEAM: all\n\nHello.", { type: "message" }],
  [`TYPE: MESSAGE\nTO-TEAM: all\n\n${"😀".repeat(300)}`, { summary: "😀".repeat(200) }],
  ["TYPE: PAUSE\n\nOn holiday.", { type: "pause", detail: "On holiday." }],
  ["TYPE: RESUME", { type: "resume" }],
  ["TYPE: CLOSE", { type: "close" }],
])("%j becomes what a member with keys would have signed", (page, expected) => {
  expect(boardRecord.or(letter).parse(meaningOf(page))).toMatchObject(expected);
});

test.each([
  ["TYPE: CLOSE\nFROM-TEAM: alice", "FROM-TEAM must be carol"],
  ["TYPE: CLAIM\nTASK-ID: 12", "TASK-ID must be"],
  [`TYPE: OFFER\nTASK-ID: ${hers}`, "that you have queued"],
  ["TYPE: TASK", "needs a text"],
  ["TYPE: TASK\nAffinity: specialist: dave/docs\n\nWrite it", "Affinity must be"],
  ["TYPE: MESSAGE\nTO-TEAM: dave\n\nHello.", "TO-TEAM must be"],
  ["TASK-ID: NEW", "TYPE must be"],
])("%j is refused with its cause", (page, cause) => {
  expect(meaningOf(page)).toEqual({ problem: expect.stringContaining(cause) });
});
