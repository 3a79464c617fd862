import {
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { type BundleFile, MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES } from "../../core/bundle.ts";
import { parseJson } from "../../core/json.ts";
import { sharedSkillsFolder } from "../../harness/installation.ts";
import { readLedger } from "../../setup/ledger.ts";

/** The folders into which `setup` has put Brigade's own skills. One may be a link to another. */
export function skillsFolders(home: string): string[] {
  const skills = Object.keys(readLedger(home).files).filter((path) => basename(path) === "SKILL.md");
  const folders = skills.map((path) => dirname(dirname(path))).filter((folder) => existsSync(folder));
  if (folders.length === 0) return [sharedSkillsFolder(process.env)];
  return [...new Set(folders.map((folder) => realpathSync(folder)))].sort();
}

/** Follows no link. */
function* walk(root: string, withHidden: boolean, under = ""): Generator<{ path: string; entry: Dirent }> {
  for (const entry of readdirSync(join(root, under), { withFileTypes: true })) {
    const path = join(under, entry.name);
    if (entry.name.startsWith(".") && !withHidden) continue;
    if (entry.isDirectory()) yield* walk(root, withHidden, path);
    else yield { path, entry };
  }
}

/** A skill's files, without the hidden ones. It throws the reason if they cannot be a bundle. */
export function readSkill(folder: string): BundleFile[] {
  const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const files: BundleFile[] = [];
  let bytes = 0;
  for (const { path, entry } of walk(folder, false)) {
    if (!entry.isFile()) throw new Error(`${path} is a link or a device`);
    bytes += lstatSync(join(folder, path)).size;
    if (bytes > MAX_BUNDLE_BYTES) throw new Error("it is over 1 MiB");
    if (files.length > MAX_BUNDLE_FILES) throw new Error(`it has more than ${MAX_BUNDLE_FILES} files`);
    const content = readFileSync(join(folder, path));
    try {
      files.push({ path, text: utf8.decode(content) });
    } catch {
      throw new Error(`${path} is not UTF-8 text`);
    }
  }
  return files;
}

/** All that replacing a folder would remove, with whatever its owner has put there since. */
export function readInstalled(folder: string): BundleFile[] {
  if (!existsSync(folder)) return [];
  const files = walk(folder, true).map(({ path, entry }) => {
    const isReadable = entry.isFile() && lstatSync(join(folder, path)).size <= MAX_BUNDLE_BYTES;
    return { path, text: isReadable ? readFileSync(join(folder, path), "utf8") : "(a link, or a large file)" };
  });
  return files.toArray();
}

function beside(folder: string, what: "new" | "old"): string {
  return join(dirname(folder), `.${basename(folder)}.brigade-${what}`);
}

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

/** Names the folders that are being swapped, and exists only for that long. */
function journalIn(home: string): string {
  return join(home, "applying.json");
}

/** Gives every folder exactly these files, or leaves them all as they were. After a crash that takes `finishSwaps`. */
export function replaceAll(home: string, folders: readonly string[], files: readonly BundleFile[]): void {
  finishSwaps(home);
  try {
    for (const folder of folders) stage(folder, files);
    writeFileSync(journalIn(home), JSON.stringify(folders), { flush: true });
  } catch (error) {
    remove(journalIn(home));
    removeLeftovers(folders);
    throw error;
  }
  swapAll(home, folders);
}

/** Goes on with a `replaceAll` that was cut short once all was staged. It may itself be cut short, and run again. */
export function finishSwaps(home: string): void {
  const journal = journalIn(home);
  // A journal that is not whole was cut short before the first swap.
  if (existsSync(journal)) swapAll(home, parseJson(z.array(z.string()), readFileSync(journal, "utf8")) ?? []);
}

/** Only while there is no journal. */
export function removeLeftovers(folders: readonly string[]): void {
  for (const folder of folders) for (const what of ["new", "old"] as const) remove(beside(folder, what));
}

function stage(folder: string, files: readonly BundleFile[]): void {
  removeLeftovers([folder]);
  for (const { path, text } of files) {
    const staged = join(beside(folder, "new"), path);
    mkdirSync(dirname(staged), { recursive: true });
    writeFileSync(staged, text, { flush: true });
  }
}

/** A folder has been swapped once its staged copy is gone. If one cannot be, all are swapped back. */
function swapAll(home: string, folders: readonly string[]): void {
  const isStaged = (folder: string): boolean => existsSync(beside(folder, "new"));
  let failure: unknown;
  try {
    for (const folder of folders.filter(isStaged)) {
      if (existsSync(folder)) renameSync(folder, beside(folder, "old"));
      renameSync(beside(folder, "new"), folder);
    }
  } catch (error) {
    failure = error;
    for (const folder of folders) {
      if (!isStaged(folder) && existsSync(folder)) renameSync(folder, beside(folder, "new"));
      if (existsSync(beside(folder, "old"))) renameSync(beside(folder, "old"), folder);
    }
  }
  remove(journalIn(home));
  removeLeftovers(folders);
  if (failure) throw failure;
}
