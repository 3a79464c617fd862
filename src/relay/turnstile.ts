/** Lets only so many pieces of work run at once. The others wait in the order in which they came. */
export class Turnstile {
  readonly #waiting: (() => void)[] = [];

  /** Work that has passed this one then waits at `next`. */
  constructor(
    private free: number,
    private readonly next?: Turnstile,
  ) {}

  async pass<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await (this.next ? this.next.pass(work) : work());
    } finally {
      const admit = this.#waiting.shift();
      if (admit) admit();
      else this.free++;
    }
  }
}
