import { type Actor, executable } from "../../test/kit/machine.ts";
import { Caller, prose, SHORT_BODY } from "../caller.ts";
import { interleave, type Sampler, timeProcess } from "../measure.ts";
import type { Row } from "../report.ts";
import type { Pair, Rig } from "../rig.ts";

const ROUNDS = 100;

export function command({ machine, env, cwd }: Actor, args: string[], prints: RegExp, stdin?: string): Sampler {
  return () => timeProcess([executable, ...args], { env: { ...machine.env, ...env }, cwd, stdin, prints });
}

function send({ sender, receiver }: Pair, body = SHORT_BODY): Sampler {
  return command(sender, ["send", receiver.id, "--summary", "Retry test"], /^accepted/, body);
}

/** Each sample reads a message that has just come. */
function readPage({ receiver, from, to }: Pair): Sampler {
  return async () => {
    using writer = await Caller.open(from);
    using reader = await Caller.open(to);
    await reader.readAll();
    await writer.send(to);
    return command(receiver, ["inbox", "read"], /"frame_complete":true/)();
  };
}

/** The hook after a tool call, in a registered session with no mail. This process stands in for the harness. */
function quietHook({ sender: { machine, cwd } }: Pair): Sampler {
  const env = { ...machine.env, CLAUDE_CODE_SESSION_ID: "bench", CLAUDE_PID: String(process.pid) };
  const run = (event: object, prints: RegExp): number => {
    const stdin = JSON.stringify({ session_id: "bench", cwd, ...event });
    return timeProcess([executable, "hook", "claude-code"], { env, cwd, stdin, prints });
  };
  run({ hook_event_name: "SessionStart" }, /additionalContext/);
  const tool_calls = [{ tool_name: "Read", tool_response: prose(2000) }];
  return () => run({ hook_event_name: "PostToolBatch", tool_calls }, /^$/);
}

export const EVERYDAY: Record<string, (pair: Pair) => Sampler> = {
  "`inbox read`, empty": ({ sender }) => command(sender, ["inbox", "read"], /"result":\{"caught_up":true/),
  "`inbox read`, a page": readPage,
  "A hook with nothing to say": quietHook,
  "`sessions`": ({ sender }) => command(sender, ["sessions"], /receiver/),
  "`send`": send,
};

/** Whole processes, from start to exit. */
export async function* commands(rig: Rig): AsyncGenerator<Row> {
  const floor = await rig.floor();
  const small = await rig.local();
  async function overFloor(what: string, product: Sampler, goal?: Row["goal"]): Promise<Row> {
    const times = await interleave(ROUNDS, { product, floor });
    return { what, unit: "ms", figure: times.product, baseline: { name: "floor", figure: times.floor }, goal };
  }
  const relayed = await rig.relayed();
  for (const [what, sampler] of Object.entries(EVERYDAY)) yield overFloor(what, sampler(small), { atMost: 1.3 });
  yield overFloor("`send`, through a relay", send(relayed), { atMost: 1.3 });
  yield overFloor("`send`, 64 KiB", send(small, prose(64 * 1024)));
  yield overFloor("`send`, 64 KiB through a relay", send(relayed, prose(64 * 1024)));
}
