/** Waits for `work`, but no longer than `milliseconds`. The work goes on either way. */
export function within<Result>(milliseconds: number, work: Promise<Result>): Promise<Result | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  const timer = setTimeout(resolve, milliseconds, undefined);
  work.then(resolve, reject).finally(() => clearTimeout(timer));
  return promise;
}

/** Lets any number of parties wait for a condition that is looked at again whenever something changed. */
export class Changes {
  readonly #waiters = new Set<() => void>();

  announce(): void {
    for (const waiter of this.#waiters) waiter();
  }

  /** False if the time ran out first. If `condition` throws, as it does on a store that has failed, this rejects. */
  until(condition: () => boolean, milliseconds: number): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      const forget = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(look);
      };
      const end = (met: boolean): void => {
        forget();
        resolve(met);
      };
      const look = (): void => {
        try {
          if (condition()) end(true);
        } catch (error) {
          forget();
          reject(error);
        }
      };
      const timer = setTimeout(end, milliseconds, false);
      this.#waiters.add(look);
    });
  }
}
