import { BrigadeError } from "../../core/errors.ts";
import { type Event, type Home, isTeamWide, parseEvent } from "../../core/event.ts";
import { parseJson } from "../../core/json.ts";
import { authenticate, judge } from "../../core/judge.ts";
import { activeDevice } from "../../core/membership.ts";
import { slotContent } from "../../core/presence.ts";
import type { Page } from "../../transport/transport.ts";
import { heedVersion } from "../board/versions.ts";
import { settleDeparture } from "../mail/departed.ts";
import { forwardWaiting } from "../mail/forward.ts";
import { receiveMail, retryParked } from "../mail/receive.ts";
import { adoptBots } from "../session/lifecycle.ts";
import { heedLinked } from "../usage/linked.ts";
import { heedTranscript } from "./partners.ts";
import { repoAccessOf } from "./repo.ts";
import type { Team } from "./team.ts";

/** Checks and stores what the backend hands over. Nothing from it is believed until its signature and place are. */
export async function readPage(team: Team, page: Page): Promise<void> {
  const { transport, log } = team;
  const home = log.membership?.home;
  const appended = new Map<number, Event>();
  for (const text of page.events) {
    if (team.halted || transport !== team.transport) break;
    const event = parseEvent(text);
    if (!event) throw caught(team, "The relay handed over an event that was altered.");
    if (isTeamWide(event)) await extendLog(team, event, appended);
    else if (event.body.kind === "mail" && !team.logOnly && isGenuine(team, event))
      receiveMail(team, event, event.body);
  }
  if (transport !== team.transport) return;
  if (team.row.recordsAt < log.head.position) {
    team.board.fold(appended);
    if (!team.logOnly) retryParked(team);
    if (!team.logOnly && team.isActive && [...appended.values()].some(({ body }) => body.kind === "revoke"))
      adoptBots(team);
  }
  if (!team.halted) for (const { device, online, slot } of page.presence) readPresence(team, device, online, slot);
  if (!team.halted && !team.logOnly) forwardWaiting(team);
  team.email.review();
  team.changes.announce();
  await team.daemon.db.synced();

  if (team.halted) team.close();
  else if (!page.more && transport === team.transport) followMove(team, home);
}

/** An address that the owner gave for the same relay holds until the team next moves. */
function followMove(team: Team, before: Home | undefined): void {
  const home = team.log.membership?.home;
  // A repository's token must never follow an address that the log names.
  if (!home || home.url === team.row.url || repoAccessOf(team)) return;
  const justMoved = before !== undefined && home !== before;
  if (justMoved || home.relay !== team.transport?.backend) team.connect(home.url);
}

/** A relay applies the same rules before it appends, so a team-wide event that fails them shows that it lies. */
async function extendLog(team: Team, event: Event, appended: Map<number, Event>): Promise<void> {
  const { body } = event;
  const secret = body.kind === "key" ? await team.keyring.unwrap(body, team.identities) : undefined;
  if (team.log.has(event)) return team.save({ repeats: team.row.repeats + 1 });
  const rejection = judge(team.log, event);
  if (rejection === "forked") throw forked(team);
  if (rejection === "ahead") throw withheld(team);
  if (rejection)
    throw caught(team, "The relay handed over an event that was altered, or that its author may not write.");
  team.log.append(event);
  appended.set(team.log.head.position, event);
  if (body.kind === "key") team.keyring.add(body, secret);
  if (body.kind === "transcript") heedTranscript(team, event.author, body);
  if (body.kind === "revoke" && team.log.membership?.devices[team.device]) {
    settleDeparture(team, body.member);
    if (team.halted) team.outbox.abandon();
    if (team.halted && event.author !== team.device) team.daemon.notices.raise(team.id, "team", team.halted.message);
  }
}

/** For mail and slots, which also carry what their author had read, and so expose a fork or a log that was cut. */
function isGenuine(team: Team, event: Event): boolean {
  const rejection = authenticate(team.log, event);
  if (rejection === "forked") throw forked(team);
  if (rejection === "ahead") throw withheld(team);
  if (rejection)
    team.alarm(`The ${team.backendNoun} handed over mail or presence that was altered or forged. It was dropped.`);
  return !rejection && event.author !== team.device && !!activeDevice(team.membership, event.author);
}

function readPresence(team: Team, device: string, online: boolean, text: string | undefined): void {
  if (!team.isActive || !activeDevice(team.membership, device)) return;
  if (online && !team.roster.count(device, "online")) team.chaser.restart(device);
  team.roster.setOnline(device, online);
  const event = text === undefined ? undefined : parseEvent(text);
  if (event?.body.kind !== "slot" || event.body.number <= team.roster.count(event.author, "slotNumber")) return;
  if (!isGenuine(team, event)) return;
  const content = parseJson(slotContent, team.keyring.open(event, event.body.content) ?? "");
  if (!content) return;
  team.roster.applySlot(event.author, event.body.number, content);
  if (team.logOnly) return;
  team.receipts.take(event.author, content.receipts);
  const member = team.memberOf(event.author);
  if (member === team.me.principal) heedLinked(team);
  else heedVersion(team, member, content.work.protocol);
  team.board.calls.reviewSoon();
}

function forked(team: Team): BrigadeError {
  team.disagrees("forked");
  return team.forkError;
}

function withheld(team: Team): BrigadeError {
  return caught(
    team,
    `The ${team.backendNoun} withholds part of the team's log: a teammate has read further than it lets us.`,
  );
}

function caught(team: Team, cause: string): BrigadeError {
  team.alarm(cause);
  const wayOut = team.log.membership?.home.repo
    ? "create the team anew in another repository."
    : "run: brigade team move URL";
  return new BrigadeError("unavailable", cause, `If that lasts, have a keeper ${wayOut}`);
}
