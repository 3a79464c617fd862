import { expect, test } from "bun:test";
import { HOUR } from "../../src/core/time.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { type Agent, Machine } from "../kit/machine.ts";
import { startStandIn } from "../kit/stand-in.ts";
import { startTeam } from "../kit/team.ts";

type Sender = Pick<Agent, "try">;

/** The loop guard stays on. Only the rate, which a test reaches sooner than a model would, is out of the way. */
async function allowHaste(...machines: Machine[]) {
  for (const { owner } of machines) await owner.ok(["config", "set", "sends-per-minute", "1000"]);
}

/** The message's id, or undefined if it was stopped as a loop. */
async function say(sender: Sender, address: string, ...more: string[]): Promise<string | undefined> {
  const answer = await sender.try(["send", address, "--summary", "note", ...more], { stdin: crypto.randomUUID() });
  if (!answer.ok) expect(answer).toMatchObject({ exit: 12, error: { code: "loop_detected" } });
  return answer.result?.message_id;
}

/** How many turns went out, of at most `most`. */
async function play(turn: (number: number) => Promise<unknown>, most = 70) {
  let number = 0;
  while (number < most && (await turn(number))) number++;
  return number;
}

async function cardsOf({ owner }: Machine) {
  return (await owner.ok(["cards"])).cards;
}

async function expectToldOnce(...machines: Machine[]) {
  for (const machine of machines) await eventually(async () => (await cardsOf(machine)).length > 0, "a card");
  for (const machine of machines) {
    await machine.owner.ok(["sync", "status"]);
    expect(await cardsOf(machine)).toMatchObject([{ action: expect.stringContaining("stopped conversation") }]);
  }
}

/** Each in turn writes to the next, once the message before has come. */
function passRound(ring: Agent[], addressOf: (next: Agent) => string, perTurn = 1) {
  return async (number: number) => {
    const turn = Math.floor(number / perTurn);
    const next = ring[(turn + 1) % ring.length];
    const id = await say(ring[turn % ring.length], addressOf(next));
    if (id) await eventually(async () => (await next.try(["message", "show", id])).ok, "the message");
    return id;
  };
}

const SHAPES: [string, number, (next: Agent) => string, number][] = [
  ["a pair that opens a new thread each time", 2, (next) => next.id, 1],
  ["a pair that sends two messages a turn", 2, (next) => next.id, 2],
  ["a ring of three", 3, (next) => next.id, 1],
  ["a ring of three that sends two messages a turn", 3, (next) => next.id, 2],
  ["a round of replies to all", 3, () => "all", 1],
];

test.each(SHAPES)("%s is stopped, and each owner is told once", async (_, size, addressOf, perTurn) => {
  const handles = ["alice", "bob", "carol"].slice(0, size);
  await using team = await startTeam(...handles);
  const ring = handles.map((handle) => team[handle]);
  const machines = ring.map(({ machine }) => machine);
  await allowHaste(...machines);
  const turn = passRound(ring, addressOf, perTurn);
  const sent = await play(turn);
  expect(sent).toBeWithin(41, 61);
  expect(await turn(sent)).toBeUndefined();
  await expectToldOnce(...machines);
});

test("a pair that always replies in one thread is stopped, and each owner is told once", async () => {
  await using team = await startTeam("alice", "bob");
  const pair = [team.alice, team.bob];
  await allowHaste(team.alice.machine, team.bob.machine);
  let last: string | undefined;
  const sent = await play(async (number) => {
    const [from, to] = [pair[number % 2], pair[(number + 1) % 2]];
    last = await say(from, to.id, ...(last ? ["--reply-to", last] : []));
    return last && to.next();
  });
  expect(sent).toBeWithin(41, 61);
  await expectToldOnce(team.alice.machine, team.bob.machine);
});

test("a loop by handle, with a new session for each message, is stopped", async () => {
  await using team = await startTeam("alice", "bob");
  const sides = [team.alice, team.bob];
  for (const side of sides) await side.ok(["session", "end"]);
  const sent = await play(async (number) => {
    const agent = await sides[number % 2].machine.session(`run-${number}`);
    if (number > 0) await agent.next();
    const id = await say(agent, number % 2 ? "alice" : "bob");
    await agent.ok(["session", "end"]);
    return id;
  });
  expect(sent).toBeWithin(41, 61);
  await expectToldOnce(team.alice.machine, team.bob.machine);
});

test("a slow pair, with an hour between its messages, is stopped", async () => {
  await using machine = new Machine();
  const clock = await startWithClock(machine);
  const turn = passRound([await machine.session("a"), await machine.session("b")], (next) => next.id);
  const sent = await play((number) => {
    clock.advance(HOUR);
    return turn(number);
  });
  expect(sent).toBe(50);
  await expectToldOnce(machine);
});

test("a stop outlasts a restart, and only an owner lets the conversation go on", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await allowHaste(alice.machine, bob.machine);
  const turn = passRound([alice, bob], (next) => next.id);
  expect(await play(turn)).toBe(50);
  await expectToldOnce(alice.machine, bob.machine);
  await alice.machine.killDaemon();
  expect([await turn(0), await turn(1)]).toEqual([undefined, undefined]);

  const [{ card_id }] = await cardsOf(alice.machine);
  expect(await alice.fails(["approve", card_id])).toMatchObject({ code: "unauthorized" });
  await alice.machine.owner.ok(["approve", card_id]);
  await eventually(async () => (await cardsOf(bob.machine)).length === 0, "the other owner's card to go");
  expect(await play(turn, 40)).toBe(40);
});

