import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { HOUR } from "../../src/core/time.ts";
import { addTask, caughtUp, history, QUIET_MS, recordUsage, untilNotice, untilTask, withLimit } from "../kit/board.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { type Actor, Machine } from "../kit/machine.ts";
import { startStandIn } from "../kit/stand-in.ts";
import { machineStore } from "../kit/stores.ts";
import { startTeam } from "../kit/team.ts";

async function link(from: Actor, machine: Machine) {
  const { invite } = await from.machine.owner.ok(["team", "link"]);
  await machine.owner.ok(["team", "join"], { stdin: invite });
  return machine.session("laptop");
}

async function untilUsage(actor: Actor, expected: object) {
  await eventually(
    async () => Bun.deepMatch(expected, await actor.ok(["usage"])),
    async () => `usage is not ${JSON.stringify(expected)}: ${JSON.stringify(await actor.ok(["usage"]))}`,
  );
}

const cardsOf = async ({ machine }: Actor) => (await machine.owner.ok(["cards"])).cards;
const untilCard = (actor: Actor, action: string) =>
  eventually(async () => (await cardsOf(actor)).find((card) => card.action === action), action);

test("a cap and a reading count on the owner's linked machine, and on no other member's", async () => {
  await using team = await startTeam("alice", "bob");
  await using second = new Machine();
  const { alice, bob } = team;
  await withLimit(alice, 50, 10);
  const laptop = await link(alice, second);
  await untilUsage(laptop, { limits: { overall: 50 }, headroom: 40 });
  await untilNotice(laptop, "now holds here too: Cap usage at 50% overall");
  expect((await laptop.run(["usage"])).stdout).toMatch(/week 10%.* on "/);
  const task = await addTask(bob.machine.owner, "one");
  await laptop.ok(["task", "claim", task]);

  await recordUsage(laptop, 20);
  await untilUsage(alice, { headroom: 30 });
  await second.stopDaemon();
  await recordUsage(alice, 50);
  await untilTask(bob, task, { state: "OPEN", holder: null });
  expect(await bob.ok(["usage"])).toMatchObject({ level: "unset", readings: [] });
  expect(await cardsOf(bob)).toEqual([]);
});

test("a looser limit waits for the owner on each machine, and a later choice replaces its card", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  const { alice } = team;
  const { owner } = alice.machine;
  const laptop = await link(alice, second);
  await withLimit(alice, 50, 50);
  await untilUsage(laptop, { level: "cap" });
  await owner.ok(["limits", "set", "--none"]);
  await untilCard(laptop, "Remove all usage limits");

  await owner.ok(["limits", "set", "--overall", "90", "--bot", "85"]);
  const { card_id } = await untilCard(laptop, "Cap usage at 90% overall and 85% for bots");
  expect(await cardsOf(laptop)).toHaveLength(1);
  await untilUsage(laptop, { limits: { overall: 50, bot: 85 } });
  await caughtUp(laptop, alice);
  await untilUsage(alice, { limits: { overall: 90, bot: 85 } });
  expect((await owner.fails(["resume"])).message).toContain("still at the cap on your machine");

  await second.owner.ok(["approve", card_id]);
  await caughtUp(alice);
  await owner.ok(["resume"]);
  expect([await cardsOf(alice), await cardsOf(laptop)]).toEqual([[], []]);
  expect(await history(laptop)).toEqual(["alice PAUSE", "alice RESUME"]);
});

test("machines that had limits of their own before they were linked both take the lower of each", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  await withLimit(team.alice, 50);
  await second.owner.ok(["limits", "set", "--overall", "80", "--bot", "30"]);
  const laptop = await link(team.alice, second);
  for (const actor of [team.alice, laptop]) await untilUsage(actor, { limits: { overall: 50, bot: 30 } });
});

test("another machine's figure yields to the owner but not to an agent, and ends with that machine", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  const { alice } = team;
  const { owner } = alice.machine;
  const laptop = await link(alice, second);
  await withLimit(laptop, 80, 60);
  await untilUsage(alice, { headroom: 20 });
  expect(await recordUsage(alice, 6, "in 30d")).toMatchObject({ headroom: 20 });
  expect(await recordUsage(owner, 6)).toMatchObject({ headroom: 74 });
  await recordUsage(laptop, 61);
  await untilUsage(alice, { headroom: 19 });

  const [{ devices }] = (await owner.ok(["team", "members"])).members;
  await owner.ok(["team", "revoke", "alice", "--device", devices[1].device_id]);
  expect(await alice.ok(["usage"])).toMatchObject({ headroom: 74, limits: { overall: 80 } });
});

test("with a passkey, another machine's figure does not yield to a script that says it is the owner", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  const { machine } = team.alice;
  await withLimit(await link(team.alice, second), 80, 60);
  await untilUsage(team.alice, { headroom: 20 });
  await machine.stopDaemon();
  {
    using store = new Database(machineStore(machine));
    store.run("INSERT INTO passkey VALUES (1, 'key', x'00', 0, 'recovery', 0)");
  }
  const { message } = await machine.owner.fails(["usage", "record", "--overall", "6", "--resets-at", "in 3d"]);
  expect(message).toContain("needs the owner's passkey");
  expect(await recordUsage(machine.owner, 61)).toMatchObject({ headroom: 19 });
});

test("a vendor's refusal on one machine pauses a linked machine's other teams, once", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  const laptop = await link(team.alice, second);
  const cwd = second.folder("other");
  await second.owner.ok(["team", "create", "other", "--as", "alice"], { cwd });
  await withLimit(team.alice, 80, 10);
  await untilUsage(laptop, { headroom: 70 });
  const status = async () => (await second.owner.ok(["board"], { cwd })).members[0].status;

  await (await startStandIn(team.alice.machine)).hook("StopFailure", { error: "rate_limit" });
  await eventually(async () => (await status()) === "PAUSE", "the other team to be paused");
  await second.owner.ok(["resume"], { cwd });
  await recordUsage(team.alice, 11);
  await untilUsage(laptop, { headroom: 69 });
  expect(await status()).toBe("ACTIVE");
});

test("a pause takes back the resume that was approved on a linked machine, though that is switched off", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  const { alice } = team;
  const laptop = await link(alice, second);
  await withLimit(laptop, 50, 50, "in 1h");
  await second.owner.ok(["resume", "--when-renewed"]);
  await second.stopDaemon();
  await caughtUp(alice);
  await alice.machine.owner.ok(["pause"]);

  await team.relay.kill();
  (await startWithClock(second)).advance(2 * HOUR);
  await Bun.sleep(2000 + QUIET_MS);
  await team.relay.start();
  await eventually(async () => (await laptop.ok(["sync", "status"])).link === "up", "the link");
  await Bun.sleep(2000 + QUIET_MS);
  expect(await history(laptop)).toEqual(["alice PAUSE"]);
});

test("an agent cannot hide a reading from a linked machine among many windows", async () => {
  await using team = await startTeam("alice");
  await using second = new Machine();
  const { alice } = team;
  const laptop = await link(alice, second);
  await withLimit(alice, 80, 10);
  const record = (window: string, used: string) =>
    alice.ok(["usage", "record", "--window", window, "--overall", used, "--resets-at", "in 1d"]);
  for (let count = 0; count < 20; count++) await record(`w${count}`, "1");
  await record("5h", "50");
  await untilUsage(laptop, { headroom: 30 });
});
