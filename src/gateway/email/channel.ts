import { z } from "zod";
import { BrigadeError } from "../../core/errors.ts";
import { emailAccount } from "../../email/account.ts";
import { endOfMailbox, type ReadPosition, watchMailbox } from "../../email/mailbox.ts";
import type { IncomingEmail } from "../../email/parse.ts";
import { checkSmtp, sendEmail } from "../../email/smtp.ts";
import type { Channel, Departure, Outgoing, Port, Thread } from "../channel.ts";
import { bounceIn, isOurs, messageIdOf, type Place, translate } from "./translate.ts";

const emailSettings = emailAccount.extend({ authservId: z.string().toLowerCase() });
type Settings = z.infer<typeof emailSettings>;

export const emailChannel: Channel = {
  async configure(options, owner) {
    const { data: given, error } = emailSettings.omit({ password: true }).partial({ user: true }).safeParse(options);
    if (!given) throw optionError(error.issues[0]);
    const password = await owner.secret(`password of ${given.address}`);
    const settings: Settings = { ...given, user: given.user ?? given.address, password };
    await checkSmtp(settings);
    return { account: settings.address, settings, position: await endOfMailbox(settings) };
  },

  open(stored, port) {
    const settings = emailSettings.parse(stored);
    void watchMailbox(
      settings,
      port.position as ReadPosition,
      {
        take: (mail) => take(settings, port, mail),
        advance: (position) => port.advance(position),
        report: (problem) => port.report(problem),
      },
      port.signal,
    );
    return {
      send: (message, departure) => send(settings, message, departure),
      // SMTP cannot be asked what it has taken. If the mail did arrive, its answer still finds the thread.
      trace: async (message) => ({ fate: "unknown", thread: threadOf(settings, message) }),
    };
  },
};

function optionError(issue: z.core.$ZodIssue | undefined): BrigadeError {
  const message =
    issue?.code === "invalid_type"
      ? "An email gateway needs --address, --smtp, --imap and --authserv-id."
      : (issue?.message ?? "");
  return new BrigadeError("invalid_input", message, "See: brigade gateway add --help");
}

async function take(settings: Settings, port: Port, mail: IncomingEmail): Promise<void> {
  if (isOurs(mail.email, settings.address)) return;
  const bounce = bounceIn(mail);
  if (bounce && (await port.bounce(bounce.token, bounce.reason))) return;
  await port.receive(translate(mail, settings));
}

function threadOf({ address }: Settings, { id, subject, place }: Outgoing): Thread & { place: Place } {
  const answered = place as Place | undefined;
  const ref = messageIdOf(id, address);
  // Mail programs keep a thread together only while its subject stays.
  const title = answered?.subject ? `Re: ${answered.subject.replace(/^(re:\s*)+/i, "")}` : subject;
  return { ref, place: { subject: title, references: [...(answered?.references ?? []), ref] } };
}

async function send(settings: Settings, message: Outgoing, departure: Departure): Promise<Thread> {
  const thread = threadOf(settings, message);
  const mail = {
    to: message.to,
    senderName: `${message.from} (Brigade)`,
    subject: thread.place.subject,
    text: message.text,
    messageId: thread.ref,
    references: thread.place.references.slice(0, -1),
    // A bounce quotes every header. A reply or a forward, which others may see, has only the Message-ID.
    headers: { "X-Brigade-Token": message.token },
  };
  await sendEmail(settings, mail, departure);
  return thread;
}
