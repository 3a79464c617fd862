import { createHash } from "node:crypto";
import { type FileHandle, rm } from "node:fs/promises";
import { CHUNK_BYTES, type Fault, type FileIndex } from "../../core/file.ts";
import { fileFolder, indexPage, type Part, partsOf } from "../../core/repo/file-parts.ts";
import type { Shelf, Transfer } from "../blobs.ts";
import { Clone } from "./clone.ts";
import type { Repo } from "./repo.ts";

/** Unpacking holds an object whole, and a pack that is kept does not. */
const KEEP_PACKS = { "fetch.unpackLimit": "1", "fastimport.unpackLimit": "0" };

/**
 * Files as parts on a branch of their own, which shares no history with any other. Each transfer has a clone to itself,
 * so the team's clone never grows by a file. One that breaks off leaves its clone, and the next try goes on from that.
 */
export class RepoShelf implements Shelf {
  constructor(private readonly repo: Repo) {}

  /** One push for each part, and the index with the last. */
  async put(index: FileIndex, { file, scratch, progress }: Transfer): Promise<void> {
    const clone = new Clone(scratch, this.repo.forge.access, KEEP_PACKS);
    const branch = fileFolder(index.id);
    const ref = `refs/heads/${branch}`;
    // The first branch that an empty repository gets becomes its default.
    await this.repo.base();
    let tip = (await clone.fetch(ref)).get(ref);
    const held = tip ? await clone.list(tip, branch) : undefined;
    const parts = partsOf(index);
    const summed: (Part & { sha256: string })[] = [];
    for (const part of parts) {
      const hash = createHash("sha256");
      for await (const piece of piecesOf(file, part)) hash.update(piece);
      summed.push({ ...part, sha256: hash.digest("hex") });
      if (held?.get(part.path)?.bytes === part.bytes) continue;
      tip = await clone.commit({
        parents: tip ? [tip] : [],
        author: "brigade",
        message: `Add part ${summed.length} of ${parts.length} of ${index.id}`,
        files: {
          [part.path]: { bytes: part.bytes, pieces: piecesOf(file, part, progress) },
          ...(part === parts.at(-1) && { [`${branch}/INDEX.json`]: indexPage(index, summed) }),
        },
      });
      await clone.pushStreaming(tip, ref);
    }
    await rm(scratch, { recursive: true, force: true });
  }

  /** One fetch for each part, since git keeps nothing of a fetch that breaks off. */
  async get(index: FileIndex, { file, scratch, progress }: Transfer): Promise<Fault | undefined> {
    const { access } = this.repo.forge;
    const clone = new Clone(scratch, access, { ...KEEP_PACKS, ...withoutFiles(access.url) });
    const ref = `refs/heads/${fileFolder(index.id)}`;
    progress(0);
    const tip = (await clone.fetch(ref)).get(ref);
    let fault: Fault | undefined;
    for (const part of partsOf(index)) {
      const entry = tip ? await clone.fetchFile(tip, part.path) : undefined;
      if (entry?.bytes !== part.bytes) {
        fault = entry ? "size" : "missing";
        break;
      }
      await clone.git(["cat-file", "blob", entry.blob], { output: file.fd });
      progress(part.offset + part.bytes);
    }
    await rm(scratch, { recursive: true, force: true });
    return fault;
  }

  drop(file: string): Promise<void> {
    return this.repo.clone.pushStreaming("", `refs/heads/${fileFolder(file)}`);
  }
}

/** A partial clone: the fetch of a branch brings the names of its files, and not their content. */
function withoutFiles(url: string): Record<string, string> {
  return {
    [`remote.${url}.git.promisor`]: "true",
    [`remote.${url}.git.partialCloneFilter`]: "blob:none",
    // A forge that hears of our commits takes it that we have their files too.
    "fetch.negotiationAlgorithm": "noop",
  };
}

/** A piece is good only until the next is taken. */
async function* piecesOf(file: FileHandle, part: Part, progress?: Transfer["progress"]): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let done = 0; done < part.bytes; done += CHUNK_BYTES) {
    const { bytesRead } = await file.read(buffer, 0, Math.min(CHUNK_BYTES, part.bytes - done), part.offset + done);
    yield buffer.subarray(0, bytesRead);
    progress?.(part.offset + done + bytesRead);
  }
}
