import { expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { eventually } from "../kit/eventually.ts";
import { type Agent, Machine } from "../kit/machine.ts";
import { asOwner, syncOf, untilUp } from "../kit/membership.ts";
import { OpenSocket } from "../kit/open-socket.ts";
import { column, machineStore, relayStore } from "../kit/stores.ts";
import { startTeam } from "../kit/team.ts";

const WRITERS = 20;
const EACH = 200;
const KILLS = 12;
const SEED = Number(process.env.BRIGADE_TEST_SEED ?? 1);

async function restartDaemon(machine: Machine) {
  const { pid } = await machine.owner.ok(["daemon", "status"]);
  process.kill(pid, "SIGKILL");
  await machine.owner.ok(["team", "list"]);
}

/** Every writer sends its numbers in turn, while `kills` take turns at seeded points of the total count. */
async function writeThrough(from: Machine, reader: Agent, kills: (() => Promise<unknown>)[]) {
  const points = fc.sample(fc.noBias(fc.integer({ min: 1, max: WRITERS * (EACH - 10) })), {
    seed: SEED,
    numRuns: KILLS,
  });
  points.sort((a, b) => a - b);
  const writers = await Promise.all(Array.from({ length: WRITERS }, (_, index) => from.session(`writer-${index}`)));
  let sent = 0;
  let killed = 0;
  let killing: Promise<unknown> | undefined;
  await Promise.all(
    writers.map(async (writer, index) => {
      using socket = new OpenSocket(writer);
      for (let number = 0; number < EACH; number++) {
        await socket.call("send", { address: reader.id, summary: "load", body: `<${index}:${number}>` });
        if (++sent < (points[killed] ?? Number.POSITIVE_INFINITY)) continue;
        // Writers that reach the next point early wait there, so that every kill falls in the midst of writing.
        if (killing !== undefined) await killing;
        else killing = kills[killed++ % kills.length]().finally(() => (killing = undefined));
      }
    }),
  );
  await killing;
  expect(killed).toBe(KILLS);
}

async function expectEachOnceInOrder(reader: Agent) {
  using socket = new OpenSocket(reader);
  const numbers: number[][] = Array.from({ length: WRITERS }, () => []);
  let cursor: string | undefined;
  await eventually(async () => {
    for (let caughtUp = false; !caughtUp; ) {
      const page = await socket.call("inbox read", { cursor });
      const [, writer, number] = /<(\d+):(\d+)>/.exec(page.frame_chunk ?? "") ?? [];
      if (writer) numbers[Number(writer)].push(Number(number));
      [cursor, caughtUp] = [page.next_cursor, page.caught_up];
    }
    return numbers.every((list) => list.includes(EACH - 1));
  }, "each writer's last message");
  for (const list of numbers) expect(list).toEqual([...Array(EACH).keys()]);
}

function expectSound(...stores: string[]) {
  for (const store of stores) expect(column(store, "PRAGMA integrity_check")).toEqual(["ok"]);
}

/** To a process, a limit on the size of its files is a full disk. */
function limitFiles(pid: number | undefined, bytes: number | "unlimited") {
  expect(Bun.spawnSync(["prlimit", `--pid=${pid}`, `--fsize=${bytes}:`]).exitCode).toBe(0);
}

const onLinux = test.if(process.platform === "linux");

test("on one machine, killing the daemon under 20 writers loses and doubles nothing", async () => {
  await using machine = new Machine();
  await machine.liftGuards();
  const reader = await machine.session("reader");
  await writeThrough(machine, reader, [() => restartDaemon(machine)]);
  await expectEachOnceInOrder(reader);
  expectSound(machineStore(machine));
}, 120_000);

test("through a relay, killing sender, receiver and relay under 20 writers loses and doubles nothing", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob, relay } = team;
  for (const { machine } of [alice, bob]) await machine.liftGuards();
  await writeThrough(alice.machine, bob, [
    () => restartDaemon(alice.machine),
    () => restartDaemon(bob.machine),
    () => relay.kill().then(() => relay.start().then(() => syncOf(alice))),
  ]);
  await Promise.all([untilUp(alice), untilUp(bob)]);
  await expectEachOnceInOrder(bob);
  for (const agent of [alice, bob]) expect((await syncOf(agent)).alarms).toEqual([]);
  expectSound(machineStore(alice.machine), machineStore(bob.machine), relayStore(relay));
}, 120_000);

onLinux("on a full disk a send is refused with the cause, and nothing else is lost", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await alice.send("bob", "before");
  const { pid } = await asOwner(alice, "daemon", "status");
  limitFiles(pid, 1);
  expect(await alice.fails(["send", "bob", "--summary", "s"], { stdin: "refused" })).toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("The disk is full"),
  });
  await bob.send("alice", "meanwhile");

  limitFiles(pid, "unlimited");
  await alice.send("bob", "after");
  expect(await bob.nextBodies(2)).toEqual(["before", "after"]);
  expect(await alice.nextBodies()).toEqual(["meanwhile"]);
  expect(await asOwner(alice, "daemon", "status")).toMatchObject({ pid });
});

onLinux("a relay with a full disk accepts nothing, and the mail waits in the outbox", async () => {
  await using team = await startTeam("alice", "bob");
  await team.alice.send("bob", "before");
  limitFiles(team.relay.pid, 1);
  expect(await team.alice.send("bob", "during")).toMatchObject({
    status: "queued",
    note: "The relay cannot write to its disk or database.",
  });

  limitFiles(team.relay.pid, "unlimited");
  await Promise.all([untilUp(team.alice), untilUp(team.bob)]);
  await team.alice.send("bob", "after");
  expect(await team.bob.nextBodies(3)).toEqual(["before", "during", "after"]);
});

test.each([
  ["header", 0],
  ["pages", 4096],
])("a store with damaged %s gives its error, is left as it is, and works once it is restored", async (_, from) => {
  await using machine = new Machine();
  const [one, two] = [await machine.session("one"), await machine.session("two")];
  await one.send("two", "kept");
  await machine.stopDaemon();
  const store = machineStore(machine);
  const sound = readFileSync(store);
  const damaged = Buffer.from(sound).fill(0xaa, from, statSync(store).size);
  writeFileSync(store, damaged);

  expect(await two.fails(["inbox", "read"])).toMatchObject({
    code: "unavailable",
    retryable: false,
    message: expect.stringContaining(`${store} is damaged`),
  });
  expect(readFileSync(store).equals(damaged)).toBe(true);
  writeFileSync(store, sound);
  expect(await two.nextBodies()).toEqual(["kept"]);
});
