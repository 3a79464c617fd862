import { existsSync, statSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sha256Hex } from "../../core/file.ts";
import { randomId } from "../../crypto/identity.ts";
import { namesIn } from "../../platform/folders.ts";
import { type Chunks, chargeFor } from "../store.ts";

/** What one team's chunks count against its storage. */
class Charges {
  total = 0;
  readonly #byFile = new Map<string, number>();

  add(file: string, chunkBytes: number): void {
    const charge = chargeFor(chunkBytes);
    this.#byFile.set(file, (this.#byFile.get(file) ?? 0) + charge);
    this.total += charge;
  }

  forget(file: string): void {
    this.total -= this.#byFile.get(file) ?? 0;
    this.#byFile.delete(file);
  }
}

/** Chunks as files, each at `TEAM/FILE/HASH` under one folder. */
export class ChunkFolder implements Chunks {
  /** Added up for each team when first needed. */
  readonly #charges = new Map<string, Charges>();
  readonly #writing = new Map<string, Promise<void>>();

  constructor(private readonly root: string) {}

  bytesOf(team: string): number {
    return this.#charges.getOrInsertComputed(team, () => this.#addUp(team)).total;
  }

  async files(team: string): Promise<string[]> {
    return namesIn(join(this.root, team));
  }

  async hashes(team: string, file: string): Promise<string[]> {
    return this.#hashes(team, file);
  }

  async get(team: string, file: string, hash: string): Promise<Blob | undefined> {
    const path = join(this.root, team, file, hash);
    return existsSync(path) ? Bun.file(path) : undefined;
  }

  async put(team: string, file: string, hash: string, bytes: Uint8Array): Promise<void> {
    const path = join(this.root, team, file, hash);
    if (this.#writing.has(path) || existsSync(path)) return this.#writing.get(path);
    const writing = writeDurably(path, bytes).finally(() => this.#writing.delete(path));
    this.#writing.set(path, writing);
    await writing;
    this.#charges.get(team)?.add(file, bytes.length);
  }

  async drop(team: string, file: string): Promise<void> {
    await rm(join(this.root, team, file), { recursive: true, force: true });
    this.#charges.get(team)?.forget(file);
  }

  /** Removes the files whose last chunk came before `time`. */
  async expire(time: number): Promise<void> {
    for (const team of namesIn(this.root)) {
      for (const file of namesIn(join(this.root, team))) {
        const changed = statSync(join(this.root, team, file), { throwIfNoEntry: false })?.mtimeMs;
        if (changed !== undefined && changed < time) await this.drop(team, file);
      }
    }
  }

  #addUp(team: string): Charges {
    const charges = new Charges();
    for (const file of namesIn(join(this.root, team))) {
      for (const hash of this.#hashes(team, file)) charges.add(file, statSync(join(this.root, team, file, hash)).size);
    }
    return charges;
  }

  #hashes(team: string, file: string): string[] {
    return namesIn(join(this.root, team, file)).filter((name) => sha256Hex.safeParse(name).success);
  }
}

async function writeDurably(path: string, bytes: Uint8Array): Promise<void> {
  const folder = dirname(path);
  const unfinished = join(folder, randomId("part"));
  try {
    await mkdir(folder, { recursive: true });
    await using handle = await open(unfinished, "wx");
    await handle.writeFile(bytes);
    await handle.datasync();
    await rename(unfinished, path);
    await using entries = await open(folder);
    await entries.sync();
  } catch (error) {
    await rm(unfinished, { force: true });
    throw error;
  }
}
