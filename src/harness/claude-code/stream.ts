/** With `--output-format stream-json`, a headless run prints its subscription's usage among its other events. */
import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import { SECOND } from "../../core/time.ts";
import type { UsageWindow } from "../../core/usage.ts";
import type { RunReport } from "../harness.ts";

const WINDOW_NAMES = new Map([
  ["five_hour", "5h"],
  ["seven_day", "week"],
]);

/** `utilization` is a fraction. */
const window = z.object({ utilization: z.number().min(0).optional(), resetsAt: z.number().optional() });
/** Its own figures are for the window that is nearest to its limit, and may come only from a warning on. */
const limitInfo = window.extend({
  rateLimitType: z.string().optional(),
  unifiedWindows: z.record(z.string(), window).optional(),
});
const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("rate_limit_event"), rate_limit_info: limitInfo }),
  z.object({ type: z.literal("result"), result: z.string().optional() }),
]);

/** The command decides, not the output: plain output is a model's text, which could pose as events. */
export function readRun(command: string, output: () => string): RunReport | undefined {
  if (!/--output-format[= ]+["']?stream-json/.test(command)) return undefined;
  const events = output()
    .split("\n")
    .flatMap((line) => parseJson(event, line) ?? []);
  if (events.length === 0) return undefined;
  const end = events.findLast((each) => each.type === "result");
  const reported = events.flatMap((each) => (each.type === "result" ? [] : windowsOf(each.rate_limit_info)));
  const windows = [...new Map(reported.map((each) => [each.name, each])).values()];
  return {
    result: end?.result ?? "",
    figures: windows.length > 0 ? { windows } : undefined,
  };
}

function windowsOf(info: z.infer<typeof limitInfo>): UsageWindow[] {
  const given = { [info.rateLimitType ?? ""]: info, ...info.unifiedWindows };
  return Object.entries(given).flatMap(([type, { utilization, resetsAt }]) => {
    const name = WINDOW_NAMES.get(type);
    if (!name || utilization === undefined || resetsAt === undefined) return [];
    return [{ name, used: Math.round(utilization * 10_000) / 100, resetsAt: resetsAt * SECOND }];
  });
}
