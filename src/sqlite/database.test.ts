import { Database as Sqlite } from "bun:sqlite";
import { expect, spyOn, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../test/kit/machine.ts";
import { CAN_SYNC_FILES } from "../platform/sync.ts";
import { Database } from "./database.ts";

function openStore(onFailure = (_: Error) => {}) {
  const folder = scratchFolder();
  const db = new Database(join(folder, "store"), ["CREATE TABLE notes (text)"], onFailure);
  const sync = spyOn(fs, "fdatasyncSync");
  const dispose = () => {
    sync.mockRestore();
    db.close();
    fs.rmSync(folder, { recursive: true });
  };
  return { db, sync, [Symbol.dispose]: dispose };
}

test.if(CAN_SYNC_FILES)("work can begin between a commit and its sync, and waiters hear only after both", async () => {
  using store = openStore();
  const { db, sync } = store;
  using reader = new Sqlite(db.path, { readonly: true });
  const progress = () => ({ rows: reader.query("SELECT * FROM notes").all().length, syncs: sync.mock.calls.length });
  db.insert("notes", { text: "one" });
  const [early, late] = await Promise.all([db.onceWritten(async () => progress()), db.synced().then(progress)]);
  expect(early).toEqual({ rows: 1, syncs: 0 });
  expect(late).toEqual({ rows: 1, syncs: 1 });
});

test.if(CAN_SYNC_FILES)("a sync that fails is reported as an unknown outcome, and ends the handle", async () => {
  const failures: Error[] = [];
  using store = openStore((error) => failures.push(error));
  const { db, sync } = store;
  sync.mockImplementation(() => {
    throw new Error("EIO");
  });
  db.insert("notes", { text: "one" });
  await expect(db.synced()).rejects.toThrow("is unknown");
  expect(failures).toHaveLength(1);
  expect(() => db.all("SELECT * FROM notes")).toThrow("is unknown");
});
