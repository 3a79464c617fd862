import { expect, test } from "bun:test";
import { sha256 } from "../../crypto/hash.ts";
import { MIGRATIONS } from "./schema.ts";

test("the first version of the database stays as operators have it: a change to a table is a new migration", () => {
  expect(sha256(MIGRATIONS[0].replace(/\s+/g, " "))).toBe(
    "7146ef642d3008089d487f7e301d4d6e911c24d1f660edb5e166774f4bd0d9ee",
  );
});
