import { type Agent, executable, Machine } from "../../test/kit/machine.ts";
import { Caller, SHORT_BODY } from "../caller.ts";
import { addTask, inParallel } from "../load.ts";
import { interleave, type Sampler, timeProcess } from "../measure.ts";
import type { Row } from "../report.ts";
import type { Pair, Rig } from "../rig.ts";
import { command } from "./commands.ts";

const ROUNDS = 100;
/** Lets the work that follows a change finish, so that each sample begins on an idle path. */
const PAUSE_MS = 2;

async function allowSharedWork({ machine: { owner } }: Agent): Promise<void> {
  await owner.ok(["limits", "set", "--none"]);
  await owner.ok(["plan", "propose", "--goal", "Measure", "--tasks", "100000", "--until", "in 1d"]);
}

/** Each sample wins a task, which is then released for the next. */
export function taking({ sender, from }: Pair, args: string[]): Sampler {
  return async () => {
    const time = await command(sender, args, /^Won/)();
    using caller = await Caller.open(from);
    const { tasks } = JSON.parse(await caller.call("board", { state: "ACTIVE" })).result;
    await caller.call("task release", { id: tasks[0].task_id });
    return time;
  };
}

/** From a write on one machine until the `inbox wait` of a session on the other answers. */
async function untilNotified(receiver: Caller, write: () => Promise<unknown>): Promise<number> {
  await receiver.readAll();
  const waiting = Promise.withResolvers<void>();
  const notified = receiver.call("inbox wait", {}, waiting.resolve).then(() => performance.now());
  await waiting.promise;
  await Bun.sleep(PAUSE_MS);
  const start = performance.now();
  const [end] = await Promise.all([notified, write()]);
  if (end < start) throw new Error("The wait ended before the write.");
  return end - start;
}

async function changeAgainstMessage(rig: Rig): Promise<Row> {
  const { sender, receiver, from, to } = await rig.relayed();
  for (const agent of [sender, receiver]) await allowSharedWork(agent);
  using worker = await Caller.open(from);
  using requester = await Caller.open(to);
  const times = await interleave(ROUNDS, {
    message: () => untilNotified(requester, () => worker.send(to)),
    async change() {
      const id = await addTask(requester);
      await worker.call("task claim", { id });
      return untilNotified(requester, () => worker.call("task done", { id, note: SHORT_BODY }));
    },
  });
  const what = "`task done` until its requester is notified, through a relay";
  const baseline = { name: "a message", figure: times.message };
  return { what, unit: "ms", figure: times.change, baseline, goal: { atMost: 1 } };
}

/** Whole processes on a small and a large board, and a change on its way to another machine. */
export async function* board(rig: Rig): AsyncGenerator<Row> {
  const floor = await rig.floor();
  for (const tasks of [100, 10_000]) {
    const pair = await rig.local();
    await inParallel(pair.from, tasks - 1, addTask);
    using caller = await Caller.open(pair.from);
    const samplers = {
      "`task claim`": taking(pair, ["task", "claim", await addTask(caller)]),
      "`board`": command(pair.sender, ["board"], new RegExp(`${tasks} open`)),
    };
    for (const [name, product] of Object.entries(samplers)) {
      const times = await interleave(ROUNDS, { product, floor });
      const what = `${name}, ${tasks.toLocaleString("en")} tasks`;
      const baseline = { name: "floor", figure: times.floor };
      yield { what, unit: "ms", figure: times.product, baseline, goal: { atMost: 1.5 } };
    }
  }
  yield changeAgainstMessage(rig);
}

/** Milliseconds until a new machine shows the whole board, and until it does so again after its daemon has stopped. */
async function joinAndRestart({ machine: keeper }: Agent, tasks: number): Promise<{ join: number; restart: number }> {
  await using machine = new Machine();
  const { invite } = await keeper.owner.ok(["team", "invite", `after-${tasks}`]);
  const run = { env: { ...machine.env, ...machine.owner.env }, cwd: machine.project };
  const showBoard = (): number => timeProcess([executable, "board"], { ...run, prints: new RegExp(`${tasks} done`) });
  const join = timeProcess([executable, "team", "join"], { ...run, stdin: invite, prints: /Next/ }) + showBoard();
  const { restart } = await interleave(5, { restart: () => machine.stopDaemon().then(showBoard) });
  return { join, restart };
}

/** A new device reads a long log, in which each task was added, claimed, noted on and finished. */
export async function* catchUp(rig: Rig): AsyncGenerator<Row> {
  const { sender, receiver, from } = await rig.relayed();
  await receiver.machine.stopDaemon();
  await allowSharedWork(sender);
  const work = async (caller: Caller): Promise<void> => {
    const id = await addTask(caller);
    await caller.call("task claim", { id });
    for (const verb of ["note", "done"]) await caller.call(`task ${verb}`, { id, note: SHORT_BODY });
  };
  await inParallel(from, 2500, work);
  const short = await joinAndRestart(sender, 2500);
  await inParallel(from, 22_500, work);
  const long = await joinAndRestart(sender, 25_000);
  yield {
    what: "A new device reads 100,000 board events",
    unit: "ms",
    figure: long.join,
    baseline: { name: "ten times 10,000", figure: 10 * short.join },
    goal: { atMost: 1.2 },
  };
  const baseline = { name: "after 10,000", figure: short.restart };
  yield { what: "`board` with a cold daemon, after 100,000 events", unit: "ms", figure: long.restart, baseline };
}
