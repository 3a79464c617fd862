import { BrigadeError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import type { Forge, Numbered, Pull } from "./forge.ts";

const POLL_SIZE = 5;
const PAGE_SIZE = 50;
/** A forge may show a number before a lower one that is still being made, and then calls that one missing. */
const MISSING_IS_DELETED_AFTER = 5 * SECOND;

type Settled = Exclude<Numbered, "missing">;

/** The pull requests past a number, as far as the forge has shown them. */
export class Upcoming {
  readonly #numbers = new Map<number, Settled>();
  /** Those from a branch `TOPIC/NUMBER-…`, by that start and then by their own numbers. */
  readonly #about = new Map<string, Map<number, Pull>>();
  #highest = 0;

  constructor(
    private readonly forge: Forge,
    private readonly after: number,
  ) {}

  get known(): Pull[] {
    return [...this.#numbers.values()].filter((pull) => typeof pull !== "string");
  }

  about(topic: "wanted" | "skipped", number: number): Pull[] {
    return [...(this.#about.get(`${topic}/${number}`)?.values() ?? [])];
  }

  add(pull: Pull): void {
    if (pull.number <= this.after) return;
    this.#numbers.set(pull.number, pull);
    this.#highest = Math.max(this.#highest, pull.number);
    const subject = pull.isFromRepository && /^\w+\/\d+(?=-)/.exec(pull.branch)?.[0];
    if (subject) this.#about.set(subject, (this.#about.get(subject) ?? new Map()).set(pull.number, pull));
  }

  /** One request, unless much is new. A pull request that paging misses shows as a gap, and is asked for by itself. */
  async list(): Promise<void> {
    const reachesBack = (pulls: Pull[]): boolean => pulls.some(({ number }) => number <= this.after + 1);
    let pulls = await this.forge.pulls(1, POLL_SIZE);
    for (const pull of pulls) this.add(pull);
    if (pulls.length < POLL_SIZE) return;
    for (let page = 1; pulls.length > 0 && !reachesBack(pulls); page++) {
      pulls = await this.forge.pulls(page, PAGE_SIZE);
      for (const pull of pulls) this.add(pull);
    }
  }

  /** In order, and never past a number that may yet turn out to be a pull request. */
  async *numbersPast(start: number): AsyncGenerator<[number, Settled]> {
    for (let number = start + 1; number <= this.#highest; number++) {
      const found = this.#numbers.get(number) ?? (await this.#lookUp(number));
      if (typeof found === "string") this.#numbers.set(number, found);
      else this.add(found);
      yield [number, found];
    }
  }

  async #lookUp(number: number): Promise<Settled> {
    const found = await this.forge.numbered(number);
    if (found !== "missing") return found;
    const isSettled = ({ number: later, createdAt }: Pull): boolean =>
      later > number && Date.now() + this.forge.api.clockOffset - createdAt >= MISSING_IS_DELETED_AFTER;
    if (this.known.some(isSettled)) return "deleted";
    throw new BrigadeError("unavailable", `The forge does not show #${number} yet.`, "Brigade keeps trying.");
  }
}
