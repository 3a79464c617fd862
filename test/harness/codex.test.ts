import { expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { HINT } from "../../src/core/hint.ts";
import { eventually } from "../kit/eventually.ts";
import { brigadeTool, installCodex, runCodex, startCodex } from "./kit/codex.ts";
import { DRIVERS } from "./kit/drivers.ts";
import { call, fail, hang, onMarkers, type Reply, type Script, say, shell } from "./kit/script.ts";
import { startUser } from "./kit/user.ts";

await installCodex();
setDefaultTimeout(180_000);

async function startCodexUser(script: Script, headers?: Record<string, string>) {
  const user = await startUser("codex", script, { ...DRIVERS.codex, headers });
  const { model, options, rows } = user;

  /** A terminal that has had its first prompt, and so is a session. */
  async function open(...args: string[]) {
    const before = (await rows()).filter(({ state }) => state !== "offline").map(({ session_id }) => session_id);
    const terminal = user.keep(await startCodex({ ...options, args }));
    const prompt = `hello ${model.requests.length}.`;
    await terminal.submit(prompt);
    await model.waitFor(({ fresh, tools }) => fresh.includes(prompt) && tools.length > 0);
    const { session_id: id } = (await rows()).find(
      (row) => row.state !== "offline" && !before.includes(row.session_id),
    );
    const row = async () => (await rows()).find(({ session_id }) => session_id === id);
    const untilState = (state: string) => user.until({ session_id: id, state });
    const send = (body: string, ...more: string[]) => user.send(id, body, ...more);
    await untilState("idle");
    return { ...terminal, id, row, untilState, send, wake: (body: string) => user.wake(id, body) };
  }

  return { ...user, open };
}

const followPreamble: Script = ({ fresh, tools }) => {
  const [, address, replyTo] = /MCP tool send, with address "(\S+)", replyTo "(\S+)"/.exec(fresh) ?? [];
  return address && tools.length > 0
    ? brigadeTool("send", { address, replyTo, summary: "Port", body: "Use 9090." })
    : say("ok");
};

test("terminals that share a server are sessions of their own, and one that has quit runs no turn", async () => {
  await using user = await startCodexUser(followPreamble);
  const first = await user.open();
  const second = await user.open();
  expect(await user.rows()).toMatchObject([{ wakeable: true }, { wakeable: true }]);

  await second.type("half a line");
  const request = await second.wake(`Which port? ${"word ".repeat(3200)}the end`);
  expect(request.fresh).toContain("word the end\n</brigade-message>");
  const [reply] = await user.sender.next();
  expect(reply.body).toBe("Use 9090.");
  expect(reply.frame).toContain(`reply-to-session-id="${second.id}"`);
  expect(await second.screen()).toContain("› half a line");

  await first.submit("/quit");
  await first.waitForExit();
  const asked = user.model.requests.length;
  const waiting = await first.send("Are you there?");
  await first.untilState("offline");
  const thread = /codex resume ([\da-f-]{36})/.exec(await first.screen())?.[1] ?? "";
  // As a hint would that was on its way when the terminal quit.
  await $`${await installCodex()} queue --thread ${thread} --message ${HINT}`.env({ HOME: user.machine.home }).quiet();
  await second.wake("The server still serves you.");
  expect(await user.sender.stateOf(waiting)).toBe("delivered");
  const turns = user.model.requests.slice(asked).filter(({ tools }) => tools.length > 0);
  expect(turns.filter(({ text }) => !text.includes("The server still serves you."))).toEqual([]);

  const resumed = await user.open("resume", thread);
  expect(resumed.id).toBe(first.id);
  await user.requestWith(waiting);
  await second.kill();
  await second.untilState("offline");
  expect((await resumed.row()).state).not.toBe("offline");
});

test("presence and mail follow a long turn, a dialog, Esc, a failure and a cleared context", async () => {
  const held = Promise.withResolvers<Reply>();
  const escalate = { cmd: "touch ~/made", sandbox_permissions: "require_escalated", justification: "May I?" };
  await using user = await startCodexUser(
    onMarkers({
      "<brigade-message": say("ok"),
      HOLD: hang(held.promise),
      BREAK: fail(),
      ESCALATE: call("exec_command", escalate),
    }),
  );
  const codex = await user.open();

  await codex.submit("HOLD");
  await user.model.waitFor(({ fresh }) => fresh.includes("HOLD"));
  await codex.untilState("busy");
  const urgent = await codex.send("Cancel that.", "--urgent");
  held.resolve(shell("echo mid-turn"));
  expect((await user.requestWith(urgent)).fresh).toContain("mid-turn");
  await codex.untilState("idle");

  await codex.submit("ESCALATE");
  await codex.waitForScreen("May I?");
  await codex.untilState("waiting");
  await codex.press("Escape");
  await codex.untilState("idle");
  expect(await codex.row()).toMatchObject({ wakeable: false });
  const kept = await codex.send("For your next prompt.");
  await codex.submit("go on");
  await user.requestWith(kept);
  await user.sender.untilState(kept, "shown");

  await codex.submit("BREAK");
  await codex.waitForScreen("scripted failure");
  await codex.wake("After a failure.");

  await codex.waitForScreen(/scripted failure.*Worked for/s);
  await codex.submit("/clear");
  await eventually(async () => !(await codex.screen()).includes("BREAK"), "a cleared screen");
  await codex.submit("afresh");
  const fresh = await user.model.waitFor(({ fresh, tools }) => fresh.includes("afresh") && tools.length > 0);
  expect(fresh.text).toContain("To write, use the brigade MCP tool send.");
  expect((await codex.wake("After a clear.")).text).not.toContain("BREAK");
  expect(await user.rows()).toHaveLength(1);
});

test("without the background server it wakes too, doctor sees the trust step, and usage is read", async () => {
  const resetsAt = Math.floor(Date.now() / 1000) + 86_400;
  await using user = await startCodexUser(() => say("ok"), {
    "x-codex-secondary-used-percent": "37",
    "x-codex-secondary-window-minutes": "10080",
    "x-codex-secondary-reset-at": String(resetsAt),
  });
  const { owner } = user.machine;
  await owner.ok(["limits", "set", "--overall", "80"]);
  expect(await owner.run(["doctor"])).toMatchObject({ exit: 11, stdout: expect.stringContaining("Hooks need review") });

  const codex = await user.open("--no-daemon");
  expect(await owner.run(["doctor"])).toMatchObject({ exit: 0, stdout: expect.stringContaining("hooks are trusted") });
  await codex.wake("Are you there?");
  expect(await owner.ok(["usage"])).toMatchObject({ headroom: 43 });
  await codex.kill();
  await codex.untilState("offline");

  const config = join(user.machine.home, ".codex/config.toml");
  const { mcp_servers, ...codexsOwn } = Bun.TOML.parse(readFileSync(config, "utf8"));
  await owner.ok(["uninstall"]);
  expect(mcp_servers).toHaveProperty("brigade");
  expect(Bun.TOML.parse(readFileSync(config, "utf8"))).toEqual(codexsOwn);
  expect(await Bun.file(join(user.machine.home, ".codex/hooks.json")).exists()).toBe(false);
});

test("in the sandbox a command names the route that works, and a subagent leaves the inbox alone", async () => {
  let executable = "";
  const steps = () => ({
    "Use the brigade MCP tools": brigadeTool("send", { address: "sender", summary: "Out", body: "By the tool." }),
    "Only the top-level session": say("refused"),
    "accepted ": call("multi_agent_v1.spawn_agent", { message: "PEEK" }),
    PEEK: brigadeTool("inbox", {}),
    START: shell(`echo "By the shell." | ${executable} send sender --summary Out`),
  });
  await using user = await startCodexUser((conversation) => {
    const agent = /"agent_id":"(\S+?)"/.exec(conversation.fresh)?.[1];
    return agent ? call("multi_agent_v1.wait_agent", { targets: [agent] }) : onMarkers(steps())(conversation);
  });
  executable = join(user.machine.state, "bin/brigade");

  expect(await runCodex("START", user.options)).toMatchObject({ exitCode: 0 });

  expect(await user.sender.nextBodies()).toEqual(["By the tool."]);
  expect(user.model.requests.some(({ fresh }) => fresh.includes("Only the top-level session"))).toBe(true);
  expect(await user.rows()).toHaveLength(1);
});
