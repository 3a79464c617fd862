import { expect, test } from "bun:test";
import { join } from "node:path";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { asOwner, standings, syncOf, untilProblem, untilUp } from "../kit/membership.ts";
import { RelayProxy } from "../kit/proxy.ts";
import { startRelay } from "../kit/relay.ts";
import { appendAs } from "../kit/stores.ts";
import { admit, createTeam, startMembers, startTeam } from "../kit/team.ts";

const JOIN = ["team", "join"];

function git(machine: Machine, ...args: string[]) {
  const author = ["-c", "user.name=alice", "-c", "user.email=alice@example.com"];
  expect(Bun.spawnSync(["git", ...author, ...args], { cwd: machine.project, env: machine.env }).exitCode).toBe(0);
}

async function teamAt(machine: Machine, cwd: string) {
  return (await machine.owner.ok(["sync", "status"], { cwd })).team;
}

test("a team made anywhere in a repository covers it and its worktrees, and nothing else", async () => {
  await using machine = new Machine();
  const worktree = join(machine.home, "feature");
  git(machine, "init");
  git(machine, "commit", "--allow-empty", "-m", "start");
  git(machine, "worktree", "add", worktree);
  const inside = await machine.session("inside", { cwd: worktree });
  await machine.session("outside", { cwd: machine.folder("other") });

  const made = await machine.owner.ok(["team", "create", "crew", "--as", "alice"], {
    cwd: machine.folder("project/src"),
  });
  expect(made).toMatchObject({ place: machine.project, moved: [{ session_id: inside.id, session_name: "inside" }] });
  expect(await teamAt(machine, worktree)).toBe("crew");
  expect(await teamAt(machine, machine.folder("project-two"))).toBe("personal");
});

test("a plain folder can be bound and unbound, and the home folder cannot", async () => {
  await using machine = new Machine();
  const create = ["team", "create", "crew", "--as", "alice"];
  for (const cwd of [machine.home, machine.root]) {
    expect(await machine.owner.fails(create, { cwd })).toMatchObject({ code: "invalid_input" });
  }
  await machine.owner.ok(create);
  expect(await machine.owner.fails(create)).toMatchObject({ code: "conflict" });
  expect(await teamAt(machine, machine.folder("project/deep"))).toBe("crew");
  expect(await machine.owner.fails(["team", "invite", "bob"])).toMatchObject({
    code: "config",
    hint: expect.stringContaining("brigade team move URL"),
  });

  await machine.owner.ok(["team", "use", "--none"]);
  expect(await teamAt(machine, machine.project)).toBe("personal");
  await machine.owner.ok(["team", "use", "crew"]);
  expect(await teamAt(machine, machine.project)).toBe("crew");
  expect(await machine.owner.fails(["team", "use", "nobody"])).toMatchObject({ code: "not_found" });
});

test("an invite works while its inviter is offline, and once", async () => {
  await using team = await startTeam("alice");
  await using bob = new Machine();
  await using other = new Machine();
  const { invite } = await asOwner(team.alice, "team", "invite", "bob");
  await team.alice.machine.stopDaemon();

  const joins = await Promise.all([1, 2].map(() => bob.owner.ok(JOIN, { stdin: invite })));
  expect(joins[0]).toMatchObject({ team: "crew", handle: "bob", principal_ref: joins[1].principal_ref });
  expect(await (await bob.session("new")).send("alice-agent", "hello")).toMatchObject({ status: "accepted" });
  expect((await other.owner.fails(JOIN, { stdin: invite })).message).toContain("already been used");
  expect(await team.alice.nextBodies()).toEqual(["hello"]);
});

