import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "../../src/core/time.ts";
import { addTask } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { contentOf, MIB, offeredTo, place } from "../kit/files.ts";
import { Machine } from "../kit/machine.ts";
import { ageMail } from "../kit/mail.ts";
import { startForgeProxy } from "./kit/forge-proxy.ts";
import { startGitea } from "./kit/gitea.ts";
import { slowly } from "./kit/pages.ts";
import { inviteAndJoin, newRepository, startRepoTeam, untilSync, workByHand } from "./kit/repo-team.ts";

setDefaultTimeout(300_000);
const gitea = await startGitea();
afterAll(() => gitea[Symbol.asyncDispose]());
const [alice, bob, carol] = [await gitea.account("alice"), await gitea.account("bob"), await gitea.account("carol")];

const create = (url: string, ...more: string[]) => ["team", "create", "crew", "--as", "alice", "--repo", url, ...more];

test("a team is not put in a repository that is public, holds code or has a team, unless the owner says so", async () => {
  await using machine = new Machine();
  await using other = new Machine();
  const repository = await newRepository(gitea.url, alice, { private: false, auto_init: true });
  const { url } = repository;
  expect((await machine.owner.fails(create(url))).code).toBe("unauthenticated");
  expect((await machine.owner.fails(create(url), alice)).message).toContain("is public");
  await alice.api("POST", `${repository.api}/contents/main.c`, { content: btoa("int main;") });
  expect((await machine.owner.fails(create(url, "--public"), alice)).hint).toContain(`${url}-team`);

  const { card_id } = await machine.stranger.fails(create(url, "--public", "--with-code"), alice);
  const cards = (await machine.owner.run(["cards", "--json"])).stdout;
  expect(cards).toContain("even if anyone can read it");
  expect(cards).not.toContain(alice.token);
  await machine.owner.ok(["approve", card_id]);
  expect((await other.owner.fails(create(url, "--public", "--with-code"), alice)).message).toContain(
    "already has a team",
  );
  expect((await machine.owner.fails(["team", "move", "http://127.0.0.1:1"])).message).toContain("cannot move");

  const { relay } = await other.owner.ok(create(url, "--sibling"), alice);
  expect(relay).toBe(`${url}-team`);
  expect(await alice.api("GET", `${repository.api}-team`)).toMatchObject({ private: true, empty: false });
});

test("a sibling of an organisation's repository is the organisation's, and only its members may create it", async () => {
  await using machine = new Machine();
  await alice.api("POST", "/orgs", { username: "acme" });
  await alice.api("POST", "/orgs/acme/repos", { name: "shop", private: true, auto_init: true });
  await alice.api("PUT", "/repos/acme/shop/collaborators/bob", { permission: "write" });
  const command = create(`${gitea.url}/acme/shop`, "--sibling");
  expect((await machine.owner.fails(command, bob)).message).toContain(`may not create ${gitea.url}/acme/shop-team`);
  await machine.owner.ok(command, alice);
  expect(await alice.api("GET", "/repos/acme/shop-team")).toMatchObject({ private: true, empty: false });
});

test("an invite admits one account and gives it access, and revoking takes that away", async () => {
  using proxy = startForgeProxy(gitea.url);
  await using team = await startRepoTeam(proxy.url, { alice });
  await using machine = new Machine();
  const { owner } = team.alice.machine;
  expect((await owner.fails(["team", "invite", "bob"])).hint).toContain("--login");
  expect((await owner.fails(["team", "invite", "bob", "--login", "nobody"])).code).toBe("not_found");
  const { invite, forge_access } = await owner.ok(["team", "invite", "bob", "--login", "bob"]);
  expect(forge_access).toBe("granted");
  expect((await machine.owner.fails(["team", "join"], { stdin: invite, env: carol.env })).message).toContain(
    "admits bob",
  );

  // The token comes from git's credential helper.
  writeFileSync(join(machine.home, ".gitconfig"), "[credential]\nhelper = store\n");
  writeFileSync(join(machine.home, ".git-credentials"), `${proxy.url.replace("//", `//bob:${bob.token}@`)}\n`);
  await machine.owner.ok(["team", "join"], { stdin: invite });
  expect((await owner.ok(["team", "members"])).members.map(({ login }) => login)).toEqual(["alice", "bob"]);

  // Neither a join that fails nor a bad renewal replaces the token.
  const { invite: link } = await owner.ok(["team", "link"]);
  expect((await machine.owner.fails(["team", "join"], { stdin: link, env: alice.env })).code).toBe("conflict");
  expect((await machine.owner.fails(["team", "token"], { env: { BRIGADE_FORGE_TOKEN: "expired" } })).code).toBe(
    "unauthenticated",
  );
  await machine.stopDaemon();
  await machine.owner.send("alice", "still me");
  expect(await team.alice.nextBodies()).toEqual(["still me"]);

  expect(await owner.ok(["team", "revoke", "bob"])).toMatchObject({ forge_access: "removed" });
  await expect(bob.api("GET", team.repository.api)).rejects.toThrow("404");
  const logs = [machine, owner.machine].map(({ state }) => join(state, "daemon.log")).filter(existsSync);
  const written = [...proxy.requests, ...logs.map((path) => readFileSync(path, "utf8"))].join("\n");
  expect([alice, bob].filter(({ token }) => written.includes(token))).toEqual([]);
});

test("a join ends in one REPLY each way, and a leave in a card to end the access", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  const replies = async () =>
    (await team.pulls()).map(({ title }) => title).filter((title) => title.startsWith("REPLY"));
  await slowly(async () => (await replies()).length > 1, "both REPLYs");

  const { owner } = team.alice.machine;
  await team.bob.machine.owner.ok(["team", "leave"]);
  const card = await slowly(async () => (await owner.ok(["cards"])).cards[0], "a card");
  expect(card.action).toStartWith('End the access of the account "bob"');
  expect((await owner.ok(["approve", card.card_id])).result).toMatchObject({ forge_access: "removed" });
  await expect(bob.api("GET", team.repository.api)).rejects.toThrow("404");
  expect((await replies()).sort()).toEqual(["REPLY from alice to bob", "REPLY from bob to alice"]);
});

