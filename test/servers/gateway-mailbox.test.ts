import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { endOfMailbox, watchMailbox } from "../../src/email/mailbox.ts";
import { checkSmtp, sendEmail } from "../../src/email/smtp.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import {
  addArguments,
  addGateway,
  allow,
  alone,
  fileIn,
  type MailServer,
  mailboxes,
  replyFields,
  untilGateway,
  VOUCHED,
} from "./kit/email-gateway.ts";
import { startSmtpProxy, startTalkativeImap } from "./kit/mail-proxy.ts";
import { startMailServer } from "./kit/mail-server.ts";

setDefaultTimeout(180_000);
let server: MailServer;
beforeAll(async () => {
  server = await startMailServer();
}, 300_000);
afterAll(() => server?.[Symbol.asyncDispose]());

async function watch(account) {
  const stop = new AbortController();
  const subjects = new Map<string, string>();
  const reader = { take: ({ key, email }) => void subjects.set(key, email.subject), advance() {}, report() {} };
  const done = watchMailbox(account, await endOfMailbox(account), reader, stop.signal);
  return {
    async until(count: number) {
      await eventually(() => subjects.size >= count, `${count} mails`, 60_000);
      return [...subjects.values()];
    },
    async [Symbol.asyncDispose]() {
      stop.abort();
      await done;
    },
  };
}

test("new mail is handed over in order, old mail is not, and nothing is marked as read", async () => {
  const box = await server.mailbox("reader");
  const send = (subject) => sendEmail(box.account, { to: "reader+tag@example.test", subject, text: "x" });
  await send("old");
  await box.until(1);
  await using watching = await watch(box.account);
  await send("one");
  await watching.until(1);
  await send("two");
  expect(await watching.until(2)).toEqual(["one", "two"]);
  expect(box.files().map(({ file }) => /:2,.*S/.test(file))).toEqual([false, false, false]);
});

test("mail that came while the server renumbered the mailbox is found", async () => {
  const box = await server.mailbox("renumbered");
  await using watching = await watch(box.account);
  const before = await endOfMailbox(box.account);
  await box.send({ to: box.address, subject: "one" });
  await watching.until(1);
  await server.dovecot.stop();
  for (const file of readdirSync(box.maildir)) if (/^dovecot(\.|-uidlist)/.test(file)) rmSync(join(box.maildir, file));
  await Bun.write(join(box.maildir, "new/1.moved"), "Subject: two\n\nx\n");
  await server.dovecot.start();
  expect((await endOfMailbox(box.account)).validity).not.toBe(before.validity);
  expect(await watching.until(2)).toEqual(["one", "two"]);
});

test("word of another reader's changes is not taken for the mail that was asked for", async () => {
  const box = await server.mailbox("shared");
  using imap = await startTalkativeImap(server.ports.imap);
  await using watching = await watch({ ...box.account, imap: imap.url });
  await box.send({ to: box.address, subject: "one" });
  expect(await watching.until(1)).toEqual(["one"]);
});

test("a second copy of a mail comes once, but another mail under the same Message-ID is not dropped", async () => {
  await using it = await alone(server);
  const messageId = "<always-the-same@example.test>";
  for (const text of ["First", "First", "Second"]) await it.write({ messageId, text });
  await it.write({ text: "Last" });
  expect(await it.agent.nextBodies(3)).toEqual(["First", "Second", "Last"]);
});

test("a wrong password is named as the cause", async () => {
  const account = { ...(await server.mailbox("locked")).account, password: "wrong" };
  for (const attempt of [checkSmtp, endOfMailbox])
    await expect(attempt(account)).rejects.toMatchObject({ body: { code: "unauthenticated" } });
});

test("a mail that is cut short is reported as unknown, and is not sent again", async () => {
  const { box, dana, write } = await mailboxes(server);
  await using machine = new Machine();
  const agent = await machine.session("worker");
  using smtp = await startSmtpProxy(server.ports.smtp);
  await addGateway(machine, { ...box, account: { ...box.account, smtp: smtp.url } });
  await allow(machine, dana);
  for (const [text, meanwhile] of Object.entries({ Crash: () => machine.killDaemon(), Cut: () => undefined })) {
    const cut = smtp.cutAt(/^250 .*queued/m, meanwhile);
    const { message_id } = await agent.send("gateway-email", `to: ${dana.address}\n${text}`);
    await cut;
    expect(await agent.nextBodies()).toEqual([expect.stringMatching(`${message_id}.* is unknown`)]);
  }
  const early = smtp.cutAt(/^220 /, () => machine.killDaemon());
  await agent.send("gateway-email", `to: ${dana.address}\nNot yet begun`);
  await early;
  await untilGateway(agent, "up");
  const mails = await dana.until(3);
  expect(mails.map(({ text }) => text).sort()).toEqual(["Crash\n", "Cut\n", "Not yet begun\n"]);
  await machine.session("newer");
  await write({ ...replyFields(mails[0]), text: "It came" });
  expect(await agent.nextBodies()).toEqual(["It came"]);
});

