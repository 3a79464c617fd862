import { expect, test } from "bun:test";
import { Turnstile } from "./turnstile.ts";

test("work that hangs takes only its own share, and a failure frees its place", async () => {
  const node = new Turnstile(3);
  const [slow, other] = [new Turnstile(2, node), new Turnstile(2, node)];
  const gate = Promise.withResolvers<void>();
  const started: number[] = [];
  const hanging = [0, 1, 2, 3].map((number) =>
    slow.pass(() => {
      started.push(number);
      return gate.promise;
    }),
  );
  await expect(other.pass(() => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  await other.pass(async () => {});
  expect(started).toEqual([0, 1]);
  gate.resolve();
  await Promise.all(hanging);
  expect(started).toEqual([0, 1, 2, 3]);
});
