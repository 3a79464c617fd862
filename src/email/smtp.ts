import { Readable } from "node:stream";
import { createTransport } from "nodemailer";
import { SECOND } from "../core/time.ts";
import type { Departure } from "../gateway/channel.ts";
import { type EmailAccount, endpointOf, serverFailure } from "./account.ts";

export interface OutgoingEmail {
  /** The account's own address, unless given. */
  from?: string;
  senderName?: string;
  to: string;
  subject: string;
  text: string;
  /** With its angle brackets. Give the same one on a retry, so that a receiver can tell a repeat. */
  messageId?: string;
  /** The ids of the thread so far, oldest first. The last is the mail that this one answers. */
  references?: string[];
  headers?: Record<string, string>;
}

type Server = ReturnType<typeof createTransport>;

async function withServer(
  { smtp, user, password }: EmailAccount,
  work: (server: Server) => Promise<unknown>,
): Promise<void> {
  const { host, port, tls } = endpointOf(smtp);
  const server = createTransport({
    host,
    port,
    secure: tls === "implicit",
    requireTLS: tls === "starttls",
    ignoreTLS: tls === "none",
    auth: { user, pass: password },
    connectionTimeout: 20 * SECOND,
    socketTimeout: 60 * SECOND,
  });
  try {
    await work(server);
  } catch (error) {
    throw serverFailure(smtp, error);
  } finally {
    server.close();
  }
}

/** Signs in, and sends nothing. */
export function checkSmtp(account: EmailAccount): Promise<void> {
  return withServer(account, (server) => server.verify());
}

/** The library asks for a mail's bytes once it has signed in, so a server that cannot be reached leaves no doubt. */
function holdBytesFor(server: Server, departure: Departure): void {
  async function* after(ready: Promise<void>, bytes: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    await ready;
    yield* bytes;
  }
  server.use("stream", ({ message }, done) => {
    message.processFunc((bytes) => {
      const ready = departure.begin();
      // It fails the mail once the bytes are read, which may be later or never.
      ready.catch(() => undefined);
      return Readable.from(after(ready, bytes));
    });
    done();
  });
}

/** Resolves once the server has taken the mail. It is marked as automatic, so that no responder answers it. */
export function sendEmail(account: EmailAccount, mail: OutgoingEmail, departure?: Departure): Promise<void> {
  const { from = account.address, senderName = "", to, headers, ...fields } = mail;
  const inReplyTo = mail.references?.at(-1);
  const marks = { "Auto-Submitted": inReplyTo ? "auto-replied" : "auto-generated", "X-Auto-Response-Suppress": "All" };
  return withServer(account, async (server) => {
    if (departure) holdBytesFor(server, departure);
    const parties = { from: { name: senderName, address: from }, to: { name: "", address: to } };
    await server.sendMail({ ...fields, ...parties, inReplyTo, headers: { ...headers, ...marks } }).catch((error) => {
      // Only the server's own refusal shows that it has not taken the mail.
      if (error.responseCode >= 400) departure?.cancel();
      throw error;
    });
  });
}
