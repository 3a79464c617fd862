import { createHash, type Hash } from "node:crypto";
import { lstatSync } from "node:fs";
import { type FileHandle, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CHUNK_BYTES, type Chunk, type Fault, FILE_LIFETIME, type FileIndex, storedName } from "../../core/file.ts";
import { sha256 } from "../../crypto/hash.ts";
import { unsealBytes } from "../../crypto/seal.ts";
import { namesIn } from "../../platform/folders.ts";
import type { Shelf } from "../../transport/blobs.ts";
import type { Daemon } from "../daemon.ts";
import type { Team } from "../team/team.ts";
import { chunkContext } from "./spool.ts";
import { inOrder, type Progress, partialsFolder, requireStore, scratchFor, withBlobs } from "./transfer.ts";

/** Where a file lies once it has passed every check, or else why it did not. */
type Rebuilt = { path: string } | { fault: Fault };

function holdingFolder({ daemon, id }: Team): string {
  return join(daemon.home, "files", id.slice(0, 14));
}

/** Removes the beginnings of files that have expired since. */
export async function sweepPartials(daemon: Daemon): Promise<void> {
  const paths = namesIn(partialsFolder(daemon)).map((name) => join(partialsFolder(daemon), name));
  const old = paths.filter((path) => lstatSync(path).mtimeMs < Date.now() - FILE_LIFETIME);
  for (const path of old) await rm(path, { recursive: true, force: true });
}

/** Fetches a file into the holding folder, unless it is there. It must not run twice at once for one file. */
export async function rebuild(team: Team, index: FileIndex, progress?: Progress): Promise<Rebuilt> {
  if (totalOf(index.chunks) !== index.bytes) return { fault: "size" };
  const { path, isThere } = await placeFor(team, index);
  if (isThere) return { path };

  await requireStore(team);
  const partial = join(partialsFolder(team.daemon), `${team.id}-${index.id}`);
  for (const file of [partial, path]) await mkdir(dirname(file), { recursive: true });
  const isResumed = !!lstatSync(partial, { throwIfNoEntry: false });
  const shelf = team.transport?.shelf;
  const fault = await (shelf
    ? takeFrom(shelf, team, index, partial, progress)
    : download(team, index, partial, progress));
  if (!fault) {
    await rename(partial, path);
    return { path };
  }
  await rm(partial);
  // What an earlier try left may have been spoilt here, which is not the sender's fault.
  return fault === "sum" && isResumed ? rebuild(team, index, progress) : { fault };
}

/** A copy that someone has changed since is theirs, so the file then gets another name. */
async function placeFor(team: Team, index: FileIndex): Promise<{ path: string; isThere: boolean }> {
  for (let copy = 1; ; copy++) {
    const path = join(holdingFolder(team), storedName(index, copy));
    if (!lstatSync(path, { throwIfNoEntry: false })) return { path, isThere: false };
    if (await isUnchanged(path, index)) return { path, isThere: true };
  }
}

export async function discardCopy(path: string, content: Pick<FileIndex, "bytes" | "sha256">): Promise<void> {
  if (await isUnchanged(path, content)) await rm(path);
}

async function isUnchanged(path: string, content: Pick<FileIndex, "bytes" | "sha256">): Promise<boolean> {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size !== content.bytes) return false;
  await using file = await open(path);
  return (await hashOf(file)).digest("hex") === content.sha256;
}

async function takeFrom(
  shelf: Shelf,
  team: Team,
  index: FileIndex,
  path: string,
  progress?: Progress,
): Promise<Fault | undefined> {
  await using file = await open(path, "w+");
  const scratch = scratchFor(team, index.id);
  const fault = await shelf.get(index, {
    file,
    scratch,
    progress: (done) => progress?.("Fetching", done, index.bytes),
  });
  if (fault) return fault;
  await file.datasync();
  return (await hashOf(file)).digest("hex") === index.sha256 ? undefined : "sum";
}

async function download(team: Team, index: FileIndex, path: string, progress?: Progress): Promise<Fault | undefined> {
  await using file = await open(path, "a+");
  const kept = wholeChunksIn(index.chunks, (await file.stat()).size);
  let done = totalOf(index.chunks.slice(0, kept));
  await file.truncate(done);
  const whole = await hashOf(file);
  const wanted = index.chunks.entries().drop(kept);
  for await (const content of inOrder(wanted, ([number, chunk]) => fetchChunk(team, index, number, chunk))) {
    if (typeof content === "string") return content;
    whole.update(content);
    await file.appendFile(content);
    done += content.length;
    progress?.("Fetching", done, index.bytes);
  }
  await file.datasync();
  return whole.digest("hex") === index.sha256 ? undefined : "sum";
}

async function fetchChunk(team: Team, { id, key }: FileIndex, number: number, chunk: Chunk): Promise<Buffer | Fault> {
  const sealed = await withBlobs(team, (blobs) => blobs.get(id, chunk.sha256));
  if (!sealed) return "missing";
  if (!key || sha256(sealed) !== chunk.sha256) return "chunk";
  const content = unsealBytes(Buffer.from(key, "base64url"), chunkContext(team.id, id, number), sealed);
  return content?.length === chunk.bytes ? content : "chunk";
}

async function hashOf(file: FileHandle): Promise<Hash> {
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let offset = 0; ; ) {
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
    if (bytesRead === 0) return hash;
    hash.update(buffer.subarray(0, bytesRead));
    offset += bytesRead;
  }
}

function totalOf(chunks: readonly Chunk[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.bytes, 0);
}

function wholeChunksIn(chunks: readonly Chunk[], bytes: number): number {
  let left = bytes;
  const cut = chunks.findIndex((chunk) => {
    left -= chunk.bytes;
    return left < 0;
  });
  return cut === -1 ? chunks.length : cut;
}
