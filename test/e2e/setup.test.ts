import { expect, test } from "bun:test";
import {
  existsSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { ClaudeHome, snapshot } from "../kit/claude-home.ts";
import { eventually } from "../kit/eventually.ts";
import { Actor, executable, Machine } from "../kit/machine.ts";
import { StandIn } from "../kit/stand-in.ts";

const THEIR_SETTINGS = `{
    // Keep me.
    "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] },
    "permissions": {"allow": ["Bash(ls:*)", "Bash(brigade send:*)"]}
}`.replaceAll("\n", "\r\n");

test("setting up twice and uninstalling leaves a home and its repository byte for byte as they were", async () => {
  await using machine = new ClaudeHome(THEIR_SETTINGS);
  writeFileSync(join(machine.folder("project/.claude"), "settings.json"), THEIR_SETTINGS);
  writeFileSync(join(machine.folder("project/.git/hooks"), "pre-commit"), "#!/bin/sh\n", { mode: 0o755 });
  const before = snapshot(machine.home);

  const first = await machine.setUp();
  const link = join(machine.home, ".local/bin/brigade");
  expect(first.changes.map(({ path }) => path)).toEqual([
    link,
    machine.settingsFile,
    machine.skillFile,
    machine.skillFile.replace("team-messaging", "collaboration"),
    machine.skillFile.replace("team-messaging", "email"),
    machine.skillFile.replace("team-messaging", "slack"),
  ]);
  expect(readlinkSync(link)).toBe(machine.installed);
  expect(readFileSync(machine.settingsFile, "utf8")).toContain("// Keep me.\r\n");

  const [installed, { ino }] = [snapshot(machine.home), statSync(machine.installed)];
  expect((await machine.setUp()).changes).toEqual([]);
  expect([snapshot(machine.home), statSync(machine.installed).ino]).toEqual([installed, ino]);

  const { stdout } = await machine.owner.run(["uninstall"]);
  expect(stdout).toContain(`still in ${machine.state}`);
  expect(snapshot(machine.home)).toEqual(before);
  expect([existsSync(machine.installed), existsSync(join(machine.state, "store.sqlite"))]).toEqual([false, true]);
  expect((await machine.owner.ok(["daemon", "status"])).running).toBe(false);
});

test("the installed hook registers a session from a bare environment, and its shell finds Brigade", async () => {
  await using machine = new ClaudeHome();
  await machine.setUp();
  const { nativeId, env } = new StandIn(machine);
  const shellFile = join(machine.root, "shell");
  const bare = { ...env, HOME: machine.home, PATH: "/usr/bin:/bin", CLAUDE_ENV_FILE: shellFile };
  const shell = (command, stdin = "") =>
    Bun.spawn(["/bin/sh", "-c", command], { env: bare, stdin: Buffer.from(stdin) }).stdout.text();

  const payload = { hook_event_name: "SessionStart", source: "startup", session_id: nativeId, cwd: machine.project };
  const [{ command }] = machine.settings().hooks.SessionStart[0].hooks;
  expect(await shell(command, JSON.stringify(payload))).toContain("You are session");
  expect(JSON.parse(await shell(`. ${shellFile}; brigade whoami --json`)).result.harness).toBe("claude-code");
});

test("hooks name no home when it is the usual one", async () => {
  await using machine = new ClaudeHome();
  delete machine.env.BRIGADE_HOME;
  await machine.setUp();
  expect(JSON.stringify(machine.settings().hooks)).toMatch(/^(?!.*BRIGADE_HOME).*bin\/brigade' hook claude-code/);
});

test("the permission covers everyday commands, and none that serves, stops or needs the owner", async () => {
  await using machine = new ClaudeHome();
  await machine.setUp();
  const { allow } = machine.settings().permissions;
  const rule = (name) => `Bash(brigade ${name}:*)`;
  expect(allow).toEqual(expect.arrayContaining(["send", "inbox read", "sessions", "doing"].map(rule)));
  const barred = ["relay", "daemon stop", "hook", "setup", "uninstall", "approve", "team invite", "config set"];
  expect(barred.map(rule).filter((each) => allow.includes(each))).toEqual([]);
});

test("with no terminal and no --yes it touches no settings, and still shows the team and a round trip", async () => {
  await using machine = new ClaudeHome("{}");
  const before = snapshot(machine.home);
  for (const caller of [machine.stranger, machine.owner]) {
    const { stdout, exit } = await caller.run(["setup"]);
    expect(exit).toBe(0);
    expect(stdout).toMatch(/Not changed.*settings\.json.*spans all your projects.*second -> first.*BRIGADE_OWNER=1/s);
  }
  expect(snapshot(machine.home)).toEqual(before);
  expect((await machine.owner.ok(["cards"])).cards).toEqual([]);
});

test("with no harness it succeeds for anyone, and the round trip takes no mail and leaves no session", async () => {
  await using machine = new Machine();
  const { handle } = (await machine.owner.ok(["team", "members"])).members[0];
  await machine.owner.send(handle, "for my next session");
  const before = await machine.owner.ok(["sessions", "--all"]);

  expect(await machine.stranger.ok(["setup", "--yes"])).toMatchObject({ harnesses: [], round_trip: [{}, {}] });
  expect(Object.keys(snapshot(machine.home))).toEqual(["project"]);
  expect(await machine.owner.ok(["sessions", "--all"])).toEqual(before);
  expect(await (await machine.session("next")).nextBodies()).toEqual(["for my next session"]);
});

test.each([
  ["yes", "\r", true],
  ["no", "j\r", false],
])("at a terminal it lists the changes and asks: %s", async (_, keys, isChanged) => {
  await using machine = new ClaudeHome();
  let screen = "";
  await using terminal = new Bun.Terminal({ cols: 200, rows: 50, data: (_, bytes) => (screen += Buffer.from(bytes)) });
  const child = Bun.spawn([executable, "setup"], { env: machine.env, terminal });
  machine.children.add(child);
  await eventually(() => screen.includes("Make these changes?"), "the question");
  expect([screen.includes(machine.settingsFile), existsSync(machine.settingsFile)]).toEqual([true, false]);
  terminal.write(keys);
  expect([await child.exited, existsSync(machine.settingsFile)]).toEqual([0, isChanged]);
});

test("an agent's setup is one card for the whole change, and so is its uninstall", async () => {
  await using machine = new ClaudeHome("{}");
  const before = snapshot(machine.home);
  const agent = new Actor(machine, { CLAUDECODE: "1", BRIGADE_OWNER: "1" });
  const { code, card_id } = await agent.fails(["setup"]);
  expect([code, snapshot(machine.home), existsSync(machine.installed)]).toEqual(["approval_required", before, false]);
  const { cards } = await machine.owner.ok(["cards"]);
  expect(cards).toHaveLength(1);
  for (const path of [machine.installed, machine.settingsFile, machine.skillFile]) {
    expect(cards[0].action).toContain(path);
  }
  await machine.owner.ok(["approve", card_id]);
  expect(machine.settings().hooks.Stop).toHaveLength(2);

  const removal = await agent.fails(["uninstall"]);
  expect(existsSync(machine.skillFile)).toBe(true);
  await machine.owner.ok(["approve", removal.card_id]);
  expect(snapshot(machine.home)).toEqual(before);
});

test("--yes from a script that does not say it is the owner's becomes a card that says how", async () => {
  await using machine = new ClaudeHome();
  const error = await machine.stranger.fails(["setup", "--yes"]);
  expect(error).toMatchObject({ exit: 13, hint: expect.stringContaining("BRIGADE_OWNER=1") });
  expect(existsSync(machine.settingsFile)).toBe(false);
  await machine.owner.ok(["approve", error.card_id]);
  expect(existsSync(machine.settingsFile)).toBe(true);
});

test("settings that cannot be parsed are named and left alone, by setup and by uninstall", async () => {
  await using machine = new ClaudeHome('{"model": }');
  const { stdout } = await machine.owner.run(["setup", "--yes"]);
  expect(stdout).toContain(`Left alone: ${machine.settingsFile} is not valid JSON (line 1: value expected)`);
  expect(readFileSync(machine.settingsFile, "utf8")).toBe('{"model": }');

  writeFileSync(machine.settingsFile, "{}");
  await machine.setUp();
  const hooked = readFileSync(machine.settingsFile, "utf8");
  writeFileSync(machine.settingsFile, `${hooked}}`);
  expect((await machine.owner.run(["uninstall"])).exit).toBe(11);
  expect(existsSync(machine.installed)).toBe(true);
  writeFileSync(machine.settingsFile, hooked);
  await machine.owner.ok(["uninstall"]);
  expect(readFileSync(machine.settingsFile, "utf8")).toBe("{}");
});

test("another program called brigade keeps its name, and an older installed executable is replaced", async () => {
  await using machine = new ClaudeHome();
  const theirs = join(machine.folder(".local/bin"), "brigade");
  writeFileSync(theirs, "theirs");
  await machine.setUp();
  writeFileSync(machine.installed, "old");
  utimesSync(machine.installed, 1, 1);
  expect((await machine.setUp()).left_alone).toEqual([]);
  expect([readFileSync(theirs, "utf8"), statSync(machine.installed).size]).toEqual([
    "theirs",
    statSync(executable).size,
  ]);
});

test("a second config folder is set up beside the first, and uninstall clears both", async () => {
  await using machine = new ClaudeHome();
  const env = { CLAUDE_CONFIG_DIR: machine.folder(".claude-work") };
  const before = snapshot(machine.home);
  await machine.setUp();
  await machine.owner.ok(["setup", "--yes"], { env });
  expect([machine.settingsFile, join(env.CLAUDE_CONFIG_DIR, "settings.json")].map(existsSync)).toEqual([true, true]);
  await machine.owner.ok(["uninstall"]);
  expect(snapshot(machine.home)).toEqual(before);
});

test("with a damaged store the owner can still uninstall, an agent cannot, and the store is kept", async () => {
  await using machine = new ClaudeHome(THEIR_SETTINGS);
  const before = snapshot(machine.home);
  await machine.setUp();
  await machine.stopDaemon();
  const store = join(machine.state, "store.sqlite");
  const damage = "damage".repeat(1000);
  writeFileSync(store, damage);

  for (const env of [
    {},
    { BRIGADE_OWNER: "1", CLAUDECODE: "1" },
    { BRIGADE_OWNER: "1", BRIGADE_SESSION: "s_123456" },
  ]) {
    expect(await machine.stranger.fails(["uninstall"], { env })).toMatchObject({ code: "unauthorized" });
  }
  expect(existsSync(machine.installed)).toBe(true);
  await machine.owner.ok(["uninstall"]);
  expect(snapshot(machine.home)).toEqual(before);
  expect(readFileSync(store, "utf8")).toBe(damage);
});

test("uninstall leaves other programs that lie beside the executable", async () => {
  await using machine = new ClaudeHome();
  await machine.setUp();
  const theirs = join(machine.state, "bin/their-tool");
  writeFileSync(theirs, "mine");
  await machine.owner.ok(["uninstall"]);
  expect([existsSync(machine.installed), readFileSync(theirs, "utf8")]).toEqual([false, "mine"]);
});

test("uninstall clears what setup created and the user has since moved behind links", async () => {
  await using machine = new ClaudeHome();
  await machine.setUp();
  const dotfiles = machine.folder("dotfiles");
  for (const name of ["skills", "settings.json"]) {
    renameSync(join(machine.home, ".claude", name), join(dotfiles, name));
    symlinkSync(join(dotfiles, name), join(machine.home, ".claude", name));
  }
  await machine.owner.ok(["uninstall"]);
  expect(Object.keys(snapshot(dotfiles)).sort()).toEqual(["settings.json", "skills"]);
  expect(machine.settings()).toEqual({});
});

test("a hook that the user edited keeps its executable, until they have taken it out", async () => {
  await using machine = new ClaudeHome("{}");
  await machine.setUp();
  const { hooks } = machine.settings();
  hooks.Stop[0].hooks[0].timeout = 5;
  machine.changeSettings({ hooks });
  for (const _ of ["first", "again"]) {
    const { stdout, exit } = await machine.owner.run(["uninstall"]);
    expect(stdout).toContain(`${machine.settingsFile} still runs Brigade`);
    expect([exit, existsSync(machine.installed)]).toEqual([11, true]);
    expect(machine.settings()).toEqual({ hooks: { Stop: [hooks.Stop[0]] } });
  }
  machine.changeSettings({ hooks: undefined });
  await machine.owner.ok(["uninstall"]);
  expect(existsSync(machine.installed)).toBe(false);
});
