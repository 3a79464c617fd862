import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { forgeAccount, forgeLogin } from "../core/event.ts";
import { memberCalled } from "../core/membership.ts";
import { handle } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { endAccessAction } from "../daemon/pages/comings-and-goings.ts";
import { saveRepo } from "../daemon/team/repo.ts";
import type { Team } from "../daemon/team/team.ts";
import { publish } from "../daemon/team/writer.ts";
import { proposeSkip } from "../transport/repo/copies.ts";
import type { Repo } from "../transport/repo/repo.ts";
import { RepoLink } from "../transport/repo/repo-link.ts";
import { option, typed } from "./fields.ts";
import { accessText, accountToAdmit, endAccess, endedAccessText, forgeOf, giveAccess, signIn } from "./forge-access.ts";
import { operation } from "./operation.ts";
import { requireBranchesFree } from "./repo-entry.ts";
import { requireKeeper } from "./team-keeper.ts";

export const loginOption = option(forgeLogin, "login", "on a repository: their account on the forge");

const admit = operation({
  name: "team admit",
  summary: "Admit a partner without keys, who writes in the repository by hand",
  input: z.object({ handle: typed(handle).describe("what the team will call them"), login: loginOption }),
  arguments: ["handle"],
  async describe({ handle, login }, { activeTeam: team }) {
    const forge = forgeOf(team);
    await requireKeeper(team);
    await requireBranchesFree(team, handle);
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

const skip = operation({
  name: "team skip",
  summary: "Let the team read on past a message that nobody has a copy of, as a keeper",
  input: z.object({ number: z.coerce.number().int().min(1).describe("its pull request, as in `brigade sync status`") }),
  arguments: ["number"],
  async describe({ number }, { activeTeam: team }) {
    await requireKeeper(team);
    await waitingFor(team, number);
    return (
      `Make team ${quoted(team.row.name)} go on without the message in #${number}\n` +
      "  First let every member's Brigade be online: one that has read it would then disagree with the rest."
    );
  },
  async run({ number }, { team }) {
    await proposeSkip(await waitingFor(team, number), number);
    await team.transport?.probe();
    return { number, link: team.link.status };
  },
  text: ({ number, link }) => `#${number} does not count, and the link is ${link}. See: brigade sync status`,
});

/** It looks once more, since a copy may just have come. */
async function waitingFor({ transport }: Team, number: number): Promise<Repo> {
  await transport?.probe();
  if (transport instanceof RepoLink && transport.repo.lacks(number)) return transport.repo;
  throw new BrigadeError("conflict", `The team does not wait for a copy of #${number}.`, "See: brigade sync status");
}

const shutOut = operation({
  name: "team end-access",
  summary: "End the repository access of a member who has left",
  hidden: true,
  input: z.object({ handle, account: forgeAccount }),
  describe: ({ handle, account }, { activeTeam: team }) => endAccessAction(team, handle, account),
  run: async ({ account }, { team }) => ({ login: account.login, forge_access: await endAccess(team, account) }),
  text: ({ login, forge_access }) => endedAccessText(login, forge_access),
});

export const repoMemberOperations = [admit, token, skip, shutOut];
