/** One valid input of each kind. */
import type { BoardRecord } from "../../src/core/board/records.ts";
import type { FileIndex } from "../../src/core/file.ts";
import type { Invitation } from "../../src/core/invite.ts";
import type { Letter, MailContent } from "../../src/core/mail.ts";
import type { RecordContent, SlotContent } from "../../src/core/presence.ts";

export interface Party {
  device: string;
  principal: string;
  session: string;
}

/** `round` makes the ids new, so that a reader does not drop a sample as a repeat. */
export interface Scene {
  from: Party;
  to: Party;
  round: number;
  now: number;
}

const SUM = "ab".repeat(32);

function partyOf(digit: string): Party {
  const id = digit.repeat(16);
  return { device: `d_${id}`, principal: `p_${id}`, session: `s_${id}` };
}

export const SCENE: Scene = { from: partyOf("1"), to: partyOf("2"), round: 0, now: Date.UTC(2027, 0, 1) };

function idOf(round: number, length: number, kind = "a") {
  return kind + round.toString(36).padStart(length - 1, "0");
}

export function fileIndexIn({ from, round }: Scene, kind = "a"): FileIndex {
  const id = `f_${from.device.slice(2)}${idOf(round, 10, kind)}`;
  return { id, name: "notes.txt", bytes: 5, sha256: SUM, key: "A".repeat(43), chunks: [{ bytes: 5, sha256: SUM }] };
}

/** The lives of two tasks, in an order in which each record counts. */
export function recordsIn({ from, to, round, now }: Scene): RecordContent[] {
  const [task, next, plan] = [`T-${idOf(round, 8)}`, `T-${idOf(round, 8, "b")}`, `P-${idOf(round, 8)}`];
  const { session } = from;
  const held = { task, claim: idOf(round, 18) };
  const details = { title: "Mend it", brief: "All of it.", criteria: "It works", deadline: now + 1e8, cost: 5 };
  const open = { ...details, after: [], files: [], specialist: null };
  const waiting = { ...details, after: [task], files: ["f_1"], specialist: { member: to.principal, bot: "reviewer" } };
  const claim: BoardRecord = { type: "claim", ...held, session, bot: "builder", started: false };
  return [
    { type: "resume" },
    { type: "bot", name: "builder" },
    { type: "plan", plan, goal: "Ship", budget: 5, ends: now + 1e8, carryOn: true },
    { type: "add", task, details: open, plan, session },
    { type: "add", task: next, details: waiting, plan: null, session: null },
    {
      type: "edit",
      task: next,
      details: { title: "Check it", specialist: { member: from.principal, bot: "builder" } },
    },
    { type: "keep", task: next, until: now + 1e7 },
    { type: "handoff", task: next, claim: null, note: "Yours.", forced: false },
    claim,
    { type: "offer", tasks: [held], headroom: 3 },
    { type: "start", ...held },
    { type: "reserve", repository: "", paths: [`src/${round}`], session, task },
    { type: "note", ...held, note: "Halfway." },
    { type: "release", ...held, note: "Later.", forced: true },
    claim,
    { type: "done", ...held, note: "Mended." },
    { type: "reopen", ...held },
    { type: "drop", task },
    { type: "unreserve", session, paths: [`src/${round}`] },
    { type: "version", to: to.principal, protocol: 6 },
    { type: "notes", bot: "builder", text: "Mind the gap." },
    { type: "gateway", channel: "email", session: null },
    { type: "pause", reason: "limit", detail: "At the cap" },
  ];
}

export function letterIn({ from, to, round, now }: Scene, kind = "a"): Letter {
  const id = `m_${idOf(round, 18, kind)}`;
  return {
    type: "message",
    id,
    from: { session: from.session, name: "mender", bot: "builder", person: false },
    to: { kind: "session", device: to.device, name: to.session },
    summary: "A question",
    body: "Is it ready?",
    replyTo: null,
    thread: id,
    priority: "normal",
    sentAt: now,
    depth: 0,
    progress: "edit",
  };
}

