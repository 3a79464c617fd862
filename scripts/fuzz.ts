// Usage: fuzz.ts [FILE] [options of `bun test`]. Runs test/fuzz for longer, from a fresh seed.
const { FUZZ_SEED = String(Math.floor(Math.random() * 2 ** 31)), FUZZ_FACTOR = "20" } = process.env;
const args = Bun.argv.slice(2);
const hasFilter = args[0] !== undefined && !args[0].startsWith("-");

console.log(`To repeat this run: FUZZ_SEED=${FUZZ_SEED} FUZZ_FACTOR=${FUZZ_FACTOR} npm run fuzz`);
const files = hasFilter ? `test/fuzz/${args.shift()}` : "test/fuzz/";
const timeout = `--timeout=${60_000 * Number(FUZZ_FACTOR)}`;
const { exitCode } = Bun.spawnSync([process.execPath, "test", timeout, files, ...args], {
  env: { ...process.env, FUZZ_SEED, FUZZ_FACTOR },
  stdio: ["inherit", "inherit", "inherit"],
});
process.exit(exitCode ?? 1);

export {};