test("an invite has expired if the forge's clock says so, whatever the joiner's says", async () => {
  using proxy = startForgeProxy(gitea.url);
  await using team = await startRepoTeam(proxy.url, { alice });
  await using machine = new Machine();
  const { owner } = team.alice.machine;
  const { invite } = await owner.ok(["team", "invite", "bob", "--login", "bob", "--expires", "1h"]);
  const late = new Date(Date.now() + 2 * HOUR).toISOString();
  const delayed = (_: string, value) => (value?.user?.login === "bob" ? { ...value, created_at: late } : value);
  proxy.rule = async (_, path, pass) =>
    path.endsWith("/pulls") ? Response.json(JSON.parse(await (await pass()).text(), delayed)) : undefined;
  expect((await machine.owner.fails(["team", "join"], { stdin: invite, env: bob.env })).message).toContain(
    "no longer open",
  );
  expect((await team.pulls()).at(-1).user.login).toBe("bob");
  expect((await owner.ok(["team", "members"])).members.map(({ handle }) => handle)).toEqual(["alice"]);
});

test("in GitHub's dialect, a joiner accepts the inviter's invitation, and another's only by card", async () => {
  using proxy = startForgeProxy(gitea.url);
  const repository = await newRepository(proxy.url, alice);
  const user = async (login: string) => ({ login, id: (await alice.api("GET", `/users/${login}`)).id });
  let invitations = [];
  // Gitea has no invitations, so these routes are played here and all others passed on.
  proxy.rule = async ({ method }, path, pass) => {
    if (path.startsWith("/api/v1")) return new Response(null, { status: 404 });
    if (path.endsWith("invitations")) return Response.json(invitations);
    if (method === "PUT") {
      const invitee = await user(path.split("/").at(-1));
      invitations = [{ id: 7, repository: { html_url: repository.url }, inviter: await user("alice"), invitee }];
      return Response.json(invitations[0], { status: 201 });
    }
    if (path !== "/api/v3/user/repository_invitations/7") return pass(path.replace("/api/v3", "/api/v1"));
    await alice.api("PUT", `${repository.api}/collaborators/${invitations.pop().invitee.login}`, {
      permission: "write",
    });
    return new Response(null, { status: 204 });
  };
  await using keeper = new Machine();
  await using second = new Machine();
  await using third = new Machine();
  await keeper.owner.ok(create(repository.url), alice);
  await inviteAndJoin(keeper, bob, second);

  const { stdout } = await keeper.owner.run(["team", "invite", "carol", "--login", "carol"]);
  expect(stdout).toContain("That invitation lasts 7 days.");
  const tryToJoin = () => third.owner.fails(["team", "join"], { stdin: stdout, env: carol.env });
  const [sent] = invitations.splice(0);
  expect((await tryToJoin()).message).toContain("no invitation");
  invitations = [{ ...sent, inviter: await user("bob") }];
  const { code, card_id } = await tryToJoin();
  expect([code, invitations.length]).toEqual(["approval_required", 1]);
  expect((await third.owner.ok(["approve", card_id])).result).toMatchObject({ handle: "carol" });
});

