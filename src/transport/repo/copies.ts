import { BrigadeError } from "../../core/errors.ts";
import { keepersAccounts } from "../../core/repo/keeper.ts";
import { embed, embedded } from "../../core/repo/markdown.ts";
import { hashIn } from "../../core/repo/message-file.ts";
import { sha256 } from "../../crypto/hash.ts";
import { randomId } from "../../crypto/identity.ts";
import type { Pull } from "./forge.ts";
import type { Repo } from "./repo.ts";
import type { Upcoming } from "./upcoming.ts";

/** Not branches, so the forge's pages neither list them nor offer to delete them. */
const COPIES = "refs/brigade/copies/";

/**
 * A ref for one more copy of an event. Each has its own name, so that none has to be overwritten. `takenAt` is the
 * number at which it took effect, which its author cannot know before the pull request is open.
 */
export function newCopyRef(event: string, takenAt?: number): string {
  return `${COPIES}${sha256(event)}-${randomId("c")}${takenAt ? `-${takenAt}` : ""}`;
}

/**
 * The bytes that a message's branch is named for, wherever they are left. The description usually has them, which takes
 * no git process.
 */
export async function bytesOf(repo: Repo, { number, body, branch }: Pull): Promise<string | undefined> {
  return eventOn(body, hashIn(branch)) ?? copyOf(repo, hashIn(branch), `refs/pull/${number}/head`);
}

export async function copyOf({ clone }: Repo, hash: string, ...otherRefs: string[]): Promise<string | undefined> {
  for (const commit of (await clone.fetch(COPIES + hash, ...otherRefs)).values()) {
    const [path] = await clone.changedBy(commit).catch(() => []);
    const pushed = path && eventOn((await clone.read(commit, path)) ?? "", hash);
    if (pushed) return pushed;
  }
  return undefined;
}

function eventOn(page: string, hash: string): string | undefined {
  return embedded(page).find((text) => sha256(text) === hash);
}

/** The hash of every event that has a copy, with the number that a reader took it at. Its cost grows with the history. */
export async function allCopies({ clone, forge }: Repo): Promise<Map<string, number | undefined>> {
  const listed = await clone.git(["ls-remote", `${forge.access.url}.git`, `${COPIES}*`]);
  const copies = new Map<string, number | undefined>();
  for (const [, hash = "", takenAt] of listed.matchAll(/\/([0-9a-f]{64})-\w+(?:-(\d+))?$/gm))
    copies.set(hash, takenAt ? Number(takenAt) : copies.get(hash));
  return copies;
}

/** Asks those who read a message while it was there. It takes a pull request to be heard. */
export async function askForCopy(repo: Repo, number: number): Promise<void> {
  const title = `WANTED: a copy of #${number}`;
  const page = `#${number} was changed or deleted. The Brigade of a member who read it answers this by itself.\n`;
  await repo.propose({ branch: `wanted/${number}-${randomId("w")}`, path: "WANTED.md", title, page });
}

/** Stops the reading at `number`. The message may also have been at one of the `others`. */
export function waitForCopy(repo: Repo, number: number, ...others: number[]): never {
  repo.awaitedCopy = number;
  throw new BrigadeError(
    "unavailable",
    `The message in pull request #${[number, ...others].join(" or #")} was changed or deleted, and no copy of it is here.`,
    `Nothing after it is read until a member who has it is online. If nobody has, a keeper runs: brigade team skip ${number}`,
  );
}

/** The number of the message that a pull request asks for, if it is such a request. */
export function wantedBy({ branch, isFromRepository }: Pull): number | undefined {
  return (isFromRepository && Number(/^wanted\/(\d+)-/.exec(branch)?.[1])) || undefined;
}

export async function answerRequest({ entries, clone, forge }: Repo, request: Pull): Promise<void> {
  const number = wantedBy(request) ?? 0;
  const event = request.isOpen && entries.copyAt(number);
  if (!event) return;
  const files = { "COPY.md": `${embed(event)}\n` };
  const commit = await clone.commit({ parents: [], author: "brigade", message: "Keep a copy of a message", files });
  const ref = newCopyRef(event, entries.rejectionAt(number) ? undefined : number);
  await clone.push({ refs: [ref], to: commit }, []);
  await forge.closePull(request.number);
}

/** A keeper's word that a message is lost for good. It cannot be an event, since nobody can read up to its place. */
export async function proposeSkip(repo: Repo, number: number): Promise<void> {
  const page = `No member has the message in #${number}. It does not count, even if a copy turns up.\n`;
  const branch = `skipped/${number}-${randomId("s")}`;
  const pull = await repo.propose({ branch, path: "SKIPPED.md", title: `SKIPPED: #${number}`, page });
  await repo.forge.closePull(pull.number);
}

export function isSkipped({ replica: { log } }: Repo, number: number, upcoming: Upcoming): boolean {
  return upcoming
    .about("skipped", number)
    .some(({ author }) => author && log.membership && keepersAccounts(log.membership).includes(author.id));
}