test("what the removal of a gateway returns to its sender does not go out after all", async () => {
  const { box, dana } = await mailboxes(server);
  await using machine = new Machine();
  const agent = await machine.session("worker");
  using smtp = await startSmtpProxy(server.ports.smtp);
  const add = () => addGateway(machine, { ...box, account: { ...box.account, smtp: smtp.url } });
  const remove = () => machine.owner.ok(["gateway", "remove", "email"]);
  await allow(machine, dana);
  // A gateway that is added again waits for its predecessor's send, so the second removal finds none running.
  for (const interrupt of [remove, () => add().then(remove)]) {
    await add();
    const sent = agent.send("gateway-email", `to: ${dana.address}\nToo late`);
    await smtp.delayAt(/^235 /, () => sent.then(interrupt));
    expect(await agent.nextBodies()).toEqual([expect.stringMatching(`${(await sent).message_id}.* was not delivered`)]);
  }
  await add();
  await agent.send("gateway-email", `to: ${dana.address}\nThe only mail`);
  expect(await dana.until(1)).toMatchObject([{ text: "The only mail\n" }]);
});

test("a 25 MB mail, a legacy charset, broken MIME and line breaks in a subject all arrive", async () => {
  await using it = await alone(server);
  const { agent, write, dana } = it;
  const content = randomBytes(25_000_000);
  await write({ text: "Large", attachments: [{ filename: "dump.bin", content }] });
  const large = await eventually(async () => (await agent.read())[0], "the large mail", 120_000);
  expect((await fileIn(agent, large.body, "dump.bin")).equals(content)).toBe(true);

  const raw = async (rest: string) => {
    const head = `Authentication-Results: ${VOUCHED["Authentication-Results"]}\nFrom: ${dana.address}\n`;
    await write({ raw: Buffer.from(head + rest, "latin1") });
    return (await agent.next())[0];
  };
  expect((await raw("Content-Type: text/plain; charset=iso-8859-1\n\nBlåbærgrød\n")).body).toBe("Blåbærgrød");
  const broken = await raw('Content-Type: multipart/mixed; boundary="a"\n\n--b\nLost words\n');
  expect(String(await fileIn(agent, broken.body, "original.eml"))).toContain("Lost words");
  const long = await raw(`\n${"A long line of text.\n".repeat(2500)}The end`);
  expect(String(await fileIn(agent, long.body, "whole-text.txt"))).toEndWith("The end");

  const split = await raw("Subject: =?utf-8?Q?Hi=0D=0ABcc:_eve@example.test?=\n\nText\n");
  expect(split.frame).toContain("\n----\nHi Bcc: eve@example.test\n\nText");
  await agent.send("gateway-email", "Answer", "--reply-to", split.id);
  const [answer] = await dana.until(1);
  expect(answer.subject).toMatch(/^Re: Hi +Bcc: eve@example.test$/);
  expect(answer.bcc).toBeUndefined();
});

test("of a mail over the limit only the sender and the subject are passed on, and the next is not kept back", async () => {
  await using it = await alone(server);
  await it.write({ subject: "Huge", attachments: [{ content: Buffer.alloc(32_000_000) }] });
  await it.write({ text: "Next" });
  const [huge, next] = await it.agent.next(2);
  expect(huge.frame).toContain("\n----\nHuge\n\n(This mail is larger than 40 MiB.");
  expect(next.body).toBe("Next");
});

test("a wrong password is refused at once, shows in doctor later, and loses no mail either way", async () => {
  await using it = await alone(server);
  const { machine, agent, write, dana, box } = it;
  expect(await machine.owner.fails(addArguments(box), { stdin: "wrong" })).toMatchObject({ code: "unauthenticated" });
  await machine.stopDaemon();
  await server.setPassword(box.address, "another-password");
  await write({ text: "While locked out" });
  await agent.send("gateway-email", `to: ${dana.address}\nStill goes`);
  await untilGateway(agent, "down");
  const { checks } = JSON.parse((await machine.owner.run(["doctor", "--json"])).stdout).result;
  const check = checks.find(({ subject }) => subject === "Gateway email");
  expect(check).toMatchObject({ status: "failed", text: expect.stringContaining("refused the user name or password") });

  await addGateway(machine, box, "another-password");
  expect(await agent.nextBodies()).toEqual(["While locked out"]);
  expect(await dana.until(1)).toMatchObject([{ text: "Still goes\n" }]);
  await untilGateway(agent, "up");
});

test("killing the daemon at varied points loses no mail and doubles none", async () => {
  await using it = await alone(server);
  const { machine, agent, write, box } = it;
  await machine.liftGuards();
  const texts = Array.from({ length: 48 }, (_, n) => `Mail ${n}`);
  for (let round = 0; round < 8; round++) {
    await machine.stopDaemon();
    for (const text of texts.slice(round * 6, round * 6 + 6))
      await write({ text, attachments: round % 2 ? [{ filename: "a.txt", content: text }] : [] });
    await untilGateway(agent, "up");
    await Bun.sleep(round * 7);
    await machine.killDaemon();
    await agent.ok(["whoami"]);
  }
  // A sender's server may deliver one mail twice.
  await write({ raw: readFileSync(box.files()[0].path) });
  await write({ text: "Last" });
  const firstLines = (await agent.nextBodies(49)).map((body) => body.split("\n")[0]);
  expect(firstLines).toEqual([...texts, "Last"]);
});

test("none of 50,000 old mails is replayed", async () => {
  const { box, dana, write } = await mailboxes(server);
  await box.fill(50_000);
  await using machine = new Machine();
  const agent = await machine.session("worker");
  await addGateway(machine, box);
  await allow(machine, dana);
  await write({ text: "New" });
  expect(await agent.nextBodies()).toEqual(["New"]);
  expect(await machine.owner.ok(["cards"])).toMatchObject({ cards: [], notices: [] });
});
