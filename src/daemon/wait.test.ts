import { expect, test } from "bun:test";
import { Changes } from "./wait.ts";

test("a condition that throws fails its own waiter, and neither the announcer nor other waiters", async () => {
  const changes = new Changes();
  let hasFailed = false;
  const readsStore = changes.until(() => {
    if (hasFailed) throw new Error("The disk is full.");
    return false;
  }, 60_000);
  const other = changes.until(() => hasFailed, 60_000);

  hasFailed = true;
  changes.announce();
  await expect(readsStore).rejects.toThrow("The disk is full.");
  expect(await other).toBe(true);
});
