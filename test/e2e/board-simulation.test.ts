import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { TASK_STATES } from "../../src/core/board/board.ts";
import { BOARD_TABLES } from "../../src/daemon/board/schema.ts";
import { BoardStore } from "../../src/daemon/board/store.ts";
import { Database } from "../../src/sqlite/database.ts";
import { scratchFolder } from "../kit/machine.ts";
import { PROMISES } from "../kit/simulation/referee.ts";
import { World } from "../kit/simulation/world.ts";

const SEEDS = 28;
const seeds = Array.from({ length: SEEDS }, (_, index) => index + 1);

test("every promise holds through delays, repeats, crashes, revocations and clock skew", () => {
  const seen = new Set(seeds.flatMap((seed) => [...new World(seed).run().referee.seen]));
  const effects =
    "add edit claim start note release done handoff offer keep drop reopen pause resume close plan reserve revoke";
  const refusals = ["warn", "unread", "paused", "needs_owner", "stale", "not_member", "late taken", "late not_holder"];
  expect([...effects.split(" "), ...refusals].filter((each) => !seen.has(each))).toEqual([]);
});

test("a board in SQLite agrees with boards in memory, and its running sums stay right", () => {
  using stack = new DisposableStack();
  const newStore = () => {
    const folder = stack.adopt(scratchFolder(), (path) => rmSync(path, { recursive: true }));
    const db = stack.adopt(new Database(join(folder, "board.sqlite"), [BOARD_TABLES], () => {}), (each) =>
      each.close(),
    );
    const store = new BoardStore(db, "crew");
    store.counts();
    return store;
  };
  for (const seed of seeds.slice(0, 4)) {
    const world = new World(seed, newStore);
    const [first, other] = world.devices;
    const costs = () => world.devices.map(({ member }) => (first.board as BoardStore).costWaitingFor(member));
    const fold = first.fold.bind(first);
    first.fold = (count) => costs() && fold(count);
    world.run();
    const waiting = (member: string) =>
      other.board
        .unfinishedOf(member)
        .filter(({ specialist, hold }) => specialist?.member === member && !hold?.started);
    expect(costs()).toEqual(world.devices.map(({ member }) => 5 * waiting(member).length));
    const counts = TASK_STATES.map((state) => [state, other.tasks.filter((task) => task.state === state).length]);
    expect((first.board as BoardStore).counts()).toEqual(Object.fromEntries(counts));
  }
});

test.each([
  [
    "agreement",
    "the fold reads something of the device's own",
    "board/apply.ts",
    "openedAt, changedAt: position",
    "openedAt, changedAt: performance.now()",
  ],
  [
    "agreement",
    "a revocation is judged by today's membership",
    "board/fold.ts",
    "position < removedAt",
    "removedAt === Infinity",
  ],
  [
    "holder",
    "a held task can be claimed",
    "board/rules.ts",
    "hold && (!hold.offered || hold.member === member)",
    "false",
  ],
  [
    "holder",
    "a write need not name its claim",
    "board/rules.ts",
    "hold?.member === member && hold.claim === claim",
    "!!hold",
  ],
  ["usage", "the warn level hinders nobody", "board/ranking.ts", 'case "warn":', ""],
  ["usage", "the warn level itself is allowed", "usage.ts", "used >= warnLevel(cap)", "used > warnLevel(cap)"],
  ["pause", "a pause waits for the log", "board/consent.ts", "(pausing ?? folded)", "folded"],
  [
    "pause",
    "the fold takes a paused member's records",
    "board/rules.ts",
    'if (status === "PAUSE") return rejected("paused");',
    "",
  ],
  ["consent", "a resume is routine", "board/consent.ts", "resume: false", "resume: true"],
  ["consent", "a plan never ends", "board/consent.ts", " && now < ends", ""],
  ["consent", "the fold lets a plan overspend", "board/rules.ts", "plan.used >= plan.budget", "false"],
])("the simulation fails on %s when %s", async (promise, _, file, text, replacement) => {
  const script = join(import.meta.dir, "../kit/simulation/sabotage.ts");
  const child = Bun.spawn([process.execPath, script, file, text, replacement, String(SEEDS)], {
    env: {},
    stderr: "pipe",
  });
  expect(await child.stderr.text()).toContain(`error: Broken: ${PROMISES[promise]}.`);
});
