import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import type { ForgeAccount } from "../core/event.ts";
import { formatInvite } from "../core/invite.ts";
import { INVITE_LIFETIME } from "../core/judge.ts";
import { type Invite, openInvites, WHOLE_TEAM } from "../core/membership.ts";
import { handle } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { span, timestamp } from "../core/time.ts";
import { identityFrom, newSecret } from "../crypto/identity.ts";
import type { Team } from "../daemon/team/team.ts";
import { prepareKey, publish } from "../daemon/team/writer.ts";
import type { Call } from "./call.ts";
import { lengthOfTime, option, typed } from "./fields.ts";
import { accessText, accountToAdmit, forgeOf, giveAccess } from "./forge-access.ts";
import { operation } from "./operation.ts";
import { requireBranchesFree } from "./repo-entry.ts";
import { loginOption } from "./repo-members.ts";
import { requireKeeper } from "./team-keeper.ts";

const expires = option(
  lengthOfTime.refine((time) => time > 0 && time <= INVITE_LIFETIME, "An invite lasts 7 days at most."),
  "time",
  "how long it lasts, such as 12h (default and at most 7d)",
);

export interface Invited {
  invite: string;
  handle: string;
  expires_at: string;
  relay_is_local: boolean;
}

function reachableTeam(call: Call): Team {
  const team = call.activeTeam;
  if (!team.isEmbedded) return team;
  const message = `Team ${quoted(team.row.name)} lives on this machine, where others cannot reach it.`;
  const hint = team.row.personal
    ? "Start `brigade relay` on a server, then in your project: brigade team create NAME --as HANDLE --relay URL. To share this very team: brigade team move URL"
    : "Start `brigade relay` on a server, then: brigade team move URL";
  throw new BrigadeError("config", message, hint);
}

export function cancel(team: Team, { id }: Invite): Promise<void> {
  return publish(team, ({ invites }) => (invites[id]?.status === "open" ? { kind: "cancel", invite: id } : undefined));
}

/** The invite gets the team key before anyone sees it, so that joining works while we are offline. */
async function issue(
  team: Team,
  handle: string,
  link: boolean,
  lifetime = INVITE_LIFETIME,
  account?: ForgeAccount,
): Promise<Invited> {
  const secret = newSecret("key");
  const keys = await identityFrom(secret).publicKeys();
  const expires = Date.now() + lifetime;
  await publish(team, () => ({ kind: "invite", handle, link, keys, expires, account }));
  await prepareKey(team, WHOLE_TEAM);
  const { url } = team.row;
  const { repo } = team.membership.home;
  const inviter = team.me.account;
  const accounts = inviter && { inviter, invited: account ?? inviter };
  const relay_is_local = !repo && /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
  return {
    invite: formatInvite({ url, team: team.id, handle, secret, repo: repo && accounts && { ...repo, ...accounts } }),
    handle,
    expires_at: timestamp(expires),
    relay_is_local,
  };
}

function inviteText({ invite, expires_at, relay_is_local }: Invited, how: string): string {
  const local = relay_is_local
    ? "\nThe relay's address is a local one, which other machines cannot reach. To change it: brigade team move URL"
    : "";
  return `${invite}\n\n${how} \`brigade team join\` in the project's folder and paste this. It works once, until ${expires_at}. Treat it as a password.${local}`;
}

/** Undefined for a team on a relay, which refuses a login. */
async function accountToInvite(
  team: Team,
  handle: string,
  login: string | undefined,
): Promise<ForgeAccount | undefined> {
  if (!team.membership.home.repo && !login) return undefined;
  await requireBranchesFree(team, handle);
  return accountToAdmit(forgeOf(team), handle, login);
}

export const invite = operation({
  name: "team invite",
  summary: "Invite a person, as a keeper",
  input: z.object({ handle: typed(handle).describe("what the team will call them"), login: loginOption, expires }),
  arguments: ["handle"],
  async describe({ handle, login, expires = INVITE_LIFETIME }, call) {
    const team = reachableTeam(call);
    await requireKeeper(team);
    const account = await accountToInvite(team, handle, login);
    const access = account
      ? `, and give the account ${quoted(account.login)} (${account.id}) write access to ${team.row.url}`
      : "";
    return `Invite ${handle} to team ${quoted(team.row.name)}, for ${span(expires)}${access}`;
  },
  async run({ handle, login, expires }, { team }) {
    const account = await accountToInvite(team, handle, login);
    await team.requireLink();
    const earlier = openInvites(team.membership).find((open) => open.handle === handle && !open.member);
    if (earlier) await cancel(team, earlier);
    const invited = await issue(team, handle, false, expires, account);
    return { ...invited, login: account?.login, forge_access: account && (await giveAccess(forgeOf(team), account)) };
  },
  text({ login, forge_access, ...invited }) {
    const access = login && forge_access ? `\n${accessText(login, forge_access)}` : "";
    return inviteText(invited, `Have ${invited.handle} run`) + access;
  },
});

export const link = operation({
  name: "team link",
  summary: "Make an invite that adds another machine of yours",
  input: z.object({ expires }),
  describe: (_, call) =>
    `Make an invite that links another machine to ${reachableTeam(call).me.handle} in team ${quoted(call.team.row.name)}`,
  run: ({ expires }, { team }) => issue(team, team.me.handle, true, expires),
  text: (invited) => inviteText(invited, "On the other machine, run"),
});
