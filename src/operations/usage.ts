import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { limitsAction, MAX_ACCOUNTS } from "../core/linked-usage.ts";
import { line } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { DAY, timestamp } from "../core/time.ts";
import {
  currentWindows,
  DEFAULT_ACCOUNT,
  DEFAULT_CAP,
  type Figures,
  isLower,
  type Limits,
  warnLevel,
  whyUnread,
  withWindow,
} from "../core/usage.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { linkedMachines, linkedReadings, overruleLinked } from "../daemon/usage/linked.ts";
import { SETUP_ACTION } from "../daemon/usage/owner.ts";
import { harnessCalled } from "../harness/list.ts";
import type { Call } from "./call.ts";
import { flag, option, percentage, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { futureMoment } from "./task-fields.ts";

const LONGEST_WINDOW = 62 * DAY;
const WEEK = "week";
const label = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9-]{0,31}$/, 'A name is 1 to 32 of a-z, 0-9 and "-".');

interface UsageView {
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

function view(daemon: Daemon): UsageView {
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
      bots: ("bots" in reading.figures ? reading.figures.bots : undefined) ?? null,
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

function text({ level, headroom, not_read, limits, readings }: UsageView): string {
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
async function published({ daemon }: Call): Promise<UsageView> {
  await Promise.all(daemon.teams.all().map((team) => team.settle()));
  return view(daemon);
}

const show = operation({
  name: "usage",
  summary: "Show the usage readings, the limits and the headroom",
  access: "routine",
  input: z.object({}),
  run: (_, { daemon }) => view(daemon),
  text,
});

const reading = z.object({
  overall: option(percentage, "pct", "the share of the allowance that is used"),
  bot: option(percentage, "pct", "the share that bots used"),
  resetsAt: option(word, "time", "when the allowance renews, such as `in 3d` or `2027-01-09 14:00`"),
  window: option(label, "name", "which allowance, if not the weekly one, such as 5h"),
  account: option(label, "name", "which account, if you have several"),
  failed: option(line("The reason", 200), "reason", "record that the figures could not be read"),
});

function figuresOf(
  call: Call,
  { overall, bot, resetsAt, window = WEEK, account = DEFAULT_ACCOUNT, failed }: z.output<typeof reading>,
): Figures {
  if (failed) return { failed };
  if (overall === undefined || !resetsAt)
    throw new BrigadeError("usage", "A reading needs --overall and --resets-at.", "See: brigade usage record --help");
  const at = futureMoment(call, resetsAt, "The reset time");
  if (at > Date.now() + LONGEST_WINDOW)
    throw new BrigadeError(
      "invalid_input",
      `The reset time ${quoted(resetsAt)} is more than two months away.`,
      "Check its date.",
    );
  const last = call.daemon.usage.latest(account);
  const known = last && currentWindows(last, Date.now()).find(({ name }) => name === window);
  // A figure that has risen must count at once. Only bringing the reset forward would need the owner, so that stays.
  const keepsReset = known && overall > known.used && !call.caller.isOwner && !call.card;
  const typed = { name: window, used: overall, resetsAt: keepsReset ? Math.max(at, known.resetsAt) : at };
  return withWindow(last, typed, bot, Date.now());
}

const record = operation({
  name: "usage record",
  summary: "Enter what the vendor's usage page shows. An agent cannot lower a figure before its reset",
  access: "routine",
  input: reading,
  run(input, call) {
    const { usage } = call.daemon;
    const account = input.account ?? DEFAULT_ACCOUNT;
    const figures = figuresOf(call, input);
    const isFirstOfAccount = !usage.latest(account) && usage.readings.length >= MAX_ACCOUNTS;
    if (isFirstOfAccount)
      throw new BrigadeError("conflict", `There are ${MAX_ACCOUNTS} accounts already.`, "See: brigade usage");
    if (isLower(figures, usage.latest(account), Date.now())) {
      const bots = input.bot === undefined ? "" : `, ${input.bot}% for bots`;
      const given = input.failed
        ? "not read"
        : `${input.overall}% overall${bots}, until ${quoted(input.resetsAt ?? "")}`;
      call.needsOwner(`Record less usage or an earlier reset for the account ${account}: ${given}`);
    }
    if (input.overall !== undefined && (call.caller.isOwner || call.card))
      overruleLinked(call.daemon, account, { name: input.window ?? WEEK, used: input.overall });
    usage.record(account, figures);
    return published(call);
  },
  text,
});

const cap = percentage.refine((share) => share > 0, "A cap is above 0. To stop shared work, use `brigade pause`.");

function limitsOf({ overall, bot }: { overall?: number; bot?: number }): Limits {
  return overall ? { overall, bot } : "none";
}

const setLimits = operation({
  name: "limits set",
  summary: "Cap how much of your allowance shared work may use, in all your teams",
  input: z
    .object({
      overall: option(cap, "pct", "the cap on all usage"),
      bot: option(cap, "pct", "the cap on what bots use"),
      none: flag("have no limits"),
    })
    .refine(({ overall, bot, none }) => (none ? !overall && !bot : !!overall), "Give --overall, or --none alone."),
  describe: (input) => limitsAction(limitsOf(input)),
  async run(input, call) {
    call.daemon.usage.setLimits(limitsOf(input));
    const inUse = new Set(call.daemon.sessions.live().map(({ harness }) => harness));
    const silent = [...inUse]
      .filter((id) => !harnessCalled(id)?.usageSource)
      .map((id) => harnessCalled(id)?.title ?? id);
    return {
      ...(await published(call)),
      harnesses_without_readings: input.overall ? silent : [],
      linked_machines: [...new Set(linkedMachines(call.daemon).map(({ name }) => name))],
    };
  },
  text(result) {
    const { harnesses_without_readings: silent, linked_machines: linked, level } = result;
    const how = "brigade usage record --overall PCT --resets-at TIME";
    const gap =
      silent.length > 0
        ? `No reading comes from: ${silent.join(", ")}. Enter theirs with: ${how}`
        : level === "unread" && `Until a harness gives a reading, enter one with: ${how}`;
    const others =
      linked.length > 0 &&
      `On ${linked.map(quoted).join(", ")}, a lower cap holds once this arrives. A looser one waits there as a card.`;
    return [text(result), gap, others].filter(Boolean).join("\n");
  },
});

/** What the set-up card runs. Skipping the question takes the same safe default as approving it. */
const defaultLimits = operation({
  name: "limits default",
  summary: "Take the default cap, unless a limit has been chosen",
  hidden: true,
  input: z.object({}),
  describe: () => SETUP_ACTION,
  run(_, call) {
    takeDefault(call);
    return published(call);
  },
  declined: (_, call) => takeDefault(call),
  text,
});

function takeDefault({ daemon: { usage } }: Call): void {
  if (usage.limits === "unset") usage.setLimits({ overall: DEFAULT_CAP });
}

export const usageOperations = [show, record, setLimits, defaultLimits];
