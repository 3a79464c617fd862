import { hash } from "node:crypto";
import { dirname } from "node:path/posix";
import { BrigadeError } from "../../core/errors.ts";
import type { Commit } from "./clone.ts";
import type { Repo } from "./repo.ts";

const MAX_MERGED_BYTES = 8 * 1024 * 1024;

/** Texts by their paths. */
export type Pages = Record<string, string>;

/** Whether a commit has each of these pages as it is. */
export async function hasPages({ clone }: Repo, commit: string, pages: Pages): Promise<boolean> {
  const held = await clone.list(commit, ...Object.keys(pages));
  return Object.entries(pages).every(
    ([path, text]) => held.get(path)?.blob === hash("sha1", `blob ${Buffer.byteLength(text)}\0${text}`, "hex"),
  );
}

/**
 * Adds a commit to a branch, which starts from the default branch if it is new. Gives that commit. `change` is asked
 * again if someone else pushed first.
 */
export function commitTo(
  repo: Repo,
  branch: string,
  change: (tip: string | undefined) => Promise<Omit<Commit, "parents">>,
): Promise<string> {
  return repo.clone.advance(branch, async (tip) => {
    if (tip && !(await repo.clone.isOurs(tip))) throw branchTaken(branch);
    return { ...(await change(tip)), parents: [tip ?? (await repo.base()).commit] };
  });
}

export function branchTaken(branch: string, hint = "Rename that branch in the forge."): BrigadeError {
  const message = `The repository has a branch called ${branch} that is not Brigade's, and the team needs that name.`;
  return new BrigadeError("conflict", message, hint);
}

/** The same, unless the branch had the pages when it was last fetched. Gives its tip. */
export async function writePages(repo: Repo, branch: string, message: string, pages: Pages): Promise<string> {
  const tip = repo.clone.tips.get(`refs/heads/${branch}`);
  if (tip && (await hasPages(repo, tip, pages))) return tip;
  return commitTo(repo, branch, async () => ({ author: "brigade", message, files: pages }));
}

/**
 * What merging `tip` would change in `main`. Git never merges here: only these files are put into main's tree, so
 * nothing else can come along.
 */
export async function changesOf(
  { clone }: Repo,
  main: string,
  tip: string,
  mayTouch: (path: string) => boolean,
): Promise<Commit["files"] | "merged" | "refused"> {
  const fork = (await clone.git(["merge-base", main, tip]).catch(() => "")).trim();
  if (fork === tip) return "merged";
  // A diff that is too long to list is refused like any other that goes too far.
  const paths = await clone.changedBy(tip, fork || (await emptyTree(clone))).catch(() => undefined);
  if (!paths?.every(mayTouch)) return "refused";
  const entries = paths.length > 0 ? await clone.list(tip, ...paths) : undefined;
  const isPlain = [...(entries?.values() ?? [])].every(({ bytes }) => bytes !== undefined && bytes <= MAX_MERGED_BYTES);
  return isPlain ? Object.fromEntries(paths.map((path) => [path, entries?.get(path) ?? null])) : "refused";
}

/** What people have put on the default branch that writing these paths would replace: at one of them, or at its folder. */
export async function othersFilesAt({ clone }: Repo, main: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const folders = new Set(paths.map((path) => dirname(path)));
  // Git lists what lies in a folder of a path, and names the folder itself only if it is something else.
  const listed = await clone.git(["ls-tree", "-z", "--name-only", main, "--", ...folders, ...paths]);
  const held = new Set(listed.split("\0"));
  const theirs = [...folders.intersection(held)];
  for (const path of paths) if (held.has(path) && !(await clone.isOurPath(main, path))) theirs.push(path);
  return theirs;
}

async function emptyTree(clone: Repo["clone"]): Promise<string> {
  return (await clone.git(["mktree"])).trim();
}
