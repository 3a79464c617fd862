import { z } from "zod";
import { limitsAction } from "../core/linked-usage.ts";
import { quoted } from "../core/quote.ts";
import { DEFAULT_CAP, type Limits } from "../core/usage.ts";
import { linkedMachines } from "../daemon/usage/linked.ts";
import { SETUP_ACTION } from "../daemon/usage/owner.ts";
import { harnessCalled } from "../harness/list.ts";
import type { Call } from "./call.ts";
import { flag, option, percentage } from "./fields.ts";
import { operation } from "./operation.ts";
import { published, usageText } from "./usage-view.ts";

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
    return [usageText(result), gap, others].filter(Boolean).join("\n");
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
  text: usageText,
});

function takeDefault({ daemon: { usage } }: Call): void {
  if (usage.limits === "unset") usage.setLimits({ overall: DEFAULT_CAP });
}

export const limitOperations = [setLimits, defaultLimits];
