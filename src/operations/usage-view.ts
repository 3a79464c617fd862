import { quoted } from "../core/quote.ts";
import { timestamp } from "../core/time.ts";
import { botShareOf, currentWindows, warnLevel, whyUnread } from "../core/usage.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { linkedReadings } from "../daemon/usage/linked.ts";
import type { Call } from "./call.ts";

export interface UsageView {
  /** `ok`, `warn`, `cap`, `unread`, `unlimited` or `unset`. */
  level: string;
  headroom: number | null;
  not_read: string | null;
  limits: { overall: number; bot: number | null; warn_level: number } | null;
  readings: {
    account: string;
    /** The owner's other machine that took it, or null for this one. */
    machine: string | null;
    read_at: string;
    not_read: string | null;
    bots: number | null;
    windows: { name: string; used: number; resets_at: string }[];
  }[];
}

export function usageView(daemon: Daemon): UsageView {
  const { usage } = daemon;
  const { limits } = usage;
  const allowance = usage.allowance();
  const now = Date.now();
  const own = usage.readings.map((reading) => ({ ...reading, machine: null }));
  return {
    level: allowance.level,
    headroom: "headroom" in allowance ? allowance.headroom : null,
    not_read: "reason" in allowance ? allowance.reason : null,
    limits:
      typeof limits === "string"
        ? null
        : { overall: limits.overall, bot: limits.bot ?? null, warn_level: warnLevel(limits.overall) },
    readings: [...own, ...linkedReadings(daemon)].map((reading) => ({
      account: reading.account,
      machine: reading.machine,
      read_at: timestamp(reading.at),
      not_read: whyUnread(reading, now) ?? null,
      bots: botShareOf(reading, now) ?? null,
      windows: currentWindows(reading, now).map(({ name, used, resetsAt }) => ({
        name,
        used,
        resets_at: timestamp(resetsAt),
      })),
    })),
  };
}

function readingText({ account, machine, read_at, not_read, bots, windows }: UsageView["readings"][number]): string {
  const shares = windows.map(({ name, used, resets_at }) => `${name} ${used}% until ${resets_at}`);
  if (bots !== null) shares.push(`bots ${bots}%`);
  const figures = not_read ? `not read (${not_read})` : shares.join(", ");
  return `${account}: ${figures}; read at ${read_at}${machine ? ` on ${quoted(machine)}` : ""}`;
}

export function usageText({ level, headroom, not_read, limits, readings }: UsageView): string {
  const states: Record<string, string> = {
    unset: "No limit is set yet. The owner runs: brigade limits set --overall PCT",
    unlimited: "The owner has chosen no limits.",
    unread: `Usage: not read (${not_read}).`,
    ok: `Headroom: ${headroom}%.`,
    warn: `Headroom: ${headroom}%. That is past the warn level: no new claims.`,
    cap: "Usage is at the cap: shared work is paused.",
  };
  const caps =
    limits &&
    `Cap: ${limits.overall}% overall${limits.bot === null ? "" : `, ${limits.bot}% for bots`}. Claims stop at ${limits.warn_level}% overall.`;
  return [states[level], caps, ...readings.map(readingText)].filter(Boolean).join("\n");
}

/** So that the team has heard of the new headroom, and of an offer or a pause, when the command returns. */
export async function published({ daemon }: Call): Promise<UsageView> {
  await Promise.all(daemon.teams.all().map((team) => team.settle()));
  return usageView(daemon);
}
