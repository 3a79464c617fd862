import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { EMBEDDED } from "../core/event.ts";
import { handle, teamName } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { createTeam, createTeamOnRepo } from "../daemon/team/create.ts";
import { flag, option, typed } from "./fields.ts";
import { repoUrl, rethrowForNewcomer, signIn } from "./forge-access.ts";
import { operation } from "./operation.ts";
import { relayToken, relayUrl } from "./relay-access.ts";
import { createSibling, requireFitForTeam, siblingOf } from "./repo-entry.ts";
import { bind, binding, bindingText } from "./team-binding.ts";

const input = z
  .object({
    name: z.string().trim().pipe(teamName).describe("the team's name"),
    as: typed(handle).meta({ value: "handle", description: "your handle in it" }),
    relay: option(relayUrl, "url", "the relay that carries it; without one it stays on this machine"),
    repo: option(repoUrl, "url", "or the private repository on GitHub, Gitea or Forgejo that carries it"),
    sibling: flag("leave that repository alone, and create the private repository NAME-team beside it"),
    public: flag("take a public repository, where anyone can read the team"),
    withCode: flag("take a repository that holds code"),
  })
  .refine(({ relay, repo }) => !(relay && repo), "Give --relay or --repo, not both.")
  .refine(({ repo, sibling }) => repo || !sibling, "--sibling needs --repo.");

function homeText({ relay, repo, sibling, ...allowed }: z.output<typeof input>): string {
  if (!repo) return relay ?? "this machine";
  const despite = [allowed.public && " even if anyone can read it", allowed.withCode && " even if it holds code"];
  const repository = sibling ? `${siblingOf(repo)}, which is created as a private repository if it is not there` : repo;
  return repository + despite.filter(Boolean).join(" and");
}

export const create = operation({
  name: "team create",
  summary: "Create a team for this repository or folder",
  input,
  arguments: ["name"],
  describe(input, call) {
    const { name, as } = input;
    if (call.daemon.teams.called(name)?.isActive) {
      throw new BrigadeError(
        "conflict",
        `This machine is already in a team called ${quoted(name)}.`,
        "Choose another name, or: brigade team use NAME",
      );
    }
    return `Create team ${quoted(name)} as ${as} on ${homeText(input)}, and ${binding(call)}`;
  },
  async run({ name, as, relay, repo, sibling, ...allowed }, call) {
    const given = repo ? await signIn(call, repo) : undefined;
    const forge = given && sibling ? await createSibling(given) : given;
    if (forge) await requireFitForTeam(forge, as, allowed);
    const token = relay && (await relayToken(call));
    const team = forge
      ? await createTeamOnRepo(call.daemon, name, as, forge.access).catch(rethrowForNewcomer)
      : await createTeam(call.daemon, { name, handle: as, url: relay ?? EMBEDDED, token });
    return { ...(await bind(call, team)), relay: team.row.url };
  },
  text: (result) =>
    result.relay === EMBEDDED
      ? `${bindingText(result)}\nNext: to share it, brigade team move URL`
      : `${bindingText(result)}\nIt is on ${result.relay}. Next: brigade team invite HANDLE`,
});
