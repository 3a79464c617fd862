import { expect, test } from "bun:test";
import fc from "fast-check";
import { foldRecord } from "../../src/core/board/fold.ts";
import { boardRecord } from "../../src/core/board/records.ts";
import { CheckedLog } from "../../src/core/checked-log.ts";
import { type EventBody, LOG_START, parseEvent, signEvent, teamIdOf } from "../../src/core/event.ts";
import { parseJson } from "../../src/core/json.ts";
import { activeMembers, principalOf } from "../../src/core/membership.ts";
import { embedded } from "../../src/core/repo/markdown.ts";
import { messageFile } from "../../src/core/repo/message-file.ts";
import { type Identity, identityFrom } from "../../src/crypto/identity.ts";
import { MemoryBoard } from "../kit/simulation/memory-board.ts";
import { type Edit, editJson, edits, editText, mutatedJson, pick, runs } from "./mutate.ts";
import { mailIn, recordsIn, SCENE } from "./samples.ts";

const [alice, invite, bob, spare] = ["alice", "invite", "bob", "spare"].map(identityFrom);
const keysOf = ({ publicKey }: Identity) => ({ sign: publicKey, wrap: "A".repeat(43) });
const idOf = (number: number) => `e_${String(number).padStart(16, "0")}`;
const { now } = SCENE;

/** A team's whole life, in which every kind of team-wide event of its backend counts. */
function historyOn(backend: "relay" | "repo"): [Identity, EventBody][] {
  const isRepo = backend === "repo";
  const repo = isRepo ? ({ kind: "gitea", layout: 1, after: 0 } as const) : undefined;
  const home = { url: "https://example.com/crew", relay: `r_${"0".repeat(16)}`, repo };
  const account = (id: number, login: string) => (isRepo ? { id, login } : undefined);
  const [key, member, expires] = [`k_${"0".repeat(40)}`, principalOf(bob.device), now + 1000];
  const wraps = { [alice.device]: "AA", [bob.device]: "AA" };
  const onRelay: [Identity, EventBody][] = [
    [bob, { kind: "key", audience: "team", key, replaces: null, wraps, previous: "AA" }],
    [bob, { kind: "record", content: { key, sealed: "AA" } }],
    [alice, { kind: "move", home }],
  ];
  const onRepo: [Identity, EventBody][] = [
    [alice, { kind: "admit", handle: "carol", account: { id: 3, login: "carol" } }],
    [bob, { kind: "record", content: { clear: '{"type":"resume"}' } }],
  ];
  return [
    [
      alice,
      { kind: "create", name: "crew", fold: 1, handle: "alice", keys: keysOf(alice), home, account: account(1, "a") },
    ],
    [alice, { kind: "invite", handle: "bob", link: false, keys: keysOf(invite), expires, account: account(2, "b") }],
    [invite, { kind: "join", keys: keysOf(bob) }],
    ...(isRepo ? onRepo : onRelay),
    [bob, { kind: "invite", handle: "bob", link: true, keys: keysOf(spare), expires }],
    [bob, { kind: "cancel", invite: spare.device }],
    [alice, { kind: "keeper", member, keeper: true }],
    [bob, { kind: "revoke", member, device: bob.device }],
    [alice, { kind: "upgrade", fold: 2 }],
  ];
}

/** Offers each event of a history, after `write` has had its way with the statement. Gives the rejections. */
function replay(history: [Identity, EventBody][], write: (statement: object, index: number) => string) {
  let log: CheckedLog | undefined;
  const rejections = history.map(([author, body], index) => {
    const statement = { v: 1, id: idOf(index), author: author.device, at: now, seen: log?.head ?? LOG_START, body };
    const json = write(statement, index);
    const text = `${author.sign("event", log?.team ?? "", json)}.${json}`;
    log ??= new CheckedLog(teamIdOf(text));
    const before = JSON.stringify(log.membership);
    const rejection = log.offer(text);
    if (rejection) expect(JSON.stringify(log.membership)).toBe(before);
    return rejection;
  });
  return { log: log as CheckedLog, rejections };
}

