import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { LeftAlone } from "./left-alone.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function isTaken(path: string): boolean {
  return !!lstatSync(path, { throwIfNoEntry: false });
}

/** With its byte order mark, if it has one. Undefined if nothing has that name. */
export function readText(path: string): string | undefined {
  if (!isTaken(path)) return undefined;
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new LeftAlone("is not a file, or a link to one");
  const bytes = readFileSync(path);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new LeftAlone("is not UTF-8 text", "Save it as UTF-8");
  }
}

/** Where the link points, "" for anything else of that name, and undefined if the name is free. */
export function readLink(path: string): string | undefined {
  if (!isTaken(path)) return undefined;
  return lstatSync(path).isSymbolicLink() ? readlinkSync(path) : "";
}

/** A rename would replace even a file that its owner has made read-only. */
export function requireWritable(path: string): void {
  try {
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch {
    throw new LeftAlone("is read-only", "Make it writable");
  }
}

/** In one step, through a symbolic link, and keeping the mode of what was there. */
export function writeAtomically(path: string, content: string | Uint8Array, modeIfNew: number): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const scratch = `${target}.brigade-${process.pid}`;
  try {
    writeFileSync(scratch, content, { mode: 0o600, flush: true });
    chmodSync(scratch, exists ? statSync(target).mode : modeIfNew);
    renameSync(scratch, target);
  } finally {
    rmSync(scratch, { force: true });
  }
}

/** The folders that `path` needs and that do not exist, outermost first. */
export function missingFolders(path: string): string[] {
  const folder = dirname(path);
  return existsSync(folder) ? [] : [...missingFolders(folder), folder];
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds something of the user's, or they have put a link in its place.
  }
}

/** With the usual mode, which the daemon's umask would narrow. */
export function makeFolder(folder: string): void {
  mkdirSync(folder);
  chmodSync(folder, 0o755);
}
