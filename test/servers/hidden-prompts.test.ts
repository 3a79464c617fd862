import { expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gitAuthorization } from "../../src/transport/repo/git.ts";
import { eventually } from "../kit/eventually.ts";
import { executable, Machine } from "../kit/machine.ts";
import { inTerminal } from "../kit/pty.ts";
import { addArguments, untilGateway } from "./kit/email-gateway.ts";
import { startGitea } from "./kit/gitea.ts";
import { startMailServer } from "./kit/mail-server.ts";
import { newRepository, untilSync } from "./kit/repo-team.ts";
import { startSlack, TOKENS } from "./kit/slack.ts";

setDefaultTimeout(300_000);

/** Types each secret at its prompt. The daemon is then stopped, so that whatever works next works from the store. */
async function answerUnseen(machine: Machine, args: string[], secrets: Record<string, string>) {
  const terminal = inTerminal(machine, [executable, ...args].join(" "));
  for (const [prompt, secret] of Object.entries(secrets)) {
    await terminal.shows(prompt);
    terminal.type(`${secret}\r`);
  }
  expect(await terminal.exited).toBe(0);
  for (const secret of Object.values(secrets)) expect(terminal.output()).not.toContain(secret.slice(-6));
  await machine.stopDaemon();
}

test("a mailbox's password is asked for at a terminal, never shown, and kept", async () => {
  await using server = await startMailServer();
  await using machine = new Machine();
  const box = await server.mailbox("team");
  await answerUnseen(machine, addArguments(box), { "The password of": box.account.password });
  await untilGateway(machine.owner, "up");
});

test("both of Slack's tokens are asked for at a terminal, never shown, and kept", async () => {
  await using slack = await startSlack();
  await using machine = new Machine();
  const secrets = { "The bot token (": TOKENS.bot, "The app-level token (": TOKENS.app };
  await answerUnseen(machine, ["gateway", "add", "slack", "--api-url", slack.apiUrl], secrets);
  await untilGateway(machine.owner, "up");
});

test("a forge's token is asked for at a terminal, never shown, kept, and in no argument of git's", async () => {
  await using gitea = await startGitea();
  await using machine = new Machine();
  const alice = await gitea.account("alice");
  const { url } = await newRepository(gitea.url, alice);
  const [bin, log] = [machine.folder("bin"), join(machine.root, "git-arguments")];
  writeFileSync(join(bin, "git"), `#!/bin/sh\necho "$@" >>${log}\nexec /usr/bin/git "$@"\n`, { mode: 0o755 });
  machine.env.PATH = `${bin}:${machine.env.PATH}`;

  await answerUnseen(machine, ["team", "create", "crew", "--as", "alice", "--repo", url], {
    "A token for": alice.token,
  });
  await untilSync(machine.owner, ({ link }) => link === "up");
  const gitArguments = () => readFileSync(log, "utf8");
  await eventually(() => gitArguments().includes(url), "git to reach the forge");
  for (const spelling of [alice.token, gitAuthorization(alice.token)]) expect(gitArguments()).not.toContain(spelling);
});
