import { expect, test } from "bun:test";
import { executable, Machine } from "../kit/machine.ts";
import { inTerminal } from "../kit/pty.ts";
import { RELAY_TOKEN, startRelay } from "../kit/relay.ts";

async function answerUnseen(machine: Machine, command: string, prompt: string, secret: string) {
  const terminal = inTerminal(machine, `${executable} ${command}`);
  await terminal.shows(prompt);
  terminal.type(`${secret}\r`);
  await terminal.shows("crew");
  expect(await terminal.exited).toBe(0);
  expect(terminal.output()).not.toContain(secret.slice(-8));
}

test("at a terminal, a relay's token and an invite are asked for and never shown", async () => {
  await using relay = await startRelay();
  await using alice = new Machine();
  await using bob = new Machine();
  await answerUnseen(alice, `team create crew --as alice --relay ${relay.url}`, "The relay's token", RELAY_TOKEN);
  const { invite } = await alice.owner.ok(["team", "invite", "bob"]);
  await answerUnseen(bob, "team join", "Paste the invite", invite);
  expect((await bob.owner.ok(["team", "members"])).members).toMatchObject([{ handle: "alice" }, { handle: "bob" }]);
});
