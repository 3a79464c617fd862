import { BrigadeError } from "../core/errors.ts";
import type { RepoInvite } from "../core/invite.ts";
import { quoted } from "../core/quote.ts";
import { BOARD_BRANCH } from "../core/repo/board-page.ts";
import { BRANCH_KINDS, ownBranch } from "../core/repo/keeper.ts";
import { isMessageBranch } from "../core/repo/message-file.ts";
import type { Team } from "../daemon/team/team.ts";
import { Forge } from "../transport/repo/forge.ts";
import { branchTaken } from "../transport/repo/pages.ts";
import { forgeOf } from "./forge-access.ts";

/** What a forge puts in a new repository. */
const NOT_CODE = /^((readme|licen[sc]e|copying)(\.\w+)?|\.git(ignore|attributes))$/i;
const PAGE_SIZE = 50;
/** Git cannot have both a branch `team` and a branch `team/alice`, so the folders of our branches count too. */
const TEAMS_BRANCHES = [BOARD_BRANCH, "team", "notes", "messages", "files", "agents", "wanted", "skipped"];

export function siblingOf(url: string): string {
  return `${url}-team`;
}

/** The private repository beside this one. One that is there already is taken, so that a second try succeeds. */
export async function createSibling(forge: Forge): Promise<Forge> {
  // A mistyped address fails here, and leaves no repository behind.
  await forge.repository();
  const { access } = forge;
  const sibling = new Forge({ ...access, url: siblingOf(access.url) });
  if (!(await sibling.mayPush())) await sibling.createRepository();
  return sibling;
}

/** Refuses a repository that a new team should not be put in, unless the owner has said so. */
export async function requireFitForTeam(
  forge: Forge,
  handle: string,
  allowed: { public?: boolean; withCode?: boolean },
): Promise<void> {
  const { url } = forge.access;
  const repository = await forge.repository();
  const sibling = `add --sibling, which creates the private repository ${siblingOf(url)} for the team`;
  if (!repository.permissions?.push)
    throw new BrigadeError(
      "unauthorized",
      "The token's account cannot write to the repository.",
      "Ask its owner for write access.",
    );
  if (!repository.private && !allowed.public) {
    const message = "The repository is public, so anyone could read the team's messages, tasks and files.";
    throw new BrigadeError("invalid_input", message, `Either ${sibling}, or add --public.`);
  }
  if (repository.empty) return;
  if (await holdsTeam(forge))
    throw new BrigadeError(
      "conflict",
      "The repository already has a team.",
      "Ask one of its keepers for an invite, or use another repository.",
    );
  const taken = await firstTaken(forge, [...TEAMS_BRANCHES, ...branchesOf(handle)]);
  if (taken) {
    const message = `The repository has a branch called ${taken}, and a team needs that name.`;
    throw new BrigadeError("conflict", message, `Either ${sibling}, or rename the branch.`);
  }
  if (!allowed.withCode && !(await forge.topNames()).every((name) => NOT_CODE.test(name))) {
    const message = "The repository holds code, and a team adds a pull request for every message.";
    throw new BrigadeError("invalid_input", message, `Either ${sibling}, or add --with-code.`);
  }
}

/** The branches of a handle that the team has had before are that member's. Any others are someone's own work. */
export async function requireBranchesFree(team: Team, handle: string): Promise<void> {
  const wasMember = Object.values(team.membership.members).some((member) => member.handle === handle);
  const taken = !wasMember && (await firstTaken(forgeOf(team), branchesOf(handle)));
  if (taken) throw branchTaken(taken, "Rename that branch in the forge, or choose another handle.");
}

function branchesOf(handle: string): string[] {
  return BRANCH_KINDS.map((kind) => ownBranch(kind, handle));
}

async function firstTaken(forge: Forge, branches: readonly string[]): Promise<string | undefined> {
  for (const branch of branches) if (await forge.hasBranch(branch)) return branch;
  return undefined;
}

async function holdsTeam(forge: Forge): Promise<boolean> {
  for (let page = 1; ; page++) {
    const pulls = await forge.pulls(page, PAGE_SIZE);
    if (pulls.length === 0) return false;
    if (pulls.some(({ branch, isFromRepository }) => isFromRepository && isMessageBranch(branch))) return true;
  }
}

/**
 * Accepts the forge's invitation if it is from whoever made the invite, or from `trusted`. If it is from someone else,
 * nothing is accepted and their login is returned.
 */
export async function acceptInvitation(
  forge: Forge,
  { invited, inviter }: RepoInvite,
  trusted: string | undefined,
): Promise<string | undefined> {
  if (await forge.mayPush()) return undefined;
  const invitation = await forge.invitation();
  if (!invitation?.inviter) {
    const message = `The account ${invited.login} has no write access to ${quoted(forge.access.url)}, and no invitation to it.`;
    const hint = `One lasts 7 days. Ask ${inviter.login} to run \`brigade team invite\` again, and check that the token may reach this repository.`;
    throw new BrigadeError("not_found", message, hint);
  }
  const { id, login } = invitation.inviter;
  if (id !== inviter.id && login.toLowerCase() !== trusted?.toLowerCase()) return login;
  await forge.acceptInvitation(invitation.id);
  return undefined;
}
