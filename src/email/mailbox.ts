import { ImapFlow } from "imapflow";
import type { BrigadeError } from "../core/errors.ts";
import { DAY, MINUTE, SECOND } from "../core/time.ts";
import { stayConnected } from "../gateway/reconnect.ts";
import { type EmailAccount, endpointOf, serverFailure } from "./account.ts";
import { type IncomingEmail, MAX_EMAIL_BYTES, parseEmail } from "./parse.ts";

/** How far a mailbox has been read. Plain JSON. */
export interface ReadPosition {
  validity: string;
  uid: number;
  /** When the last mail came in. It finds the place again after the server has renumbered the mailbox. */
  at: number;
}

export interface MailboxReader {
  /** Must have stored the mail when it resolves. If it throws, the mail comes again. */
  take(mail: IncomingEmail): Promise<void> | void;
  /** Called after `take`, with the position to start from next time. */
  advance(position: ReadPosition): void;
  /** With the cause when the mailbox cannot be read, and without once it can. */
  report(problem: BrigadeError | undefined): void;
}

interface Opened {
  client: ImapFlow;
  end: ReadPosition;
}

/** The mailbox is opened read-only, so that nothing can be deleted or marked as read. */
async function withInbox<Result>(account: EmailAccount, work: (inbox: Opened) => Promise<Result>): Promise<Result> {
  const { host, port, tls } = endpointOf(account.imap);
  const client = new ImapFlow({
    host,
    port,
    secure: tls === "implicit",
    doSTARTTLS: tls === "starttls",
    auth: { user: account.user, pass: account.password },
    logger: false,
    disableAutoIdle: true,
    disableCompression: true,
    connectionTimeout: 20 * SECOND,
    // Renewing IDLE is also how a connection that died in silence is noticed.
    maxIdleTime: 2 * MINUTE,
    socketTimeout: 3 * MINUTE,
  });
  // Each error also closes the connection, which fails the command in progress.
  client.on("error", () => undefined);
  try {
    await client.connect();
    const { uidValidity, uidNext } = await client.mailboxOpen("INBOX", { readOnly: true });
    const at = Math.floor(Date.now() / SECOND) * SECOND;
    return await work({ client, end: { validity: String(uidValidity), uid: uidNext - 1, at } });
  } catch (error) {
    throw serverFailure(account.imap, error);
  } finally {
    client.close();
  }
}

/** Signs in, and gives the position after all the mail that is there now. */
export function endOfMailbox(account: EmailAccount): Promise<ReadPosition> {
  return withInbox(account, async ({ end }) => end);
}

/** Hands over each mail after `start` as it comes, at least once and in order, until `signal` aborts. Never throws. */
export async function watchMailbox(
  account: EmailAccount,
  start: ReadPosition,
  reader: MailboxReader,
  signal: AbortSignal,
): Promise<void> {
  const watch = new Watch(start, reader, signal);
  const connect = (): Promise<BrigadeError> =>
    withInbox(account, (inbox) => watch.follow(inbox)).catch((error) => error);
  await stayConnected(connect, (problem) => reader.report(problem), signal);
}

class Watch {
  constructor(
    private position: ReadPosition,
    private readonly reader: MailboxReader,
    private readonly signal: AbortSignal,
  ) {}

  async follow({ client, end }: Opened): Promise<never> {
    let news = Promise.withResolvers<unknown>();
    client.on("exists", () => news.resolve(undefined));
    const close = (): void => client.close();
    this.signal.addEventListener("abort", close);
    try {
      this.signal.throwIfAborted();
      this.reader.report(undefined);
      if (end.validity !== this.position.validity) await this.#findPlace(client, end);
      while (client.usable) {
        news = Promise.withResolvers();
        await this.#readOn(client);
        client.idle().then(news.resolve, news.resolve);
        await news.promise;
      }
      throw new Error("The connection ended");
    } finally {
      this.signal.removeEventListener("abort", close);
    }
  }

  async #readOn(client: ImapFlow): Promise<void> {
    for (const entry of await list(client, `${this.position.uid + 1}:*`)) {
      // A range that ends in * always has the newest mail, even an old one.
      if (entry.uid <= this.position.uid) continue;
      await this.#hand(client, entry);
      const at = Math.max(this.position.at, Math.min(entry.at, Date.now()));
      this.#advance({ ...this.position, uid: entry.uid, at });
    }
  }

  /** The old numbers mean nothing now, so the time of arrival decides. A search knows only days, in the server's zone. */
  async #findPlace(client: ImapFlow, end: ReadPosition): Promise<void> {
    const { at } = this.position;
    for (const entry of await list(client, { since: new Date(at - DAY) }))
      if (entry.at >= at && entry.uid <= end.uid) await this.#hand(client, entry);
    this.#advance({ ...end, at });
  }

  async #hand(client: ImapFlow, entry: Entry): Promise<void> {
    const mail = await download(client, entry);
    this.signal.throwIfAborted();
    if (mail) await this.reader.take(mail);
  }

  #advance(position: ReadPosition): void {
    this.signal.throwIfAborted();
    this.position = position;
    this.reader.advance(position);
  }
}

interface Entry {
  uid: number;
  size: number;
  at: number;
}

/** A server may slip in rows about what another reader has done. Those have no size. */
async function list(client: ImapFlow, range: string | { since: Date }): Promise<Entry[]> {
  const rows = await client.fetchAll(range, { uid: true, size: true, internalDate: true }, { uid: true });
  return rows
    .filter(({ size }) => size !== undefined)
    .map(({ uid, size = 0, internalDate = 0 }) => ({ uid, size, at: new Date(internalDate).getTime() }))
    .sort((a, b) => a.uid - b.uid);
}

/** Undefined if someone has deleted it meanwhile. */
async function download(client: ImapFlow, { uid, size }: Entry): Promise<IncomingEmail | undefined> {
  const found = await client.fetchOne(String(uid), { headers: true, source: size <= MAX_EMAIL_BYTES }, { uid: true });
  if (!client.usable) throw new Error("The connection ended");
  const { headers, source } = found || {};
  return headers && parseEmail(headers, source);
}
