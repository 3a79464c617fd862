import { BrigadeError } from "./errors.ts";
import { channelOf } from "./gateway.ts";
import type { Target } from "./mail.ts";
import { activeMembers, devicesOf, type Member, type Membership, memberCalled, openInvites } from "./membership.ts";
import { ROUTING_BOT, shortSession } from "./names.ts";
import type { RosterEntry } from "./presence.ts";
import { quoted } from "./quote.ts";

const MAX_CANDIDATES = 8;
const SESSION_ID = /^s_[0-9a-z]{6,16}$/i;

export interface Bot {
  principal: string;
  name: string;
  device: string;
}

/** Who can be written to in one team. */
export interface Directory {
  membership: Membership;
  bots(): Bot[];
  /** They are in none of the lists of sessions. */
  gateways(): RosterEntry[];
  /** The sessions whose id starts with `text`, or whose name is `text` but for the case of its ASCII letters. */
  sessionsMatching(text: string): RosterEntry[];
  liveSessions(): RosterEntry[];
  allSessions(): RosterEntry[];
}

/** Who is writing, and to which message. A reply settles an address that fits several sessions. */
export interface Writer {
  session: string;
  replyingTo?: { device: string; session: string };
}

export interface Addressee {
  target: Target;
  /** Missing for mail to everyone. */
  principal?: string;
  /** The session that would get it now, as far as the roster knows. */
  session?: RosterEntry;
}

/** Gateways, handles and bots are verified, so they win over ids, and ids over the names that sessions give themselves. */
export function resolveAddress(directory: Directory, typed: string, writer: Writer): Addressee {
  const address = typed.trim();
  const lower = address.toLowerCase().replace(/^@/, "");
  if (lower === "all") return { target: { kind: "all" } };
  const gateway = gatewayAt(directory, lower);
  if (gateway) return toSession(gateway);
  const [first = "", ...rest] = lower.split("/");
  const member = memberCalled(directory.membership, first);
  if (!member) requireNotAbsent(directory.membership, first);
  if (member && rest.length === 0) return toBot(directory, member, ROUTING_BOT, writer);
  const bot =
    member && directory.bots().find((bot) => bot.principal === member.principal && bot.name === rest.join("/"));
  if (bot) return toBot(directory, member, bot.name, writer, bot.device);

  // Behind a member's handle only that member's sessions count, whatever another's session calls itself.
  const text = member ? address.slice(address.indexOf("/") + 1) : address;
  const found = sessionsCalled(directory, text).filter((entry) => !member || entry.principal === member.principal);
  const candidates = found.length > 1 ? narrow(found, text, writer) : found;
  const [session] = candidates;
  if (!session) throw unknown(directory, address);
  if (candidates.length > 1) throw ambiguous(directory, address, candidates, writer);
  return toSession(session);
}

/** A gateway's name is never a session's, even while the team has no such gateway. */
function gatewayAt(directory: Directory, address: string): RosterEntry | undefined {
  const channel = channelOf(address);
  const id = address.slice(address.indexOf("/") + 1);
  if (!channel && !SESSION_ID.test(id)) return undefined;
  const gateway = directory.gateways().find((entry) => (channel ? entry.harness === address : entry.id.startsWith(id)));
  if (gateway || !channel) return gateway;
  throw new BrigadeError("not_found", `This team has no ${channel} gateway.`, "See: brigade gateway list");
}

function toSession(session: RosterEntry): Addressee {
  return {
    target: { kind: "session", device: session.device, name: session.id },
    principal: session.principal,
    session,
  };
}

/** Mail for someone who is yet to join, or has gone, must not reach a session that took their handle as its name. */
function requireNotAbsent(membership: Membership, handle: string): void {
  const isInvited = openInvites(membership).some((invite) => invite.handle === handle);
  if (!isInvited && !Object.values(membership.members).some((member) => member.handle === handle)) return;
  const message = `${handle} ${isInvited ? "is invited, but has not joined yet" : "is no longer in the team"}.`;
  throw new BrigadeError("not_found", message, "Nothing was sent. See: brigade team members");
}

/** Names compare without letter case, and however their accents are encoded: macOS takes a folder's name apart. */
function caseless(name: string): string {
  return name.toLowerCase().toUpperCase().normalize();
}

function sessionsCalled(directory: Directory, text: string): RosterEntry[] {
  if (/^[ -~]*$/.test(text)) return directory.sessionsMatching(text);
  const wanted = caseless(text);
  return directory.allSessions().filter(({ name }) => caseless(name) === wanted);
}

/** The session that is being answered wins. A name that a live session has means no offline one. */
function narrow(found: RosterEntry[], text: string, { replyingTo }: Writer): RosterEntry[] {
  const asker = found.filter((entry) => entry.id === replyingTo?.session && entry.device === replyingTo.device);
  if (asker.length > 0) return asker;
  const live = found.filter((entry) => entry.state !== "offline");
  return live.length > 0 && !SESSION_ID.test(text) ? live : found;
}

