import { basename } from "node:path";
import { z } from "zod";
import type { Addressee } from "../core/address.ts";
import { BrigadeError } from "../core/errors.ts";
import { CHUNK_BYTES, type FileIndex, fileLine, sizeOf } from "../core/file.ts";
import { summary } from "../core/mail.ts";
import { asName } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { digest } from "../crypto/hash.ts";
import type { Client } from "../daemon/client.ts";
import type { FileDraft } from "../daemon/files/drafts.ts";
import { isInCheckout, requireOutsideState } from "../daemon/files/origin.ts";
import { requireWithinLimit, spool, upload } from "../daemon/files/spool.ts";
import { type Progress, requireStore } from "../daemon/files/transfer.ts";
import { type Draft, type Envelope, findAddressee, messageIdFor, sendMail } from "../daemon/mail/send.ts";
import type { Call } from "./call.ts";
import { option } from "./fields.ts";
import { progressFor } from "./file-progress.ts";
import { requireMessage } from "./messages.ts";
import { operation } from "./operation.ts";
import { credentialIn } from "./screen.ts";
import { nameOf, type Sent, sendFields, sentAnswer, unaskedPartners } from "./send.ts";

const input = z.object({
  address: sendFields.address,
  path: z.string().min(1).describe("the file, of up to 2 GiB"),
  summary: option(summary, "text", "one line of up to 200 characters (default: the file's name)"),
  replyTo: sendFields.replyTo,
  key: sendFields.key,
});
type Input = z.output<typeof input>;

export interface SentFile extends Sent {
  file_id: string;
  bytes: number;
  sha256: string;
}

export const sendFile = operation({
  name: "file send",
  summary: "Send a file. An agent needs its owner for one outside its checkout",
  access: "routine",
  input,
  arguments: ["address", "path"],
  async run(input, call): Promise<SentFile> {
    const { activeTeam: team, sender } = call;
    const id = messageIdFor(team, sender, input.key, call.request.id);
    const parent = input.replyTo ? requireMessage(call, input.replyTo) : undefined;
    const envelope = { id, address: input.address, parent };
    using progress = progressFor(call.client);
    // The same send twice at once would share one draft, and the first to finish would take it from the other.
    return await call.daemon.files.inTurn(digest(sender.id, input), () =>
      call.daemon.messages.get(team.id, id)
        ? repeat(call, input, envelope, progress)
        : sendNew(call, input, envelope, progress),
    );
  },
  declined(_, { daemon: { files }, daemon, card }) {
    const draft = card && files.drafts.onCard(card.id);
    if (draft) daemon.background(() => files.drafts.remove(draft.index.id));
  },
  text: ({ status, file_id, bytes, message_id, note, next }) =>
    [`${status} ${file_id} (${sizeOf(bytes)}) in ${message_id}.`, note, next].filter(Boolean).join(" "),
});

/** The message goes last, once the backend has every chunk, so nobody is told of a file that is not there. */
async function sendNew(call: Call, input: Input, envelope: Envelope, progress: Progress): Promise<SentFile> {
  const { team, sender, card } = call;
  const { drafts } = call.daemon.files;
  const addressee = await findAddressee(team, sender, envelope);
  await requireStore(team);
  const draft = card ? drafts.onCard(card.id) : await capture(call, input, progress);
  if (!draft) throw new BrigadeError("conflict", "A newer card has taken over this file.", "See: brigade cards");
  const letter = letterOf(input, envelope, draft.index);
  permit(call, draft, letter, addressee);
  await upload(team, draft.index, progress);
  // The address may have passed to someone else in the meantime.
  const sending = await sendMail(team, sender, letter, (now) => permit(call, draft, letter, now));
  await drafts.remove(draft.index.id);
  return resultOf(sentAnswer(team, sender, sending), draft.index);
}

