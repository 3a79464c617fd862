import { expect, setDefaultTimeout, test } from "bun:test";
import { goTo, openConsole, press } from "../kit/browser.ts";
import { executable } from "../kit/machine.ts";
import { inTerminal } from "../kit/pty.ts";
import { sharedBrowser } from "../kit/shared-browser.ts";
import { startTeam } from "../kit/team.ts";
import {
  answer,
  assertionFor,
  cardFor,
  closeDialog,
  enrol,
  post,
  sees,
  settingsOf,
  untilWaiting,
} from "./kit/console.ts";

setDefaultTimeout(240_000);

const browser = sharedBrowser();

const LIFT_GUARDS = ["config", "set", "guards", "off"];

test("with a passkey, nothing that widens runs without it, from a script, a terminal or the page", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const { machine } = alice;
  await machine.owner.ok(["policy", "set", "hold"]);
  await bob.untilState((await bob.send("alice", "held back")).message_id, "held");
  await using page = await openConsole(browser(), machine);
  await enrol(page);
  await sees(page, "Held mail");
  const card = await cardFor(alice, LIFT_GUARDS);
  const widening = [
    ["approve", card],
    LIFT_GUARDS,
    ["team", "invite", "carol"],
    ["limits", "set", "--none"],
    ["policy", "set", "accept"],
    ["message", "release", "--all"],
    ["gateway", "add", "email"],
    ["gateway", "notify", "email", "eve@example.test"],
    ["team", "token"],
    ["passkey", "remove"],
  ];
  for (const args of widening) expect((await machine.owner.fails(args)).message).toContain("needs the owner's passkey");
  expect((await post(page, "/passkey/begin")).error.code).toBe("conflict");
  expect(await settingsOf(machine)).toMatchObject({ guards: "on" });

  await answer(page, "guards", "Approve");
  await press(page, "Use passkey");
  await sees(page, `Approved ${card}`);
  await page.getByText("Use passkey").waitFor({ state: "detached" });
  expect(await settingsOf(machine)).toMatchObject({ guards: "off" });
  await closeDialog(page);

  for (const [button, exit, seconds] of [
    ["Cancel", 5, "120"],
    ["Use passkey", 0, "7"],
  ] as const) {
    const terminal = inTerminal(machine, `${executable} config set turn-seconds 7`);
    await terminal.shows("Confirm this with your passkey at http://localhost:");
    await page.getByRole("dialog").getByText("turn-seconds").waitFor();
    await press(page, button);
    expect(await terminal.exited).toBe(exit);
    expect(await settingsOf(machine)).toMatchObject({ "turn-seconds": seconds });
    await page.locator("dialog").waitFor({ state: "detached" });
  }

  await machine.owner.ok(["pause"]);
  await goTo(page, "Health");
  await press(page, "Remove passkey");
  await press(page, "Use passkey");
  await sees(page, "Enrol a passkey");
  await machine.owner.ok(["resume"]);
});

test("an assertion fits one card, once, and only with user verification", async () => {
  await using team = await startTeam("alice", "bob");
  const { machine } = team.alice;
  await using page = await openConsole(browser(), machine);
  const { code, skipVerification } = await enrol(page);
  const approve = async (args: string[]) => {
    const input = { id: await cardFor(team.alice, args) };
    return post(page, "/call", { operation: "approve", input });
  };
  const confirm = async ({ id }, response) => (await post(page, "/passkey/confirm", { id, response })).error?.message;
  const harmless = approve(["config", "set", "turn-seconds", "7"]);
  await untilWaiting(page, 1);
  const risky = approve(LIFT_GUARDS);
  const [first, second] = await untilWaiting(page, 2);

  await skipVerification(true);
  const unverified = await assertionFor(page, { ...first.options, userVerification: "discouraged" });
  expect(await confirm(first, unverified)).toContain("User verification required");
  await skipVerification(false);
  const assertion = await assertionFor(page, first.options);
  expect(await confirm(second, assertion)).toContain("challenge");
  expect(await confirm(first, assertion)).toBeUndefined();
  expect((await harmless).result.state).toBe("approved");
  expect(await confirm(first, assertion)).toContain("no longer waits");
  await post(page, "/passkey/cancel", { id: second.id });
  expect((await risky).error.code).toBe("unauthorized");
  expect(await settingsOf(machine)).toMatchObject({ guards: "on", "turn-seconds": "7" });
  expect((await machine.owner.ok(["cards"])).cards).toHaveLength(1);

  await machine.stopDaemon();
  expect((await machine.owner.fails(["passkey", "recover"], { stdin: "a guess" })).code).toBe("unauthorized");
  expect((await machine.owner.fails(LIFT_GUARDS)).code).toBe("unauthorized");
  await machine.owner.ok(["passkey", "recover"], { stdin: `${code}\r\n` });
  await machine.owner.ok(LIFT_GUARDS);
});
