import { Dice } from "../kit/simulation/dice.ts";
import { LANES, type Stage } from "./faults.ts";
import type { Recorder } from "./history.ts";

/** Deals out faults in seeded order. Each lane goes through all of its kinds before it repeats one. */
export class Nemesis {
  readonly #untried: Set<string>;

  constructor(
    private readonly kinds: string[],
    private readonly seed: number,
    private readonly record: Recorder,
  ) {
    this.#untried = new Set(kinds);
  }

  get hasTriedAll() {
    return this.#untried.size === 0;
  }

  /** Resolves with everything put back. */
  async strikeUntil(isOver: () => boolean, stage: Pick<Stage, "cluster" | "members">) {
    const lanes = LANES.map(async (faults, lane) => {
      const dice = new Dice(this.seed * 1000 + 900 + lane);
      const kinds = Object.keys(faults).filter((kind) => this.kinds.includes(kind));
      for (const deck: string[] = []; kinds.length > 0; ) {
        await Bun.sleep(500 + dice.below(2500));
        if (isOver()) return;
        if (deck.length === 0) deck.push(...kinds);
        const [kind] = deck.splice(dice.below(deck.length), 1);
        await faults[kind]({ ...stage, dice, strike: (target) => this.record({ type: "fault", kind, target }) });
        this.#untried.delete(kind);
      }
    });
    await Promise.all(lanes);
  }
}
