import { digest } from "../crypto/hash.ts";
import { deviceId, type PublicKeys } from "../crypto/identity.ts";
import type { BodyOf, Event } from "./event.ts";
import {
  devicesOf,
  type Invite,
  isInAudience,
  type Member,
  type Membership,
  openInvites,
  principalOf,
  WHOLE_TEAM,
} from "./membership.ts";

const NO_KEYS: PublicKeys = { sign: "", wrap: "" };

export function changesMembership({ body: { kind } }: Event): boolean {
  return kind !== "record" && kind !== "transcript" && kind !== "mail" && kind !== "slot";
}

/** Applies the event at `position`, which `judge` has passed. It changes `team` in place and returns it. */
export function fold(team: Membership | undefined, event: Event, position: number): Membership {
  const { body } = event;
  if (body.kind === "create") return found(body);
  if (!team) throw new Error("A log starts with its create event.");
  if (!changesMembership(event)) return team;
  if (body.kind !== "key") team.changedAt = position;
  switch (body.kind) {
    case "key":
      team.keys[body.audience] = body.key;
      team.minted[body.key] = position;
      if (body.audience === WHOLE_TEAM) team.lastTeamKey = body.key;
      break;
    case "invite":
      openInvite(team, event.author, body);
      break;
    case "admit": {
      const device = `d_${digest(event.author, event.id).slice(0, 16)}`;
      const member = addMember(team, device, {
        handle: body.handle,
        account: body.account,
        keeper: false,
        keyless: true,
      });
      addDevice(team, member, NO_KEYS, device);
      break;
    }
    case "join":
      join(team, existing(team.invites, event.author), body.keys);
      break;
    case "cancel": {
      const invite = existing(team.invites, body.invite);
      endInvite(team, invite, event.at > invite.expires ? "expired" : "cancelled");
      break;
    }
    case "revoke":
      revoke(team, event.author, body);
      break;
    case "keeper":
      existing(team.members, body.member).keeper = body.keeper;
      if (!body.keeper)
        cancelInvites(team, (invite) => !invite.member && memberOf(team, invite.issuer) === body.member);
      break;
    case "move":
      team.home = body.home;
      break;
    case "upgrade":
      team.fold = body.fold;
      break;
  }
  return team;
}

function found({ name, fold, home, handle, keys, account }: BodyOf<"create">): Membership {
  const empty = { members: {}, devices: {}, invites: {}, keys: {}, minted: {}, lastTeamKey: null };
  const team = { name, fold, home, changedAt: 1, ...empty };
  addDevice(team, addMember(team, deviceId(keys.sign), { handle, account, keeper: true }), keys);
  return team;
}

function openInvite(team: Membership, issuer: string, body: BodyOf<"invite">): void {
  const { handle, link, keys, expires } = body;
  const id = deviceId(keys.sign);
  const member = link ? memberOf(team, issuer) : undefined;
  const account = member ? existing(team.members, member).account : body.account;
  team.invites[id] = { id, handle, member, account, issuer, keys, expires, status: "open" };
  delete team.keys[WHOLE_TEAM];
}

function join(team: Membership, invite: Invite, keys: PublicKeys): void {
  endInvite(team, invite, "used");
  const { member, handle, account } = invite;
  addDevice(team, member ?? addMember(team, deviceId(keys.sign), { handle, account, keeper: false }), keys);
}

function revoke(team: Membership, author: string, body: BodyOf<"revoke">): void {
  for (const device of devicesOf(team, body.member)) {
    if (body.device && body.device !== device.id) continue;
    device.removedAt = team.changedAt;
    cancelInvites(team, (invite) => invite.issuer === device.id);
  }
  retireKeys(team, body.member);
  if (devicesOf(team, body.member).length > 0) return;
  const member = existing(team.members, body.member);
  member.status = memberOf(team, author) === body.member ? "left" : "revoked";
  member.keeper = false;
}

function addMember(team: Membership, firstDevice: string, member: Omit<Member, "principal" | "status">): string {
  const principal = principalOf(firstDevice);
  team.members[principal] = { principal, ...member, status: "active" };
  return principal;
}

function addDevice(team: Membership, member: string, keys: PublicKeys, id = deviceId(keys.sign)): void {
  team.devices[id] = { id, member, keys, addedAt: team.changedAt };
  retireKeys(team, member);
}

function cancelInvites(team: Membership, matches: (invite: Invite) => boolean): void {
  for (const invite of openInvites(team).filter(matches)) endInvite(team, invite, "cancelled");
}

function endInvite(team: Membership, invite: Invite, status: Invite["status"]): void {
  invite.status = status;
  invite.endedAt = team.changedAt;
  delete team.keys[WHOLE_TEAM];
}

function retireKeys(team: Membership, member: string): void {
  for (const audience of Object.keys(team.keys)) if (isInAudience(audience, member)) delete team.keys[audience];
}

function memberOf(team: Membership, device: string): string {
  return existing(team.devices, device).member;
}

function existing<Value>(values: Record<string, Value>, id: string): Value {
  const value = values[id];
  if (!value) throw new Error(`An event that names the unknown ${id} was folded without being judged.`);
  return value;
}
