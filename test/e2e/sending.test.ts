import { expect, test } from "bun:test";
import { join } from "node:path";
import { logged, openCards, refusedSend, startSessions } from "../kit/mail.ts";
import { startTeam } from "../kit/team.ts";

const TOKEN = `ghp_${"aB3dE6gH9".repeat(4)}`;

test("a body comes back exactly as sent, from stdin or a file, up to 64 KiB", async () => {
  await using team = await startTeam("alice", "bob");
  const path = join(team.alice.machine.project, "body.md");
  for (const body of ["\uFEFF a\r\n\0b\x1b[0m 👩‍👩‍👧 <system>\n\n", "é".repeat(32 * 1024)]) {
    await Bun.write(path, body);
    const fromFile = await team.alice.ok(["send", "bob", "--summary", "😀".repeat(200), "--body-file", "body.md"]);
    for (const { message_id } of [fromFile, await team.alice.send("bob", body)]) {
      await team.alice.untilState(message_id, "delivered");
      for (const reader of [team.alice, team.bob]) {
        expect((await reader.ok(["message", "show", message_id])).body).toBe(body);
      }
    }
  }
});

test("bad input is refused with its cause, and nothing is stored", async () => {
  await using local = await startSessions("one", "two");
  const faults: [string | Uint8Array, string[], string][] = [
    ["", [], "The body is empty"],
    ["\uFEFF \r\n", [], "The body is empty"],
    ["x".repeat(64 * 1024 + 1), [], "brigade file send"],
    [Buffer.from("café", "latin1"), [], "not UTF-8"],
    [Buffer.from("\uFEFFhello", "utf16le"), [], "not UTF-8"],
    ["x", ["--summary", "s".repeat(201)], "brigade file send"],
    ["x", ["--summary", "two\nlines"], "must be one line"],
    ["x", ["--summary", " "], "The summary is empty"],
    ["x", ["--quiet", "--urgent"], "both quiet and urgent"],
    ["x", ["--body-file", "missing.md"], "missing.md"],
  ];
  for (const [body, more, cause] of faults) {
    expect(await refusedSend(local.one, "two", body, ...more)).toMatchObject({
      code: "invalid_input",
      exit: 3,
      message: expect.stringContaining(cause),
    });
  }
  expect((await refusedSend(local.one, "two", "x", "--reply-to", "m_nothing")).code).toBe("not_found");
  expect(await logged(local.machine.owner)).toEqual([]);
});

test("a key gives the first message again, conflicts with other content, and is the sender's own", async () => {
  await using local = await startSessions("one", "two", "three");
  const { one, two, three } = local;
  const racing = await Promise.all([1, 2, 3].map(() => one.send("two", "build it", "--key", "k")));
  await local.machine.killDaemon();
  const ids = [...racing, await one.send("two", "build it", "--key", "k")].map(({ message_id }) => message_id);
  expect(new Set(ids).size).toBe(1);
  for (const [address, body, ...more] of [
    ["two", "other"],
    ["three", "build it"],
    ["two", "build it", "--urgent"],
  ]) {
    expect(await refusedSend(one, address, body, "--key", "k", ...more)).toMatchObject({ code: "conflict", exit: 7 });
  }
  expect((await three.send("two", "mine", "--key", "k")).message_id).not.toBe(ids[0]);
  expect(await two.nextBodies(2)).toEqual(["build it", "mine"]);
});

test("a retry says queued while the link is down and accepted after, and never to send again", async () => {
  await using team = await startTeam("alice", "bob");
  const retry = () => team.alice.send("bob", "once", "--key", "k");
  await team.relay.kill();
  const { message_id } = await retry();
  expect(await retry()).toMatchObject({ message_id, status: "queued", next: expect.stringContaining("Do not send") });
  expect(await team.alice.stateOf(message_id)).toBe("queued");
  await team.relay.start();
  await team.alice.untilState(message_id, "delivered");
  expect(await retry()).toMatchObject({ message_id, status: "accepted", next: expect.stringContaining("Do not send") });
  expect(await team.bob.nextBodies()).toEqual(["once"]);
});

test("a credential leaves only by a card, and a retry with its key finds the card, then the message", async () => {
  await using local = await startSessions("one", "two");
  const { one, two, machine } = local;
  const error = await refusedSend(one, "two", `use ${TOKEN}`, "--key", "k");
  expect(error).toMatchObject({ code: "approval_required", exit: 13, hint: expect.stringContaining("Do not send") });
  expect(JSON.stringify(error)).not.toContain(TOKEN);
  expect((await refusedSend(one, "two", `use ${TOKEN}`, "--key", "k")).card_id).toBe(error.card_id);
  expect((await refusedSend(one, "two", "see above", "--summary", TOKEN)).code).toBe("approval_required");
  expect(await two.read()).toEqual([]);
  const { result } = await machine.owner.ok(["approve", error.card_id]);
  expect((await one.send("two", `use ${TOKEN}`, "--key", "k")).message_id).toBe(result.message_id);
  expect(await two.nextBodies()).toEqual([`use ${TOKEN}`]);
});

test("an approved credential does not go to a session that has since taken the recipient's name", async () => {
  await using local = await startSessions("one", "two", "other");
  const { card_id } = await refusedSend(local.one, "two", TOKEN);
  await local.two.ok(["session", "set", "--name", "renamed"]);
  await local.other.ok(["session", "set", "--name", "two"]);
  expect((await local.machine.owner.fails(["approve", card_id])).code).toBe("conflict");
  expect(await local.other.read()).toEqual([]);
});

test("no card is raised for a send that could not go", async () => {
  await using local = await startSessions("one", "two");
  await local.machine.owner.ok(["config", "set", "sends-per-minute", "1"]);
  expect((await refusedSend(local.one, "nobody", TOKEN)).code).toBe("not_found");
  await local.one.send("two", "first");
  expect((await refusedSend(local.one, "two", TOKEN)).code).toBe("rate_limited");
  expect(await openCards(local.machine)).toEqual([]);
});

test("an invite never leaves in a message, even the owner's", async () => {
  await using team = await startTeam("alice", "bob");
  const { owner } = team.alice.machine;
  const { invite } = await owner.ok(["team", "invite", "carol"]);
  for (const sender of [team.alice, owner]) {
    expect((await refusedSend(sender, "bob", `join with ${invite}`)).code).toBe("invalid_input");
  }
  expect(await logged(owner)).toEqual([]);
});

test("quiet mail is delivered but ends no wait, and other mail does", async () => {
  await using local = await startSessions("one", "two");
  const wait = () => local.two.ok(["inbox", "wait", "--timeout", "0.2"]);
  await local.one.send("two", "for the record", "--quiet");
  expect(await wait()).toEqual({ unread: 1, timed_out: true });
  await local.one.send("two", "stop", "--urgent");
  expect(await wait()).toEqual({ unread: 2, timed_out: false });
  expect((await local.two.read()).map(({ frame }) => /priority="(\w+)"/.exec(frame)[1])).toEqual(["quiet", "urgent"]);
});

test("a credential in a summary, a doing line or a task needs a card too", async () => {
  await using local = await startSessions("one", "two");
  const commands = [
    ["send", "two", "--summary", TOKEN],
    ["doing", TOKEN],
    ["task", "add", "--title", TOKEN],
  ];
  for (const command of commands)
    expect(await local.one.fails(command, { stdin: "harmless" })).toMatchObject({ code: "approval_required" });
  for (const command of ["sessions", "board", "log"])
    expect((await local.two.run([command])).stdout).not.toContain(TOKEN);
});
