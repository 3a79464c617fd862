export type Sampler = () => number | Promise<number>;

function median(samples: number[]): number {
  return samples.toSorted((a, b) => a - b)[samples.length >> 1] ?? Number.NaN;
}

/**
 * The median of each sampler. They take turns, and each goes first equally often, so that other load on the machine
 * falls on all alike. An extra fifth of the rounds comes first, as a warm-up.
 */
export async function interleave<Name extends string>(
  rounds: number,
  samplers: Record<Name, Sampler>,
): Promise<Record<Name, number>> {
  const series = Object.entries<Sampler>(samplers).map(([name, take]) => ({ name, take, samples: [] as number[] }));
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const { take, samples } of series) {
      const sample = await take();
      if (round >= 0) samples.push(sample);
    }
    series.push(...series.splice(0, 1));
  }
  return Object.fromEntries(series.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>;
}

export interface Run {
  env: Record<string, string>;
  cwd?: string;
  stdin?: string;
  /** What the output must look like. A run that failed would be quick for the wrong reason. */
  prints: RegExp;
}

/** Milliseconds from starting a process until it has exited. */
export function timeProcess(command: string[], { env, cwd, stdin, prints }: Run): number {
  const input = stdin === undefined ? "ignore" : Buffer.from(stdin);
  const start = performance.now();
  const { exitCode, stdout, stderr } = Bun.spawnSync(command, { env, cwd, stdin: input });
  const elapsed = performance.now() - start;
  if (exitCode === 0 && prints.test(stdout.toString())) return elapsed;
  throw new Error(`${command.join(" ")} exited ${exitCode}: ${stdout}${stderr}`);
}

export function residentMegabytes(pid: number | null): number {
  const { stdout } = Bun.spawnSync(["ps", "-o", "rss=", "-p", String(pid)]);
  return Number.parseInt(stdout.toString(), 10) / 1024;
}
