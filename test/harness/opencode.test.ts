import { expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import { eventually } from "../kit/eventually.ts";
import { frameIds } from "../kit/stand-in.ts";
import { installOpenCode, runOpenCode, startOpenCode } from "./kit/opencode.ts";
import { startPluginUser } from "./kit/plugin-user.ts";
import { call, say, shell } from "./kit/script.ts";

await installOpenCode();
setDefaultTimeout(240_000);

const startUser = () =>
  startPluginUser("opencode", ".config/opencode", {
    "FIRST TOPIC": say("the first answer"),
    "SECOND TOPIC": shell("brigade whoami --json"),
    "EDIT NOW": call("write", { filePath: "notes.txt", content: "" }),
    DELEGATE: call("task", { description: "Look", prompt: "SUBAGENT JOB", subagent_type: "general" }),
    "SUBAGENT JOB": shell("brigade inbox read"),
  });

test("OpenCode wakes and replies beside a draft, leaves a dialog alone, and keeps mail from a subagent", async () => {
  await using user = await startUser();
  const asks = { permission: { bash: { "*": "allow", "touch *": "ask" } } };
  await Bun.write(join(user.machine.project, "opencode.json"), JSON.stringify(asks));
  await using openCode = await startOpenCode(user.options);
  await openCode.submit("FIRST TOPIC");
  await openCode.waitForScreen("the first answer");
  const session = await user.untilIdle();
  expect(user.model.requests.find(({ tools }) => tools.length > 0).fresh).toContain("You are session");
  await user.expectReplyBesideDraft(session, openCode);

  await openCode.submit("SLOW JOB");
  await openCode.waitForScreen("Permission required");
  await user.untilState(session, "waiting");
  await openCode.press("Enter");
  await user.expectOnlyUrgentMailInTurn(session);
  await user.expectMailAgainAfter(session, async () => {
    await openCode.waitForScreen("esc interrupt");
    await openCode.press("Escape");
    await openCode.waitForScreen("again to interrupt");
    await openCode.press("Escape");
  });
  await user.expectWarningOfReservation(session);

  const quiet = await user.send(session, "for the parent", "--quiet");
  await openCode.submit("DELEGATE");
  const refused = await user.model.waitFor(({ fresh }) => fresh.includes("Only the top-level session"));
  expect(frameIds(refused.text)).toEqual([]);
  expect((await user.requestWith(quiet)).fresh).toContain("DELEGATE");
  await user.untilState(session, "idle");
  expect(await user.rows()).toHaveLength(1);

  await openCode.kill();
  await user.untilState(session, "offline", 5000);
});

test("an OpenCode session keeps its mail across /new, and wakes on screen with the agent that its person chose", async () => {
  await using user = await startUser();
  await using openCode = await startOpenCode({ ...user.options, args: ["--agent", "plan"] });
  await openCode.submit("FIRST TOPIC");
  await openCode.waitForScreen("the first answer");
  const first = await user.untilIdle();
  await openCode.submit("SLOW JOB");
  await user.untilState(first, "busy");
  await openCode.press("C-x", "n");
  await eventually(async () => !(await openCode.screen()).includes("the first answer"), "the home screen");
  await Bun.write(join(user.machine.project, "go"), "");
  await user.untilState(first, "offline");
  const waited = await user.send(first, "while you were away");

  await openCode.submit("SECOND TOPIC");
  const whoami = await user.model.waitFor(({ fresh }) => fresh.includes('"session_id"'));
  expect(whoami.fresh).toContain(first);
  expect((await user.requestWith(waited)).text).not.toContain("FIRST TOPIC");
  await user.untilIdle();
  const woken = await user.wake(first, "for the second");
  expect(woken.text).not.toContain("FIRST TOPIC");
  expect(woken.fresh).toMatch(/plan mode/i);
  expect(woken.fresh).not.toMatch(/from plan to build/i);
  expect(await user.rows()).toHaveLength(1);

  await openCode.press("C-x", "l");
  await openCode.waitForScreen("Sessions");
  await openCode.press("C-d");
  await openCode.waitForScreen("again to confirm");
  await openCode.press("C-d");
  await user.untilState(first, "offline");
  await openCode.kill();

  // The first conversation has passed its session on.
  await using _resumed = await startOpenCode({ ...user.options, args: ["--continue"] });
  const resumed = await user.untilIdle();
  expect(resumed).not.toBe(first);
  expect((await user.wake(resumed, "for the first again")).text).toContain("FIRST TOPIC");
});

test("`opencode run` gets waiting mail, and ends", async () => {
  await using user = await startUser();
  const waiting = await user.send((await user.sender.ok(["whoami"])).handle, "for the next session");
  expect(await runOpenCode("hello", user.options)).toMatchObject({ exitCode: 0, stdout: "ok\n" });
  await user.requestWith(waiting);
  await user.sender.untilState(waiting, "shown");
  await user.until({ state: "offline" });
});
