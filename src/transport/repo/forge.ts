import { z } from "zod";
import { BrigadeError } from "../../core/errors.ts";
import type { ForgeKind } from "../../core/event.ts";
import { ForgeApi } from "./forge-api.ts";

/** Where a team's repository is, and how this device may reach it. */
export interface RepoAccess {
  /** `https://host/owner/name`, with no `.git`. */
  url: string;
  kind: ForgeKind;
  token: string;
}

const account = z.object({ id: z.int(), login: z.string() });
const repository = z.object({
  id: z.int(),
  private: z.boolean(),
  empty: z.boolean().optional(),
  default_branch: z.string(),
  permissions: z.object({ push: z.boolean(), admin: z.boolean() }).optional(),
});
const side = z.object({ label: z.string().nullish(), ref: z.string(), repo: z.object({ id: z.int() }).nullish() });
const pull = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  created_at: z.string(),
  user: account.nullish(),
  head: side,
  base: side,
});
const invitation = z.object({
  id: z.int(),
  repository: z.object({ html_url: z.string() }),
  inviter: account.nullish(),
  invitee: account.nullish(),
  expired: z.boolean().optional(),
});
type Invitation = z.infer<typeof invitation>;
const INVITATIONS_PER_PAGE = 100;

export const OPEN_PAGE_SIZE = 20;

export type Account = z.infer<typeof account>;
export type Repository = z.infer<typeof repository>;

export interface Pull {
  number: number;
  title: string;
  body: string;
  isOpen: boolean;
  createdAt: number;
  /** Missing once the account has been deleted. */
  author: Account | undefined;
  branch: string;
  /** False for one from a fork, which needs no write access. */
  isFromRepository: boolean;
}

/** What a number that the list of pull requests lacks has turned out to be. */
export type Numbered = Pull | "issue" | "deleted" | "missing";

/** The few things that Brigade asks of GitHub, Gitea and Forgejo. The last two speak one dialect. */
export class Forge {
  readonly api: ForgeApi;
  readonly #isGitHub: boolean;
  readonly #repo: string;

  constructor(readonly access: RepoAccess) {
    const { url, kind, token } = access;
    const { root, path } = splitRepoUrl(url);
    this.#isGitHub = kind === "github";
    this.#repo = `/repos/${path}`;
    this.api = new ForgeApi(apiOf(root, kind), token);
  }

  me(): Promise<Account> {
    return this.api.get("/user", account);
  }

  account(login: string): Promise<Account | undefined> {
    return this.api.find(`/users/${encodeURIComponent(login)}`, account);
  }

