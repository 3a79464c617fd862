import { z } from "zod";
import { instant } from "./names.ts";
import { type Limits, type Reading, type UsageWindow, WEEK } from "./usage.ts";

export const MAX_ACCOUNTS = 20;
export const MAX_CHOICES = 10;
const MAX_WINDOWS = 20;

const cap = z.number().positive().max(100);
const name = z.string().regex(/^[a-z0-9][a-z0-9-]{0,31}$/);
const share = z.number().min(0);

const sharedWindow = z.object({ name, used: share, resetsAt: instant });
const sharedReading = z.object({
  account: name,
  at: instant,
  figures: z.object({
    windows: z.array(sharedWindow).max(MAX_WINDOWS),
    bots: share.optional(),
  }),
});

/** What a machine tells its owner's other machines. Nobody else's daemon acts on it. */
export const linkedUsage = z.object({
  limits: z.union([z.object({ overall: cap, bot: cap.optional() }), z.enum(["none", "unset"])]),
  /** Names the owner's choices that led to these limits. A machine heeds each once, so an echo undoes no later one. */
  choices: z.array(z.string().max(32)).max(MAX_CHOICES),
  /** Only those that this machine took itself. */
  readings: z.array(sharedReading).max(2 * MAX_ACCOUNTS),
  /** When the vendor last turned this machine down for its own limit. */
  refusedAt: instant.optional(),
});
export type LinkedUsage = z.infer<typeof linkedUsage>;

/** Of more windows than fit, the week and the fullest go, since those decide. A failed reading does not. */
export function toShare({ figures, ...reading }: Reading): LinkedUsage["readings"] {
  if ("failed" in figures) return [];
  const weight = ({ name, used }: UsageWindow): number => (name === WEEK ? Number.MAX_VALUE : used);
  const valid = figures.windows.filter((window) => sharedWindow.safeParse(window).success);
  const kept = valid.toSorted((one, other) => weight(other) - weight(one)).slice(0, MAX_WINDOWS);
  return [{ ...reading, figures: { ...figures, windows: valid.filter((window) => kept.includes(window)) } }];
}

/** The lower of each cap. Having no limits takes the owner's word on each machine, so `none` never replaces `unset`. */
export function tightened(own: Limits, other: Limits): Limits {
  if (typeof other === "string") return own;
  if (typeof own === "string") return other;
  const bots = [own.bot, other.bot].filter((bot) => bot !== undefined);
  return { overall: Math.min(own.overall, other.overall), bot: bots.length > 0 ? Math.min(...bots) : undefined };
}

export function areSameLimits(one: Limits, other: Limits): boolean {
  if (typeof one === "string" || typeof other === "string") return one === other;
  return one.overall === other.overall && one.bot === other.bot;
}

/** The words of the card that sets these limits. */
export function limitsAction(limits: Limits): string {
  if (typeof limits === "string") return "Remove all usage limits";
  return `Cap usage at ${limits.overall}% overall${limits.bot ? ` and ${limits.bot}% for bots` : ""}`;
}
