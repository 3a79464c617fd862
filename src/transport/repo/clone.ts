import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BrigadeError } from "../../core/errors.ts";
import { digest } from "../../crypto/hash.ts";
import type { RepoAccess } from "./forge.ts";
import { type GitOptions, runGit } from "./git.ts";
import { type RefUpdate, sendPack } from "./push.ts";

const MAX_ATTEMPTS = 4;
const OUR_DOMAIN = "@brigade.invalid";
const FETCH_OPTIONS = ["--quiet", "--no-tags", "--no-write-fetch-head"];

/** Text, a blob that the clone has, bytes that come in pieces, or null to delete a file or folder. */
type Content = string | { blob: string } | { bytes: number; pieces: AsyncIterable<Uint8Array> } | null;

export interface Commit {
  /** Commit ids. The first gives the tree that `files` changes. */
  parents: string[];
  author: string;
  message: string;
  /** Applied in order. */
  files: Record<string, Content>;
}

export interface TreeEntry {
  blob: string;
  /** Undefined for a link or a submodule. */
  bytes: number | undefined;
}

/**
 * Brigade's own bare clone. Nothing is ever checked out and no configuration but ours is read, so no hook, attribute,
 * submodule, link or file name in the repository can run code or reach outside this folder.
 */
export class Clone {
  readonly folder: string;
  /** The commit of each of the forge's branches, as last fetched or pushed since this was opened. */
  readonly tips = new Map<string, string>();
  #ready: Promise<unknown> | undefined;
  #lastFetch: Promise<unknown> = Promise.resolve();

  constructor(
    clones: string,
    private readonly access: RepoAccess,
    private readonly settings: Record<string, string> = {},
  ) {
    this.folder = join(clones, digest(access.url).slice(0, 16));
  }

  /** Fetches every ref that starts with one of the prefixes, and gives each one's commit. */
  fetch(...prefixes: string[]): Promise<Map<string, string>> {
    // Two at once would fight over the same refs.
    const fetched = this.#lastFetch.then(() => this.#fetch(prefixes));
    this.#lastFetch = fetched.catch(() => undefined);
    return fetched;
  }

  /** For a clone whose settings leave files out of a fetch. A file that it has already is not fetched again. */
  async fetchFile(commit: string, path: string): Promise<TreeEntry | undefined> {
    const [, blob] = /^\d+ blob (\w+)/.exec(await this.git(["ls-tree", commit, "--", path])) ?? [];
    if (!blob) return undefined;
    await this.git(["fetch", ...FETCH_OPTIONS, `${this.access.url}.git`, blob]);
    return (await this.list(commit, path)).get(path);
  }

  /** Undefined if the commit has no such file, or it is too large to hold. */
  read(commit: string, path: string): Promise<string | undefined> {
    return this.git(["cat-file", "blob", `${commit}:${path}`]).catch(() => undefined);
  }