/** A request or a key that has sent its file gets the same answer again, unless the file is now another. */
async function repeat(call: Call, input: Input, envelope: Envelope, progress: Progress): Promise<SentFile> {
  const { team, sender, daemon } = call;
  const first = daemon.files.attachedTo(team.id, envelope.id);
  let index = first;
  if (!index || (input.key && !call.card)) {
    const now = (await capture(call, input, progress)).index;
    await daemon.files.drafts.remove(now.id);
    if (now.sha256 !== index?.sha256) index = now;
  }
  const sending = await sendMail(team, sender, letterOf(input, envelope, index), () => undefined);
  return resultOf(sentAnswer(team, sender, sending), index);
}

/** The caller opens and reads the file, so the daemon never reads for an agent what that agent could not. */
async function capture(call: Call, input: Input, progress: Progress): Promise<FileDraft> {
  const { team, sender, client } = call;
  const session = { cwd: sender.cwd, checkout: call.daemon.bindings.checkoutAt(sender.cwd) };
  const { path: source, bytes } = await client.ask("open", { path: input.path, session });
  requireOutsideState(team, source);
  requireWithinLimit(bytes);
  const name = basename(input.path);
  credentialIn(call, [name, input.summary ?? ""]);
  const spooled = await spool(team, name, chunksFrom(client, bytes, progress));
  const fingerprint = digest(sender.id, team.id, input, source, spooled.index.sha256);
  return call.daemon.files.drafts.keep(team, fingerprint, { ...spooled, source });
}

/** The caller fills one buffer while the daemon works on the other, so a chunk is good only until the next is taken. */
async function* chunksFrom(client: Client, total: number, progress: Progress): AsyncGenerator<Buffer> {
  const buffers = Buffer.alloc(Math.min(total, 2 * CHUNK_BYTES));
  const read = (offset: number): Promise<Buffer> | undefined => {
    if (offset >= total) return undefined;
    const chunk = buffers.subarray(offset % buffers.length).subarray(0, Math.min(CHUNK_BYTES, total - offset));
    return client.readInto(chunk, offset).then(() => chunk);
  };
  let next = read(0);
  try {
    for (let done = 0; next; ) {
      const chunk = await next;
      done += chunk.length;
      next = read(done);
      next?.catch(() => undefined);
      progress("Reading", done, total);
      yield chunk;
    }
  } finally {
    // An answer that came later would be taken for that of the next question.
    await next?.catch(() => undefined);
  }
}

function letterOf(input: Input, envelope: Envelope, file: FileIndex): Draft {
  const body = fileLine(file);
  return { ...envelope, summary: input.summary ?? `File: ${asName(file.name)}`, body, priority: "normal", file };
}

/** Raises one card for all that an agent may not do alone. The draft stays with it, so those bytes are what goes. */
function permit(call: Call, draft: FileDraft, letter: Draft, addressee: Addressee): void {
  const { team, sender } = call;
  const { source, index } = draft;
  const credential = credentialIn(call, [letter.summary, index.name]) ?? draft.credential;
  const partners = unaskedPartners(team, addressee, letter.parent);
  const reasons = [
    !isInCheckout(team, sender, source) && "lies outside the checkout",
    credential && `holds what looks like ${credential}`,
    partners.length > 0 && `reaches a member without keys (${partners.join(", ")})`,
  ].filter(Boolean);
  if (reasons.length === 0 && !call.card) return;
  try {
    call.needsOwner(
      `Send a file that ${reasons.join(" and ")} to ${nameOf(team, addressee)} in team ${quoted(team.row.name)}\n` +
        `  File: ${quoted(source)}, ${sizeOf(index.bytes)}, as it was when this card was raised\n` +
        `  SHA-256: ${index.sha256}\n  Summary: ${quoted(letter.summary)}`,
    );
  } catch (error) {
    if (error instanceof BrigadeError && error.body.card_id)
      call.daemon.files.drafts.putOnCard(draft, error.body.card_id);
    throw error;
  }
}

function resultOf(sent: Sent, { id, bytes, sha256 }: FileIndex): SentFile {
  return { file_id: id, ...sent, bytes, sha256 };
}
