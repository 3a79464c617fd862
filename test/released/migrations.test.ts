import { expect, test } from "bun:test";
import { sha256 } from "../../src/crypto/hash.ts";
import { MIGRATIONS as daemon } from "../../src/daemon/schema.ts";
import { MIGRATIONS as relayOnPostgres } from "../../src/relay/postgres/schema.ts";
import { MIGRATIONS as relayOnSqlite } from "../../src/relay/sqlite/schema.ts";

const fingerprintOf = (migration: string) => sha256(migration.replace(/\s+/g, " ")).slice(0, 12);

test.each([
  [
    "the daemon's store",
    daemon,
    ["651e343466d7", "882a69bf1a8e", "82e09cb47f02", "8e6db51ad56c", "b0f2b9d6da53", "82f45e2abe98", "c21ba2d49605"],
  ],
  ["a relay on SQLite", relayOnSqlite, ["6c221ce8b63a", "32502afd9542"]],
  ["a relay on PostgreSQL", relayOnPostgres, ["7146ef642d30"]],
])("the migrations of %s stay as users have run them: a change to a table is a new one", (_, migrations, pinned) => {
  expect(migrations.map(fingerprintOf)).toEqual(pinned);
});
