import { S3Client, type S3Options } from "bun";
import { reasonOf } from "../../core/errors.ts";
import { MINUTE } from "../../core/time.ts";
import { randomId } from "../../crypto/identity.ts";
import { promptly } from "./connect.ts";

const DELETES_AT_ONCE = 32;

/** Chunks in S3-compatible storage, each at `PREFIX/TEAM/FILE/HASH`. Keys that are not given come from the environment. */
export class Bucket {
  readonly #client: S3Client;
  readonly #prefix: string[];

  /** `url` is `https://HOST/BUCKET`, with a prefix after it if need be. */
  constructor(url: string, keys?: S3Options) {
    const { origin, pathname } = new URL(url);
    const [bucket, ...prefix] = pathname.split("/").filter(Boolean);
    this.#client = new S3Client({ ...keys, endpoint: origin, bucket });
    this.#prefix = prefix;
  }

  /** Uses each right that the relay needs, so that one that is missing shows at the start. */
  async check(): Promise<void> {
    const file = randomId("f");
    await this.put("check", file, "chunk", Uint8Array.of(1));
    await this.get("check", file, "chunk");
    await this.drop("check", file);
  }

  async get(team: string, file: string, hash: string): Promise<Uint8Array | undefined> {
    const object = this.#client.file(this.#key(team, file, hash));
    return answerOf(object.bytes().catch((error) => (error.code === "NoSuchKey" ? undefined : Promise.reject(error))));
  }

  async put(team: string, file: string, hash: string, bytes: Uint8Array): Promise<void> {
    await answerOf(this.#client.write(this.#key(team, file, hash), bytes));
  }

  /** Goes by the bucket's own list, which also has a chunk whose row a crash kept from being written. */
  async drop(team: string, file: string): Promise<void> {
    const query = { prefix: this.#key(team, file, ""), maxKeys: DELETES_AT_ONCE };
    for (let more = true; more; ) {
      const page = await answerOf(this.#client.list(query));
      await answerOf(Promise.all((page.contents ?? []).map(({ key }) => this.#client.delete(key))));
      more = !!page.isTruncated;
    }
  }

  #key(...parts: string[]): string {
    return [...this.#prefix, ...parts].join("/");
  }
}

function answerOf<Result>(request: Promise<Result>): Promise<Result> {
  return promptly(request.catch(explain), MINUTE, "S3 storage");
}

/** Of a host that is down, the client's own message says only that something went wrong. */
function explain(error: { code?: string }): never {
  throw new Error(`S3 storage failed with ${error.code}: ${reasonOf(error)}`);
}
