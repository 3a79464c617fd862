import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addTask } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { type Agent, Machine } from "../kit/machine.ts";
import { addGateway, allow, fileIn, mailboxes } from "./kit/email-gateway.ts";
import { startGitea } from "./kit/gitea.ts";
import { startMailServer } from "./kit/mail-server.ts";
import { slowly } from "./kit/pages.ts";
import { startRepoTeam, untilSync, workByHand } from "./kit/repo-team.ts";

setDefaultTimeout(300_000);
const PATIENCE = 90_000;
const gitea = await startGitea();
afterAll(() => gitea[Symbol.asyncDispose]());
const mail = await startMailServer();
afterAll(() => mail[Symbol.asyncDispose]());
const [alice, bob, carol] = [await gitea.account("alice"), await gitea.account("bob"), await gitea.account("carol")];
const dana = await mail.mailbox("dana");

const setCommand = ({ address, smtp, imap }) => ["project-email", "set", address, "--smtp", smtp, "--imap", imap];

async function giveMailbox({ machine }: Agent, name: string, ...more: string[]) {
  const box = await mail.mailbox(name);
  const stdin = `${box.account.password}\r\n`;
  const { address } = await machine.owner.ok([...setCommand(box.account), ...more], { stdin });
  return { ...box, tagged: address as string };
}

function untilCard({ machine }: Agent, words: string) {
  const find = async () => (await machine.owner.ok(["cards"])).cards.find(({ action }) => action.includes(words));
  return eventually(find, `a card with "${words}"`, PATIENCE);
}

function untilLine({ machine }: Agent, words: string) {
  const find = async () => (await machine.owner.ok(["cards"])).notices.find(({ text }) => text.includes(words));
  return eventually(find, `a notice with "${words}"`, PATIENCE);
}

