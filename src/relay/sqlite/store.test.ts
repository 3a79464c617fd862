import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { scratchFolder } from "../../../test/kit/machine.ts";
import { Database } from "../../sqlite/database.ts";
import { MIGRATIONS } from "./schema.ts";
import { SqliteStore, sqlitePath } from "./store.ts";

test("a log's size is known after a restart, also if the first version wrote its beginning", async () => {
  using stack = new DisposableStack();
  const folder = stack.adopt(scratchFolder(), (path) => rmSync(path, { recursive: true }));
  const entry = (position: number, event: string) => ({ position, hash: "", id: `e${position}`, author: "", event });
  const old = new Database(sqlitePath(folder), MIGRATIONS.slice(0, 1), () => {});
  for (const team of ["one", "other"]) {
    old.insert("memberships", { team, state: "{}" });
    for (const position of [1, 2]) old.insert("log", { team, ...entry(position, team) });
  }
  old.close();

  const open = () => new SqliteStore(folder, { hosts: () => true, heard() {}, failed() {} });
  const first = open();
  const before = await first.load("one");
  expect(before.bytes).toBe(6);
  const log = [entry(3, "é"), entry(4, "four")];
  await first.write({ team: "one", before, after: before, log, mail: [], slots: new Map(), fetched: new Map() });
  await first.close();

  const second = open();
  expect([(await second.load("one")).bytes, (await second.load("other")).bytes]).toEqual([12, 10]);
  await second.close();
});
