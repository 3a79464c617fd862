import { expect, test } from "bun:test";
import { check } from "./checker.ts";
import type { Entry, TaskLine } from "./history.ts";

const send = (number: number, ...to: string[]): Entry => ({ type: "send", from: "alice", number, to, hash: "h" });
const sent = (number: number, status = "accepted"): Entry => ({ type: "sent", from: "alice", number, status });
const arrived = (number: number, member = "bob", hash = "h"): Entry => ({
  type: "arrived",
  member,
  from: "alice",
  number,
  hash,
});
const claimed = (member: string, outcome: string, holder?: string): Entry => ({
  type: "claimed",
  member,
  task: "T-1",
  outcome,
  holder,
});
const held = (holder: string | null, state = "ACTIVE", task = "T-1"): TaskLine => ({ task, state, holder });
const board = (member: string, ...tasks: TaskLine[]): Entry => ({ type: "board", member, tasks });
const agreed = (...tasks: TaskLine[]) => ["alice", "bob", "carol"].map((member) => board(member, ...tasks));

const sound = {
  team: [{ type: "team", members: ["alice", "bob", "carol"] }],
  sends: [send(0, "bob"), sent(0), send(1, "bob", "carol"), sent(1, "queued")],
  arrivals: [arrived(0), arrived(1, "carol"), arrived(1)],
  tasks: [{ type: "added", member: "alice", task: "T-1" }],
  claims: [claimed("bob", "won"), claimed("carol", "lost", "bob")],
  boards: agreed(held("bob")),
};
const done = { type: "done", member: "bob", task: "T-1" };

function brokenRules(changes: object) {
  return [...new Set(check(Object.values({ ...sound, ...changes }).flat()).map(({ rule }) => rule))];
}

test.each([
  ["a sound history", {}],
  ["an unanswered send that did not arrive", { more: [send(2, "bob")] }],
  ["an unanswered send that arrived", { more: [send(2, "bob"), arrived(2)] }],
  ["a holder that was never told", { claims: [claimed("bob", "unknown"), claimed("carol", "unknown")] }],
  ["a finished task", { more: [done], boards: agreed(held("bob", "DONE")) }],
])("the checker passes %s", (_, changes) => {
  expect(brokenRules(changes)).toEqual([]);
});

test.each([
  ["accepted mail that never came", "lost", { arrivals: [arrived(1), arrived(1, "carol")] }],
  ["queued mail to all that missed one member", "lost", { arrivals: [arrived(0), arrived(1)] }],
  ["mail that came twice", "doubled", { more: [arrived(0)] }],
  ["mail that overtook other mail", "reordered", { arrivals: sound.arrivals.toReversed() }],
  ["mail that nobody sent", "invented", { more: [arrived(7)] }],
  ["mail for someone else", "invented", { more: [arrived(0, "carol")] }],
  ["altered mail", "invented", { arrivals: [arrived(0, "bob", "other"), arrived(1), arrived(1, "carol")] }],
  ["two winners", "winner", { more: [claimed("alice", "won")] }],
  ["a loser that was told of the wrong holder", "winner", { more: [claimed("alice", "lost", "carol")] }],
  ["a holder that never claimed", "winner", { claims: [claimed("carol", "unknown")] }],
  ["a task with no winner", "winner", { claims: [claimed("bob", "unknown")], boards: agreed(held(null, "OPEN")) }],
  ["boards that differ", "board", { boards: sound.boards.with(2, board("carol", held("carol"))) }],
  ["a board that lacks a task", "board", { boards: sound.boards.with(2, board("carol")) }],
  ["a missing board", "board", { boards: sound.boards.slice(0, 2) }],
  ["a task that nobody added", "board", { boards: agreed(held("bob"), held(null, "OPEN", "T-2")) }],
  ["a result that was lost", "board", { more: [done] }],
  ["a task that finished by itself", "board", { boards: agreed(held("bob", "DONE")) }],
  ["an alarm", "surprise", { more: [{ type: "surprise", member: "bob", text: "The relay was rolled back." }] }],
  ["a run that was cut short", "aborted", { arrivals: [], boards: [], more: [{ type: "aborted", text: "No mail." }] }],
  ["a run without mail", "empty", { sends: [], arrivals: [] }],
])("the checker reports %s as %s", (_, rule, changes) => {
  expect(brokenRules(changes)).toEqual([rule]);
});
