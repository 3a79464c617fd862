import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { forgeLogin } from "../core/event.ts";
import { type Invitation, parseInvite } from "../core/invite.ts";
import { plural, quoted } from "../core/quote.ts";
import { announceJoin } from "../daemon/pages/comings-and-goings.ts";
import { joinTeam } from "../daemon/team/create.ts";
import type { Team } from "../daemon/team/team.ts";
import type { Call } from "./call.ts";
import { option } from "./fields.ts";
import { repoUrl, requireFitForToken, rethrowForNewcomer, signIn } from "./forge-access.ts";
import { operation } from "./operation.ts";
import { acceptInvitation } from "./repo-entry.ts";
import { bind, binding, bindingText } from "./team-binding.ts";

const PROGRESS_EVERY_MS = 250;

/** A long log takes a while to read and then to fold, and a person at a terminal sees how far that has come. */
async function showingProgress({ daemon, client }: Call, id: string, joining: Promise<Team>): Promise<Team> {
  const show = (): void => {
    const events = plural(daemon.db.value<number>("SELECT max(position) FROM log WHERE team = ?", id) ?? 0, "event");
    const team = daemon.teams.find(id);
    client.showProgress(
      team?.isActive ? `Building the board: ${team.row.recordsAt} of ${events}` : `Reading the team's log: ${events}`,
    );
  };
  const ticker = setInterval(() => daemon.background(show), PROGRESS_EVERY_MS);
  try {
    const team = await joining;
    // The join stands even if the board is not whole yet, and `board` then says why.
    await team.board.ready().catch(() => undefined);
    return team;
  } finally {
    clearInterval(ticker);
    client.showProgress("");
  }
}

interface JoinInput {
  invite: string;
  inviter?: string;
  repo?: string;
}

function joinAction({ invite, inviter }: JoinInput, call: Call): string {
  const { team, handle, url, repo } = parseInvite(invite);
  const invitation = repo ? `, accept an invitation to it from ${inviter ?? repo.inviter.login}` : "";
  return `Join team ${team} on ${quoted(url)} as ${handle}${invitation}, and ${binding(call)}`;
}

/** Gets into the repository, and gives the token. An invitation from another account than the invite's is a card. */
async function enterRepository(call: Call, { url, repo }: Invitation, given: JoinInput): Promise<string | undefined> {
  if (!repo) return undefined;
  requireFitForToken(call, url, given.repo);
  const forge = await signIn(call, url, { kind: repo.kind, account: repo.invited });
  const other = await acceptInvitation(forge, repo, given.inviter);
  if (!other) return forge.access.token;
  const input = { ...given, inviter: forgeLogin.parse(other) };
  const { cwd, env } = call.request;
  const question = { operation: "team join", input, action: joinAction(input, call), cwd, env };
  const { id } = call.daemon.cards.raise({ ...question, team: call.team.id, askedBy: "brigade" });
  const message = `The forge's invitation is from ${input.inviter}, but the invite is from ${repo.inviter.login}.`;
  throw new BrigadeError("approval_required", message, `If that is right, the owner runs: brigade approve ${id}`, {
    card_id: id,
  });
}

export const join = operation({
  name: "team join",
  summary: "Join a team, or link this machine, and use it for this repository or folder",
  input: z.object({
    invite: z.string(),
    inviter: option(forgeLogin, "login", "on a repository: also accept the forge's invitation from this account"),
    repo: option(repoUrl, "url", "on a repository: its address, so that BRIGADE_FORGE_TOKEN may be sent there"),
  }),
  stdin: {
    field: "invite",
    what: "The invite",
    limit: 16 * 1024,
    tooLarge: "That is too long to be an invite.",
    prompt: "Paste the invite",
  },
  describe: joinAction,
  async run(input, call) {
    const invitation = parseInvite(input.invite);
    const token = await enterRepository(call, invitation, input);
    const joining = joinTeam(call.daemon, invitation, token);
    const team = await showingProgress(call, invitation.team, token ? joining.catch(rethrowForNewcomer) : joining);
    if (invitation.repo) await announceJoin(team);
    return bind(call, team);
  },
  text: (result) => `${bindingText(result)}\nNext: brigade sessions`,
});
