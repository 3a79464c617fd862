import PostalMime, { type Email } from "postal-mime";
import { digest, sha256 } from "../crypto/hash.ts";

/** Room for 25 MB of attachments once they are encoded. */
export const MAX_EMAIL_BYTES = 40 * 1024 * 1024;
const MAX_SALVAGED_BYTES = 64 * 1024;

export interface IncomingEmail {
  /** The same whenever this mail comes again, as it may after a crash or a renumbering. */
  key: string;
  source: Buffer;
  email: Email;
  /** Set when `email` has only the headers. */
  flaw?: "too large" | "unreadable";
}

/** `source` starts with `headers`, and is left out if the mail is too large. */
export async function parseEmail(headers: Buffer, source?: Buffer): Promise<IncomingEmail> {
  const whole = source && (await PostalMime.parse(source).catch(() => undefined));
  const email = whole ?? (await PostalMime.parse(headers.subarray(0, MAX_SALVAGED_BYTES)));
  const { from, messageId = headers.toString("latin1"), subject } = email;
  // Each copy of a mail has headers of its own, and some programs give all their mails one id.
  const key = digest(from?.address, messageId, subject, source && sha256(source.subarray(headers.length)));
  const mail = { key, source: source ?? headers, email };
  return whole ? mail : { ...mail, flaw: source ? "unreadable" : "too large" };
}