  /** The files of a commit that are, or lie in, one of the paths. */
  async list(commit: string, ...paths: string[]): Promise<Map<string, TreeEntry>> {
    const listed = await this.git(["ls-tree", "-r", "-z", "--long", commit, "--", ...paths]);
    const entries = [...listed.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)];
    return new Map(
      entries.map(([, mode = "", blob = "", size, path = ""]) => [
        path,
        { blob, bytes: mode.startsWith("100") ? Number(size) : undefined },
      ]),
    );
  }

  /** The paths in which a commit differs from another, or else from its first parent. */
  async changedBy(commit: string, since?: string): Promise<string[]> {
    const sides = since ? [since, commit] : ["--root", "--no-commit-id", commit];
    return (await this.git(["diff-tree", "-r", "-z", "--name-only", ...sides])).split("\0").filter(Boolean);
  }

  /**
   * Whether Brigade has written on the branch that ends here. On the default branch it makes only merges and the first
   * commit, so a person's branch off that does not pass.
   */
  async isOurs(tip: string): Promise<boolean> {
    const plain = ["--first-parent", "--min-parents=1", "--max-parents=1"];
    return !!(await this.git(["rev-list", "-1", ...plain, "--fixed-strings", `--committer=${OUR_DOMAIN}>`, tip]));
  }

  /** Whether Brigade wrote last to a path of the default branch, or else added it and someone has edited it since. */
  async isOurPath(main: string, path: string): Promise<boolean> {
    // A person's `git pull` can move our merges off the line of first parents, so the last view leaves that line.
    for (const view of [["--first-parent"], ["--first-parent", "--diff-filter=A"], ["--diff-filter=A"]]) {
      const committer = await this.git(["log", "-1", "--no-patch", "--format=%ce", ...view, main, "--", path]);
      if (committer.trim().endsWith(OUR_DOMAIN)) return true;
    }
    return false;
  }

  /** Gives the new commit's id. */
  async commit(commit: Commit): Promise<string> {
    return (await this.git(["fast-import", "--quiet", "--done"], { input: importScript(commit) })).trim();
  }

  /** Sends what `to` has beyond `onForge`, which are commits that the forge has. That may be held in memory. */
  async push(update: RefUpdate, onForge: readonly string[]): Promise<void> {
    // Git's protocol has a client read the refs first, and only Gitea is known to do without.
    if (this.access.kind !== "gitea") return this.pushStreaming(update.to, ...update.refs);
    const input = [update.to, ...onForge.map((commit) => `^${commit}`), ""].join("\n");
    const pack = await this.gitBytes(["pack-objects", "--quiet", "--revs", "--stdout"], { input });
    await sendPack(this.access, update, pack);
  }

  /** For a commit of any size, or an empty one to delete the refs. It reads the list of all refs first, and never forces. */
  async pushStreaming(commit: string, ...refs: string[]): Promise<void> {
    const specs = refs.map((ref) => `${commit}:${ref}`);
    await this.git(["push", "--quiet", "--no-verify", `${this.access.url}.git`, ...specs]);
  }

  /** Puts the commit that `next` makes of a branch's tip on that branch, and makes it anew if someone else came first. */
  async advance(branch: string, next: (tip: string | undefined) => Promise<Commit>): Promise<string> {
    const ref = `refs/heads/${branch}`;
    for (let attempt = 1; ; attempt++) {
      const from = (await this.fetch(ref)).get(ref);
      const change = await next(from);
      const commit = await this.commit(change);
      try {
        await this.push({ refs: [ref], from, to: commit }, change.parents);
        this.tips.set(ref, commit);
        return commit;
      } catch (error) {
        if (!(error instanceof BrigadeError) || error.body.code !== "conflict" || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  async git(args: string[], options?: GitOptions): Promise<string> {
    return (await this.gitBytes(args, options)).toString();
  }

  async gitBytes(args: string[], options?: GitOptions): Promise<Buffer> {
    this.#ready ??= this.#prepare().catch((error) => {
      this.#ready = undefined;
      throw error;
    });
    await this.#ready;
    return runGit(this.folder, this.access.token, args, { settings: this.settings, ...options });
  }

  /** A git that was killed leaves its locks, which would stop every later fetch. */
  async #prepare(): Promise<void> {
    mkdirSync(this.folder, { recursive: true });
    for (const lock of new Bun.Glob("{,refs/**/}*.lock").scanSync(this.folder))
      rmSync(join(this.folder, lock), { force: true });
    await runGit(this.folder, "", ["init", "--quiet", "--bare", "--template="]);
  }

  async #fetch(prefixes: string[]): Promise<Map<string, string>> {
    const local = (prefix: string): string => `${prefix.replace("refs/", "refs/forge/")}*`;
    const specs = prefixes.map((prefix) => `+${prefix}*:${local(prefix)}`);
    await this.git(["fetch", ...FETCH_OPTIONS, "--prune", `${this.access.url}.git`, ...specs]);
    const listed = await this.git(["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes.map(local)]);
    const found = new Map(
      [...listed.matchAll(/^refs\/forge\/([^ ]+) (\w+)$/gm)].map(([, ref, commit = ""]) => [`refs/${ref}`, commit]),
    );
    for (const ref of this.tips.keys()) if (prefixes.some((prefix) => ref.startsWith(prefix))) this.tips.delete(ref);
    for (const [ref, commit] of found) if (ref.startsWith("refs/heads/")) this.tips.set(ref, commit);
    return found;
  }
}

async function* importScript({ parents, author, message, files }: Commit): AsyncGenerator<string | Uint8Array> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  yield "commit refs/brigade/draft\nmark :1\n";
  yield `committer ${author} <${author}${OUR_DOMAIN}> ${Math.floor(Date.now() / 1000)} +0000\n${data(`${message}\n`)}`;
  for (const [index, parent] of parents.entries()) yield `${index === 0 ? "from" : "merge"} ${parent}\n`;
  for (const [name, content] of Object.entries(files)) {
    const path = JSON.stringify(name);
    if (content === null) yield `D ${path}\n`;
    else if (typeof content === "string") yield `M 100644 inline ${path}\n${data(content)}`;
    else if ("blob" in content) yield `M 100644 ${content.blob} ${path}\n`;
    else {
      yield `M 100644 inline ${path}\ndata ${content.bytes}\n`;
      yield* content.pieces;
      yield "\n";
    }
  }
  // With no ref left to update, two of these can run at once.
  yield "\nget-mark :1\nreset refs/brigade/draft\n\ndone\n";
}
