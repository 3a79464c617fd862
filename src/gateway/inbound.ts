import { resolveAddress } from "../core/address.ts";
import { BrigadeError } from "../core/errors.ts";
import { channelOf, type Outside, outside as outsideShape } from "../core/gateway.ts";
import { quoted } from "../core/quote.ts";
import { welcomes } from "../daemon/gateway/allowed.ts";
import type { Message } from "../daemon/mail/messages.ts";
import type { Incoming } from "./channel.ts";
import { contentOf, summaryOf } from "./content.ts";
import type { Desk, Recipient } from "./desk.ts";

const ADDRESS_LINE = /^\s*to:[ \t]*([^\s,:]+)[,:]?\s*/i;
const MAX_NOTICES = 20;
/** After this many messages in an hour, a stranger's files no longer take up the team's storage. */
const STRANGERS_FILES_UNTIL = 30;

/**
 * Passes a person's message to the team, once. Whether an agent sees it is for the recipient's owner to say.
 * Nothing goes back from here, so nobody can tell which addresses exist.
 */
export async function receive(desk: Desk, incoming: Incoming): Promise<void> {
  const { team, links, row, hindrance } = desk;
  const id = desk.idFor(incoming.key);
  if (hindrance) throw hindrance;
  if (desk.has(id)) return;
  const sender = outsideShape.shape.sender.safeParse(incoming.sender).data;
  if (incoming.automatic || !sender) return mention(desk, incoming);

  const link = links.find(incoming);
  const earlier = link && team.daemon.messages.at(link.message);
  const thread = earlier?.thread ?? id;
  const { target, text } = route(desk, incoming, earlier);
  const origin: Outside = {
    channel: row.channel,
    sender,
    authenticated: incoming.authenticated,
    invited: links.wroteTo(desk.memberAt(target) ?? "", sender, thread),
    overCap: team.daemon.settings.guards && links.isAtCap("in", sender, thread),
    files: [],
  };
  const takesFiles = welcomes(team, origin) || links.receivedInLastHour() < STRANGERS_FILES_UNTIL;
  const { body, files } = await contentOf(team, { text, files: incoming.files }, takesFiles);
  desk.signal.throwIfAborted();
  if (desk.has(id)) return;
  const content = { id, thread, replyTo: earlier?.id ?? null, summary: summaryOf({ ...incoming, text }), body };
  links.add(desk.pass(target, { ...content, outside: { ...origin, files } }), "in", sender, incoming.thread);
}

/** A `to:` line decides, then the thread, then the channel. What fits nobody goes to the gateway's own member. */
function route(desk: Desk, incoming: Incoming, earlier: Message | undefined): { target: Recipient; text: string } {
  const [line = "", typed] = ADDRESS_LINE.exec(incoming.text) ?? [];
  const named = resolve(desk, typed);
  if (named) return { target: named, text: incoming.text.slice(line.length) };
  const target = (earlier && partyTo(desk, earlier)) ?? resolve(desk, incoming.address);
  return { target: target ?? { kind: "bot", device: desk.team.device, name: "" }, text: incoming.text };
}

function resolve({ team, row }: Desk, address: string | undefined): Recipient | undefined {
  if (!address) return undefined;
  try {
    const { target, session } = resolveAddress(team.roster, address, { session: row.session });
    return target.kind === "all" || channelOf(session?.harness ?? "") ? undefined : target;
  } catch (error) {
    if (error instanceof BrigadeError) return undefined;
    throw error;
  }
}

/** The team's side of an earlier message. A bot's role outlives the session that wrote for it. */
function partyTo(desk: Desk, message: Message): Recipient | undefined {
  const { toKind, toDevice, toName, fromDevice: device, fromSession, fromBot } = message;
  let party: Recipient = { kind: "session", device, name: fromSession };
  if (message.sender === "outside" && toKind !== "all")
    party = { kind: toKind, device: toDevice ?? "", name: toName ?? "" };
  else if (fromBot && desk.team.roster.sessionsMatching(fromSession).every(({ state }) => state === "offline"))
    party = { kind: "bot", device, name: fromBot };
  return desk.memberAt(party) ? party : undefined;
}

/** One line for the owner, and one for a whole flood. The message itself stays with the provider. */
function mention({ team, row }: Desk, incoming: Incoming): void {
  const { notices } = team.daemon;
  const isFlood = notices.all().filter(({ kind }) => kind === "stranger").length >= MAX_NOTICES;
  const what = isFlood ? "" : ` from ${quoted(incoming.sender.slice(0, 254))}, ${quoted(summaryOf(incoming))},`;
  const why = incoming.automatic ? "automatic" : "without a sender to answer";
  notices.raise(team.id, "stranger", `A message${what} came to ${row.account}. It is ${why}, so no agent got it.`);
}
