import { afterAll, beforeAll, expect, test } from "bun:test";
import fc from "fast-check";
import type { Outcome } from "../../src/core/outcome.ts";
import { printable } from "../../src/core/text.ts";
import { addTask, withoutLimits } from "../kit/board.ts";
import { type Actor, Machine } from "../kit/machine.ts";
import { editJson, edits, editText, pick, roll, runs } from "./mutate.ts";
import { exchange, faultsOf, requestOf, usualAnswer } from "./probe.ts";

const machine = new Machine();
let callers: Actor[];
let commands: string[][];
let pid: number;

beforeAll(async () => {
  const [one, two] = [await machine.session("one"), await machine.session("two", { bot: "reviewer" })];
  await machine.liftGuards();
  await withoutLimits(one);
  const [task, { message_id: message }] = [await addTask(machine.owner, "Mend it"), await two.send("one", "Hello")];
  callers = [one, two, machine.owner];
  ({ pid } = await machine.owner.ok(["daemon", "status"]));
  // No edit or mixture of these words starts a program, reaches a network or stops the daemon.
  commands = [
    `send two --summary Hi --reply-to ${message} --key first`,
    "send me/reviewer --summary Hi --urgent",
    "inbox read --cursor 1.0.12345678",
    "inbox wait --timeout 1",
    `message show ${message}`,
    `message withdraw ${message}`,
    `log --search hello --member me --thread ${message} --since 12h --before ${message} --limit 5`,
    `log --task ${task} --full`,
    "file get f_00000000000000000000000000",
    "sessions --all",
    "doing Mending",
    "session set --name mender --bot builder",
    "board --state open --limit 5",
    `task add --title Check --criteria Works --deadline 3d --after ${task} --specialist me/reviewer --cost 5`,
    `task edit ${task} --title Mend --deadline 2099-01-09 --cost 1.5`,
    ...["show", "claim", "note", "release", "reopen"].map((verb) => `task ${verb} ${task}`),
    `reserve src/core docs --task ${task}`,
    "reserve src/core --release",
    "plan propose --goal Ship --tasks 5 --until 3d",
    "bot remember --bot reviewer",
    "bot notes me/reviewer",
    "usage record --overall 30% --bot 5 --resets-at 3d --window week --account work",
    "limits set --overall 80 --bot 20",
    "resume --at 2h",
    `flag Odd --message ${message} --source web`,
    "policy set accept --member me --session two",
    "config set turn-seconds 120",
    "decline c_0000000000",
    "whoami --team personal",
  ].map((line) => line.split(" "));
});

afterAll(() => machine[Symbol.asyncDispose]());

function expectAnswer(outcome: Outcome | undefined) {
  const { exit = 0, stdout = "", stderr = "" } = outcome ?? {};
  expect(exit, stdout + stderr).toBeOneOf([0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]);
  if (exit > 0) expect(stdout + stderr).toMatch(/\w+ \w+/);
  expect(stderr).toBe(printable(stderr));
}

async function expectUnharmed() {
  expect(faultsOf(machine)).toBe("");
  expect(await machine.owner.ok(["daemon", "status"])).toMatchObject({ pid });
}

test("a command with odd words is carried out or refused with a cause", async () => {
  const property = fc.asyncProperty(roll, roll, edits, async (caller, command, list) => {
    const argv = [...pick(commands, command)];
    const values = [...argv.keys()].filter((index) => index > 0 && !argv[index].startsWith("--"));
    for (const edit of list) {
      const index = pick(values, edit.place >> 8) ?? 0;
      argv[index] = editText(argv[index], edit);
    }
    const outcome = await exchange(machine, JSON.stringify(requestOf(pick(callers, caller), { argv })));
    expect(outcome?.exit, `${JSON.stringify(argv)} ${outcome?.stdout}${outcome?.stderr}`).not.toBe(1);
    expectAnswer(outcome);
  });
  await fc.assert(property, runs(400));
  await expectUnharmed();
});

test("a request of an odd shape is answered, or hung up on if it is no object", async () => {
  const byName = [
    { operation: "send", input: { address: "two", summary: "Hi", body: "Hello", quiet: true }, team: "personal" },
    { operation: "log", input: { search: "hello", limit: 5, since: "12h" }, text: true },
    { operation: "reserve", input: { paths: ["src"] } },
    { operation: "task add", input: { title: "Check", brief: "All of it.", cost: 5 } },
    { argv: ["board", "--limit", "5"] },
  ];
  const property = fc.asyncProperty(roll, roll, edits, async (caller, command, list) => {
    const line = editJson(requestOf(pick(callers, caller), pick(byName, command)), list);
    const outcome = await exchange(machine, line);
    if (line.startsWith("{")) expect(outcome, line.slice(0, 500)).toBeDefined();
    expectAnswer(outcome);
  });
  await fc.assert(property, runs(300));
  await expectUnharmed();
});

test("an odd answer to the daemon's question ends the request with a cause", async () => {
  const failure = {
    failed: { code: "not_found", message: "No such file.", hint: "Check the path.", retryable: false },
  };
  const property = fc.asyncProperty(fc.boolean(), fc.boolean(), edits, async (isKnown, fails, list) => {
    const request = requestOf(isKnown ? callers[0] : machine.stranger, { argv: commands[1] });
    const answer = (question) => editJson(fails ? failure : usualAnswer(question), list);
    const outcome = await exchange(machine, JSON.stringify(request), answer);
    expect(outcome?.exit, outcome?.stderr).toBeGreaterThanOrEqual(0);
    expect(outcome.exit, outcome.stderr).not.toBe(1);
  });
  await fc.assert(property, runs(150));
  await expectUnharmed();
});

test("a line with no command in it, and an answer of the wrong type, each get a usage error", async () => {
  expect(await exchange(machine, '{"id":"x"}')).toMatchObject({ exit: 2 });
  const request = JSON.stringify(requestOf(callers[0], { argv: commands[1] }));
  for (const reply of ['{"answer":5}', '{"failed":null}', '{"failed":{"code":"odd"}}', "null"])
    expect(await exchange(machine, request, () => reply)).toMatchObject({ exit: 2 });
});
