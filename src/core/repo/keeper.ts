import { z } from "zod";
import type { Event } from "../event.ts";
import { activeMembers, type Device, devicesOf, type Membership, WHOLE_TEAM } from "../membership.ts";
import { botName, instant, principalRef } from "../names.ts";
import { memberBranch, memberPath } from "./member-file.ts";

const percent = z.number().min(0).max(100);
const NOTES_PATH = /^notes\/(.+)\.md$/;

/** The HEADROOM that tells the board keeper of a new reading. The member's file has it too, but a push wakes nobody. */
export const headroomMail = z.object({ type: z.literal("headroom"), headroom: percent, renewsAt: instant });
/** The ERROR about one of a member's two branches, which the board keeper does not merge. */
export const branchError = z.object({
  type: z.literal("branch-error"),
  to: principalRef,
  kind: z.enum(["team", "notes"]),
});

/** The two REPLYs of a join: the newcomer's, with `joined`, and the board keeper's once it has merged their file. */
export const welcomeMail = z.object({ type: z.literal("welcome"), joined: z.literal(true).optional() });

export type BranchKind = z.infer<typeof branchError>["kind"];
export const BRANCH_KINDS = branchError.shape.kind.options;

/** Of the devices that keepers have, the one that has been in the team longest. */
export function boardKeeperOf(team: Membership): Device | undefined {
  return Object.values(team.devices)
    .filter(({ member, removedAt }) => removedAt === undefined && team.members[member]?.keeper)
    .sort((a, b) => a.addedAt - b.addedAt)[0];
}

export function keepersAccounts(team: Membership): number[] {
  return activeMembers(team).flatMap(({ keeper, account }) => (keeper && account ? [account.id] : []));
}

export function ownBranch(kind: BranchKind, handle: string): string {
  return kind === "team" ? memberBranch(handle) : `notes/${handle}`;
}

export function notesPath(bot: string): string {
  return `notes/${bot}.md`;
}

/** `othersBots` are the names that only other members' bots have. */
export function mayTouch(kind: BranchKind, handle: string, othersBots: ReadonlySet<string>, path: string): boolean {
  if (kind === "team") return path === memberPath(handle);
  const bot = botName.safeParse(NOTES_PATH.exec(path)?.[1]).data;
  return !!bot && !othersBots.has(bot);
}

export function branchErrorText(kind: BranchKind, handle: string): string {
  const allowed = kind === "team" ? memberPath(handle) : "notes/BOT.md, for a bot of that member,";
  return (
    `The branch ${ownBranch(kind, handle)} is not merged. It may change only ${allowed} as a plain file. ` +
    "Undo the other changes on it, or delete it."
  );
}

/** The member that mail is for, unless it is for everyone. */
export function recipientOf(team: Membership, { body, author }: Event): string | undefined {
  if (body.kind !== "mail" || body.audience === WHOLE_TEAM) return undefined;
  const sender = team.devices[author]?.member;
  return body.audience.split("+").find((member) => member !== sender) ?? sender;
}

/** The device that closes the pull request at `number` once it has read it. Undefined leaves that to a person. */
export function closerOf(team: Membership, number: number, event: Event): string | undefined {
  const { body } = event;
  const isNoMessage = body.kind === "transcript" && body.number === number && !body.clear && !body.problem;
  const recipient = recipientOf(team, event);
  if (isNoMessage || team.members[recipient ?? ""]?.keyless) return undefined;
  const readers = body.kind === "mail" && recipient ? devicesOf(team, recipient).filter(({ id }) => id in body.to) : [];
  return (readers[0] ?? boardKeeperOf(team))?.id;
}
