import { type Entry, entriesOf, type TaskLine } from "./history.ts";

export interface Violation {
  rule: "lost" | "doubled" | "reordered" | "invented" | "winner" | "board" | "surprise" | "aborted" | "empty";
  text: string;
}

/** Every broken promise in a history. It knows nothing of Brigade but what callers were told. */
export function check(history: Entry[]): Violation[] {
  const [abort] = entriesOf(history, "aborted");
  // What is missing from a run that was cut short may only have been late.
  const atEnd = abort ? [] : [checkSubstance, checkLosses, checkBoards, checkClaims];
  const found = [checkSurprises, checkArrivals, ...atEnd].flatMap((rules) => [...rules(history)]);
  return abort ? [{ rule: "aborted", text: abort.text }, ...found] : found;
}

function nameOf({ from, number }: { from: string; number: number }) {
  return `${from}#${number}`;
}

/** A run in which nothing happened keeps every promise, and must not pass for that. */
function* checkSubstance(history: Entry[]): Generator<Violation> {
  for (const type of ["team", "sent", "added"] as const) {
    if (entriesOf(history, type).length === 0) yield { rule: "empty", text: `The history has no "${type}" entry.` };
  }
}

function sendsOf(history: Entry[]) {
  return new Map(entriesOf(history, "send").map((send) => [nameOf(send), send]));
}

function* checkArrivals(history: Entry[]): Generator<Violation> {
  const sends = sendsOf(history);
  const arrived = new Set<string>();
  const latest = new Map<string, number>();
  for (const arrival of entriesOf(history, "arrived")) {
    const { member, from, number, hash } = arrival;
    const send = sends.get(nameOf(arrival));
    const what = `${nameOf(arrival)} at ${member}`;
    const last = latest.get(`${from} to ${member}`) ?? -1;
    if (!send?.to.includes(member)) yield { rule: "invented", text: `${what} was never sent there.` };
    else if (send.hash !== hash) yield { rule: "invented", text: `${what} has other content than was sent.` };
    else if (arrived.has(what)) yield { rule: "doubled", text: `${what} arrived again.` };
    else if (number < last) yield { rule: "reordered", text: `${what} arrived after #${last}.` };
    arrived.add(what);
    latest.set(`${from} to ${member}`, Math.max(last, number));
  }
}

function* checkLosses(history: Entry[]): Generator<Violation> {
  const sends = sendsOf(history);
  const arrived = new Set(entriesOf(history, "arrived").map((each) => `${nameOf(each)} at ${each.member}`));
  for (const sent of entriesOf(history, "sent")) {
    for (const member of sends.get(nameOf(sent))?.to ?? []) {
      if (!arrived.has(`${nameOf(sent)} at ${member}`))
        yield { rule: "lost", text: `${nameOf(sent)} was ${sent.status}, and never arrived at ${member}.` };
    }
  }
}

function boardsOf(history: Entry[]) {
  const byId = (tasks: TaskLine[]) => new Map(tasks.map((line) => [line.task, line]));
  return new Map(entriesOf(history, "board").map(({ member, tasks }) => [member, byId(tasks)]));
}

function describe(line: TaskLine | undefined) {
  return line ? `${line.state} with ${line.holder ?? "nobody"}` : "missing";
}

function* checkBoards(history: Entry[]): Generator<Violation> {
  const boards = boardsOf(history);
  for (const { members } of entriesOf(history, "team")) {
    const added = entriesOf(history, "added").filter(({ member }) => members.includes(member));
    const done = new Set(entriesOf(history, "done").map(({ task }) => task));
    const known = new Set(added.map(({ task }) => task));
    const [first] = members;
    for (const member of members) {
      const board = boards.get(member);
      if (!board) {
        yield { rule: "board", text: `The board of ${member} was not recorded.` };
        continue;
      }
      for (const task of new Set([...known, ...board.keys()])) {
        const line = board.get(task);
        const what = `${task} is ${describe(line)} at ${member}`;
        const atFirst = describe(boards.get(first)?.get(task));
        if (!line) yield { rule: "board", text: `${what}, though it was added.` };
        else if (!known.has(task)) yield { rule: "board", text: `${what}, though nobody in the team added it.` };
        else if (describe(line) !== atFirst) yield { rule: "board", text: `${what}, and ${atFirst} at ${first}.` };
        else if (done.has(task) !== (line.state === "DONE"))
          yield { rule: "board", text: `${what}, though ${done.has(task) ? "its holder" : "nobody"} finished it.` };
      }
    }
  }
}

/** Nobody releases a task in this run, so its winner is its holder for good. */
function* checkClaims(history: Entry[]): Generator<Violation> {
  const boards = boardsOf(history);
  const claimsOn = Map.groupBy(entriesOf(history, "claimed"), ({ task }) => task);
  for (const { member: requester, task } of entriesOf(history, "added")) {
    const holder = boards.get(requester)?.get(task)?.holder;
    const claims = claimsOn.get(task) ?? [];
    const what = `${task} is held by ${holder ?? "nobody"}`;
    if (!claims.some(({ member, outcome }) => member === holder && outcome !== "lost"))
      yield { rule: "winner", text: `${what}, which no claim accounts for.` };
    for (const { member, outcome, holder: named } of claims) {
      if (outcome === "won" && member !== holder)
        yield { rule: "winner", text: `${what}, but ${member} was told that it won.` };
      if (outcome === "lost" && named !== holder)
        yield { rule: "winner", text: `${what}, but ${member} was told that it lost to ${named}.` };
    }
  }
}

function* checkSurprises(history: Entry[]): Generator<Violation> {
  for (const { member, text } of entriesOf(history, "surprise")) yield { rule: "surprise", text: `${member}: ${text}` };
}