test("an invite that has expired, was cancelled or replaced, or is mangled says so", async () => {
  await using team = await startTeam("alice");
  await using bob = new Machine();
  const inviteFor = (...args: string[]) => asOwner(team.alice, "team", "invite", ...args);
  const refusal = async (stdin: string) => (await bob.owner.fails(JOIN, { stdin })).message;
  const [replaced, good, cancelled] = [await inviteFor("bob"), await inviteFor("bob"), await inviteFor("carol")];
  await asOwner(team.alice, "team", "revoke", "carol");
  const brief = await inviteFor("dave", "--expires", "1s");
  await eventually(() => Date.now() > Date.parse(brief.expires_at) + 1000, "the invite to expire");

  expect(await refusal(brief.invite)).toContain("expired");
  expect(await refusal(cancelled.invite)).toContain("no longer open");
  expect(await refusal(replaced.invite)).toContain("no longer open");
  expect(await refusal(good.invite.slice(0, -3))).toContain("cut short");
  expect(await refusal("hello")).toContain("not an invite");
  await bob.owner.ok(JOIN, { stdin: `\ufeffHere it is:\r\n${good.invite.replace(/.{1,60}/g, "> $&\r\n")}Thanks` });
  expect(await standings(team.alice)).toEqual({ alice: "keeper", bob: "active" });
});

test("a join that was killed after the relay took it succeeds again, with the mail that came meanwhile", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice");
  await using bob = new Machine();
  const { invite } = await asOwner(team.alice, "team", "invite", "bob");
  await team.alice.machine.stopDaemon();
  const taken = Promise.withResolvers<void>();
  proxy.down = (frame) => (JSON.stringify(frame).includes('\\"kind\\":\\"join\\"') ? void taken.resolve() : frame);
  const first = bob.owner.spawn(JOIN, { stdin: invite });
  await taken.promise;
  first.child.kill("SIGKILL");
  await bob.killDaemon();
  proxy.behave();

  await untilUp(team.alice);
  await team.alice.send("bob", "welcome");
  await bob.owner.ok(JOIN, { stdin: invite });
  expect(await (await bob.session("new")).nextBodies()).toEqual(["welcome"]);
  expect((await asOwner(team.alice, "team", "members")).members[1].devices).toHaveLength(1);
});

test("inviting, joining and leaving succeed when the link drops in place of each answer", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice");
  await using bob = new Machine();
  const cutAt = (kind: string) => {
    proxy.down = (frame) => {
      if (frame.type !== "page" || !frame.events.some((event) => event.includes(`"kind":"${kind}"`))) return frame;
      proxy.behave();
      return "cut";
    };
  };
  cutAt("invite");
  const { invite } = await asOwner(team.alice, "team", "invite", "bob");
  await team.alice.machine.stopDaemon();
  cutAt("join");
  await bob.owner.ok(JOIN, { stdin: invite });
  cutAt("revoke");
  await bob.owner.ok(["team", "leave"]);
  expect(await teamAt(bob, bob.project)).toBe("personal");
  expect(await standings(team.alice)).toEqual({ alice: "keeper", bob: "left" });
});

test("a member links a second machine, and revokes it without a keeper", async () => {
  await using team = await startTeam("alice", "bob");
  await using laptop = new Machine();
  await laptop.owner.ok(JOIN, { stdin: (await asOwner(team.bob, "team", "link")).invite });
  const second = await laptop.session("laptop");
  await team.alice.send("laptop", "one");
  const own = await team.bob.send("laptop", "two");
  expect(await second.nextBodies(2)).toEqual(["one", "two"]);
  await team.bob.untilState(own.message_id, "shown");

  const { members } = await asOwner(team.bob, "team", "members");
  expect(members.map(({ devices }) => devices.length)).toEqual([1, 2]);
  expect((await team.bob.machine.owner.fails(["team", "revoke", "bob"])).hint).toContain("--device");
  await asOwner(team.bob, "team", "revoke", "bob", "--device", members[1].devices[1].device_id);
  await untilProblem(second, "unauthorized");
  await team.alice.send("bob", "three");
  expect(await team.bob.nextBodies()).toEqual(["three"]);
});

test("a revoked member returns only by a new invite, and what they had queued does not block them", async () => {
  await using team = await startTeam("alice");
  await using bob = new Machine();
  using proxy = new RelayProxy(team.relay.url);
  const { invite } = await asOwner(team.alice, "team", "invite", "bob");
  await bob.owner.ok(JOIN, { stdin: invite });
  await bob.owner.ok(["team", "move", proxy.url]);
  const agent = await bob.session("agent");
  proxy.down = () => "cut";
  proxy.cut();
  await untilProblem(agent, "unavailable");
  const queued = await agent.send("alice", "too late");
  await asOwner(team.alice, "team", "revoke", "bob");
  proxy.behave();

  await untilProblem(agent, "unauthorized");
  expect(await agent.stateOf(queued.message_id)).toBe("refused");
  expect(await agent.fails(["send", "alice", "--summary", "s"], { stdin: "b" })).toMatchObject({
    code: "unauthorized",
  });
  expect(await bob.owner.fails(JOIN, { stdin: invite })).toMatchObject({ code: "unauthorized" });

  await admit(team.alice.machine, "bob", bob);
  await agent.send("alice", "back again");
  expect(await team.alice.nextBodies()).toEqual(["back again"]);
  await team.alice.send("agent", "welcome back");
  await eventually(async () => (await agent.read()).some(({ body }) => body === "welcome back"), "the answer");
  expect((await syncOf(team.alice)).alarms).toEqual([]);
});

