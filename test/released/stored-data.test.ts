import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { caughtUp, untilTask } from "../kit/board.ts";
import { contentOf } from "../kit/files.ts";
import { Agent, Machine } from "../kit/machine.ts";
import { openCards } from "../kit/mail.ts";
import { RelayProcess } from "../kit/relay.ts";
import { admit } from "../kit/team.ts";
import { restoreSnapshot, withPlaces } from "./snapshot.ts";
import { viewsOf } from "./views.ts";

/** The times by which things expire. They are moved up to today; a signed time cannot be, and nothing expires by one. */
const AGEING = {
  home: `UPDATE messages SET sentAt = sentAt + AGE;
    UPDATE outbox SET at = at + AGE, content = json_replace(content, '$.sentAt', content ->> 'sentAt' + AGE);
    UPDATE readings SET at = at + AGE,
      figures = json_replace(figures, '$.windows[0].resetsAt', figures ->> '$.windows[0].resetsAt' + AGE);
    UPDATE sessions SET activeAt = activeAt + AGE;
    UPDATE cards SET raisedAt = raisedAt + AGE`,
  relay: "UPDATE mail SET at = at + AGE",
};

/** Two homes and a relay's folder as version 0.1.0 left them. Nothing runs yet. */
async function restored() {
  await using stack = new AsyncDisposableStack();
  const [alice, bob] = [stack.use(new Machine()), stack.use(new Machine())];
  const relay = stack.use(new RelayProcess());
  const text = readFileSync(join(import.meta.dir, "recorded.json"), "utf8");
  const moveTimes = (path: string, sql: string) => {
    using db = new Database(path);
    db.run(sql.replaceAll("AGE", `(${Date.now() - JSON.parse(text).at})`));
  };
  restoreSnapshot("relay", relay.data, {});
  moveTimes(join(relay.data, "relay.sqlite"), AGEING.relay);
  // Only by listening does it get a port.
  await relay.start();
  await relay.kill("SIGTERM");

  const places = { alice: alice.root, bob: bob.root, relay: relay.url };
  for (const [name, machine] of Object.entries({ alice, bob })) {
    restoreSnapshot(name, machine.state, places);
    moveTimes(join(machine.state, "store.sqlite"), AGEING.home);
  }
  const recorded = JSON.parse(withPlaces(text, places));
  const { sessions } = recorded;
  const owned = stack.move();
  return {
    recorded,
    relay,
    alice: new Agent(alice, sessions.alice),
    reader: new Agent(alice, sessions.reader, alice.folder("notes")),
    bob: new Agent(bob, sessions.bob),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** The next bodies, but for calls to an open task, which come when the board sees fit. */
async function nextMail(agent: Agent, count = 1) {
  const bodies: string[] = [];
  while (bodies.length < count)
    bodies.push(...(await agent.nextBodies()).filter((body) => !body.includes("brigade task")));
  return bodies;
}

test("a released home shows the same members, log, board, cards, files, bots and limits, and its cursors hold", async () => {
  await using world = await restored();
  const { alice, bob, reader, recorded } = world;
  expect(await viewsOf(alice.machine)).toMatchObject(recorded.views.alice);
  expect(await viewsOf(alice.machine, reader.cwd)).toMatchObject(recorded.views.personal);
  expect(await viewsOf(bob.machine)).toMatchObject(recorded.views.bob);

  const page = await bob.ok(["inbox", "read", "--cursor", recorded.cursor]);
  expect(page).toMatchObject({ frame_chunk: expect.stringContaining("\nunread\n") });
  expect(String(await contentOf(bob, recorded.files.fetched))).toBe("fetched before\n");
  expect(await nextMail(reader, 2)).toEqual(["a note on the parser", expect.stringContaining("local.txt")]);
  expect(String(await contentOf(reader, recorded.files.local))).toBe("kept on one machine\n");

  for (const { card_id } of await openCards(alice.machine)) await alice.machine.owner.ok(["approve", card_id]);
  expect((await alice.ok(["usage"])).limits.overall).toBe(95);
  expect((await alice.read()).map(({ body }) => body)).toContain("held");
});

test("a released relay hands over the mail, file, task and presence that waited, and a released outbox empties", async () => {
  await using world = await restored();
  const { alice, bob, relay, recorded } = world;
  await relay.start();

  // Alice's daemon is not running, so it cannot make up for what the relay might have lost.
  const [first, second] = ["first.txt", "second.txt"].map((name) => expect.stringContaining(name));
  expect(await nextMail(bob, 4)).toEqual([first, "unread", "unfetched", second]);
  expect(String(await contentOf(bob, recorded.files.waiting))).toBe("waited at the relay\n");
  expect((await bob.ok(["board"])).tasks.map(({ title }) => title)).toContain("Added while Bob was away");
  expect(JSON.stringify(await bob.ok(["sessions", "--all"]))).toContain(recorded.sessions.late);

  await caughtUp(alice);
  expect(await nextMail(bob)).toEqual(["queued"]);
  for (const id of Object.values<string>(recorded.messages)) await alice.untilState(id, "shown");
  await bob.ok(["task", "done", recorded.task]);

  await using carol = new Machine();
  await admit(alice.machine, "carol", carol);
  await untilTask(carol.owner, recorded.task, { state: "DONE", holder: "bob" });
  expect((await carol.owner.ok(["board"])).counts).toMatchObject({ OPEN: 2, DONE: 2 });
});
