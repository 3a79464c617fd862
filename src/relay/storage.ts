import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BrigadeError, reasonOf } from "../core/errors.ts";
import { newSecret } from "../crypto/identity.ts";
import { lockForLife } from "../sqlite/lock.ts";
import { Bucket } from "./postgres/bucket.ts";
import { PostgresStore, prepareDatabase } from "./postgres/store.ts";
import type { RelayOptions } from "./relay.ts";
import { SqliteStore, sqlitePath } from "./sqlite/store.ts";

export interface StorageOptions {
  data?: string;
  database?: string;
  s3?: string;
}

export interface Storage extends Pick<RelayOptions, "open" | "token"> {
  /** Where a token that was generated is kept, unless that is in the database. */
  tokenFile?: string;
}

/** Checks the place that the operator named for a relay's state. `given` is the token, if they chose it. */
export function prepareStorage({ data, database, s3 }: StorageOptions, given: string | undefined): Promise<Storage> {
  if (!database) return inFolder(resolve(data ?? ""), given);
  if (data && existsSync(sqlitePath(data))) {
    throw new BrigadeError(
      "config",
      `${data} holds a relay's teams, which --database would leave behind.`,
      "Keep that relay running, start this one without --data at another address, and have keepers run: brigade team move URL",
    );
  }
  return inDatabase(database, s3, given);
}

async function inFolder(folder: string, given: string | undefined): Promise<Storage> {
  process.umask(0o077);
  await configured(`The relay cannot use ${folder}`, "Give --data a folder that it may write to.", () =>
    mkdirSync(folder, { recursive: true }),
  );
  if (!lockForLife(join(folder, "relay.lock"))) {
    throw new BrigadeError("conflict", `Another relay is using ${folder}.`, "Stop it, or give --data another folder.");
  }
  const open: Storage["open"] = (listener) => new SqliteStore(folder, listener);
  const tokenFile = join(folder, "token");
  return given ? { open, token: given } : { open, token: tokenIn(tokenFile), tokenFile };
}

async function inDatabase(url: string, s3: string | undefined, given: string | undefined): Promise<Storage> {
  const token = await configured(
    "The relay cannot use its database",
    "Check --database and PGPASSWORD. The database must exist, and its user must be allowed to create a schema.",
    () => prepareDatabase(url, given),
  );
  const bucket = s3 ? new Bucket(s3) : undefined;
  await configured(
    "The relay cannot use its bucket",
    "Check --s3, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION. It must write, read, list and delete there.",
    () => bucket?.check(),
  );
  return { open: (listener) => PostgresStore.open(url, bucket, listener), token };
}

function tokenIn(file: string): string {
  const saved = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  if (saved) return saved;
  const token = newSecret("token");
  writeFileSync(file, `${token}\n`);
  return token;
}

/** Tells a failure of `work` as a fault in how the relay was set up. */
export async function configured<Result>(failure: string, hint: string, work: () => Result): Promise<Awaited<Result>> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof BrigadeError ? error : new BrigadeError("config", `${failure} (${reasonOf(error)}).`, hint);
  }
}