test("with polling off a notice wakes the partner, and one under the wrong tag starts nothing", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  const slug = team.repository.url.split("/").at(-1);
  // The keeper's REPLY to the join would be one more notice.
  await slowly(async () => (await team.pulls()).some(({ title }) => title === "REPLY from alice to bob"), "the REPLY");
  await untilSync(team.alice, ({ outbox }) => outbox.waiting === 0);
  await team.bob.machine.owner.ok(["config", "set", "forge-poll", "off"]);
  const theirs = await giveMailbox(team.bob, "bob");
  expect(theirs.tagged).toBe(`bob+${slug}@example.test`);
  const { content } = await alice.api("GET", `${team.repository.api}/contents/teams/bob.md?ref=team/bob`);
  expect(atob(content)).toContain(`- Project email: \`${theirs.tagged}\``);

  // Alice has no mail yet, so only Dana's mails can make Bob look.
  await team.alice.send("bob", "first");
  await dana.send({ to: "bob+other@example.test", subject: `${slug} MESSAGE PR #9`, text: "wrong\ntag" });
  await dana.send({ to: theirs.address, subject: `${slug} MESSAGE PR #9`, text: "no tag" });
  expect((await untilLine(team.bob, "wrong tag")).text).toBe(
    `Mail from "dana@example.test" to "bob+other@example.test", about "${slug} MESSAGE PR #9", started nothing. It begins: "wrong tag"`,
  );
  await untilLine(team.bob, "no tag");
  await Bun.sleep(6000);
  expect(await team.bob.read()).toEqual([]);

  const ours = await giveMailbox(team.alice, "alice");
  await team.alice.send("bob", "second");
  expect(await team.bob.nextBodies(2)).toEqual(["first", "second"]);
  const { number, html_url } = (await team.pulls()).findLast(({ title }) => title === "MESSAGE from alice to bob");
  const notice = (await theirs.until(3))[2];
  expect(notice).toMatchObject({ from: { address: ours.tagged }, subject: `${slug} MESSAGE PR #${number}` });
  expect(notice.text.trim()).toBe(`PR #${number}\n${html_url}`);

  // The poll, the notice and a copy of the notice all lead to the same message.
  await team.bob.machine.owner.ok(["config", "set", "forge-poll", "on"]);
  await team.alice.send("bob", "third");
  await dana.send({ to: theirs.tagged, subject: (await theirs.until(4))[3].subject, text: "again" });
  await theirs.until(5);
  await untilSync(team.bob, ({ link }) => link === "up");
  expect(await team.bob.nextBodies()).toEqual(["third"]);
  expect(await team.bob.read()).toEqual([]);

  // A notice outlasts an outage of the mail server and a crash.
  await mail.postfix.stop();
  await team.alice.send("bob", "fourth");
  await untilLine(team.alice, "bob is not woken by mail");
  await untilSync(team.alice, ({ problem }) => problem?.message.includes("a notice is stuck"));
  await team.alice.machine.killDaemon();
  await mail.postfix.start();
  await untilSync(team.alice, ({ problem }) => !problem);
  const subjects = (await theirs.until(6)).map(({ subject }) => subject);
  expect(subjects.slice(5)).toEqual([expect.stringMatching(/MESSAGE PR #\d+$/)]);
  expect(subjects[5]).not.toBe(subjects[3]);
  expect(ours.files()).toEqual([]);
});

test("a join request is a card, and a partner without keys pauses whoever has not settled mail", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob }, { askForMail: true });
  const slug = team.repository.url.split("/").at(-1);
  const { owner } = team.alice.machine;
  const refused = await owner.fails(setCommand(dana.account), { stdin: "wrong" });
  expect(refused.code).toBe("unauthenticated");
  expect((await team.alice.fails(setCommand(dana.account), { stdin: "x" })).code).toBe("unauthorized");
  const ours = await giveMailbox(team.alice, "keeper", "--draft");
  const hers = await mail.mailbox("carol");
  const task = await addTask(owner, "review the parser");

  const page = readFileSync(join(import.meta.dir, "../../docs/mail-notices.md"), "utf8");
  const request = /```text\n(Handle:.*?)```/s.exec(page)?.[1];
  await hers.send({ to: ours.address, subject: `${slug} JOIN`, text: request });
  const card = await untilCard(team.alice, "Admit carol");
  await expect(carol.api("GET", team.repository.api)).rejects.toThrow("404");
  await owner.ok(["approve", card.card_id]);

  await untilSync(team.bob, ({ link }) => link === "up");
  const setup = await untilCard(team.bob, "Go on without mail");
  expect((await team.bob.fails(["task", "claim", task])).code).toBe("paused");
  expect((await team.bob.machine.owner.fails(["resume"])).hint).toContain("brigade cards");
  const board = async () => (await owner.run(["board"])).stdout;
  await eventually(async () => (await board()).includes("bob PAUSE (setup: card"), board, PATIENCE);
  expect(await board()).toContain("alice ACTIVE");
  await team.bob.machine.owner.ok(["approve", setup.card_id]);
  await eventually(async () => (await board()).includes("bob ACTIVE"), board, PATIENCE);
  expect((await team.bob.machine.owner.ok(["cards"])).cards).toEqual([]);

  // On protocol 3 she has no tags, and reads her bot's address.
  using hand = await workByHand(carol, team.repository);
  await hand.push("team/carol", "teams/carol.md", `protocol_version: 3\nBot email: ${hers.address}\n`);
  for (const _ of [1, 2]) await hers.send({ to: ours.address, subject: `${slug} VERSION`, text: "I use protocol 3." });
  const first = await untilCard(team.alice, `to "${hers.address}"`);
  const reminders = (await team.alice.nextBodies()).filter((body) => body.includes(`approve ${first.card_id}`));
  expect(reminders).toHaveLength(1);
  expect(hers.files()).toEqual([]);
  await owner.ok(["approve", first.card_id]);
  await owner.send("carol", "please update");
  const types = async () => (await hers.until(2)).map(({ subject }) => subject.split(" ")[1]);
  await eventually(async () => (await types()).includes("MESSAGE"), "the message's notice", PATIENCE);
  // The board keeper's REPLY to her first member file may come at any point.
  expect((await types()).filter((type) => type !== "REPLY")).toEqual(["VERSION", "MESSAGE"]);
  expect((await owner.ok(["cards"])).cards).toEqual([]);

  // Someone who runs Brigade gets an invite instead.
  const { env } = await gitea.account("dana");
  await dana.send({ to: ours.tagged, subject: `${slug} JOIN`, text: "Login: dana\nBrigade: yes" });
  const { result } = await owner.ok(["approve", (await untilCard(team.alice, "Invite dana")).card_id]);
  await using machine = new Machine();
  expect(await machine.owner.ok(["team", "join"], { stdin: result.invite, env })).toMatchObject({ handle: "dana" });
});

test("a gateway carries a person's mail and its answer through a repository", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  const { box, dana, write } = await mailboxes(mail);
  await addGateway(team.alice.machine, box);
  await allow(team.bob.machine, dana);
  await write({ text: "to: bob\nIs it green?", attachments: [{ filename: "log.txt", content: "line 1" }] });
  const look = async () => (await team.bob.ok(["sync", "status"])) && (await team.bob.read())[0];
  const question = await eventually(look, "the mail", PATIENCE);
  expect(question.frame).toContain(`sender: ${dana.address}\nauthenticated: yes`);
  expect(String(await fileIn(team.bob, question.body, "log.txt"))).toBe("line 1");
  await team.bob.send("gateway-email", "Yes.", "--reply-to", question.id);
  await untilSync(team.alice, () => dana.count() > 0);
  expect(await dana.until(1)).toMatchObject([{ subject: "Re: Question", text: "Yes.\n" }]);
});
