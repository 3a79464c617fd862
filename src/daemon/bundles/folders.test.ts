import { expect, test } from "bun:test";
import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Machine, scratchFolder } from "../../../test/kit/machine.ts";
import { readInstalled, replaceAll } from "./folders.ts";

test("when the last folder cannot be replaced, the first is put back", () => {
  const root = scratchFolder();
  using _ = { [Symbol.dispose]: () => rmSync(root, { recursive: true }) };
  const [first, last] = [join(root, "first"), join(root, "last")];
  const before = [{ path: "SKILL.md", text: "old" }];
  replaceAll(root, [first], before);
  symlinkSync(join(root, "nowhere"), last);
  expect(() => replaceAll(root, [first, last], [{ path: "SKILL.md", text: "new" }])).toThrow();
  expect(readInstalled(first)).toEqual(before);
  expect(readdirSync(root).sort()).toEqual(["first", "last"]);
});

/** Runs the real replacement in a process that is killed just before one of its renames. */
function crashBeforeRename(count: number, home: string, folders: string[]) {
  const script = `
    import { mock } from "bun:test";
    import fs from "node:fs";
    const { renameSync } = fs;
    let left = ${count};
    const dying = (from, to) => (--left === 0 ? process.kill(process.pid, "SIGKILL") : renameSync(from, to));
    mock.module("node:fs", () => ({ ...fs, renameSync: dying }));
    const { replaceAll } = await import(${JSON.stringify(join(import.meta.dir, "folders.ts"))});
    replaceAll(...${JSON.stringify([home, folders, [{ path: "SKILL.md", text: "new" }]])});`;
  return Bun.spawnSync([process.execPath, "-e", script], { env: {} }).signalCode;
}

test.each([2, 3, 4])("the next daemon finishes what a crash before rename %d left half done", async (count) => {
  await using machine = new Machine();
  await machine.owner.ok(["board"]);
  await machine.stopDaemon();
  const skills = machine.folder("skills");
  const [first, fresh, last] = ["first", "fresh", "last"].map((name) => join(skills, name));
  const before = [{ path: "SKILL.md", text: "old" }];
  replaceAll(machine.state, [first, last], before);
  expect(crashBeforeRename(count, machine.state, [first, fresh, last])).toBe("SIGKILL");

  await machine.owner.ok(["board"]);
  expect([first, fresh, last].map(readInstalled)).toEqual(Array(3).fill([{ path: "SKILL.md", text: "new" }]));
  expect(readdirSync(skills).sort()).toEqual(["first", "fresh", "last"]);
});
