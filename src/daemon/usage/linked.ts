/** The owner's other machines: the devices of this member in each team. Their slots carry limits and readings. */
import type { WorkStatus } from "../../core/board/records.ts";
import { areSameLimits, type LinkedUsage, limitsAction, tightened } from "../../core/linked-usage.ts";
import { devicesOf } from "../../core/membership.ts";
import { quoted } from "../../core/quote.ts";
import { HOUR } from "../../core/time.ts";
import type { Reading, UsageWindow } from "../../core/usage.ts";
import { digest } from "../../crypto/hash.ts";
import type { Daemon } from "../daemon.ts";
import type { Team } from "../team/team.ts";
import { keepWithinLimits } from "./duties.ts";

/** An older refusal says little about the allowance now. */
const REFUSAL_COUNTS_FOR = HOUR;
const ASKED_BY = "brigade, because you chose that on your machine";

interface LinkedMachine {
  team: Team;
  device: string;
  name: string;
  isOnline: boolean;
  work: WorkStatus;
}

interface LinkedFigure {
  machine: LinkedMachine;
  account: string;
  window: UsageWindow;
}

/** Those that have published a slot. */
function linkedIn(team: Team): LinkedMachine[] {
  if (!team.isActive || team.row.personal) return [];
  const sql = "SELECT machine, online, work FROM devices WHERE team = ? AND id = ? AND work IS NOT NULL";
  return otherDevices(team).flatMap((device) => {
    const row = team.daemon.db.get<{ machine: string; online: number; work: string }>(sql, team.id, device);
    return row ? [{ team, device, name: row.machine, isOnline: !!row.online, work: JSON.parse(row.work) }] : [];
  });
}

function otherDevices({ membership, me, device }: Team): string[] {
  return devicesOf(membership, me.principal).flatMap(({ id }) => (id === device ? [] : [id]));
}

export function linkedMachines(daemon: Daemon): LinkedMachine[] {
  return daemon.teams.all().flatMap(linkedIn);
}

/** For this device's slot. The whole team can read that, so it holds readings only where a machine needs them. */
export function usageForLinked(team: Team): LinkedUsage {
  const { usage } = team.daemon;
  const readings = otherDevices(team).length > 0 ? usage.storedReadings() : [];
  return { limits: usage.limits, choices: usage.choices, readings, refusedAt: usage.refusedAt };
}

/** They stand beside this machine's own and replace none, so the highest figure decides. */
export function linkedReadings(daemon: Daemon): (Reading & { machine: string })[] {
  const readings = linkedMachines(daemon).flatMap((machine) =>
    (machine.work.usage?.readings ?? []).map(({ account, at, figures }) => {
      const counts = (window: UsageWindow): boolean =>
        machine.team.board.marks.get(overruledKey(machine, account, window)) !== JSON.stringify(window);
      return { account, at, figures: { ...figures, windows: figures.windows.filter(counts) }, machine: machine.name };
    }),
  );
  // A machine that is linked in two teams says the same in both.
  const distinct = new Map(readings.map((reading) => [JSON.stringify(reading), reading]));
  return [...distinct.values()].filter(({ figures }) => figures.windows.length > 0);
}

/** The other machines' figures for the same window that are above one that is typed in here. */
export function higherOnLinked(daemon: Daemon, account: string, typed: Omit<UsageWindow, "resetsAt">): LinkedFigure[] {
  return linkedMachines(daemon).flatMap((machine) => {
    const reading = machine.work.usage?.readings.find((each) => each.account === account);
    const window = reading?.figures.windows.find(({ name, used }) => name === typed.name && used > typed.used);
    return window ? [{ machine, account, window }] : [];
  });
}

/** On the owner's word it stops counting here, until it changes. */
export function overrule({ machine, account, window }: LinkedFigure): void {
  machine.team.board.marks.set(overruledKey(machine, account, window), JSON.stringify(window));
}

function overruledKey({ device }: LinkedMachine, account: string, { name }: UsageWindow): string {
  return `overruled ${device} ${account} ${name}`;
}

/** Acts on what the owner's other machines in a team have published. Running it again does nothing twice. */
export function heedLinked(team: Team): void {
  const { board, daemon } = team;
  for (const machine of linkedIn(team)) {
    const { usage } = machine.work;
    if (!usage) tellOfOlder(machine);
    else if (board.marks.once(`usage of ${machine.device}`, digest(usage))) {
      heedLimits(machine, usage);
      heedRefusal(machine, usage);
      daemon.usage.changed();
    }
  }
}

/** A lower cap holds at once. Anything looser is a card, so no other machine can open this one's allowance. */
function heedLimits({ team, name }: LinkedMachine, { limits: theirs, choices }: LinkedUsage): void {
  const { usage, notices, cards } = team.daemon;
  if (theirs === "unset" || !usage.noteChoices(choices)) return;
  dropLimitCards(team.daemon);
  const limits = tightened(usage.limits, theirs);
  if (!areSameLimits(limits, usage.limits)) {
    usage.adoptLimits(limits, choices);
    notices.raise(team.id, "team", `Your choice on ${quoted(name)} now holds here too: ${limitsAction(limits)}.`);
  }
  if (areSameLimits(limits, theirs)) return;
  const question = { operation: "limits set", input: theirs === "none" ? { none: true } : theirs };
  cards.raise({ ...question, action: limitsAction(theirs), team: team.id, askedBy: `${ASKED_BY} ${quoted(name)}` });
}

/** That machine pauses the team that it shares with this one. The other teams here are this machine's to pause. */
function heedRefusal({ team, device }: LinkedMachine, { refusedAt = 0 }: LinkedUsage): void {
  const { usage, teams } = team.daemon;
  if (usage.limits === "unset" || Date.now() - refusedAt > REFUSAL_COUNTS_FOR) return;
  if (!team.board.marks.once(`refusal of ${device}`, String(refusedAt))) return;
  for (const other of teams.all()) if (other !== team) keepWithinLimits(other, true);
}

/** A later choice, made anywhere, takes the place of one that waits for approval here. */
export function dropLimitCards({ cards }: Daemon): void {
  for (const card of cards.open()) if (card.askedBy.startsWith(ASKED_BY)) cards.close(card, "dropped", "");
}

function tellOfOlder({ team, device, name }: LinkedMachine): void {
  const { usage, notices } = team.daemon;
  if (typeof usage.limits === "string" || !team.board.marks.once(`older ${device}`, limitsAction(usage.limits))) return;
  const cause = `Your machine ${quoted(name)} has not shown that it follows the limits set here.`;
  notices.raise(team.id, "team", `${cause} Update Brigade there, or set the limits there too.`);
}
