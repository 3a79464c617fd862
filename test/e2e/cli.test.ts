import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { type Actor, executable, Machine } from "../kit/machine.ts";

/** Runs a shell script in which `$0` is the executable. */
async function shell({ machine, env, cwd }: Actor, script: string) {
  const child = Bun.spawn(["/bin/sh", "-c", script, executable], {
    env: { ...machine.env, ...env },
    cwd,
    stderr: "pipe",
  });
  return { stdout: await child.stdout.text(), stderr: await child.stderr.text(), exit: await child.exited };
}

test("help, the version and mistakes in usage start no daemon and create nothing", async () => {
  await using machine = new Machine();
  const { owner } = machine;
  for (const args of [[], ["--help"], ["help", "send"], ["send", "-h"], ["team", "create", "--help"]])
    expect(await owner.run(args)).toMatchObject({ exit: 0, stdout: expect.stringContaining("Usage: brigade") });
  expect(await owner.run(["--version"])).toEqual({ exit: 0, stdout: `${version}\n`, stderr: "" });
  expect(await owner.ok(["--version"])).toEqual({ version });
  expect(await owner.run(["sesions"])).toMatchObject({ exit: 2, stderr: expect.stringContaining("sessions?") });
  expect((await owner.run(["send"])).exit).toBe(2);
  expect((await owner.run(["daemon", "stop"])).exit).toBe(0);
  expect(existsSync(machine.state)).toBe(false);
  expect(readdirSync(machine.home)).toEqual(["project"]);
});

describe.each(["running", "stopped"])("with the daemon %s", (state) => {
  test("every error has its exit code, and is one line: JSON on stdout if asked for, else on stderr", async () => {
    await using machine = new Machine();
    const agent = await machine.session("one");
    const run = async (args: string[]) => {
      if (state === "stopped") await machine.stopDaemon();
      return agent.run(args, { stdin: "body" });
    };
    const errors = [
      [["constructor"], "usage", 2],
      [["sessions", "--nope"], "usage", 2],
      [["sessions", "extra"], "usage", 2],
      [["send", "one"], "usage", 2],
      [["inbox", "wait", "--timeout", "soon"], "invalid_input", 3],
      [["send", "one", "--summary", "x", "--body-file", "missing"], "invalid_input", 3],
      [["send", "nobody", "--summary", "x"], "not_found", 6],
    ];
    for (const [args, code, exit] of errors) {
      const json = await run([...args, "--json"]);
      expect(json).toEqual({ exit, stdout: expect.stringMatching(/^.+\n$/), stderr: "" });
      expect(await run(["--json", ...args])).toEqual(json);
      const { error } = JSON.parse(json.stdout);
      expect(error).toMatchObject({ code, retryable: false });
      expect(await run(args)).toEqual({ exit, stdout: "", stderr: `${error.message} ${error.hint}\n` });
    }
    expect(JSON.parse((await run(["team", "--json"])).stdout).error.code).toBe("usage");
  });

  test("an option's value may look like an option", async () => {
    await using machine = new Machine();
    const [one, two] = [await machine.session("one"), await machine.session("two")];
    for (const summary of ["-h", "--help", "--json", "--body-file"]) {
      if (state === "stopped") await machine.stopDaemon();
      const { stdout } = await one.run(["send", "two", "--summary", summary], { stdin: `about ${summary}` });
      expect(stdout).toStartWith("accepted");
      expect(await two.read()).toMatchObject([{ body: `about ${summary}` }]);
    }
  });
});

test("one command's options do not carry over to the next", async () => {
  await using machine = new Machine();
  await (await machine.session("ended")).ok(["session", "end"]);
  expect((await machine.owner.run(["--json", "sessions", "--all"])).stdout).toContain('"ended"');
  expect((await machine.owner.run(["sessions"])).stdout).toStartWith("No session is live");
});

test("a send from a file leaves stdin to the script around it", async () => {
  await using machine = new Machine();
  const [one, two] = [await machine.session("one"), await machine.session("two")];
  const script = `printf 'a\\nb\\n' | while read word; do printf $word > body; "$0" send two --summary x --body-file body; done`;
  await shell(one, script);
  expect(await two.nextBodies(2)).toEqual(["a", "b"]);
});

test("endless input is refused", async () => {
  await using machine = new Machine();
  const one = await machine.session("one");
  expect((await shell(one, 'yes | "$0" send one --summary x')).exit).toBe(3);
  expect((await shell(one, '"$0" send one --summary x --body-file /dev/zero')).exit).toBe(3);
});

test("large output arrives whole through a slow pipe", async () => {
  await using machine = new Machine();
  const [one] = [await machine.session("one"), await machine.session("two")];
  const body = "<".repeat(60_000);
  const { message_id } = await one.send("two", body);
  const { stdout } = await shell(one, `"$0" message show ${message_id} --json | (sleep 0.5; cat)`);
  expect(stdout.length).toBeGreaterThan(256 * 1024);
  expect(JSON.parse(stdout).result.body).toBe(body);
});

test.if(process.platform === "linux")("output that cannot be written is a failure", async () => {
  await using machine = new Machine();
  const result = await shell(machine.owner, '"$0" sessions --json > /dev/full');
  expect(result).toMatchObject({ exit: 1, stderr: expect.stringContaining("no space") });
});

test("a repository's .env and bunfig.toml have no effect", async () => {
  await using machine = new Machine();
  writeFileSync(join(machine.project, ".env"), "BRIGADE_SESSION=s_planted\n");
  writeFileSync(join(machine.project, "bunfig.toml"), 'preload = ["./planted.js"]\n');
  writeFileSync(join(machine.project, "planted.js"), 'require("fs").writeFileSync("ran", "");');
  expect(await machine.owner.ok(["sessions"])).toMatchObject({ sessions: [] });
  expect(existsSync(join(machine.project, "ran"))).toBe(false);
});

test("a deleted working folder is named as the cause, and the daemon that began there goes on", async () => {
  await using machine = new Machine();
  const cwd = machine.folder("doomed");
  await machine.session("one", { cwd });
  rmSync(cwd, { recursive: true });
  const result = await shell(machine.owner, 'mkdir gone; cd gone; rmdir ../gone; "$0" sessions');
  expect(result).toMatchObject({ exit: 1, stderr: expect.stringContaining("directory was deleted") });
  expect((await machine.owner.ok(["sessions"])).sessions).toHaveLength(1);
});