test("only keepers admit and revoke, and the last keeper stays while others do", async () => {
  await using team = await startTeam("alice", "bob");
  const [alice, bob] = [team.alice.machine.owner, team.bob.machine.owner];
  for (const command of ["invite carol", "revoke alice", "keeper bob"]) {
    expect(await bob.fails(["team", ...command.split(" ")])).toMatchObject({ code: "unauthorized" });
  }
  for (const command of ["leave", "revoke alice", "keeper alice --remove", "invite bob"]) {
    expect(await alice.fails(["team", ...command.split(" ")])).toMatchObject({ code: "conflict" });
  }
  expect(await team.alice.fails(["team", "revoke", "bob"])).toMatchObject({ code: "approval_required" });

  await alice.ok(["team", "keeper", "bob"]);
  await alice.ok(["team", "leave"]);
  expect(await standings(team.bob)).toEqual({ alice: "left", bob: "keeper" });
  await bob.ok(["team", "leave"]);
  expect(await bob.fails(["team", "leave"])).toMatchObject({ code: "conflict" });
});

test("two teams on one machine and one relay learn nothing of each other", async () => {
  await using team = await startTeam("alice", "bob");
  await using carol = new Machine();
  const { machine } = team.alice;
  const cwd = machine.folder("secret");
  await createTeam(carol, "carol", team.relay.url, "hidden");
  await machine.owner.ok(JOIN, { cwd, stdin: (await carol.owner.ok(["team", "invite", "alice"])).invite });
  const hidden = await machine.session("hidden-agent", { cwd });
  const { message_id } = await hidden.send("all", "for the hidden team");
  expect(await (await carol.session("carol-agent")).nextBodies()).toEqual(["for the hidden team"]);

  for (const agent of [team.alice, team.bob]) {
    const views = [["sessions", "--all"], ["team", "members"], ["team", "list"], ["log"], ["inbox", "read"]];
    const errors = ["hidden-agen", "caro", hidden.id].map((address) => ["send", address, "--summary", "s"]);
    for (const args of [...views, ...errors, ["message", "show", message_id]]) {
      const answer = await agent.try(args, { stdin: "b" });
      expect(answer.ok).toBe(views.includes(args));
      expect(JSON.stringify(answer)).not.toMatch(/carol|hidden(?!-agen\\)/);
    }
    expect(await agent.fails(["sessions", "--team", "hidden"])).toMatchObject({ code: "unauthorized" });
  }
});

test("once a keeper raises the fold version, older devices and relays stop and say what to upgrade", async () => {
  await using team = await startTeam("alice", "bob");
  expect(await appendAs(team.bob.machine, { kind: "upgrade", fold: 2 })).toMatchObject({ refusal: "not_allowed" });
  expect(await appendAs(team.alice.machine, { kind: "upgrade", fold: 2 })).toMatchObject({ accepted: 1 });

  for (const agent of [team.alice, team.bob]) {
    expect((await untilProblem(agent, "protocol_mismatch")).hint).toContain("Upgrade Brigade");
    expect(await agent.fails(["send", "all", "--summary", "s"], { stdin: "b" })).toMatchObject({ exit: 10 });
    expect(await agent.fails(["board"])).toMatchObject({ exit: 10, hint: expect.stringContaining("Upgrade Brigade") });
  }
  expect(await standings(team.bob)).toEqual({ alice: "keeper", bob: "active" });
  expect(await appendAs(team.alice.machine, { kind: "upgrade", fold: 3 })).toMatchObject({ refusal: "newer_fold" });
});