/** The live sessions that may take a role's mail: those on a named bot's own device, if any. All can be the routing bot. */
export function holdersOf(directory: Directory, principal: string, role: string): RosterEntry[] {
  const own = directory.liveSessions().filter((entry) => entry.principal === principal);
  if (role === ROUTING_BOT) return own;
  const home = directory.bots().find((bot) => bot.principal === principal && bot.name === role)?.device;
  const inRole = own.filter(({ bot }) => bot === role);
  const atHome = inRole.filter(({ device }) => device === home);
  return atHome.length > 0 ? atHome : inRole;
}

function toBot(directory: Directory, { principal }: Member, name: string, writer: Writer, home?: string): Addressee {
  const holders = holdersOf(directory, principal, name).filter((entry) => entry.id !== writer.session);
  const session = bestHolder(holders, writer.replyingTo?.session);
  const device = session?.device ?? home ?? lastUsedDevice(directory, principal);
  return { target: { kind: "bot", device, name }, principal, session };
}

/** Where a member with no live session is most likely to start the next. */
function lastUsedDevice(directory: Directory, principal: string): string {
  const devices = devicesOf(directory.membership, principal);
  const sessions = devices.length > 1 ? directory.allSessions().filter((entry) => entry.principal === principal) : [];
  return sessions.sort((a, b) => b.activeAt - a.activeAt)[0]?.device ?? devices[0]?.id ?? "";
}

/** Of the live sessions in a role: the one in this conversation, else the one that will see the mail soonest. */
export function bestHolder<Session extends Pick<RosterEntry, "id" | "bot" | "state" | "wakeable" | "activeAt">>(
  holders: readonly Session[],
  preferred: string | undefined,
): Session | undefined {
  const rank = ({ id, wakeable, bot, state }: Session): number =>
    (id === preferred ? 8 : 0) + (wakeable ? 4 : 0) + (bot ? 0 : 2) + (state === "idle" ? 1 : 0);
  return holders.toSorted((a, b) => rank(b) - rank(a) || b.activeAt - a.activeAt)[0];
}

/** The shortest address of a session that no other in `rivals` answers to. */
export function addressOf(session: RosterEntry, rivals: readonly RosterEntry[]): string {
  const others = rivals.filter((other) => other.id !== session.id || other.device !== session.device);
  if (!others.some((other) => shortSession(other.id) === shortSession(session.id))) return shortSession(session.id);
  return others.some((other) => other.id === session.id) ? `${session.handle}/${session.id}` : session.id;
}

function shortestAddress(directory: Directory, session: RosterEntry): string {
  return addressOf(session, directory.sessionsMatching(shortSession(session.id)));
}

function ambiguous(directory: Directory, address: string, candidates: RosterEntry[], writer: Writer): BrigadeError {
  const listed = candidates
    .slice(0, MAX_CANDIDATES)
    .map(
      (entry) =>
        `${shortestAddress(directory, entry)} (${entry.handle}, ${entry.id === writer.session ? "you" : entry.state})`,
    );
  const message = `${quoted(address)} fits ${candidates.length} sessions: ${listed.join(", ")}.`;
  return new BrigadeError("conflict", message, "Nothing was sent. Use one of these addresses.");
}

function unknown(directory: Directory, address: string): BrigadeError {
  const { membership } = directory;
  const live = directory.liveSessions();
  const known = [
    ...activeMembers(membership).map(({ handle }) => ({ name: handle, label: handle })),
    ...directory
      .bots()
      .map(({ principal, name }) => ({ name, label: `${membership.members[principal]?.handle}/${name}` })),
    ...live.map((entry) => ({
      name: entry.name,
      label: `${shortestAddress(directory, entry)} (${quoted(entry.name)})`,
    })),
  ];
  const wanted = address.slice(address.lastIndexOf("/") + 1);
  const near = known.filter(({ name }) => isNear(caseless(name), caseless(wanted)));
  const labels = (near.length > 0 ? near : known).slice(0, MAX_CANDIDATES).map(({ label }) => label);
  const offer = near.length > 0 ? `Did you mean ${labels.join(" or ")}?` : `This team has ${labels.join(", ")}.`;
  return new BrigadeError(
    "not_found",
    `No session or bot is called ${quoted(address)}. ${offer}`,
    "See: brigade sessions",
  );
}

/** Whether two words are the same but for a short stretch, as after a typing slip. */
function isNear(one: string, other: string): boolean {
  const shorter = Math.min(one.length, other.length);
  let same = 0;
  while (same < shorter && one[same] === other[same]) same++;
  for (let back = 1; same < shorter && one.at(-back) === other.at(-back); back++) same++;
  return same >= 2 && (same === shorter || Math.max(one.length, other.length) - same <= 2);
}
