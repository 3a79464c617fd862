import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { addTask, noticesOf, untilTask } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { startGitea } from "./kit/gitea.ts";
import { PATIENCE_MS, slowly } from "./kit/pages.ts";
import { startRepoTeam, untilSync, workByHand } from "./kit/repo-team.ts";

setDefaultTimeout(300_000);
const gitea = await startGitea();
afterAll(() => gitea[Symbol.asyncDispose]());
const [alice, bob, carol, dave] = await Array.fromAsync(["alice", "bob", "carol", "dave"], gitea.account);

const isSettled = ({ link, outbox }) => link === "up" && outbox.waiting === 0;

test("a newcomer reads the same log after pull requests, an issue and a partner's account were deleted", async () => {
  await using team = await startRepoTeam(gitea.url, { alice });
  const { api } = team.repository;
  const { owner } = team.alice.machine;
  await owner.ok(["team", "admit", "carol", "--login", "carol"]);
  const issue = await alice.api("POST", `${api}/issues`, { title: "spam" });
  const tasks = await Array.fromAsync(["one", "two", "three", "four"], (title) => addTask(owner, title));
  using hand = await workByHand(carol, team.repository);
  const claim = (task: string) => hand.propose(`messages/${task}`, "messages/a.md", `TYPE: CLAIM\nTASK-ID: ${task}`);
  const [deletedClaim] = await Array.fromAsync(tasks.slice(0, 2), claim);
  await untilTask(team.alice, tasks[1], { holder: "carol" }, PATIENCE_MS);
  // Too many in a row for their order to be found by trying.
  const run = await Array.fromAsync("abcdefghij", (title) => addTask(owner, title));
  const { invite } = await owner.ok(["team", "link"]);

  // Two in a row keep their copies. The last loses that too, so it has to be asked for.
  const pulls = await team.pulls();
  const [first, second, , last] = tasks.map((task) => pulls.find(({ title }) => title.startsWith(`TASK ${task}`)));
  const copy = await hand.git("ls-remote", "origin", `refs/brigade/copies/${last.head.label.split("/")[1]}*`);
  await hand.git("push", "-q", "origin", `:${copy.split("\t")[1]}`);
  const inRun = pulls.filter(({ title }) => run.some((task) => title.includes(task))).map(({ number }) => number);
  for (const number of [issue.number, first.number, second.number, last.number, deletedClaim, ...inRun])
    await alice.api("DELETE", `${api}/issues/${number}`);
  await gitea.deleteAccount("carol");

  await using fresh = new Machine();
  const refusals = new Set<string>();
  const join = async () => {
    const { ok, error } = await fresh.owner.try(["team", "join"], { stdin: invite, env: alice.env });
    refusals.add(error?.message);
    return ok;
  };
  await eventually(join, () => `the newcomer is still told: ${[...refusals]}`, 2 * PATIENCE_MS);
  expect([...refusals].join()).toMatch(new RegExp(`#${last.number} .*was changed or deleted`));
  const holders = await Array.fromAsync(tasks, async (task) => (await fresh.owner.ok(["task", "show", task])).holder);
  expect(holders).toEqual(["carol", "carol", null, null]);
  // The join signs the hash of the newcomer's log, and counts only if that is the team's.
  expect((await owner.ok(["team", "members"])).members[0].devices).toHaveLength(2);
});

test("a member who writes right after the newest pull requests were deleted gets their task and their mail", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  const { api } = team.repository;
  await team.bob.machine.stopDaemon();
  const issue = await alice.api("POST", `${api}/issues`, { title: "spam" });
  await team.alice.send("bob", "first");
  const lost = await addTask(team.alice.machine.owner, "deleted");
  await untilSync(team.alice, isSettled);
  await team.alice.machine.stopDaemon();
  for (const { number } of [issue, ...(await team.pulls())])
    if (number >= issue.number) await alice.api("DELETE", `${api}/issues/${number}`);

  const own = await addTask(team.bob.machine.owner, "written blind");
  await untilSync(team.bob, (status) => isSettled(status) || status.problem?.message.includes("changed or deleted"));
  await untilTask(team.alice, own, { state: "OPEN" }, PATIENCE_MS);
  await untilSync(team.bob, isSettled);
  expect(await team.bob.try(["task", "claim", lost])).toMatchObject({ result: { holder: "bob" } });
  await untilTask(team.alice, lost, { holder: "bob" }, PATIENCE_MS);

  await team.alice.send("bob", "second");
  const bodies: string[] = [];
  await slowly(async () => {
    for (const member of [team.alice, team.bob]) await untilSync(member, isSettled);
    return bodies.push(...(await team.bob.read()).map(({ body }) => body)) >= 2;
  }, "the resend");
  expect(bodies).toEqual(["first", "second"]);
});

