import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { MAX_ACCOUNTS } from "../core/linked-usage.ts";
import { line } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { DAY } from "../core/time.ts";
import { currentWindows, DEFAULT_ACCOUNT, type Figures, isLower, WEEK, withWindow } from "../core/usage.ts";
import { commandOf } from "../daemon/bots/commands.ts";
import { recordInRun } from "../daemon/bots/readings.ts";
import { earlyResetAction, TAKE_RESET, takeEarlyReset } from "../daemon/usage/early-reset.ts";
import { higherOnLinked, overrule } from "../daemon/usage/linked.ts";
import type { Call } from "./call.ts";
import { option, percentage, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { futureMoment } from "./task-fields.ts";
import { published, usageText, usageView } from "./usage-view.ts";

const LONGEST_WINDOW = 62 * DAY;
const label = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9-]{0,31}$/, 'A name is 1 to 32 of a-z, 0-9 and "-".');

const show = operation({
  name: "usage",
  summary: "Show the usage readings, the limits and the headroom",
  access: "routine",
  input: z.object({}),
  run: (_, { daemon }) => usageView(daemon),
  text: usageText,
});

const reading = z.object({
  overall: option(percentage, "pct", "the share of the allowance that is used"),
  bot: option(percentage, "pct", "the share that bots used"),
  resetsAt: option(word, "time", "when the allowance renews, such as `in 3d` or `2027-01-09 14:00`"),
  window: option(label, "name", "which allowance, if not the weekly one, such as 5h"),
  account: option(label, "name", "which account, if you have several"),
  failed: option(line("The reason", 200), "reason", "record that the figures could not be read"),
});
type Typed = z.output<typeof reading>;

function figuresOf(
  call: Call,
  { overall, bot, resetsAt, window = WEEK, account = DEFAULT_ACCOUNT, failed }: Typed,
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
  const last = call.daemon.usage.lastRead(account);
  const known = last && currentWindows(last, Date.now()).find(({ name }) => name === window);
  // A figure that has risen must count at once. Only bringing the reset forward would need the owner, so that stays.
  const keepsReset = known && overall > known.used && !call.caller.isOwner && !call.card;
  const typed = { name: window, used: overall, resetsAt: keepsReset ? Math.max(at, known.resetsAt) : at };
  return withWindow(last, typed, bot, Date.now());
}

function loweringAction(account: string, { overall, bot, resetsAt = "", window, failed }: Typed): string {
  const share = window ? `${overall}% of the ${window} allowance` : `${overall}% overall`;
  const bots = bot === undefined ? "" : `, ${bot}% for bots`;
  const given = failed ? "not read" : `${share}${bots}, until ${quoted(resetsAt)}`;
  return `Record less usage or an earlier reset for the account ${account}: ${given}`;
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
    const isOwnersWord = call.caller.isOwner || !!call.card;
    const typed = input.overall === undefined ? undefined : { name: input.window ?? WEEK, used: input.overall };
    const overruled = typed && isOwnersWord ? higherOnLinked(call.daemon, account, typed) : [];
    const last = input.failed ? usage.latest(account) : usage.lastRead(account);
    if (overruled.length > 0 || isLower(figures, last, Date.now())) call.needsOwner(loweringAction(account, input));
    for (const figure of overruled) overrule(figure);
    const { session } = call.caller;
    if (session && commandOf(call.daemon.db, session.id)?.work) recordInRun(call.daemon, session, account, figures);
    else usage.record(account, figures);
    return published(call);
  },
  text: usageText,
});

const usageWindow = z.object({ name: z.string(), used: z.number(), resetsAt: z.number() });

/** What the card about an early reset runs. */
const earlyReset = operation({
  name: TAKE_RESET,
  summary: "Accept a session's report that an allowance was reset before its time",
  hidden: true,
  access: "in-person",
  input: z.object({ account: z.string(), from: usageWindow, to: usageWindow }),
  run(input, call) {
    call.needsOwner(earlyResetAction(input));
    takeEarlyReset(call.daemon, input);
    return published(call);
  },
  text: usageText,
});

export const usageOperations = [show, record, earlyReset];
