import { type Chunks, chargeFor } from "../store.ts";
import type { Bucket } from "./bucket.ts";

const PUT = `
  WITH added AS (
    INSERT INTO chunks (team, file, hash, charge, content) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT DO NOTHING RETURNING team, charge)
  UPDATE teams SET bytes = bytes + charge FROM added WHERE id = added.team`;
const DROP = `
  WITH removed AS (DELETE FROM chunks WHERE team = $1 AND file = $2 RETURNING charge)
  UPDATE teams SET bytes = bytes - (SELECT coalesce(sum(charge), 0) FROM removed) WHERE id = $1`;
const FILES = "SELECT DISTINCT file::text FROM chunks WHERE team = $1";
const HASHES = "SELECT hash::text FROM chunks WHERE team = $1 AND file = $2";
const CONTENT = "SELECT content FROM chunks WHERE team = $1 AND file = $2 AND hash = $3";
const IN_BUCKET = "SELECT FROM chunks WHERE team = $1 AND file = $2 AND content IS NULL LIMIT 1";
const OLDER = "SELECT team::text, file::text FROM chunks GROUP BY 1, 2 HAVING max(at) < $1";

export type Query = <Row>(statement: string, parameters: unknown[]) => Promise<Row[]>;

/** The database lists every chunk. It holds the content too, unless there is a bucket for that. */
export class DatabaseChunks implements Chunks {
  constructor(
    private readonly query: Query,
    private readonly bucket: Bucket | undefined,
  ) {}

  async files(team: string): Promise<string[]> {
    return (await this.query<{ file: string }>(FILES, [team])).map(({ file }) => file);
  }

  async hashes(team: string, file: string): Promise<string[]> {
    return (await this.query<{ hash: string }>(HASHES, [team, file])).map(({ hash }) => hash);
  }

  async get(team: string, file: string, hash: string): Promise<Uint8Array | undefined> {
    const [chunk] = await this.query<{ content: Uint8Array | null }>(CONTENT, [team, file, hash]);
    if (chunk?.content !== null) return chunk?.content;
    return this.#requireBucket().get(team, file, hash);
  }

  async put(team: string, file: string, hash: string, bytes: Uint8Array): Promise<void> {
    await this.bucket?.put(team, file, hash, bytes);
    await this.query(PUT, [team, file, hash, chargeFor(bytes.length), this.bucket ? null : bytes]);
  }

  /** The bucket goes first: if that is cut short, the rows still say what is left to delete. */
  async drop(team: string, file: string): Promise<void> {
    const [inBucket] = await this.query(IN_BUCKET, [team, file]);
    await (inBucket ? this.#requireBucket() : this.bucket)?.drop(team, file);
    await this.query(DROP, [team, file]);
  }

  /** Removes the files whose last chunk came before `time`. */
  async expire(time: Date): Promise<void> {
    for (const { team, file } of await this.query<{ team: string; file: string }>(OLDER, [time])) {
      await this.drop(team, file);
    }
  }

  #requireBucket(): Bucket {
    if (this.bucket) return this.bucket;
    throw new Error("A file is in S3 storage, and this node was started without --s3.");
  }
}
