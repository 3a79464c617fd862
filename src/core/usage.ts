import { HOUR, MINUTE } from "./time.ts";

/** Claims stop at this share of a cap. */
const WARN_SHARE = 0.8;
/** A vendor may give one reset time a little differently from one response to the next. */
const RESET_DRIFT = 5 * MINUTE;
/** What an owner who skips the question gets. */
export const DEFAULT_CAP = 80;
/** The account of readings that are typed in, unless another is named. */
export const DEFAULT_ACCOUNT = "default";
export const WEEK = "week";

/** One of a vendor's allowances: the weekly one, or a shorter one. */
export interface UsageWindow {
  /** Such as `week` or `5h`. */
  name: string;
  /** Percent. */
  used: number;
  resetsAt: number;
}

/** The vendor's own figures, or why there are none. Nothing is ever estimated. */
export type Figures = { windows: UsageWindow[]; bots?: number } | { failed: string };

export interface Reading {
  account: string;
  at: number;
  figures: Figures;
}

/** Percent of the vendor's allowance. `unset` is an owner who has not been asked yet. */
export type Limits = { overall: number; bot?: number } | "none" | "unset";

export type Allowance =
  | { level: "unlimited" | "unset" }
  | { level: "unread"; reason: string }
  /** `whole` is the headroom once the tightest window has renewed, at `renewsAt`. */
  | { level: "ok" | "warn" | "cap"; headroom: number; whole: number; renewsAt: number };

export function warnLevel(cap: number): number {
  return round(cap * WARN_SHARE);
}

function round(percent: number): number {
  return Math.round(percent * 100) / 100;
}

/** A window says nothing once it has been reset. */
export function currentWindows({ figures }: Reading, now: number): UsageWindow[] {
  return "failed" in figures ? [] : figures.windows.filter((window) => window.resetsAt > now);
}

export function whyUnread(reading: Reading | undefined, now: number): string | undefined {
  if (!reading) return "no reading yet";
  if ("failed" in reading.figures) return reading.figures.failed;
  return currentWindows(reading, now).length > 0 ? undefined : "the last reading is from before the reset";
}

/** It is a share of the week, and lapses with that. No harness reports it, so it lasts while their readings come. */
export function botShareOf(reading: Reading | undefined, now: number): number | undefined {
  if (!reading || "failed" in reading.figures) return undefined;
  const { windows, bots } = reading.figures;
  const week = windows.filter(({ name }) => name === WEEK);
  return (week.length > 0 ? week : windows).some(({ resetsAt }) => resetsAt > now) ? bots : undefined;
}

interface Gauge {
  cap: number;
  used: number;
  renewsAt: number;
}

function gaugesOf(reading: Reading, limits: { overall: number; bot?: number }, now: number): Gauge[] {
  const windows = currentWindows(reading, now);
  const gauges = windows.map(({ used, resetsAt }) => ({ cap: limits.overall, used, renewsAt: resetsAt }));
  const bots = botShareOf(reading, now);
  if (limits.bot === undefined || bots === undefined) return gauges;
  return [...gauges, { cap: limits.bot, used: bots, renewsAt: Math.max(...windows.map(({ resetsAt }) => resetsAt)) }];
}

/**
 * Bots cannot have used more than everything together, so a low overall figure settles their cap too. A share that was
 * typed in for no account in particular stands for all of them.
 */
function lacksBotShare(readings: readonly Reading[], botCap: number | undefined, now: number): boolean {
  const hasShare = (reading: Reading): boolean => botShareOf(reading, now) !== undefined;
  if (botCap === undefined || readings.some((each) => each.account === DEFAULT_ACCOUNT && hasShare(each))) return false;
  const unsettled = readings.filter((reading) => !hasShare(reading)).flatMap((reading) => currentWindows(reading, now));
  return unsettled.some(({ used }) => used >= warnLevel(botCap));
}

/**
 * Where an owner stands against their limits, which cover all their accounts: the tightest decides.
 * Work on a known `account` needs a reading of that one, or one that was typed in.
 */
