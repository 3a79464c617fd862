import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { executable, scratchFolder } from "../kit/machine.ts";
import { check } from "./checker.ts";
import { LANES } from "./faults.ts";
import { readHistory } from "./history.ts";
import type { Plan } from "./run.ts";
import { compileSabotaged, SABOTAGES } from "./sabotage.ts";
import { summarize } from "./summary.ts";

const RUNS = join(import.meta.dir, "../../.cache/chaos");
const KINDS = LANES.flatMap(Object.keys);

function between(least: number, most: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** The run gets mounts and process ids of its own. A plain user needs a user namespace for that. */
async function play(plan: Plan, sabotage: keyof typeof SABOTAGES | undefined) {
  const scratch = scratchFolder();
  using _ = { [Symbol.dispose]: () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }) };
  chmodSync(scratch, 0o755);
  const program = sabotage ? await compileSabotaged(sabotage, scratch) : executable;
  const asUser = process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const unshare = ["setpriv", "--pdeathsig=KILL", "unshare", ...asUser, "--mount-proc", "--pid", "--kill-child"];
  const run = Bun.spawn([...unshare, process.execPath, join(import.meta.dir, "run.ts"), JSON.stringify(plan)], {
    env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin", TMPDIR: scratch, BRIGADE_TEST_EXECUTABLE: program },
    stdio: ["ignore", "inherit", "inherit"],
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => run.kill("SIGKILL"));
  return (await run.exited) === 0;
}

function judge(file: string) {
  const history = readHistory(file);
  const violations = check(history);
  console.log(`${summarize(history, violations)}\nHistory     ${relative(".", file)}`);
  return violations.length === 0 ? 0 : 1;
}

const {
  sabotage,
  check: recorded,
  ...options
} = new Command("npm run chaos --")
  .option("--messages <count>", "send at least this many", between(100, 1_000_000), 100_000)
  .option("--members <count>", "in two teams", between(4, 100), 20)
  .option("--seed <number>", "picks the traffic and the faults", between(0, 1_000_000), 1)
  .addOption(new Option("--faults <kinds...>", "only these").choices(KINDS).default(KINDS, "all"))
  .addOption(new Option("--sabotage <name>", "build Brigade without this safeguard").choices(Object.keys(SABOTAGES)))
  .option("--check <history>", "only check the history of an earlier run")
  .parse()
  .opts();

if (recorded) process.exit(judge(recorded));
mkdirSync(RUNS, { recursive: true });
const out = mkdtempSync(join(RUNS, `${sabotage ?? "seed"}-${options.seed}-`));
const hasPlayed = await play({ ...options, out } as Plan, sabotage);
console.log(`Seed ${options.seed}, ${options.members} members, ${Math.round(performance.now() / 1000)} s`);
process.exit(hasPlayed ? judge(join(out, "history.jsonl")) : 2);
