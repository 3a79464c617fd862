import { eventually } from "../kit/eventually.ts";
import { Dice } from "../kit/simulation/dice.ts";
import { LANES, type Stage } from "./faults.ts";
import type { Recorder } from "./history.ts";

/** A fault is most telling when it strikes traffic that flows, so a lane waits for this share of it between two. */
const SHARE_BETWEEN = 1 / 50;

interface Traffic {
  messages: number;
  accepted(): number;
  isOver(): boolean;
}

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
  async strike({ messages, accepted, isOver }: Traffic, stage: Pick<Stage, "cluster" | "members">) {
    const lanes = LANES.map(async (faults, lane) => {
      const dice = new Dice(this.seed * 1000 + 900 + lane);
      const kinds = Object.keys(faults).filter((kind) => this.kinds.includes(kind));
      for (const deck: string[] = []; kinds.length > 0; ) {
        const enough = accepted() + messages * SHARE_BETWEEN;
        await eventually(() => accepted() >= enough, "traffic to flow", Number.POSITIVE_INFINITY);
        await Bun.sleep(300 + dice.below(1500));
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
