import { z } from "zod";
import { BrigadeError, errorBody } from "../core/errors.ts";
import type { ForgeAccount, ForgeKind } from "../core/event.ts";
import { accountsInUse } from "../core/membership.ts";
import { quoted } from "../core/quote.ts";
import { repoAccessOf } from "../daemon/team/repo.ts";
import type { Team } from "../daemon/team/team.ts";
import { Forge, forgeKindOf } from "../transport/repo/forge.ts";
import type { Call } from "./call.ts";

const BAD_URL = "A repository's address is its web URL, such as https://github.com/OWNER/NAME, with no password in it.";

const TOKEN_HINT =
  "Set BRIGADE_FORGE_TOKEN to one with write access to the repository, sign in with `gh auth login`, or run this in a terminal. " +
  "On Gitea and Forgejo it needs the scopes write:repository and read:user.";

/** Also takes the forms that `git clone` does. */
export const repoUrl = z
  .string()
  .trim()
  .transform((text) => URL.parse(text.replace(/^git@([\w.-]+):/, "https://$1/")))
  .refine(
    (url) =>
      !!url &&
      /^https?:$/.test(url.protocol) &&
      !url.username &&
      !url.password &&
      /^(\/[\w.-]+){2,}\/?$/.test(url.pathname),
    BAD_URL,
  )
  .transform((url) => `${url?.origin}${url?.pathname}`.replace(/(\.git)?\/?$/, ""));

/** github.com, or a forge on this machine. */
const KNOWN_ORIGIN = /^(https:\/\/github\.com|https?:\/\/(localhost|127\.0\.0\.1)(:\d+)?)$/;

/**
 * Whoever wrote an invite chose its URL, and the joiner cannot read it there. A stored token belongs to one host and the
 * prompt names the host, but a token in the environment would go anywhere.
 */
export function requireFitForToken({ request }: Call, url: string, confirmed: string | undefined): void {
  // In any other spelling, git and the API's client may not see the same host.
  if (repoUrl.safeParse(url).data !== url)
    throw new BrigadeError("invalid_input", "The invite does not name a repository.", "Ask for a new one.");
  if (!request.env.BRIGADE_FORGE_TOKEN || confirmed === url || KNOWN_ORIGIN.test(new URL(url).origin)) return;
  const message = `The invite would send BRIGADE_FORGE_TOKEN to ${quoted(url)}. Nothing was sent.`;
  throw new BrigadeError("invalid_input", message, "If the token is for that forge, give that address with --repo.");
}

/** The tokens to try, best first. One that was given in the environment is the only one. */
async function* tokensFor({ request, client }: Call, url: string): AsyncGenerator<string> {
  if (request.env.BRIGADE_FORGE_TOKEN) return yield request.env.BRIGADE_FORGE_TOKEN;
  yield* await client.ask("forgeTokens", { url });
  if ((await client.ask("terminal", {})).interactive)
    yield await client.ask("secret", { prompt: `A token for ${new URL(url).host}` });
}

/** The forge, with the first token that it accepts. With `account`, the token must be that one's. */
export async function signIn(
  call: Call,
  url: string,
  known: { kind?: ForgeKind; account?: ForgeAccount } = {},
): Promise<Forge> {
  const { kind, account } = known;
  let cause = "A team on a repository needs a token for its forge.";
  for await (const given of tokensFor(call, url)) {
    const token = given.trim();
    cause = "The forge does not accept the token.";
    if (!/^[!-~]+$/.test(token)) continue;
    try {
      const forge = new Forge({ url, token, kind: kind ?? (await forgeKindOf(url, token)) });
      const { id, login } = await forge.me();
      if (id === (account?.id ?? id)) return forge;
      cause = `The token is of the account ${quoted(login)}, but the team admits ${account?.login}.`;
    } catch (error) {
      const { code, message } = errorBody(error);
      // The link's own hint speaks of retries, and here nothing is retried.
      if (code === "unavailable" || code === "rate_limited")
        throw new BrigadeError(code, message, `Check that ${new URL(url).origin} answers, then run this again.`);
      if (code === "unauthorized") cause = "The token may not read its own account.";
      else if (code !== "unauthenticated") throw error;
    }
  }
  throw new BrigadeError("unauthenticated", cause, TOKEN_HINT);
}

/** Only a push shows that a token is read-only. A machine that is not in the team yet cannot run `team token`. */
export function rethrowForNewcomer(error: unknown): never {
  const { code, message } = errorBody(error);
  throw code === "unauthenticated" ? new BrigadeError(code, message, TOKEN_HINT) : error;
}

export function forgeOf(team: Team): Forge {
  const access = repoAccessOf(team);
  if (access) return new Forge(access);
  throw new BrigadeError("config", `Team ${quoted(team.row.name)} is not on a repository.`, "See: brigade team list");
}

/** A handle stands for a login only if that account can write already. Anyone may have registered the name. */
export async function accountToAdmit(forge: Forge, handle: string, login: string | undefined): Promise<ForgeAccount> {
  const account = await forge.account(login ?? handle);
  if (login && !account)
    throw new BrigadeError("not_found", `The forge has no account called ${login}.`, "Check its spelling.");
  const isAdmin = (await forge.repository()).permissions?.admin;
  // GitHub tells any collaborator who has access, and Gitea only an admin.
  if (account && (isAdmin || forge.access.kind === "github") && (await forge.hasAccess(account.login))) return account;
  if (!isAdmin) {
    const hint = "Ask its owner to make your account an admin there, or have a keeper who is one run this.";
    throw new BrigadeError("unauthorized", "Your account may not add collaborators to the repository.", hint);
  }
  if (account && login) return account;
  const message = `It is not known which account on the forge ${handle} has.`;
  throw new BrigadeError("invalid_input", message, "Add: --login LOGIN");
}

export type ForgeAccess = "had" | "granted" | "invited";

export async function giveAccess(forge: Forge, account: ForgeAccount): Promise<ForgeAccess> {
  const outcome = (await forge.hasAccess(account.login)) ? "had" : await forge.grantAccess(account);
  if (outcome) return outcome;
  const hint = "Add them in the repository's settings, then run this again.";
  throw new BrigadeError("unavailable", `The forge shows neither access nor an invitation for ${account.login}.`, hint);
}

export function accessText(login: string, access: ForgeAccess): string {
  return {
    had: `The account ${login} already has access to the repository.`,
    granted: `The account ${login} now has write access to the repository.`,
    invited: `The forge has invited ${login} to the repository. That invitation lasts 7 days.`,
  }[access];
}

export type EndedAccess = "removed" | "shared" | "remains";

export async function endAccess(team: Team, account: ForgeAccount): Promise<EndedAccess> {
  if (accountsInUse(team.membership).includes(account.id)) return "shared";
  const isRemoved = await forgeOf(team)
    .removeAccess(account)
    .catch(() => false);
  return isRemoved ? "removed" : "remains";
}

export function endedAccessText(login: string, access: EndedAccess): string {
  return {
    removed: `The account ${login} has no access to the repository any more.`,
    shared: `The account ${login} is still in the team, so any token of it can read on. Revoke that token on the forge.`,
    remains: `The account ${login} may still read the repository. Remove it in the forge's settings.`,
  }[access];
}