export function mailIn(scene: Scene): MailContent[] {
  const { from, to, now } = scene;
  const { id } = letterIn(scene);
  const file = fileIndexIn(scene);
  const toBot = { kind: "bot", device: to.device, name: "reviewer" } as const;
  const outside = { sender: "dana@example.com", authenticated: true, invited: true, overCap: false, files: [file] };
  const bundle = { to: to.principal, bot: "builder", version: 1 };
  return [
    letterIn(scene),
    { ...letterIn(scene, "b"), replyTo: id, thread: id, priority: "urgent", file },
    { ...letterIn(scene, "c"), to: { kind: "all" }, priority: "quiet" },
    { ...letterIn(scene, "d"), to: toBot },
    { ...letterIn(scene, "e"), outside: { channel: "email", ...outside } },
    { type: "forward", author: to.device, hop: 1, letter: { ...letterIn(scene, "f"), to: toBot } },
    { type: "receipts", receipts: [{ id, state: "refused", reason: "policy" }] },
    { type: "withdraw", id, state: "withdrawn" },
    { type: "file-error", id: file.id, fault: "sum" },
    { type: "headroom", headroom: 40, renewsAt: now },
    { type: "branch-error", to: to.principal, kind: "notes" },
    { type: "agent", ...bundle, file: fileIndexIn(scene, "b") },
    { type: "agent-answer", ...bundle, error: "It is too large." },
    { type: "error", number: 3, problem: "No header." },
    { type: "loop", session: to.session, peer: from.session, stopped: false },
  ];
}

export function slotIn(scene: Scene): SlotContent {
  const { from, now } = scene;
  const allowance = { level: "ok", headroom: 40, whole: 80, renewsAt: now + 1e8 } as const;
  const claim = { name: "mender", harness: "script", repository: "parser", bot: "builder", doing: "Mending" };
  return {
    machine: "laptop",
    work: { protocol: 6, skills: 1, email: "bob@example.com", allowance },
    receipts: [{ id: letterIn(scene).id, state: "shown", reason: null }],
    sessions: [{ id: from.session, ...claim, state: "idle", wakeable: true, activeAt: now }],
  };
}

export const MESSAGE_FILES = [
  "TYPE: REPLY\nFROM-TEAM: carol\nTO-TEAM: alice\nREF: m_a00000000000000000\n\nI have joined.\n",
  "# A task\n\n- **TYPE**: TASK\n- FROM-BOT: `builder`\nAffinity: specialist: alice/reviewer\n\n# Mend it\nAll of it.\n",
  "```text\nTYPE: STATUS CLAIM\nTASK-ID: T-4k2x9a1b\n```\n\n```text\nMine.\n```\n",
  "| Field | Value |\n|---|---|\n| TYPE | HANDOFF |\n| TASK-ID | T-4k2x9a1b |\n\nYours.\n",
  "TYPE: PAUSE\n\nAway until Monday.\n",
];

export const MEMBER_FILES = [
  "# carol\n\n- protocol_version: 6\n- skills_version: 1\n- Project email: carol+crew@example.com\n- Limits: 80%\n\n" +
    "## Usage\n\n- Headroom: 45%\n- Resets: 2030-01-07 09:00 UTC\n",
  "protocol_version = 6\nHeadroom = 7,5 %\nResets = 9999-12-31T19:30-01:00\n",
];

export const FORMS = ["to: dana@example.com\nsubject: The report\n\nHere it is.\n", "To: #general\r\nIt is out."];

export const TIMES = ["12h", "in 3 days", "1.5h ago", "2027-02-28", "2027-03-28 02:30", "2027-01-09T14:00:30.5+01:00"];

export const SKILL = "---\nname: builder\ndescription: Builds.\n---\n\nBuild it, and never paste a password.\n";

export const INVITATION: Invitation = {
  url: "https://forge.example.com:3000/alice/crew",
  team: `t_${"3".repeat(40)}`,
  handle: "bob",
  secret: "a secret",
  repo: { kind: "gitea", layout: 1, after: 4, invited: { id: 2, login: "bob" }, inviter: { id: 1, login: "alice" } },
};
