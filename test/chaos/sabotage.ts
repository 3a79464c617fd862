import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../../scripts/compile.ts";

const ROOT = join(import.meta.dir, "../..");

/** Each takes one safeguard out of the source. */
export const SABOTAGES = {
  /** The daemon answers without committing, and leaves that to a timer. */
  commit: {
    file: "src/sqlite/database.ts",
    changes: [
      [/if \(!this\.#dirty\) return Promise\.resolve\(\);/, "return Promise.resolve();"],
      [/if \(!this\.#dirty\) return Promise\.try\(work\);/, "return Promise.try(work);"],
      [/LAZY_COMMIT_MS = \d+/, "LAZY_COMMIT_MS = 300"],
    ],
  },
  /** The daemon delivers a message that it already has. */
  dedup: {
    file: "src/daemon/mail/letters.ts",
    changes: [[/if \(known\) \{/, "$& if (isForUs) deliver(team, known);"]],
  },
} satisfies Record<string, { file: string; changes: [RegExp, string][] }>;

/** Builds from a copy of the source in `folder`, and gives the executable. */
export async function compileSabotaged(name: keyof typeof SABOTAGES, folder: string) {
  for (const part of ["src", "skills", "package.json"])
    cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const { file, changes } = SABOTAGES[name];
  for (const [pattern, replacement] of changes) {
    const text = readFileSync(join(folder, file), "utf8");
    if (!pattern.test(text)) throw new Error(`${file} no longer holds ${pattern}. Mend ${import.meta.path}.`);
    writeFileSync(join(folder, file), text.replace(pattern, replacement));
  }
  const output = join(folder, "brigade");
  await compile(join(folder, "src/main.ts"), output);
  return output;
}
