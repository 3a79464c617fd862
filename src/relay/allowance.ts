import { SECOND } from "../core/time.ts";

/** A token bucket that holds one second's worth. */
export class Allowance {
  #left: number;
  #refilledAt = performance.now();

  constructor(private readonly perSecond: number) {
    this.#left = perSecond;
  }

  /** Returns how many of `wanted` it grants. */
  spend(wanted: number): number {
    const now = performance.now();
    this.#left = Math.min(this.perSecond, this.#left + ((now - this.#refilledAt) / SECOND) * this.perSecond);
    this.#refilledAt = now;
    const granted = Math.min(wanted, Math.floor(this.#left));
    this.#left -= granted;
    return granted;
  }
}
