import { type Head, headAfterHash } from "../event.ts";

const MAX_STEPS = 200_000;

/**
 * The hashes of the events that lead from one place in the log to another: some of `known` in their order, with some of
 * `lost` anywhere among them. Undefined if none do, or if there are too many ways to try.
 */
export function routeBetween(
  from: Head,
  to: Head,
  known: readonly string[],
  lost: readonly string[],
): string[] | undefined {
  let steps = 0;
  const search = (head: Head, next: number, unused: readonly string[], spare: number): string[] | undefined => {
    if (head.position === to.position) return head.hash === to.hash ? [] : undefined;
    const through = (hash: string, ...rest: [number, readonly string[], number]): string[] | undefined => {
      const route = steps++ < MAX_STEPS ? search(headAfterHash(head, hash), ...rest) : undefined;
      return route && [hash, ...route];
    };
    const toGo = to.position - head.position;
    for (let index = next; index < known.length && known.length - index + spare >= toGo; index++) {
      const route = through(known[index] ?? "", index + 1, unused, spare);
      if (route) return route;
    }
    for (const hash of spare > 0 ? unused : []) {
      const route =
        steps < MAX_STEPS &&
        through(
          hash,
          next,
          unused.filter((other) => other !== hash),
          spare - 1,
        );
      if (route) return route;
    }
    return undefined;
  };
  // Few are lost as a rule, so routes with fewer of them are tried first.
  for (let spare = Math.max(0, to.position - from.position - known.length); spare <= lost.length; spare++) {
    const route = search(from, 0, lost, spare);
    if (route) return route;
  }
  return undefined;
}
