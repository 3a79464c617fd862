import { expect, test } from "bun:test";
import { ageMail, editStore, logged, startSessions } from "../kit/mail.ts";
import { startTeam } from "../kit/team.ts";

test("an agent's log has its own and its bot's mail, and the owner's has everything", async () => {
  await using local = await startSessions("one", "two");
  const { one, two, machine } = local;
  const former = await machine.session("former", { bot: "ci" });
  const { message_id } = await one.send("two", "private note");
  await one.send(`${(await one.ok(["whoami"])).handle}/ci`, "note for the role");
  await former.next();
  await former.send("two", "note from the role");
  await former.ok(["session", "end"]);
  const successor = await machine.session("successor", { bot: "ci" });
  for (const filter of [[], ["--search", "note"], ["--search", "no"], ["--since", "1h"]]) {
    expect(await logged(two, ...filter)).toEqual(["private note", "note from the role"]);
    expect(await logged(successor, ...filter)).toEqual(["note for the role", "note from the role"]);
    expect(await logged(machine.owner, ...filter)).toHaveLength(3);
  }
  for (const command of [
    ["message", "show"],
    ["log", "--thread"],
    ["log", "--before"],
  ]) {
    expect((await successor.fails([...command, message_id])).code).toBe("not_found");
  }
});

test("the log filters by thread, member and words, and pages backwards", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob } = team;
  const question = await alice.send("bob", "Is the Größe right?");
  await alice.send("carol", 'unrelated "数据" AND more');
  await bob.next();
  const answer = await bob.send(alice.id, "yes, größe 12", "--reply-to", question.message_id);
  await alice.next();
  const thread = ["Is the Größe right?", "yes, größe 12"];
  for (const reader of [alice, alice.machine.owner]) {
    expect(await logged(reader, "--thread", answer.message_id)).toEqual(thread);
    expect(await logged(reader, "--thread", answer.message_id, "--search", "yes")).toEqual([thread[1]]);
    expect(await logged(reader, "--member", "@Bob")).toEqual(thread);
    expect(await logged(reader, "--search", "GRÖß")).toEqual(thread);
    expect(await logged(reader, "--search", "größe 12")).toEqual([thread[1]]);
    expect(await logged(reader, "--search", "größe", "--member", "carol")).toEqual([]);
    for (const words of ["数据", '"数据" AND']) expect(await logged(reader, "--search", words)).toHaveLength(1);
  }
  expect((await alice.run(["log", "--limit", "1"])).stdout).toContain(`--before ${answer.message_id}`);
  expect(await alice.ok(["log", "--before", answer.message_id, "--limit", "2"])).toMatchObject({
    messages: [{ message_id: question.message_id }, { to: "carol" }],
    more: false,
  });
  expect((await alice.fails(["log", "--member", "dave"])).code).toBe("not_found");
});

test("the log starts at a length of time or a date, and refuses a date that is unclear", async () => {
  await using local = await startSessions("one", "two");
  await local.one.send("two", "old");
  await ageMail(local.machine, 5);
  await local.one.send("two", "new");
  const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000).toISOString();
  for (const since of ["12h", "3d ago", twoDaysAgo, twoDaysAgo.slice(0, 16).replace("T", " ")]) {
    expect(await logged(local.two, "--since", since)).toEqual(["new"]);
  }
  expect(await logged(local.two, "--since", "6 days")).toEqual(["old", "new"]);
  expect(await local.two.fails(["log", "--since", "01/02/2027"])).toMatchObject({
    code: "invalid_input",
    message: '"01/02/2027" may have its day or its month first.',
  });
});

test("a search through a long history finds old mail, and only the caller's own", async () => {
  await using local = await startSessions("one", "two", "three");
  await local.one.send("two", "an old needle");
  await local.three.send("two", "another's needle");
  await editStore(
    local.machine,
    `WITH RECURSIVE copies (n) AS (SELECT 3 UNION ALL SELECT n + 1 FROM copies WHERE n < 2500)
     INSERT INTO messages (team, id, thread, fromDevice, fromPrincipal, fromSession, fromName, sender, toKind,
       priority, sentAt, depth, progress, state, summary, body)
     SELECT team, 'm_' || n, 'm_' || n, fromDevice, fromPrincipal, fromSession, fromName, sender, 'all',
       priority, sentAt, depth, progress, state, summary, 'hay ' || n FROM copies, messages WHERE number = 1`,
  );
  expect(await logged(local.one, "--search", "needle")).toEqual(["an old needle"]);
  expect(await logged(local.one, "--search", "hay", "--limit", "2")).toEqual(["hay 2499", "hay 2500"]);
  expect(await logged(local.machine.owner, "--search", "needle")).toHaveLength(2);
  expect(await logged(local.two, "--search", "hay")).toEqual([]);

  // A word too short for the index is looked for in a part at a time.
  const recent = await local.one.ok(["log", "--search", "ol"]);
  expect(recent).toMatchObject({ messages: [], searched_back_to: "m_500" });
  expect((await local.one.run(["log", "--search", "ol"])).stdout).toContain("--before m_500");
  expect(await logged(local.one, "--search", "ol", "--before", "m_500")).toEqual(["an old needle"]);
  expect(await local.one.ok(["log", "--search", "ay"])).not.toHaveProperty("searched_back_to");
});
