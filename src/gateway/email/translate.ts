import { addressParser, type Email } from "postal-mime";
import { sizeOf } from "../../core/file.ts";
import { emailAddress } from "../../email/account.ts";
import { type IncomingEmail, MAX_EMAIL_BYTES } from "../../email/parse.ts";
import type { Incoming } from "../channel.ts";
import { isAuthenticated } from "./authentication.ts";
import { plainTextOf, withoutQuotation } from "./text.ts";

/** What it takes to answer a mail in its thread. */
export interface Place {
  subject: string;
  references: string[];
}

const MAX_REFERENCES = 20;
const ANY_ID = /<[!-;=?-~]{1,250}>/g;
const OUR_ID = /<m_[0-9a-z]{18}\.brigade@[\w.-]+>/g;
const TOKEN = /X-Brigade-Token:\s*(m_\w+\.[0-9a-f]+)/i;
const FORWARD = /^\s*(fwd?|wg|vs|tr)\s*:/i;

const FLAWS = {
  "too large": `(This mail is larger than ${sizeOf(MAX_EMAIL_BYTES)}. It is in the gateway's mailbox.)`,
  unreadable: "(This mail could not be read.)",
};

/** The marks by which a program says that it wrote a mail. */
const AUTOMATIC: Record<string, RegExp> = {
  "auto-submitted": /^(?!no\b)/i,
  precedence: /^(bulk|junk|list|auto_reply)/i,
  "return-path": /^<\s*>/,
  "content-type": /^multipart\/report/i,
  "x-auto-response-suppress": /\ball\b/i,
  "x-ms-exchange-inbox-rules-loop": /^/,
  "x-autoreply": /^/,
  "x-autorespond": /^/,
};

export function messageIdOf(id: string, ownAddress: string): string {
  return `<${id}.brigade@${ownAddress.split("@")[1]}>`;
}

/** Some providers and lists put a copy of each outgoing mail in the inbox. */
export function isOurs({ messageId, from }: Email, ownAddress: string): boolean {
  return !!messageId?.match(OUR_ID) && from?.address?.toLowerCase() === ownAddress;
}

function headersCalled({ headers }: Email, name: string): string[] {
  return headers.filter(({ key }) => key === name).map(({ value }) => value);
}

/** A report that a mail of ours has failed for good. One that says "still trying" is none. */
export function bounceIn({ email, source }: IncomingEmail): { token: string; reason: string } | undefined {
  const isReport = /report-type="?delivery-status/i.test(headersCalled(email, "content-type").join());
  if (!isReport && !/^mailer-daemon@/i.test(email.from?.address ?? "")) return undefined;
  const text = source.subarray(0, 256 * 1024).toString();
  // From the token on it is our own mail, given back, and that may say anything.
  const [report = "", token] = text.split(TOKEN, 2);
  const statesAction = isReport || /^action:/im.test(report);
  if (!token || (statesAction && !/^action:[ \t]*failed/im.test(report))) return undefined;
  const diagnosis = /^diagnostic-code:(.*(?:\r?\n[ \t].*)*)/im.exec(report)?.[1] ?? email.subject ?? "";
  return { token, reason: diagnosis.replace(/\s+/g, " ").trim() };
}

export function translate(mail: IncomingEmail, own: { address: string; authservId: string }): Incoming {
  const { key, email } = mail;
  const authors = headersCalled(email, "from").flatMap((header) => addressParser(header, { flatten: true }));
  const sender = emailAddress.safeParse(authors[0]?.address).data ?? "";
  const idsIn = (header = ""): string[] => header.match(ANY_ID) ?? [];
  const earlier = [...new Set([...idsIn(email.references), ...idsIn(email.inReplyTo)])];
  // Under the id of a mail of ours, it would draw that mail's answers to wherever it went itself.
  const id = idsIn(email.messageId).find((each) => !each.match(OUR_ID));
  const subject = email.subject ?? "";
  const references = [...earlier, ...(id ? [id] : [])].slice(-MAX_REFERENCES);
  return {
    key,
    sender,
    // With two authors, the server may have checked the other one.
    authenticated:
      authors.length === 1 && isAuthenticated(headersCalled(email, "authentication-results"), own.authservId, sender),
    automatic: email.headers.some(({ key, value }) => Object.hasOwn(AUTOMATIC, key) && AUTOMATIC[key]?.test(value)),
    address: tagIn(email, own.address),
    subject,
    ...salvagedContentOf(mail, earlier.length > 0 && !FORWARD.test(subject)),
    answers: earlier.toReversed(),
    thread: { ref: id ?? key, place: { subject: subject.slice(0, 500), references } satisfies Place },
  };
}

/** `team+alice.reviewer@…` is for `alice/reviewer`. */
function tagIn({ to = [], cc = [], deliveredTo }: Email, ownAddress: string): string | undefined {
  const [local, domain] = ownAddress.split("@");
  const tagged = [deliveredTo, ...[...to, ...cc].map(({ address }) => address)]
    .map((address) => address?.toLowerCase())
    .find((address) => address?.startsWith(`${local}+`) && address.endsWith(`@${domain}`));
  return tagged?.slice(`${local}+`.length, tagged.lastIndexOf("@")).replace(".", "/");
}

type Content = Pick<Incoming, "text" | "files">;

/** A mail that a parser chokes on would come again for ever, and keep back all behind it. */
function salvagedContentOf(mail: IncomingEmail, isReply: boolean): Content {
  try {
    return contentOf(mail, isReply);
  } catch {
    return contentOf({ ...mail, flaw: "unreadable" }, isReply);
  }
}

/** Whenever the text is not all that was written, the original comes with it as a file. */
function contentOf({ email, source, flaw }: IncomingEmail, isReply: boolean): Content {
  const raw = { name: "original.eml", bytes: source };
  if (flaw) return { text: FLAWS[flaw], files: flaw === "unreadable" ? [raw] : [] };
  const whole = plainTextOf(email);
  const text = isReply ? withoutQuotation(whole) : whole;
  const files: Required<Incoming>["files"] = email.attachments.map(({ filename, content }) => ({
    name: filename ?? "attachment",
    bytes: Buffer.from(content as ArrayBuffer),
  }));
  if (email.html && whole !== email.text) files.unshift({ name: "original.html", bytes: Buffer.from(email.html) });
  else if (text !== whole) files.unshift({ name: "original.txt", bytes: Buffer.from(whole) });
  else if (text.trim() === "" && files.length === 0) files.push(raw);
  return { text, files };
}
