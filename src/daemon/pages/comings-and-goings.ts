import { errorBody } from "../../core/errors.ts";
import type { ForgeAccount } from "../../core/event.ts";
import { accountsInUse, activeMembers, pair, principalOf } from "../../core/membership.ts";
import { quoted } from "../../core/quote.ts";
import { boardKeeperOf } from "../../core/repo/keeper.ts";
import { memberBranch, memberPath } from "../../core/repo/member-file.ts";
import type { Repo } from "../../transport/repo/repo.ts";
import type { Team } from "../team/team.ts";

/** A push wakes nobody, so a new member follows its file with one REPLY to the board keeper. */
export async function announceJoin(team: Team): Promise<void> {
  const { membership, me, slot, board, outbox } = team;
  const keeper = boardKeeperOf(membership)?.member;
  if (!keeper || principalOf(team.device) !== me.principal) return;
  await team.requireLink().catch(() => undefined);
  await slot.flush();
  if (board.marks.once("join announced")) outbox.mail(pair(me.principal, keeper), { type: "welcome", joined: true });
}

/** One REPLY to each member whose file has just been merged for the first time. `before` is main without the merges. */
export async function welcomeNewcomers(
  team: Team,
  repo: Repo,
  before: string,
  merged: readonly string[],
): Promise<void> {
  const { membership, board, outbox, me } = team;
  const formerHandles = Object.values(membership.members).flatMap((each) =>
    each.status === "active" ? [] : [each.handle],
  );
  for (const { principal, handle } of activeMembers(membership)) {
    const mark = `welcomed ${principal}`;
    if (principal === me.principal || !merged.includes(memberBranch(handle)) || board.marks.get(mark) !== undefined)
      continue;
    // A device that has taken over the board has no marks, but main shows who has been there.
    const isNew = formerHandles.includes(handle) || (await repo.clone.list(before, memberPath(handle))).size === 0;
    repo.requireOpen();
    board.marks.once(mark);
    if (isNew) outbox.mail(pair(me.principal, principal), { type: "welcome" });
  }
}

/** It takes a card, since the account may need the repository for other work. */
export async function askAboutLeavers(team: Team, repo: Repo): Promise<void> {
  const { membership, board, daemon } = team;
  for (const { principal, handle, status, account } of Object.values(membership.members)) {
    const mark = `seen off ${principal}`;
    if (status !== "left" || !account || board.marks.get(mark) !== undefined) continue;
    const isOpen = !accountsInUse(membership).includes(account.id) && (await mayHaveAccess(repo, account));
    repo.requireOpen();
    board.marks.once(mark);
    const question = { operation: "team end-access", input: { handle, account }, team: team.id, askedBy: "brigade" };
    if (isOpen) daemon.cards.raise({ ...question, action: endAccessAction(team, handle, account) });
  }
}

/** A forge may tell only an administrator. */
function mayHaveAccess({ forge }: Repo, { login }: ForgeAccount): Promise<boolean> {
  return forge.hasAccess(login).catch((error) => errorBody(error).code === "unauthorized" || Promise.reject(error));
}

export function endAccessAction({ row }: Team, handle: string, { login, id }: ForgeAccount): string {
  return `End the access of the account ${quoted(login)} (${id}) to ${row.url}, since ${handle} has left team ${quoted(row.name)}`;
}
