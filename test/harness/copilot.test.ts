import { expect, setDefaultTimeout, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { frameIds } from "../kit/stand-in.ts";
import { installCopilot, runCopilot, startCopilot } from "./kit/copilot.ts";
import { answerPort, startHookedUser } from "./kit/hooked-user.ts";
import { call, fail, hang, onMarkers, type Step, shell } from "./kit/script.ts";

await installCopilot();
setDefaultTimeout(180_000);

function startUser(settings: object, steps: Record<string, Step>) {
  const marked = onMarkers(steps);
  return startHookedUser(
    "copilot",
    ".copilot/settings.json",
    settings,
    (asked) => answerPort(asked.fresh) ?? marked(asked),
  );
}

test("by default a session cannot be woken, says so, and gets mail at a prompt, a tool and the end of a turn", async () => {
  await using user = await startUser(
    {},
    { "SLOW JOB": shell("brigade whoami > who; until [ -e go ]; do sleep 0.1; done") },
  );
  expect((await user.machine.owner.run(["doctor"])).stdout).toContain('"experimental": true');
  await using copilot = await startCopilot(user.options);
  await copilot.submit("hello there");
  await user.model.waitFor(({ fresh }) => fresh.includes("You are session"));
  await user.until({ state: "idle", wakeable: false });

  const waiting = await user.send("for your next prompt");
  expect(waiting.note).toContain("cannot be woken");
  await copilot.submit("SLOW JOB");
  expect((await user.requestWith(waiting.message_id)).fresh).toContain("SLOW JOB");
  await copilot.waitForScreen("Do you want to");
  await user.until({ state: "waiting" });

  const urgent = await user.send("cancel that", "--urgent");
  const normal = await user.send("Which port?");
  await Bun.write(join(user.machine.project, "go"), "");
  await copilot.press("Enter");
  expect(frameIds((await user.requestWith(urgent.message_id)).fresh)).toEqual([urgent.message_id]);
  expect(frameIds((await user.requestWith(normal.message_id)).fresh)).toEqual([normal.message_id]);
  await user.sender.untilState(normal.message_id, "answered");

  await copilot.kill();
  await user.until({ state: "offline" }, 5000);
  await user.machine.owner.ok(["uninstall"]);
  expect(await Bun.file(join(user.machine.home, ".copilot/settings.json")).json()).toEqual({});
  expect(existsSync(join(user.machine.home, ".copilot/extensions/brigade"))).toBe(false);
});

test("in experimental mode mail wakes a session before its first prompt, after Esc, a failure, a new daemon, /clear and a resume", async () => {
  const job = {
    name: "look",
    description: "Look",
    prompt: "SUBAGENT JOB",
    agent_type: "general-purpose",
    mode: "sync",
  };
  await using user = await startUser(
    { experimental: true },
    { "THINK HARD": hang(), BREAK: fail(), DELEGATE: call("task", job), "SUBAGENT JOB": shell("brigade inbox read") },
  );
  await using copilot = await startCopilot(user.options);
  async function wake() {
    await user.until({ state: "idle", wakeable: true });
    const { message_id } = await user.send("Which port?");
    await user.requestWith(message_id);
    await user.sender.untilState(message_id, "answered");
    await user.until({ state: "idle" });
  }

  await wake();
  expect((await user.sender.read()).map(({ body }) => body.trim())).toEqual(['Use {"port": 9090}, not <8080.']);

  await copilot.submit("THINK HARD");
  await user.model.waitFor(({ fresh }) => fresh.includes("THINK HARD"));
  await copilot.press("C-c");
  await wake();

  await copilot.submit("BREAK");
  await copilot.waitForScreen("scripted failure");
  await user.machine.killDaemon();
  await user.sender.ok(["whoami"]);
  await wake();

  await copilot.submit("DELEGATE");
  await user.model.waitFor(({ fresh }) => fresh.includes("Only the top-level session"));
  expect(await user.rows()).toHaveLength(1);

  const { session_id } = await user.until({ state: "idle" });
  await copilot.submit("/clear");
  await copilot.waitForScreen("Started a fresh session");
  const afterClear = await user.requestWith((await user.send("after the clear")).message_id);
  expect(afterClear.text).not.toContain("DELEGATE");
  await user.until({ state: "idle" });
  expect(await user.rows()).toMatchObject([{ session_id }]);

  await copilot.submit("/exit");
  await copilot.waitForExit();
  await user.until({ state: "offline" });
  const { message_id } = await user.send("while you were away");
  await using _ = await startCopilot({ ...user.options, args: ["--continue"] });
  expect((await user.requestWith(message_id)).fresh).toContain("You are session");
  await user.until({ session_id, wakeable: true });
});

test("`copilot -p` gets waiting mail, replies unasked and is not held up", async () => {
  await using user = await startUser({ experimental: true }, {});
  expect((await user.machine.owner.run(["doctor"])).stdout).not.toContain("Mail cannot wake");
  const { handle } = await user.sender.ok(["whoami"]);
  const { message_id } = await user.sender.send(handle, "Which port?");
  expect(await runCopilot("hello", user.options)).toMatchObject({ exitCode: 0 });
  expect(await user.sender.stateOf(message_id)).toBe("answered");
  await user.until({ state: "offline" });
});
