import { expect, test } from "bun:test";
import { join } from "node:path";

const MAIN = join(import.meta.dir, "../chaos/main.ts");
const TIMEOUT_MS = 600_000;

async function chaos(options: string) {
  const run = Bun.spawn([process.execPath, MAIN, ...options.split(" ")], { stderr: "inherit", timeout: TIMEOUT_MS });
  const [summary, exit] = await Promise.all([run.stdout.text(), run.exited]);
  console.log(summary);
  return { summary, exit };
}

test(
  "two nodes and 20 members keep every promise through every kind of fault",
  async () => {
    expect(await chaos("--messages 3000 --seed 1")).toEqual({
      summary: expect.stringMatching(/Violations +none/),
      exit: 0,
    });
  },
  TIMEOUT_MS,
);

test.each([
  ["commit", "lost", "kill-daemons"],
  ["dedup", "doubled", "deafen-links"],
])(
  "without its %s, the checker finds that Brigade has %s mail",
  async (sabotage, rule, fault) => {
    const outcome = await chaos(`--messages 1500 --members 4 --sabotage ${sabotage} --faults ${fault}`);
    expect(outcome).toEqual({ summary: expect.stringContaining(`\n  ${rule}: `), exit: 1 });
  },
  TIMEOUT_MS,
);