test("a partner with only git and the forge's API joins, claims a task and replies", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  const { owner } = team.alice.machine;
  await owner.ok(["team", "admit", "carol", "--login", "carol"]);
  expect((await owner.run(["team", "members"])).stdout).toMatch(/carol .* no keys/);
  expect((await owner.fails(["team", "admit", "dave", "--login", "bob"])).message).toContain("no other member uses");
  expect((await owner.fails(["team", "keeper", "carol"])).code).toBe("not_found");
  using hand = await workByHand(carol, team.repository);
  let count = 0;
  const write = (page: string, from?: string) =>
    hand.propose(`messages/carol-${++count}`, `messages/${count}.md`, page, from);
  const page = readFileSync(join(import.meta.dir, "../../docs/repository-partners.md"), "utf8");
  const [memberFile, hello, claim, result] = [...page.matchAll(/```text\n(.*?)```/gs)].map(([, text]) => text);

  await hand.push("team/carol", "teams/carol.md", memberFile);
  await write(hello);
  await untilSync(team.alice, ({ link }) => link === "up");
  const [greeting] = await team.alice.next();
  expect(greeting.body).toBe("I have joined, and can take tasks.");
  await eventually(async () => /carol.*45%/.test((await owner.run(["board"])).stdout), "the headroom in Carol's file");
  const welcome = await team.alice.send("carol", "welcome", "--reply-to", greeting.id);
  expect((await team.alice.fails(["send", "carol", "--summary", "hi"], { stdin: "hi" })).code).toBe(
    "approval_required",
  );

  place(team.alice, "plan.txt", "the plan");
  expect((await team.alice.fails(["file", "send", "carol", "plan.txt"])).code).toBe("approval_required");
  await team.alice.ok(["file", "send", "carol", "plan.txt", "--reply-to", greeting.id]);

  const content = randomBytes(MIB + 1);
  hand.write("files/my notes.bin", content);
  await write("TYPE: MESSAGE\nTO-TEAM: alice\n\nMy notes.");
  await untilSync(team.alice, ({ link }) => link === "up");
  expect(await contentOf(team.alice, await offeredTo(team.alice))).toEqual(content);

  // Her claim has the lower number, so it wins, though nobody had recorded it when Bob made his.
  const task = await addTask(owner, "review the parser");
  await untilSync(team.bob, ({ link }) => link === "up");
  await untilSync(team.alice, ({ outbox }) => outbox.waiting === 0);
  await ageMail(team.alice.machine, 31);
  await write(claim.replace("T-4k2x9a1b", task));
  expect(await team.bob.fails(["task", "claim", task])).toMatchObject({ code: "conflict", holder: "carol" });
  await write(result.replace("T-4k2x9a1b", task).replaceAll("\n", "\r\n"), "HEAD");
  const malformed = await write("TYPE: GIMME\n\nplease");
  await hand.propose("fix-typo", "notes.txt", "ordinary work", "HEAD");

  const errors = async () => (await team.pulls()).filter(({ title }) => title.startsWith("ERROR"));
  await Promise.all([team.alice, team.bob].map((each) => untilSync(each, ({ link }) => link === "up")));
  await eventually(async () => (await errors()).length > 0, "an ERROR");
  await using fresh = new Machine();
  await fresh.owner.ok(["team", "join"], { stdin: (await owner.ok(["team", "link"])).invite, env: alice.env });
  for (const each of [team.alice, team.bob, fresh.owner]) {
    await untilSync(each, ({ link, outbox }) => link === "up" && outbox.waiting === 0);
    expect(await each.ok(["task", "show", task])).toMatchObject({ state: "DONE", holder: "carol" });
  }
  expect((await errors()).map(({ body }) => body)).toEqual([
    expect.stringMatching(`TO-TEAM: carol\nREF: #${malformed}\n[^]*TYPE must be`),
  ]);

  await owner.ok(["team", "revoke", "carol"]);
  await expect(carol.api("GET", team.repository.api)).rejects.toThrow("404");
  // She sends no receipts, so neither a month nor her leaving shows that she never read it.
  expect(await team.alice.stateOf(welcome.message_id)).toBe("accepted");
});

test("people's own work is left alone: a branch called board, and a pull request that looks like a message", async () => {
  await using team = await startRepoTeam(gitea.url, { alice });
  const taken = await newRepository(gitea.url, alice, { auto_init: true });
  await alice.api("POST", `${taken.api}/branches`, { new_branch_name: "board" });
  await using other = new Machine();
  expect((await other.owner.fails(create(taken.url, "--with-code"), alice)).message).toContain("branch called board");

  await team.alice.machine.owner.ok(["team", "admit", "carol", "--login", "carol"]);
  using hand = await workByHand(carol, team.repository);
  const work = await hand.propose("translate", "messages/de.json", "{}");
  const message = await hand.propose("messages/hello", "messages/hello.md", "TYPE: MESSAGE\nTO-TEAM: alice\n\nHello.");
  const stateOf = async (number: number) => (await alice.api("GET", `${team.repository.api}/pulls/${number}`)).state;
  // Pull requests are closed oldest first.
  await slowly(async () => (await stateOf(message)) === "closed", "the message to be closed");
  expect(await stateOf(work)).toBe("open");
});