test("a round of replies to all on one machine raises one card, which frees everyone", async () => {
  await using machine = new Machine();
  await allowHaste(machine);
  const ring = [await machine.session("a"), await machine.session("b"), await machine.session("c")];
  const turn = passRound(ring, () => "all");
  expect(await play(turn)).toBeWithin(41, 61);
  for (const agent of ring) expect(await say(agent, "all")).toBeUndefined();
  await expectToldOnce(machine);
  await machine.owner.ok(["approve", (await cardsOf(machine))[0].card_id]);
  expect(await play(turn, 9)).toBe(9);
  expect(await cardsOf(machine)).toEqual([]);
});

test("a review goes on for as long as files are edited or a person takes part", async () => {
  await using machine = new Machine();
  await allowHaste(machine);
  const [author, reviewer] = [await startStandIn(machine), await machine.session("reviewer")];
  const turn = (number: number) => (number % 2 ? say(reviewer, author.id) : say(author, reviewer.id));
  expect(await play(turn, 40)).toBe(40);
  await author.useTool("Edit", { agent_id: "a1" });
  expect(await play(turn, 40)).toBe(40);
  await author.prompt("Go on.");
  expect(await play(turn, 40)).toBe(40);
  expect(await cardsOf(machine)).toEqual([]);
});

test("a finished task lets a conversation go on", async () => {
  await using machine = new Machine();
  await allowHaste(machine);
  const [lead, worker] = [await machine.session("lead"), await machine.session("worker")];
  const { task_id } = await machine.owner.ok(["task", "add", "--title", "Look it up"], { stdin: "No file changes." });
  await worker.ok(["task", "claim", task_id]);
  const turn = (number: number) => (number % 2 ? say(worker, lead.id) : say(lead, worker.id));
  expect(await play(turn, 40)).toBe(40);
  await worker.ok(["task", "done", task_id], { stdin: "Found it." });
  expect(await play(turn, 40)).toBe(40);
});

test("a coordinator with eight workers goes on", async () => {
  await using machine = new Machine();
  await allowHaste(machine);
  const coordinator = await machine.session("coordinator");
  const workers = await Promise.all(Array.from({ length: 8 }, (_, number) => machine.session(`worker-${number}`)));
  for (let round = 0; round < 10; round++) {
    expect(await Promise.all(workers.map(({ id }) => say(coordinator, id)))).not.toContain(undefined);
    expect(await Promise.all(workers.map((worker) => say(worker, coordinator.id)))).not.toContain(undefined);
  }
});

/** Each message goes from one of these sessions to the next. */
async function walk(machine: Machine, path: string) {
  await allowHaste(machine);
  const agents = new Map<string, Agent>();
  for (const name of new Set(path)) agents.set(name, await machine.session(name));
  const at = (number: number) => agents.get(path[number % path.length]);
  return play((number) => say(at(number), at(number + 1).id), 200);
}

test("a coordinator that asks its workers strictly in turn goes on while they finish tasks", async () => {
  await using machine = new Machine();
  await allowHaste(machine);
  const lead = await machine.session("lead");
  const workers = [await machine.session("a"), await machine.session("b"), await machine.session("c")];
  for (let round = 0; round < 40; round++) {
    const worker = workers[round % workers.length];
    expect(await play(() => say(lead, worker.id), 1)).toBe(1);
    if (round % 10 === 9) {
      const { task_id } = await machine.owner.ok(["task", "add", "--title", `Part ${round}`], { stdin: "Look it up." });
      await worker.ok(["task", "claim", task_id]);
      await worker.ok(["task", "done", task_id], { stdin: "Found it." });
    }
    expect(await play(() => say(worker, lead.id), 1)).toBe(1);
  }
});

test.each([
  ["a go-between and two others", "xaxb"],
  ["a coordinator and three workers who only talk", "xaxbxc"],
  ["four who write criss-cross", "abcdacbd"],
])("a loop of %s is stopped", async (_, path) => {
  await using machine = new Machine();
  expect(await walk(machine, path)).toBe(50);
});

test("a session's 21st send in a minute is refused, also after a restart", async () => {
  await using machine = new Machine();
  const [one, two] = [await machine.session("one"), await machine.session("two")];
  expect(await play(() => say(one, "two"), 20)).toBe(20);
  await machine.killDaemon();
  const refusal = await one.fails(["send", "two", "--summary", "more"], { stdin: "more" });
  expect(refusal).toMatchObject({ code: "rate_limited", exit: 8, retryable: true });
  expect(await two.read()).toHaveLength(20);
  expect(await say(two, "one")).toBeDefined();
});

test("a receiver holds mail over its own limit, across a restart, whatever the sender's is", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await alice.machine.liftGuards();
  await bob.machine.owner.ok(["config", "set", "sends-per-hour", "3"]);
  for (const body of ["one", "two", "three"]) await alice.send("bob", body);
  await bob.next(3);
  await bob.machine.killDaemon();
  const { message_id } = await alice.send("bob", "four");
  expect(await bob.read()).toEqual([]);
  await alice.untilState(message_id, "held");
  await bob.machine.owner.ok(["approve", (await cardsOf(bob.machine))[0].card_id]);
  expect(await bob.nextBodies()).toEqual(["four"]);
});
