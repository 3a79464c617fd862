import { expect, test } from "bun:test";
import { appendFileSync, chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ClaudeHome } from "../kit/claude-home.ts";
import { eventually } from "../kit/eventually.ts";
import type { Actor } from "../kit/machine.ts";
import { startRelay } from "../kit/relay.ts";
import { createTeam, startTeam } from "../kit/team.ts";

/** What doctor complains of, a line each. Its exit code must agree. */
async function complaints(caller: Actor) {
  const { result, exit } = await caller.try(["doctor"]);
  const lines = result.checks
    .filter(({ status }) => status === "failed" || status === "warning")
    .map(({ status, subject, text, fix }) => `${status} ${subject}: ${text} ${fix}`);
  expect(exit).toBe(lines.some((line) => line.startsWith("failed")) ? 11 : 0);
  return lines;
}

async function healthyMachine() {
  const machine = new ClaudeHome();
  machine.env.PATH += `:${machine.home}/.local/bin`;
  await machine.setUp();
  return machine;
}

const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

const skills = readdirSync(join(import.meta.dir, "../../skills"));

test("before setup it fails, points to setup, and creates nothing", async () => {
  await using machine = new ClaudeHome();
  expect(await complaints(machine.owner)).toEqual(
    like(
      /^failed Executable.*brigade setup/,
      /^warning PATH.*export PATH=/,
      /^failed Home/,
      /hooks/,
      ...skills.map(() => /skill/),
    ),
  );
  expect(existsSync(machine.state)).toBe(false);
});

test("after setup all is well, also with the daemon down, and the harness's gaps are stated", async () => {
  await using machine = await healthyMachine();
  await machine.killDaemon();
  expect(await complaints(machine.owner)).toEqual([]);
  expect((await machine.owner.run(["doctor"])).stdout).toMatch(/^note +Claude Code: A subagent/m);
});

test("each broken link on the harness's side is named with its fix", async () => {
  await using machine = await healthyMachine();
  const installed = machine.settings();
  const cases: [object, RegExp[]][] = [
    [{ hooks: { ...installed.hooks, Stop: [] } }, like(/^failed Claude Code: Missing .*settings\.json.*brigade setup/)],
    [{ permissions: {} }, like(/^failed Claude Code: Missing .*permission/)],
    [{ disableAllHooks: true }, like(/^failed .*Remove "disableAllHooks"/)],
    [{ sandbox: { enabled: true } }, like(/^failed .*sandbox\.network\.allow(All)?UnixSockets/)],
    [{ sandbox: { enabled: true, network: { allowAllUnixSockets: true } } }, []],
  ];
  for (const [changes, expected] of cases) {
    writeFileSync(machine.settingsFile, JSON.stringify({ ...installed, ...changes }));
    expect(await complaints(machine.owner)).toEqual(expected);
  }

  const local = join(machine.folder("project/.claude"), "settings.local.json");
  writeFileSync(local, '{"disableAllHooks": true}');
  writeFileSync(machine.settingsFile, "{");
  rmSync(machine.skillFile);
  chmodSync(machine.state, 0o777);
  expect(await complaints(machine.owner)).toEqual(
    like(/^failed Home.*chmod 700/, /SKILL\.md/, /not valid JSON/, /settings\.local\.json/),
  );
});

test("a damaged store is named, and the other links are still checked", async () => {
  await using machine = await healthyMachine();
  await machine.stopDaemon();
  writeFileSync(join(machine.state, "store.sqlite"), "not a database".repeat(100));
  rmSync(machine.skillFile);
  const found = (await complaints(machine.owner)).filter((line) => line.startsWith("failed"));
  expect(found).toEqual(like(/^failed Daemon.*damaged/, /^failed Store.*store\.sqlite is damaged/, /SKILL\.md/));
});

test("the owner sees every team's link, the log and the cards, and an agent nothing of another team", async () => {
  await using machine = await healthyMachine();
  await using relay = await startRelay();
  await createTeam(machine, "alice", relay.url, "skunkworks");
  const inside = await machine.session("inside");
  await inside.fails(["team", "invite", "bob"]);
  await relay.kill();
  appendFileSync(join(machine.state, "daemon.log"), `${new Date().toISOString()} trouble in skunkworks\n`);

  expect(await complaints(machine.owner)).toEqual(
    like(/^failed Team "skunkworks": The link/, /^warning Log.*trouble in skunkworks/, /^warning Cards: 1 card/),
  );
  const outside = await machine.session("outside", { cwd: machine.folder("elsewhere") });
  expect(await complaints(outside)).toEqual(like(/^warning Log/));
  const { stdout } = await outside.run(["doctor"]);
  expect([stdout.includes("skunkworks"), stdout.includes(relay.url)]).toEqual([false, false]);
});

test("a team that this machine was removed from fails only while a folder is bound to it", async () => {
  await using team = await startTeam("alice", "bob");
  const { owner } = team.bob.machine;
  const ofTeams = async () => (await complaints(owner)).filter((line) => line.includes("Team"));
  await team.alice.machine.owner.ok(["team", "revoke", "bob"]);
  await eventually(async () => /no longer.*team use --none/.test(String(await ofTeams())), "the complaint");
  await owner.ok(["team", "use", "--none"]);
  expect(await ofTeams()).toEqual([]);
});