test.each(["relay", "repo"] as const)(
  "on a %s, a signed event with odd content is refused or leaves a sound team",
  (backend) => {
    const history = historyOn(backend);
    expect(replay(history, (statement) => JSON.stringify(statement)).rejections.filter(Boolean)).toEqual([]);

    const bodies = history.map(([, body]) => body);
    const property = fc.property(fc.nat(history.length - 1), edits, (target, list) => {
      const { log } = replay(history, (statement, index) => editJson(statement, index === target ? list : [], bodies));
      if (!log.membership) return;
      // It is stored as JSON, and must mean the same after a restart.
      expect(JSON.parse(JSON.stringify(log.membership))).toEqual(
        JSON.parse(JSON.stringify(structuredClone(log.membership))),
      );
      const members = activeMembers(log.membership);
      expect(new Set(members.map(({ handle }) => handle)).size).toBe(members.length);
      expect(members.some(({ keeper }) => keeper)).toBe(members.length > 0);
      expect({}).not.toHaveProperty("polluted");
      for (const event of log.events) expect(embedded(messageFile(event, log.membership).page)).toContain(event.text);
    });
    fc.assert(property, runs(80));
  },
);

test("an event that was changed after signing is never taken", () => {
  const { log } = replay(historyOn("relay").slice(0, 3), (statement) => JSON.stringify(statement));
  const body: EventBody = { kind: "keeper", member: principalOf(bob.device), keeper: true };
  const text = signEvent(alice, log.team, { id: idOf(9), author: alice.device, at: now, seen: log.head, body });
  const property = fc.property(edits, (list) => {
    const changed = list.reduce(editText, text);
    if (changed !== text) expect(log.offer(changed)).toBeOneOf(["malformed", "forged"]);
  });
  fc.assert(property, runs(500));
  expect(log.offer(text)).toBeUndefined();
});

test("odd records leave a board on which every task's state fits its holder", () => {
  const records = recordsIn(SCENE).flatMap((record) => boardRecord.safeParse(record).data ?? []);
  const samples = [...records, { type: "close", headroom: null }];
  const change = fc.tuple(fc.nat(), edits, fc.boolean());
  const property = fc.property(fc.array(change, { minLength: 1, maxLength: 4 }), (changes) => {
    const board = new MemoryBoard();
    for (const [position, sample] of samples.entries()) {
      const [, list = [] as Edit[], byOther] = changes.find(([target]) => pick(samples, target) === sample) ?? [];
      const record = parseJson(boardRecord, list.length > 0 ? editJson(sample, list, samples) : JSON.stringify(sample));
      const { principal: member, device } = byOther ? SCENE.to : SCENE.from;
      if (record) foldRecord(board, { member, device, position }, record);
      for (const { state, hold, blockedBy } of board.unfinished())
        expect(state).toBe(blockedBy ? "BLOCKED" : hold ? "ACTIVE" : "OPEN");
    }
  });
  fc.assert(property, runs(300));
});

test("odd content on a repository still gives one message file, under a plain name", () => {
  const { log } = replay(historyOn("repo").slice(0, 3), (statement) => JSON.stringify(statement));
  const property = fc.property(mutatedJson([...recordsIn(SCENE), ...mailIn(SCENE)]), fc.nat(2), (clear, form) => {
    const bodies: EventBody[] = [
      { kind: "record", content: { clear } },
      { kind: "mail", audience: "team", to: {}, content: { clear } },
      { kind: "transcript", number: 1, member: principalOf(bob.device), clear, problem: null },
    ];
    const fields = { id: idOf(9), author: bob.device, at: now, seen: log.head, body: bodies[form] };
    const event = parseEvent(signEvent(bob, log.team, fields));
    const { path, title, page } = messageFile(event, log.membership);
    expect(path).toMatch(/^messages\/[\w-]+\.md$/);
    expect(title).toMatch(/^[\w -]+$/);
    expect(embedded(page).at(-1)).toBe(event.text);
  });
  fc.assert(property, runs(500));
});
