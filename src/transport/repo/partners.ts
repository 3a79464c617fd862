import { BrigadeError } from "../../core/errors.ts";
import { activeMembers, firstDeviceOf, type Member } from "../../core/membership.ts";
import {
  type HandMember,
  type HandMessage,
  type Problem,
  readMemberFile,
  readMessageFile,
} from "../../core/repo/hand-written.ts";
import { memberBranch, memberPath } from "../../core/repo/member-file.ts";
import { isNamedForMessage } from "../../core/repo/message-file.ts";
import { shelveAttachment } from "./attachment.ts";
import type { Pull } from "./forge.ts";
import type { Repo } from "./repo.ts";

const ADDED_OR_CHANGED = ["--no-renames", "--diff-filter=AM"];

/** The message that a member without keys put in a pull request. Undefined if it is about something else, such as code. */
export async function handWrittenIn(
  repo: Repo,
  pull: Pull,
  author: Member,
): Promise<HandMessage | Problem | undefined> {
  const { clone } = repo;
  const [headRef, baseRef] = [`refs/pull/${pull.number}/head`, `refs/heads/${(await repo.base()).branch}`];
  const tips = await clone.fetch(headRef, baseRef);
  const head = tips.get(headRef);
  if (!head)
    throw new BrigadeError(
      "unavailable",
      `The forge does not show the files of #${pull.number} yet.`,
      "Brigade keeps trying.",
    );
  // A branch may start from an earlier message's, so only the last commit with a message counts. On a branch that is
  // not named for a message, that must be the last commit of all.
  const isNamedSo = isNamedForMessage(pull.branch);
  const range = isNamedSo ? `${tips.get(baseRef)}..${head}` : `${head}^!`;
  const log = await clone.git(["log", "-1", "--format=%H", "--raw", ...ADDED_OR_CHANGED, range, "--", "messages"]);
  const [commit] = log.split("\n", 1);
  if (commit) return messageAt(repo, commit, author);
  const described = readMessageFile(pull.body);
  if ("header" in described && described.header.TYPE) return described;
  return isNamedSo ? { problem: "The pull request has no new file in messages/." } : undefined;
}

async function messageAt(repo: Repo, commit: string, { principal }: Member): Promise<HandMessage | Problem> {
  const pathsIn = async (folder: string): Promise<string[]> => {
    const names = await repo.clone.git([
      "show",
      "-z",
      "--format=",
      "--name-only",
      ...ADDED_OR_CHANGED,
      commit,
      "--",
      `${folder}/`,
    ]);
    return names.split("\0").filter(Boolean);
  };
  const [path = "", ...more] = await pathsIn("messages");
  if (more.length > 0) return { problem: "A pull request holds one file in messages/, and this has several." };
  const message = readText(await repo.clone.read(commit, path), readMessageFile);
  const attached = await pathsIn("files");
  if ("problem" in message || attached.length === 0) return message;
  return { ...message, file: await shelveAttachment(repo, firstDeviceOf(principal), commit, attached) };
}

/** The files of members without keys that have changed. `seen` keeps the commit at which each was last read. */
export async function partnerFiles(
  { clone, replica }: Repo,
  seen: Map<string, string>,
): Promise<Map<Member, HandMember | Problem>> {
  const { membership } = replica.log;
  const partners = membership ? activeMembers(membership).filter(({ keyless }) => keyless) : [];
  const refOf = ({ handle }: Member): string => `refs/heads/${memberBranch(handle)}`;
  const tips = partners.length > 0 ? await clone.fetch(...partners.map(refOf)) : undefined;
  const files = new Map<Member, HandMember | Problem>();
  for (const partner of partners) {
    const tip = tips?.get(refOf(partner));
    if (!tip || seen.get(partner.principal) === tip) continue;
    files.set(partner, readText(await clone.read(tip, memberPath(partner.handle)), readMemberFile));
    seen.set(partner.principal, tip);
  }
  return files;
}

function readText<Content>(page: string | undefined, read: (page: string) => Content): Content | Problem {
  if (page === undefined) return { problem: "The file is missing, or too large." };
  return /[\0\uFFFD]/.test(page) ? { problem: "The file is not UTF-8 text. Save it as UTF-8." } : read(page);
}
