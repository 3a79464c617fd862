/** Claude Code tells its subscription's usage to the status line's command, and to no hook. */
import { z } from "zod";
import { SECOND } from "../../core/time.ts";
import type { UsageWindow } from "../../core/usage.ts";
import type { HookEvent } from "../harness.ts";
import type { Entry, Json } from "../installation.ts";

const limit = z.object({ used_percentage: z.number().min(0), resets_at: z.number() }).nullish();
const statusInput = z.object({
  session_id: z.string(),
  cwd: z.string(),
  rate_limits: z.object({ five_hour: limit, seven_day: limit }),
});

export function readStatusLine(payload: unknown): HookEvent | undefined {
  const input = statusInput.safeParse(payload).data;
  if (!input) return undefined;
  const windows = [...windowOf("5h", input.rate_limits.five_hour), ...windowOf("week", input.rate_limits.seven_day)];
  if (windows.length === 0) return undefined;
  return {
    nativeId: input.session_id,
    cwd: input.cwd,
    // A reading is the account's, and registers no session.
    pid: 0,
    subagent: false,
    wakeable: false,
    happening: { kind: "usage", figures: { windows } },
    answer: () => ({ exit: 0 }),
  };
}

function windowOf(name: string, given: z.infer<typeof limit>): UsageWindow[] {
  return given ? [{ name, used: given.used_percentage, resetsAt: given.resets_at * SECOND }] : [];
}

/** `hook` gets a copy of the input in the background, so the user's own line neither waits for it nor fails with it. */
export function statusLineEntry(hook: string, current: Json | undefined): Entry {
  const input = `printf '%s\\n' "$brigade_status"`;
  const copy = `case $brigade_status in *'"rate_limits"'*) (${input} | (${hook})) >/dev/null 2>&1 & ;; esac`;
  const ours = `brigade_status=$(cat); ${copy}`;
  if (typeof current !== "string" || !current.trim() || current === ours) {
    return { at: ["statusLine"], wrap: () => ({ type: "command", command: ours }) };
  }
  // Their command may end in a comment.
  return { at: ["statusLine", "command"], wrap: (theirs) => `${ours}; ${input} | (\n${theirs}\n)` };
}
