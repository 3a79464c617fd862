import type { SQL } from "bun";
import { BrigadeError } from "../../core/errors.ts";

/** "brigade" in ASCII. Any number would do that no other program takes as an advisory lock. */
const MIGRATION_LOCK = "x'62726967616465'::bigint";

/** `MIGRATIONS[n]` takes the store from version `n` to `n + 1`. A released one is never changed. */
export const MIGRATIONS = [
  `CREATE DOMAIN key AS text COLLATE "C";
   CREATE TABLE relay (id text NOT NULL, token text);
   INSERT INTO relay VALUES ('r_' || left(md5(gen_random_uuid()::text), 16));

   CREATE TABLE teams (
     id key PRIMARY KEY, position integer NOT NULL DEFAULT 0, hash text NOT NULL DEFAULT '', membership text,
     departed boolean NOT NULL DEFAULT false, bytes bigint NOT NULL DEFAULT 0, revision bigint NOT NULL DEFAULT 0,
     next_writer text, next_writer_until timestamptz) WITH (fillfactor = 50);
   CREATE TABLE log (
     team key, position integer, hash text NOT NULL, id key NOT NULL, author key NOT NULL, event text NOT NULL,
     PRIMARY KEY (team, position), UNIQUE (id, author, team));
   CREATE TABLE mail (
     team key, device key, number bigint GENERATED ALWAYS AS IDENTITY, id key NOT NULL, author key NOT NULL,
     after integer NOT NULL, at timestamptz NOT NULL DEFAULT now(), event text NOT NULL,
     PRIMARY KEY (team, device, number), UNIQUE (id, author, team, device))
     WITH (autovacuum_vacuum_scale_factor = 0.02);
   CREATE TABLE slots (team key, device key, event text, PRIMARY KEY (team, device));
   CREATE TABLE chunks (
     team key, file key, hash key, charge integer NOT NULL, at timestamptz NOT NULL DEFAULT now(), content bytea,
     PRIMARY KEY (team, file, hash));

   CREATE TABLE nodes (id key PRIMARY KEY, seen timestamptz NOT NULL DEFAULT now());
   CREATE TABLE links (team key, node key REFERENCES nodes ON DELETE CASCADE, devices text[] NOT NULL, PRIMARY KEY (team, node));
   CREATE INDEX ON links (node);

   -- What is sealed does not compress.
   ALTER TABLE log ALTER event SET STORAGE EXTERNAL;
   ALTER TABLE mail ALTER event SET STORAGE EXTERNAL;
   ALTER TABLE chunks ALTER content SET STORAGE EXTERNAL`,
];

/** Nodes that start together take turns: the first migrates, and the others then find nothing to do. */
export async function migrate(sql: SQL): Promise<void> {
  await requireUnicode(sql);
  await sql.begin(async (transaction) => {
    await transaction.unsafe(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const [{ found }] = await transaction`SELECT count(*)::int AS found FROM pg_namespace WHERE nspname = 'brigade'`;
    // Making a schema takes a right on the whole database, which an operator may keep back by making it beforehand.
    if (!found) await transaction`CREATE SCHEMA brigade`;
    await transaction`CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY)`;
    const [{ version }] = await transaction`SELECT coalesce(max(version), 0) AS version FROM migrations`;
    if (version > MIGRATIONS.length) {
      throw new BrigadeError("protocol_mismatch", "The database was written by a newer Brigade.", "Upgrade Brigade.");
    }
    for (const [index, migration] of [...MIGRATIONS.entries()].slice(version)) {
      await transaction.unsafe(`${migration}; INSERT INTO migrations VALUES (${index + 1})`);
    }
  });
}

/** Otherwise one character in one event would fail a statement, which ends every link of the node. */
async function requireUnicode(sql: SQL): Promise<void> {
  const [{ server_encoding: encoding }] = await sql`SHOW server_encoding`;
  // SQL_ASCII stores whatever bytes it is given.
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return;
  throw new BrigadeError(
    "config",
    `The database's encoding is ${encoding}, which cannot hold every character.`,
    "Make one with: createdb --encoding UTF8 --locale C --template template0 NAME",
  );
}
