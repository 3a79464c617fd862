import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Machine, scratchFolder } from "./machine.ts";

const root = join(import.meta.dir, "../..");

/** Compiles today's source as a later release with another protocol, or other skills. */
export async function compileWithVersion(of: "PROTOCOL" | "SKILLS", version: number) {
  const folder = scratchFolder();
  for (const part of ["src", "scripts", "skills", "package.json"])
    cpSync(join(root, part), join(folder, part), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  const records = join(folder, "src/core/board/records.ts");
  writeFileSync(
    records,
    readFileSync(records, "utf8").replace(new RegExp(`(?<=${of}_VERSION = )\\d+`), String(version)),
  );
  await Bun.$`${process.execPath} scripts/compile.ts`.cwd(folder).env({}).quiet();
  return {
    /** The machine's daemon makes way for the later build, which then answers every command. */
    installOn: (machine: Machine) =>
      Bun.$`${join(folder, "dist/brigade")} sync status`
        .cwd(machine.project)
        .env({ ...machine.env, ...machine.owner.env })
        .quiet(),
    [Symbol.dispose]: () => rmSync(folder, { recursive: true }),
  };
}
