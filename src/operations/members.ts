import { hostname } from "node:os";
import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { type Device, type Invite, memberCalled, openInvites } from "../core/membership.ts";
import { handle } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { table } from "../core/table.ts";
import { timestamp } from "../core/time.ts";
import type { Team } from "../daemon/team/team.ts";
import { publish } from "../daemon/team/writer.ts";
import { flag, option, requireMember, typed, word } from "./fields.ts";
import { endAccess, endedAccessText } from "./forge-access.ts";
import { cancel, invite, link } from "./invites.ts";
import { operation } from "./operation.ts";
import { repoMemberOperations } from "./repo-members.ts";

/** A handle that has not joined yet, or a device id that is an invite's, stands for that invite. */
function inviteMeant({ membership }: Team, handle: string, device: string | undefined): Invite | undefined {
  const invites = openInvites(membership).filter((open) => open.handle === handle);
  if (device) return invites.find(({ id }) => id === device);
  return memberCalled(membership, handle) ? undefined : invites[0];
}

function deviceStatus(team: Team, { id, member, removedAt }: Device): "revoked" | "no keys" | "online" | "offline" {
  if (removedAt) return "revoked";
  if (team.membership.members[member]?.keyless) return "no keys";
  return id === team.device || team.roster.count(id, "online") ? "online" : "offline";
}

const revoke = operation({
  name: "team revoke",
  summary: "Remove a member, one device, or an open invite",
  input: z.object({
    handle: typed(handle).describe("the member"),
    device: option(word, "id", "only this device, as in `brigade team members`"),
  }),
  arguments: ["handle"],
  async describe({ handle, device }, { activeTeam: team }) {
    if (handle === team.me.handle && !device) {
      const hint =
        "For one device or open invite, add --device ID from `brigade team members`. To leave: brigade team leave";
      throw new BrigadeError("conflict", "That would remove you, with all your devices.", hint);
    }
    await team.settle();
    const where = `team ${quoted(team.row.name)}${team.membership.home.repo ? ", and end their access to its repository unless they are still in it" : ""}`;
    const pending = inviteMeant(team, handle, device);
    if (pending) return `Cancel the invite ${pending.id} of ${handle} to ${where}`;
    return `Revoke ${device ? `the device ${quoted(device)} of ` : ""}${handle} (${requireMember(team, handle).principal}) from ${where}`;
  },
  async run({ handle, device }, { team }) {
    const pending = inviteMeant(team, handle, device);
    const { account } = pending ?? requireMember(team, handle);
    if (pending) await cancel(team, pending);
    else {
      const member = requireMember(team, handle).principal;
      await publish(team, () => ({ kind: "revoke", member, device }));
    }
    return {
      handle,
      device_id: device ?? null,
      login: account?.login,
      forge_access: account && (await endAccess(team, account)),
    };
  },
  text({ handle, device_id, login, forge_access }) {
    const who = device_id ? `That device of ${handle}` : handle;
    if (!forge_access) return `${who} is cut off, and can read nothing that follows.`;
    return `${who} is cut off. ${endedAccessText(login ?? handle, forge_access)}`;
  },
});

const keeper = operation({
  name: "team keeper",
  summary: "Let a member admit and revoke others",
  input: z.object({ handle: typed(handle).describe("the member"), remove: flag("take that right away") }),
  arguments: ["handle"],
  async describe({ handle, remove }, { activeTeam: team }) {
    await team.settle();
    return `Make ${handle} (${requireMember(team, handle).principal}) ${remove ? "no longer " : ""}a keeper of team ${quoted(team.row.name)}`;
  },
  async run({ handle, remove }, { team }) {
    const member = requireMember(team, handle).principal;
    await publish(team, () => ({ kind: "keeper", member, keeper: !remove }));
    return { handle, keeper: !remove };
  },
  text: ({ handle, keeper }) => `${handle} is ${keeper ? "" : "no longer "}a keeper.`,
});

const members = operation({
  name: "team members",
  summary: "List the team's members, devices and open invites",
  access: "routine",
  input: z.object({}),
  async run(_, { team }) {
    await team.settle();
    const { membership, roster } = team;
    const devices = Map.groupBy(Object.values(membership.devices), (device) => device.member);
    const members = Object.values(membership.members).map(
      ({ principal, handle, keeper, status, account, keyless }) => ({
        principal_ref: principal,
        handle,
        status,
        keeper,
        login: account?.login,
        keyless,
        bots: roster.bots().flatMap((bot) => (bot.principal === principal ? [bot.name] : [])),
        devices: (devices.get(principal) ?? []).map((device) => ({
          device_id: device.id,
          machine: (device.id === team.device ? hostname() : roster.machine(device.id)) ?? null,
          status: deviceStatus(team, device),
          is_self: device.id === team.device,
        })),
      }),
    );
    const invites = openInvites(membership).filter(({ expires }) => expires > Date.now());
    return {
      team: team.row.name,
      members,
      invites: invites.map(({ id, handle, expires }) => ({ device_id: id, handle, expires_at: timestamp(expires) })),
    };
  },
  text({ members, invites }) {
    const rows = members.flatMap(({ handle, principal_ref, status, keeper, bots, devices }) =>
      devices.map((device, index) => [
        ...(index === 0
          ? [handle, principal_ref, keeper ? "keeper" : status, bots.map((bot) => `${handle}/${bot}`).join(" ") || "-"]
          : ["", "", "", ""]),
        device.device_id,
        device.is_self && device.status === "online" ? "this one" : device.status,
        device.machine ? quoted(device.machine) : "-",
      ]),
    );
    const pending = invites.map(({ handle, device_id, expires_at }) => [
      handle,
      "-",
      "invited",
      "-",
      device_id,
      `until ${expires_at}`,
      "-",
    ]);
    return table(["MEMBER", "PRINCIPAL", "STATUS", "BOTS", "DEVICE", "STATE", "MACHINE"], [...rows, ...pending]);
  },
});

export const memberOperations = [invite, link, members, revoke, keeper, ...repoMemberOperations];