export function allowanceOf(limits: Limits, readings: readonly Reading[], now: number, account?: string): Allowance {
  if (limits === "none" || limits === "unset") return { level: limits === "none" ? "unlimited" : limits };
  const current = readings.filter((reading) => !whyUnread(reading, now));
  const gauges = current.flatMap((reading) => gaugesOf(reading, limits, now));
  const capped = gauges.filter(({ cap, used }) => used >= cap);
  const warned = gauges.filter(({ cap, used }) => used >= warnLevel(cap));
  if (warned.length === 0) {
    const relevant = readings.filter((each) => !account || [account, DEFAULT_ACCOUNT].includes(each.account));
    if (!relevant.some((reading) => current.includes(reading))) {
      return { level: "unread", reason: whyUnread(relevant[0], now) ?? "" };
    }
    if (lacksBotShare(current, limits.bot, now)) {
      return { level: "unread", reason: "the reading does not give the bots' share" };
    }
  }
  const room = ({ cap, used }: Gauge): number => cap - used;
  const tightest = gauges.reduce((one, other) => (room(other) < room(one) ? other : one));
  const holdingBack = [capped, warned].find((some) => some.length > 0) ?? [tightest];
  return {
    level: capped.length > 0 ? "cap" : warned.length > 0 ? "warn" : "ok",
    headroom: round(Math.max(0, room(tightest))),
    whole: Math.min(limits.overall, limits.bot ?? limits.overall),
    renewsAt: Math.max(...holdingBack.map(({ renewsAt }) => renewsAt)),
  };
}

/**
 * The last reading with one window typed in anew. A reset time such as "in 3d" drifts a little from one reading to the
 * next, so one that is up to an hour early leaves the reset where it was.
 */
export function withWindow(
  last: Reading | undefined,
  typed: UsageWindow,
  bots: number | undefined,
  now: number,
): Figures {
  const current = last ? currentWindows(last, now) : [];
  const known = current.find(({ name }) => name === typed.name)?.resetsAt ?? 0;
  const resetsAt = known - typed.resetsAt < HOUR ? Math.max(known, typed.resetsAt) : typed.resetsAt;
  const others = current.filter(({ name }) => name !== typed.name);
  return { windows: [...others, { ...typed, resetsAt }], bots: bots ?? botShareOf(last, now) };
}

/**
 * The last reading with a session's report added. An idle session reports old figures, and an agent can forge a report.
 * So until a window's reset has passed, its share never falls and its reset never comes nearer.
 */
export function withReport(last: Reading | undefined, reported: readonly UsageWindow[], now: number): UsageWindow[] {
  const windows = new Map(reported.map((window) => [window.name, window]));
  for (const known of last ? currentWindows(last, now) : []) {
    const { used, resetsAt } = windows.get(known.name) ?? known;
    const hasRisen = resetsAt > now && used > known.used;
    windows.set(known.name, hasRisen ? { ...known, used, resetsAt: Math.max(resetsAt, known.resetsAt) } : known);
  }
  return [...windows.values()];
}

/** Whether a report says that the vendor has begun a window anew, well before its time. */
export function isEarlyReset(known: UsageWindow, reported: UsageWindow, now: number): boolean {
  const isEarly = known.resetsAt - now > RESET_DRIFT;
  return isEarly && reported.used < known.used && reported.resetsAt - known.resetsAt > RESET_DRIFT;
}

/** Whether a report says nothing that an earlier window did not. */
export function isEchoOf(earlier: UsageWindow, reported: UsageWindow): boolean {
  return reported.used <= earlier.used && Math.abs(reported.resetsAt - earlier.resetsAt) <= RESET_DRIFT;
}

/** Usage only rises until the reset, so figures that say otherwise could buy an agent room that is not there. */
export function isLower(next: Figures, last: Reading | undefined, now: number): boolean {
  if (!last || "failed" in last.figures || whyUnread(last, now)) return false;
  if ("failed" in next) return true;
  const shrank = ({ name, used, resetsAt }: UsageWindow): boolean => {
    const window = next.windows.find((each) => each.name === name);
    return !window || window.used < used || window.resetsAt < resetsAt;
  };
  return currentWindows(last, now).some(shrank) || (next.bots ?? 0) < (botShareOf(last, now) ?? 0);
}

/** The reading at a task's start may be left out when it follows straight on from one that ended well short of the caps. */
export function mayOmitStartReading(lastEnd: { at: number; headroom: number } | undefined, now: number): boolean {
  return !!lastEnd && now - lastEnd.at < 5 * MINUTE && lastEnd.headroom > 10;
}
