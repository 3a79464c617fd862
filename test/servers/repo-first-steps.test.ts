import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { Machine } from "../kit/machine.ts";
import { startForgeProxy } from "./kit/forge-proxy.ts";
import { startGitea } from "./kit/gitea.ts";
import { inviteAndJoin, newRepository } from "./kit/repo-team.ts";

setDefaultTimeout(300_000);
const gitea = await startGitea();
afterAll(() => gitea[Symbol.asyncDispose]());
const [alice, bob] = [await gitea.account("alice"), await gitea.account("bob")];
await gitea.account("carol");

const create = (url: string, ...more: string[]) => ["team", "create", "crew", "--as", "alice", "--repo", url, ...more];

test("a mistake in creating or joining a team gets a way out that works with no team", async () => {
  using proxy = startForgeProxy(gitea.url);
  await using machine = new Machine();
  await using other = new Machine();
  const { owner } = machine;
  const { url, api } = await newRepository(proxy.url, alice);

  proxy.rule = () => new Response("", { status: 502 });
  expect(await owner.fails(create(url), alice)).toMatchObject({
    code: "unavailable",
    hint: expect.stringContaining("run this again"),
  });
  proxy.rule = undefined;

  for (const scopes of [["write:repository"], ["read:repository", "read:user"]])
    expect(await owner.fails(create(url), await alice.withScopes(scopes))).toMatchObject({
      code: "unauthenticated",
      hint: expect.stringContaining("write:repository and read:user"),
    });

  expect((await owner.fails(create(`${url}x`, "--sibling"), alice)).code).toBe("not_found");
  await expect(alice.api("GET", `${api}x-team`)).rejects.toThrow("404");

  const created = await owner.run(create(`${url}.git/`), await alice.withScopes(["write:repository", "read:user"]));
  expect(created.stdout).toContain(`It is on ${url}.`);
  const { invite } = await owner.ok(["team", "invite", "bob", "--login", "bob"]);
  const { env } = await bob.withScopes(["read:repository", "read:user"]);
  expect((await other.owner.fails(["team", "join"], { stdin: invite, env })).hint).toContain("BRIGADE_FORGE_TOKEN");
});

test("a new keeper who may not add collaborators is told so, and the team is left as it was", async () => {
  await using first = new Machine();
  await using second = new Machine();
  const { url, api } = await newRepository(gitea.url, alice);
  await first.owner.ok(create(url), alice);
  await inviteAndJoin(first, bob, second);
  await first.owner.ok(["team", "keeper", "bob"]);

  for (const command of ["invite", "admit"])
    expect((await second.owner.fails(["team", command, "carol", "--login", "carol"])).hint).toContain("admin");
  expect(JSON.stringify(await second.owner.ok(["team", "members"]))).not.toContain("carol");

  await alice.api("PUT", `${api}/collaborators/bob`, { permission: "admin" });
  expect((await second.owner.ok(["team", "admit", "carol", "--login", "carol"])).forge_access).toBe("granted");
});
