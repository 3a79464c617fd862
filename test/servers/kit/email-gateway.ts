import { readFileSync } from "node:fs";
import type { SendMailOptions } from "nodemailer";
import type { Email } from "postal-mime";
import { eventually } from "../../kit/eventually.ts";
import { type Actor, Machine } from "../../kit/machine.ts";
import type { startMailServer } from "./mail-server.ts";

export type MailServer = Awaited<ReturnType<typeof startMailServer>>;
type Mailbox = Awaited<ReturnType<MailServer["mailbox"]>>;

/** Postfix alone checks no signature, so a test adds the header that a provider's filter would. */
export const VOUCHED = { "Authentication-Results": "mx.example.test; dmarc=pass header.from=example.test" };

export function addArguments({ account: { address, smtp, imap } }: Mailbox) {
  const servers = ["--smtp", smtp, "--imap", imap, "--authserv-id", "mx.example.test"];
  return ["gateway", "add", "email", "--address", address, ...servers];
}

export function addGateway({ owner }: Machine, box: Mailbox, password = box.account.password) {
  return owner.ok(addArguments(box), { stdin: `${password}\r\n` });
}

export function allow({ owner }: Machine, { address }: { address: string }) {
  return owner.ok(["gateway", "allow", "email", address]);
}

export function untilGateway(viewer: Actor, state: string) {
  return eventually(
    async () =>
      (await viewer.ok(["gateway", "list"])).gateways.find((gateway: { state: string }) => gateway.state === state),
    `the gateway to be ${state}`,
    60_000,
  );
}

export function untilCards({ owner }: Machine, count: number) {
  return eventually(async () => {
    const { cards } = await owner.ok(["cards"]);
    return cards.length >= count && cards;
  }, `${count} cards`);
}

/** As a mail program answers. */
export function replyFields(mail: Email) {
  const references = `${mail.references ?? ""} ${mail.messageId}`.trim();
  return { to: mail.from?.address, subject: `Re: ${mail.subject}`, inReplyTo: mail.messageId, references };
}

let count = 0;

/** The gateway's mailbox and a person's. `write` sends from that person, and waits so that mail keeps its order. */
export async function mailboxes(server: MailServer) {
  const [box, dana] = [await server.mailbox(`team${++count}`), await server.mailbox(`dana${count}`)];
  const write = async (mail: SendMailOptions & { to?: string }) => {
    const before = box.count();
    const sent = await dana.send({ to: box.address, subject: "Question", headers: VOUCHED, ...mail });
    await eventually(() => box.count() > before, "the mail to be delivered", 120_000);
    return sent;
  };
  return { box, dana, write };
}

/** One machine with a gateway, a session, and Dana on its allow-list. */
export async function alone(server: MailServer) {
  const mail = await mailboxes(server);
  await using stack = new AsyncDisposableStack();
  const machine = stack.use(new Machine());
  const agent = await machine.session("worker");
  await addGateway(machine, mail.box);
  await allow(machine, mail.dana);
  const owned = stack.move();
  return { ...mail, machine, agent, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

export async function fileIn(agent: Actor, body: string, name: string) {
  const line = body.split("\n").find((line) => line.startsWith(`File "${name}"`));
  return readFileSync((await agent.ok(["file", "get", String(line?.split(" ").at(-1))])).path);
}