  repository(): Promise<Repository> {
    return this.api.get(this.#repo, repository);
  }

  /** Makes it private. Its owner must be the token's account, or an organisation of that. */
  async createRepository(): Promise<void> {
    const [owner = "", name] = splitRepoUrl(this.access.url).path.split("/");
    const isOwn = (await this.me()).login.toLowerCase() === owner.toLowerCase();
    const path = isOwn ? "/user/repos" : `/orgs/${owner}/repos`;
    const { status } = await this.api.call("POST", path, { name, private: true }, [403, 404, 409, 422]);
    if (status < 400) return;
    const hint = "Create it on the forge as a private repository, and give its address to --repo.";
    throw new BrigadeError("unauthorized", `The token may not create ${this.access.url}.`, hint);
  }

  /** False also for a repository that the token cannot see. */
  async mayPush(): Promise<boolean> {
    return !!(await this.api.find(this.#repo, repository))?.permissions?.push;
  }

  /** What lies at the top of the default branch. */
  async topNames(): Promise<string[]> {
    const listed = await this.api.find(`${this.#repo}/contents`, z.array(z.object({ name: z.string() })).nullable());
    return (listed ?? []).map(({ name }) => name);
  }

  async hasBranch(name: string): Promise<boolean> {
    return !!(await this.api.find(`${this.#repo}/branches/${encodeURIComponent(name)}`, z.object({})));
  }

  /** Newest first. A forge may give fewer than `size` on a page that is not the last. */
  async pulls(page: number, size: number): Promise<Pull[]> {
    const order = this.#isGitHub ? `sort=created&direction=desc&per_page=${size}` : `limit=${size}`;
    const listed = await this.api.get(`${this.#repo}/pulls?state=all&${order}&page=${page}`, z.array(pull), page === 1);
    return listed.map((each) => this.#pullOf(each));
  }

  /** Newest first. */
  async openPulls(page: number): Promise<Pull[]> {
    const size = `${this.#isGitHub ? "per_page" : "limit"}=${OPEN_PAGE_SIZE}`;
    const listed = await this.api.get(`${this.#repo}/pulls?state=open&${size}&page=${page}`, z.array(pull));
    return listed.map((each) => this.#pullOf(each));
  }

  async numbered(number: number): Promise<Numbered> {
    const { status, json } = await this.api.call("GET", `${this.#repo}/issues/${number}`, undefined, [301, 404, 410]);
    if (status !== 200) return this.#notAnIssue(number, status);
    const isPull = this.api.parse(z.object({ pull_request: z.unknown().optional() }), json).pull_request;
    return isPull ? this.#pullOf(await this.api.get(`${this.#repo}/pulls/${number}`, pull)) : "issue";
  }

  async openPull(request: { head: string; base: string; title: string; body: string }): Promise<Pull> {
    return this.#pullOf(this.api.parse(pull, (await this.api.call("POST", `${this.#repo}/pulls`, request)).json));
  }

  async closePull(number: number): Promise<void> {
    await this.api.call("PATCH", `${this.#repo}/pulls/${number}`, { state: "closed" });
  }

  async comment(number: number, body: string): Promise<void> {
    await this.api.call("POST", `${this.#repo}/issues/${number}/comments`, { body });
  }

  async hasAccess(login: string): Promise<boolean> {
    const path = `${this.#collaborator(login)}/permission`;
    const found = await this.api.find(path, z.object({ permission: z.string() }));
    return ["write", "admin", "owner"].includes(found?.permission ?? "");
  }

  /** GitHub sends an invitation that lasts 7 days, and Gitea gives the access at once. Undefined if neither then shows. */
  async grantAccess({ id, login }: Account): Promise<"invited" | "granted" | undefined> {
    for (const lapsed of (await this.#sentTo(id)).filter(({ expired }) => expired)) await this.#withdraw(lapsed);
    await this.api.call("PUT", this.#collaborator(login), { permission: this.#isGitHub ? "push" : "write" });
    if (await this.hasAccess(login)) return "granted";
    return (await this.#sentTo(id)).length > 0 ? "invited" : undefined;
  }

  /** False if access remains, as it does for the repository's owner or through an organisation, or cannot be checked. */
  async removeAccess({ id, login }: Account): Promise<boolean> {
    for (const open of await this.#sentTo(id)) await this.#withdraw(open);
    if ((await this.account(login))?.id !== id) return false;
    await this.api.call("DELETE", this.#collaborator(login), undefined, [404, 422]);
    return !(await this.hasAccess(login));
  }

  /** The invitation to this repository that waits for the token's owner. */
  async invitation(): Promise<Invitation | undefined> {
    const all = await this.#invitations("/user/repository_invitations");
    const url = this.access.url.toLowerCase();
    return all.find(({ repository, expired }) => !expired && repository.html_url.toLowerCase() === url);
  }

  async acceptInvitation(id: number): Promise<void> {
    await this.api.call("PATCH", `/user/repository_invitations/${id}`);
  }

  /** A token that may not read issues, or has just lost the repository, gets a 404 too. Neither may pass for "deleted". */
  async #notAnIssue(number: number, status: number): Promise<Numbered> {
    const found = await this.api.find(`${this.#repo}/pulls/${number}`, pull);
    if (found) return this.#pullOf(found);
    // 410 is an issue that was deleted, and 301 one that was moved to another repository.
    if (status !== 404) return "deleted";
    await this.repository();
    return "missing";
  }

  async #invitations(path: string): Promise<Invitation[]> {
    const all: Invitation[] = [];
    for (let page = 0; this.#isGitHub && all.length === page * INVITATIONS_PER_PAGE; page++)
      all.push(
        ...(await this.api.get(`${path}?per_page=${INVITATIONS_PER_PAGE}&page=${page + 1}`, z.array(invitation))),
      );
    return all;
  }

  async #sentTo(account: number): Promise<Invitation[]> {
    return (await this.#invitations(`${this.#repo}/invitations`)).filter(({ invitee }) => invitee?.id === account);
  }

  async #withdraw({ id }: Invitation): Promise<void> {
    await this.api.call("DELETE", `${this.#repo}/invitations/${id}`, undefined, [404]);
  }

  #collaborator(login: string): string {
    return `${this.#repo}/collaborators/${encodeURIComponent(login)}`;
  }

  #pullOf({ number, title, body, state, created_at, user, head, base }: z.infer<typeof pull>): Pull {
    return {
      number,
      title,
      body: body ?? "",
      isOpen: state === "open",
      createdAt: Date.parse(created_at),
      author: user && user.login.toLowerCase() !== "ghost" ? user : undefined,
      // Once the branch is deleted, Gitea keeps its name only in the label.
      branch: this.#isGitHub ? head.ref : (head.label ?? head.ref),
      isFromRepository: !!head.repo && head.repo.id === base.repo?.id,
    };
  }
}

/** A forge may be served under a path of its own, so the repository is the last two parts. */
function splitRepoUrl(url: string): { root: string; path: string } {
  const parts = url.split("/");
  return { root: parts.slice(0, -2).join("/"), path: parts.slice(-2).join("/") };
}

function apiOf(root: string, kind: ForgeKind): string {
  if (kind === "gitea") return `${root}/api/v1`;
  return root === "https://github.com" ? "https://api.github.com" : `${root}/api/v3`;
}

/** Only Gitea and Forgejo answer at this path. */
export async function forgeKindOf(url: string, token: string): Promise<ForgeKind> {
  const { root } = splitRepoUrl(url);
  if (root === "https://github.com") return "github";
  const { status } = await new ForgeApi(apiOf(root, "gitea"), token).call(
    "GET",
    "/version",
    undefined,
    [301, 302, 404, 406],
  );
  return status === 200 ? "gitea" : "github";
}
