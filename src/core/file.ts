import { z } from "zod";
import { quoted } from "./quote.ts";
import { DAY } from "./time.ts";

const MIB = 1024 * 1024;
export const MAX_FILE_BYTES = 2048 * MIB;
export const CHUNK_BYTES = MIB;
/** A sealed chunk also holds its nonce and its tag. */
export const MAX_BLOB_BYTES = CHUNK_BYTES + 28;
/** How long a relay keeps a file: as long as the mail that tells of it may wait. */
export const FILE_LIFETIME = 30 * DAY;
/** Leaves room for the id, within the 255 bytes that file systems allow. */
const MAX_STORED_NAME_BYTES = 200;

export const fileId = z.string().regex(/^f_[0-9a-z]{26}$/);
export const sha256Hex = z.string().regex(/^[0-9a-f]{64}$/);

/** All that it takes to fetch, open and check a file. It holds the key, so it travels only in sealed content. */
export const fileIndex = z.object({
  id: fileId,
  /** The sender's own claim, and never a path. */
  name: z.string().min(1).max(255),
  bytes: z.int().min(0).max(MAX_FILE_BYTES),
  sha256: sha256Hex,
  /** Null in a team whose content is not sealed. */
  key: z.base64url().length(43).nullable(),
  /** In order. `bytes` counts a chunk's content, and `sha256` is of the sealed chunk, which is also its name. */
  chunks: z
    .array(z.object({ bytes: z.int().min(1).max(CHUNK_BYTES), sha256: sha256Hex }))
    .max(MAX_FILE_BYTES / CHUNK_BYTES),
});
export type FileIndex = z.infer<typeof fileIndex>;
export type Chunk = FileIndex["chunks"][number];

export const FAULTS = {
  chunk: "a chunk does not match the index",
  size: "its chunks do not add up to its size",
  sum: "its SHA-256 does not match the index",
  missing: "the relay or repository does not have all of it",
} as const;
export type Fault = keyof typeof FAULTS;

/** The ERROR that goes back to the sender of a file that could not be rebuilt. */
export const fileError = z.object({
  type: z.literal("file-error"),
  id: fileId,
  fault: z.enum(Object.keys(FAULTS) as Fault[]),
});

/** A file's id starts with its sender's, so that no other device can take it over or drop it. */
export function fileIdPrefix(device: string): string {
  return `f_${device.slice(2)}`;
}

export function isFileOf(device: string, file: string): boolean {
  return file.startsWith(fileIdPrefix(device));
}

/**
 * What a received file is called on disk. It needs no quotes in a shell. With the id in front it is neither hidden
 * nor a name that a harness or a build tool would load by itself. The end is kept, for its extension.
 */
export function storedName({ id, name }: Pick<FileIndex, "id" | "name">, copy: number): string {
  return `${id}${copy > 1 ? `.${copy}` : ""}-${plainName(name)}`;
}

export function plainName(name: string): string {
  const plain = name.replace(/[^\p{L}\p{M}\p{N}._-]|\p{Default_Ignorable_Code_Point}/gu, "_");
  const characters = [...plain];
  while (Buffer.byteLength(characters.join("")) > MAX_STORED_NAME_BYTES) characters.shift();
  return characters.join("");
}

/** Both must be real, absolute paths. */
export function liesInside(folder: string, path: string): boolean {
  return `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

export function sizeOf(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = units.findLastIndex((_, power) => power === 0 || bytes >= 1024 ** power);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** How a message tells of its file. */
export function fileLine({ id, name, bytes }: FileIndex): string {
  return `File ${quoted(name)}, ${sizeOf(bytes)}. To get it: brigade file get ${id}`;
}
