import { expect, test } from "bun:test";
import { existsSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { launchd, systemd } from "../../src/platform/service.ts";
import { requireProgram } from "../harness/kit/install.ts";
import { snapshot } from "../kit/claude-home.ts";
import { eventually } from "../kit/eventually.ts";
import { Actor, Machine } from "../kit/machine.ts";

const [analyze, python] = [await requireProgram("systemd-analyze"), await requireProgram("python3")];
const ODD = `it's 100% "odd" & <$HOME>`;

/** Runs the unit's own command with the unit's own variables, and notes its process and its exit code. */
const STAND_IN = `#!/bin/sh
[ "$2" = restart ] || exit 0
unit="$HOME/.config/systemd/user/$4"
eval "set -- $(sed -n 's/^Environment=//p' "$unit" | tr '\\n' ' ') $(sed -n 's/^ExecStart=://p' "$unit")"
(env -i HOME="$HOME" "$@" & echo $! >"$HOME/../pid"; wait $!; echo $? >>"$HOME/../exits") >/dev/null 2>&1 &
`;

/** Its PATH holds no real service manager. */
class Served extends Machine {
  readonly unit = join(this.home, ".config/systemd/user/brigade.service");
  readonly link = join(this.home, ".config/systemd/user/default.target.wants/brigade.service");

  constructor(systemctl?: string) {
    super();
    this.env.PATH = this.folder("tools");
    for (const name of ["sed", "tr", "env", "ps"]) symlinkSync(Bun.which(name), join(this.env.PATH, name));
    if (systemctl) writeFileSync(join(this.env.PATH, "systemctl"), systemctl, { mode: 0o755 });
  }

  noted(name: "pid" | "exits") {
    return existsSync(join(this.root, name)) ? readFileSync(join(this.root, name), "utf8") : "";
  }

  async serviceCheck() {
    return (await this.owner.try(["doctor"])).result.checks.find(({ subject }) => subject === "Service");
  }

  untilServiceAnswers() {
    return eventually(async () => {
      const { pid } = await this.owner.ok(["daemon", "status"]);
      return pid === Number(this.noted("pid")) && pid;
    }, "the service's daemon");
  }
}

test("the service takes over from a daemon started on demand, stays stopped when told, and is uninstalled", async () => {
  await using machine = new Served(STAND_IN);
  const before = snapshot(machine.home);
  expect((await machine.owner.ok(["setup", "--yes", "--service"])).service).toMatchObject({ problem: null });
  expect(readlinkSync(machine.link)).toBe(machine.unit);
  const pid = await machine.untilServiceAnswers();
  expect((await machine.owner.ok(["setup", "--yes", "--service"])).changes).toEqual([]);
  expect(await machine.untilServiceAnswers()).toBe(pid);
  expect(await machine.serviceCheck()).toMatchObject({ status: "ok", text: expect.stringContaining(machine.unit) });

  await machine.stopDaemon();
  await eventually(() => machine.noted("exits") === "0\n", "an exit that is not restarted");
  // As after an upgrade: a daemon is started on demand, and a plain setup follows.
  expect(await machine.serviceCheck()).toMatchObject({ status: "warning", fix: expect.stringContaining("setup") });
  await machine.owner.ok(["setup", "--yes"]);
  expect(await machine.untilServiceAnswers()).not.toBe(pid);

  await machine.owner.ok(["uninstall"]);
  await eventually(() => machine.noted("exits") === "0\n0\n", "the service to end");
  expect(snapshot(machine.home)).toEqual(before);
});

test("an agent's request for the service is on the card, and a manager's refusal is passed on", async () => {
  await using machine = new Served("#!/bin/sh\necho Failed to connect to bus >&2; exit 1");
  const { card_id } = await new Actor(machine, { CLAUDECODE: "1" }).fails(["setup", "--service"]);
  expect((await machine.owner.ok(["cards"])).cards[0].action).toContain(machine.unit);
  expect(existsSync(machine.unit)).toBe(false);
  expect((await machine.owner.run(["approve", card_id])).stdout).toContain("Failed to connect to bus");
  expect(existsSync(machine.link)).toBe(true);
  rmSync(machine.unit);
  expect(await machine.serviceCheck()).toMatchObject({ status: "failed", fix: expect.stringContaining("--service") });
});

test("with no service manager it says so, and changes nothing", async () => {
  await using machine = new Served();
  const before = snapshot(machine.home);
  expect((await machine.owner.fails(["setup", "--yes", "--service"])).message).toContain("systemctl is not on PATH");
  expect(snapshot(machine.home)).toEqual(before);
});

test("systemd and a plist parser read the files as they are meant, whatever the paths hold", async () => {
  await using machine = new Machine();
  const service = { argv: [`/${ODD}/brigade`, "daemon", "run"], variables: { BRIGADE_HOME: `/${ODD}` } };
  const unit = join(machine.root, "brigade.service");
  writeFileSync(unit, systemd.describe(service));
  const env = { HOME: machine.home, XDG_RUNTIME_DIR: machine.folder("run") };
  const verdict = await $`${analyze} --user verify ${unit} 2>&1`.env(env).nothrow();
  expect([verdict.exitCode, verdict.text()]).toEqual([0, ""]);
  const dump = await $`${analyze} --user verify ${unit} 2>&1`.env({ ...env, SYSTEMD_LOG_LEVEL: "debug" }).text();
  expect(dump).toContain(`Environment: BRIGADE_HOME=/${ODD}\n`);

  const parse = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";
  expect(await $`${python} -c ${parse} < ${Buffer.from(launchd.describe(service))}`.json()).toMatchObject({
    ProgramArguments: service.argv,
    EnvironmentVariables: service.variables,
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
  });
});
