import { z } from "zod";
import { forgeLogin } from "../core/event.ts";
import { memberCalled } from "../core/membership.ts";
import { handle } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { refusalError } from "../core/refusals.ts";
import { saveRepo } from "../daemon/team/repo.ts";
import { publish } from "../daemon/team/writer.ts";
import { option, typed } from "./fields.ts";
import { accessText, accountToAdmit, forgeOf, giveAccess, signIn } from "./forge-access.ts";
import { operation } from "./operation.ts";

export const loginOption = option(forgeLogin, "login", "on a repository: their account on the forge");

const admit = operation({
  name: "team admit",
  summary: "Admit a partner without keys, who writes in the repository by hand",
  input: z.object({ handle: typed(handle).describe("what the team will call them"), login: loginOption }),
  arguments: ["handle"],
  async describe({ handle, login }, { activeTeam: team }) {
    const forge = forgeOf(team);
    if (!team.me.keeper) throw refusalError("not_allowed");
    const account = await accountToAdmit(forge, handle, login);
    return `Admit ${handle} to team ${quoted(team.row.name)} without keys, and give the account ${quoted(account.login)} (${account.id}) write access to ${team.row.url}`;
  },
  async run({ handle, login }, { team }) {
    const forge = forgeOf(team);
    const account = await accountToAdmit(forge, handle, login);
    await publish(team, (membership) => {
      const known = memberCalled(membership, handle);
      return known?.keyless && known.account?.id === account.id ? undefined : { kind: "admit", handle, account };
    });
    return { handle, login: account.login, forge_access: await giveAccess(forge, account) };
  },
  text: ({ handle, login, forge_access }) =>
    `${handle} is a member without keys. ${accessText(login, forge_access)}\nNext: send them the repository's address and the page docs/repository-partners.md`,
});

const token = operation({
  name: "team token",
  summary: "Give this machine a new token for the team's repository",
  access: "in-person",
  input: z.object({}),
  async run(_, call) {
    const { activeTeam: team, daemon } = call;
    call.needsOwner(`Give this machine a new token for the repository of team ${quoted(team.row.name)}`);
    const { url, kind } = forgeOf(team).access;
    const forge = await signIn(call, url, { kind, account: team.me.account });
    // The old token stays until the new one has been seen to reach the repository.
    await forge.repository();
    saveRepo(daemon, team.id, forge.access, 0);
    team.connect();
    await team.settle();
    return { team: team.row.name, link: team.link.status };
  },
  text: ({ team, link }) => `Team ${quoted(team)} uses the new token, and the link is ${link}.`,
});

export const repoMemberOperations = [admit, token];
