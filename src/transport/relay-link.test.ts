import { expect, jest, test } from "bun:test";
import { RelayLink } from "./relay-link.ts";
import { unreachable } from "./wire.ts";

test("devices that lose a relay together come back spread out, ever more slowly, and never give up", async () => {
  jest.useFakeTimers();
  using stack = new DisposableStack();
  stack.defer(() => jest.useRealTimers());
  const attempts = Array.from({ length: 100 }, (): number[] => []);
  for (const times of attempts) {
    const open = () => {
      times.push(Date.now());
      throw unreachable("it is down");
    };
    stack.adopt(new RelayLink({ open }, { linkChanged() {} }), (link) => link.close());
  }
  while (attempts.some((times) => times.length < 22)) {
    jest.advanceTimersToNextTimer();
    for (let turn = 0; turn < 10; turn++) await Promise.resolve();
  }

  const waitsBefore = (attempt: number) => attempts.map((times) => times[attempt] - times[attempt - 1]);
  for (const [attempt, longest] of [
    [1, 50],
    [9, 1282],
    [20, 10_000],
  ]) {
    const waits = waitsBefore(attempt);
    expect(Math.min(...waits)).toBeWithin(0.49 * longest, 0.65 * longest);
    expect(Math.max(...waits)).toBeWithin(0.85 * longest, 1.01 * longest);
  }
});
