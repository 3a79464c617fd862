import { basename } from "node:path";
import { errorBody } from "../../core/errors.ts";
import { CHUNK_BYTES, type FileIndex, fileIdPrefix } from "../../core/file.ts";
import { fileFolder, indexPage, partsOf } from "../../core/repo/file-parts.ts";
import type { Problem } from "../../core/repo/hand-written.ts";
import { digest, sha256 } from "../../crypto/hash.ts";
import type { Repo } from "./repo.ts";

/** It is held in memory, and the team reads nothing else meanwhile. */
const MAX_ATTACHED_BYTES = 10 * CHUNK_BYTES;

/**
 * The file that a member without keys committed with a message, laid out on a branch as `file send` would have. Every
 * member that records the message comes to the same id, so the first push stands.
 */
export async function shelveAttachment(
  { clone }: Repo,
  device: string,
  commit: string,
  [path = "", ...more]: string[],
): Promise<FileIndex | Problem> {
  const entry = (await clone.list(commit, path)).get(path);
  if (more.length > 0 || entry?.bytes === undefined || entry.bytes > MAX_ATTACHED_BYTES)
    return { problem: "A message brings one plain file in files/, of 10 MiB at most." };
  const id = fileIdPrefix(device) + digest(commit, path).slice(0, 10);
  const index = indexOf(id, basename(path), await clone.gitBytes(["cat-file", "blob", entry.blob]));
  const ref = `refs/heads/${fileFolder(id)}`;
  if ((await clone.fetch(ref)).has(ref)) return index;

  const parts = partsOf(index).map((part) => ({ ...part, sha256: index.sha256 }));
  const files = {
    ...Object.fromEntries(parts.map((part) => [part.path, entry])),
    [`${fileFolder(id)}/INDEX.json`]: indexPage(index, parts),
  };
  const to = await clone.commit({ parents: [], author: "brigade", message: `Add ${id}`, files });
  try {
    await clone.push({ refs: [ref], to }, []);
    return index;
  } catch (error) {
    // A lasting refusal must not stop the team's reading.
    if (errorBody(error).retryable) throw error;
    return { problem: "The forge does not take a branch for the file." };
  }
}

function indexOf(id: string, name: string, content: Buffer): FileIndex {
  const chunks = Array.from({ length: Math.ceil(content.length / CHUNK_BYTES) }, (_, number) => {
    const chunk = content.subarray(number * CHUNK_BYTES, (number + 1) * CHUNK_BYTES);
    return { bytes: chunk.length, sha256: sha256(chunk) };
  });
  return { id, name, bytes: content.length, sha256: sha256(content), key: null, chunks };
}
