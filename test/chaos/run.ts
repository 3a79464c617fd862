// Plays one run and records its history. main.ts starts it in namespaces of its own, whose end takes away every
// process and mount, so nothing here is cleaned up.
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../kit/eventually.ts";
import { Dice } from "../kit/simulation/dice.ts";
import { startCluster } from "./cluster.ts";
import { recordTo } from "./history.ts";
import { Reader, Writer } from "./mail.ts";
import { type Member, startTeam } from "./member.ts";
import { Nemesis } from "./nemesis.ts";
import { Races } from "./tasks.ts";

export interface Plan {
  seed: number;
  messages: number;
  members: number;
  faults: string[];
  /** The folder for the history and the logs. */
  out: string;
}

const TEAMS = 2;
const RACES_AT_ONCE = 3;
const BETWEEN_RACES_MS = 600;
/** The run gives up when no message has been accepted or read for this long. */
const STANDSTILL_MS = 120_000;

if (process.pid !== 1) throw new Error("Start this with: npm run chaos");
const plan: Plan = JSON.parse(Bun.argv[2]);
const record = recordTo(join(plan.out, "history.jsonl"));
const collapse = Promise.withResolvers<never>();
const witness = { record, logs: plan.out, abort: collapse.reject };
const cluster = await startCluster(plan.messages, witness);
const handles = Array.from({ length: plan.members }, (_, index) => `m${index + 1}`);
const teams = await Promise.all(
  [...Map.groupBy(handles, (_, index) => index % TEAMS).values()].map((team) =>
    startTeam(team, plan.messages / plan.members, cluster, witness),
  ),
);
const members = teams.flat();

let actors = 0;
const newDice = () => new Dice(plan.seed * 1000 + actors++);
const writers = teams.flatMap((team) => team.map((member) => new Writer(member, team, newDice())));
const readers = teams.map((team) => team.map((member) => new Reader(member)));
const races = teams.map((team) => Array.from({ length: RACES_AT_ONCE }, () => new Races(team, newDice())));
const total = (counters: { count: number }[]) => counters.reduce((sum, { count }) => sum + count, 0);
const accepted = () => writers.reduce((sum, writer) => sum + writer.accepted, 0);

async function underFaults() {
  const nemesis = new Nemesis(plan.faults, plan.seed, record);
  const isOver = () => nemesis.hasTriedAll && total(writers) >= plan.messages;
  // Writers are paced so that even a few messages last through every kind of fault.
  const spreadMs = 8000 + 2000 * plan.faults.length;
  let isCalm = false;
  const repeat = async (step: () => Promise<void>, pause: number) => {
    const dice = newDice();
    while (!isCalm) await Promise.all([step(), Bun.sleep(dice.below(Math.ceil(2 * pause)))]);
  };
  await Promise.all([
    nemesis.strike({ messages: plan.messages, accepted, isOver }, { cluster, members }).then(() => (isCalm = true)),
    ...writers.map((writer) => repeat(() => writer.sendOne(), (spreadMs * writers.length) / plan.messages)),
    ...races.flat().map((race) => repeat(() => race.raceOnce(), BETWEEN_RACES_MS)),
  ]);
}

/** Waits until the whole team has sent all that it had, and has read the log to its end. Gives each one's status. */
function inStep(team: Member[]) {
  const lines = team.map((member) => member.line());
  const probe = async () => {
    const all = await Promise.all(lines.map(async (line) => (await line.insist("sync status")).result));
    const isSettled = (own) =>
      own.link === "up" && own.outbox.waiting === 0 && own.log_position === all[0].log_position;
    return all.every(isSettled) && all;
  };
  return eventually(probe, "the team to be in step", Number.POSITIVE_INFINITY);
}

async function settle() {
  await Promise.all(writers.map((writer) => writer.sendLastWord()));
  for (const [index, team] of teams.entries()) {
    const isHeardOut = () => readers[index].every(({ heardOut }) => heardOut.size === team.length - 1);
    await eventually(isHeardOut, "the last mail", Number.POSITIVE_INFINITY);
    await Promise.all(races[index].map((race) => race.finish()));
    for (const [at, { alarms }] of (await inStep(team)).entries()) for (const alarm of alarms) team[at].surprise(alarm);
    await races[index][0].recordBoards();
  }
}

async function failOnStandstill(): Promise<never> {
  const progress = () => accepted() + total(readers.flat());
  for (let before = -1; progress() > before; await Bun.sleep(STANDSTILL_MS)) before = progress();
  for (const member of members) {
    const { stdout } = await member.machine.owner.run(["sync", "status"]);
    console.error(`${member.handle}: ${stdout}`);
  }
  throw new Error(`No mail has moved for ${STANDSTILL_MS / 1000} s.`);
}

async function play() {
  const ending = new AbortController();
  const traffic = underFaults()
    .then(settle)
    .then(() => ending.abort());
  await Promise.all([traffic, ...readers.flat().map((reader) => reader.readUntil(ending.signal))]);
}

try {
  await Promise.race([play(), failOnStandstill(), collapse.promise]);
} catch (error) {
  record({ type: "aborted", text: String(error) });
}
const daemonLogs = members.map(({ handle, machine }) => [`${handle}.daemon`, join(machine.state, "daemon.log")]);
for (const [name, log] of [["postgres", cluster.postgres.log], ...daemonLogs]) {
  if (existsSync(log)) copyFileSync(log, join(plan.out, `${name}.log`));
}
process.exit(0);