test("a member who sees from a teammate's file that the newest pull request is gone asks for it", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  const { api } = team.repository;
  await team.bob.machine.stopDaemon();
  const lost = await addTask(team.alice.machine.owner, "deleted");
  await untilTask(team.alice, lost, { state: "OPEN" }, PATIENCE_MS);
  await team.alice.machine.session("latecomer");
  const file = async () => atob((await alice.api("GET", `${api}/contents/teams/alice.md?ref=team/alice`)).content);
  await slowly(async () => (await file()).includes("latecomer"), "a slot that has seen the task");
  const pulls = await team.pulls();
  for (const { number } of pulls.slice(pulls.findIndex(({ title }) => title.includes(lost))))
    await alice.api("DELETE", `${api}/issues/${number}`);

  await untilTask(team.bob, lost, { state: "OPEN" }, PATIENCE_MS);
  await untilSync(team.bob, isSettled);
  expect((await team.bob.ok(["sync", "status"])).alarms).toEqual([]);
});

test("a hand-written task counts as first recorded, though that record was deleted and another made", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  await team.alice.machine.owner.ok(["team", "admit", "dave", "--login", "dave"]);
  await team.bob.machine.stopDaemon();
  using hand = await workByHand(dave, team.repository);
  const written = await hand.propose("messages/a", "messages/a.md", "TYPE: TASK\n\nBy hand");
  await slowly(async () => JSON.stringify(await team.alice.ok(["board"])).includes("By hand"), "the record");
  await team.alice.machine.stopDaemon();
  const later = (await team.pulls()).filter(({ number }) => number > written);
  expect(later).not.toBeEmpty();
  for (const { number } of later) await alice.api("DELETE", `${team.repository.api}/issues/${number}`);

  await untilSync(team.bob, (status) => isSettled(status) || status.problem?.message.includes("changed or deleted"));
  await untilSync(team.alice, isSettled);
  await untilSync(team.bob, isSettled);
  const task = await addTask(team.bob.machine.owner, "on the same log");
  await untilSync(team.bob, isSettled);
  await untilSync(team.alice, isSettled);
  await untilTask(team.alice, task, { state: "OPEN" });
});

test("a keeper, and nobody else, lets the team go on past a message that has no copy", async () => {
  await using team = await startRepoTeam(gitea.url, { alice, bob });
  using hand = await workByHand(bob, team.repository);
  const number = await hand.propose(`messages/${"0".repeat(64)}`, "messages/none.md", "Nothing.");
  await hand.propose(`skipped/${number}-by-hand`, "SKIPPED.md", "Go on.");
  const skip = ["team", "skip", String(number)];
  for (const member of [team.alice, team.bob])
    await untilSync(member, ({ problem }) => problem?.hint.endsWith(skip.join(" ")));
  expect(await team.bob.send("alice", "behind it")).toMatchObject({ status: "queued" });

  const { owner } = team.alice.machine;
  expect((await team.bob.machine.owner.fails(skip)).code).toBe("unauthorized");
  expect((await owner.fails(["team", "skip", "1"])).message).toContain("does not wait for a copy of #1");
  await owner.ok(["approve", (await team.alice.machine.stranger.fails(skip)).card_id]);
  await untilSync(team.bob, isSettled);
  await untilSync(team.alice, ({ link }) => link === "up");
  expect(await team.alice.nextBodies()).toEqual(["behind it"]);
});

test("a person's own branch gets no commit of ours, though the team needs its name", async () => {
  await using team = await startRepoTeam(gitea.url, { alice });
  const { owner } = team.alice.machine;
  using hand = await workByHand(alice, team.repository);
  const theirs = ["team/bob", "notes/alice"];
  for (const branch of theirs) await hand.push(branch, "main.c", "int main;");
  for (const command of ["invite", "admit"])
    expect((await owner.fails(["team", command, "bob", "--login", "bob"])).message).toContain("branch called team/bob");

  // These come too late for any check at the door.
  await hand.git("push", "-q", "--force", "origin", "HEAD:team/alice");
  const tips = () => hand.git("ls-remote", "origin", "team/*", "notes/*");
  const before = await tips();
  const writer = await team.alice.machine.session("writer", { bot: "writer" });
  await writer.ok(["bot", "remember"], { stdin: "We say basket." });
  const task = await addTask(owner, "still shown");
  await untilSync(team.alice, ({ pages }) => pages?.problem?.message.includes("branch called notes/alice"));
  await slowly(
    async () => (await noticesOf(team.alice)).some((text) => text.includes("branch called team/alice")),
    "a notice",
  );
  const board = async () => atob((await alice.api("GET", `${team.repository.api}/contents/tasks/BOARD.md`)).content);
  await slowly(async () => (await board()).includes(task), "the board on main");
  expect(await tips()).toBe(before);
});
