// Usage: test.ts quick|slow|all [FILTER...] [options of `bun test`]. A filter is part of a test file's path.
const quick = ["src", "test/e2e", "test/chaos", "test/released", "test/fuzz"];
const slow = ["test/harness", "test/servers", "test/install"];
const suites: Record<string, string[]> = { quick, slow, all: [...quick, ...slow] };

const [suite = "", ...args] = Bun.argv.slice(2);
const firstOption = args.findIndex((arg) => arg.startsWith("-"));
const filters = firstOption === -1 ? args : args.slice(0, firstOption);
const options = args.slice(filters.length);
const folders = suites[suite] ?? [];

const files = folders
  .flatMap((folder) => [...new Bun.Glob(`${folder}/**/*.test.ts`).scanSync()].sort())
  .map((file) => `./${file}`)
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));

if (files.length === 0) {
  console.error(`No test file in ${folders.join(", ")} has "${filters.join('" or "')}" in its path.`);
  console.error("To pick tests by name: npm test -- -t NAME. To search every suite: npm run test:all -- FILTER");
  process.exit(1);
}

// Other makers' terminal programs now and then drop a key. The quick suite has none of them, and gets no second try.
const retry = suite === "quick" ? [] : ["--retry=1"];
process.execve?.(
  process.execPath,
  [process.execPath, "test", "--timeout=60000", ...retry, ...options, ...files],
  process.env,
);
throw new Error("This platform cannot hand over to the test runner.");
