/**
 * Makes the snapshots beside it, from the executable that BRIGADE_TEST_EXECUTABLE names. They stand for what users
 * have on disk, so they are made with a released executable and never again to get a test to pass.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addTask, caughtUp, recordUsage, withoutLimits } from "../kit/board.ts";
import { contentOf, place, sendFile } from "../kit/files.ts";
import { untilListed } from "../kit/mail.ts";
import { startTeam } from "../kit/team.ts";
import { saveSnapshot, withNames } from "./snapshot.ts";
import { viewsOf } from "./views.ts";

await using team = await startTeam("alice", "bob");
const { alice, bob, relay } = team;
await untilListed(alice, bob);

// Alice's personal team.
const cwd = alice.machine.folder("notes");
const [writer, reader] = [
  await alice.machine.session("writer", { cwd }),
  await alice.machine.session("reader", { cwd }),
];
await writer.send("reader", "a note on the parser");
place(writer, "local.txt", "kept on one machine\n");
const localFile = await sendFile(writer, "reader", "local.txt");
await alice.machine.owner.ok(["task", "add", "--title", "Sort the notes"], { stdin: "By date.", cwd });

// Limits, a bot and the board.
await alice.machine.owner.ok(["limits", "set", "--overall", "80"]);
await alice.machine.owner.ok(["config", "set", "sends-per-hour", "77"]);
await recordUsage(alice, 30);
await withoutLimits(bob);
await bob.machine.owner.ok(["bot", "set", "reviewer", "--command", "cat > /dev/null"]);
const [done, held] = [
  await addTask(alice.machine.owner, "Write the parser"),
  await addTask(alice.machine.owner, "Test the parser"),
];
await addTask(alice.machine.owner, "Write the manual");
await caughtUp(bob);
await bob.ok(["task", "claim", done]);
await bob.ok(["task", "done", done]);
await bob.ok(["task", "claim", held]);
await Promise.all([alice.read(), bob.read()]);

// Mail in each state, and a file that has been fetched.
const question = await alice.send(bob.id, "is the parser ready? ünïcödé 🙂");
place(alice, "first.txt", "fetched before\n");
const fetchedFile = await sendFile(alice, bob.id, "first.txt");
await bob.next(2);
await contentOf(bob, fetchedFile);
await bob.send(alice.id, "yes", "--reply-to", question.message_id);
await alice.untilState(question.message_id, "answered");
await alice.next();
const { next_cursor: cursor } = await bob.ok(["inbox", "read"]);
const regretted = await alice.send(bob.id, "never mind");
await alice.ok(["message", "withdraw", regretted.message_id]);
await alice.untilState((await alice.send(bob.id, "unread")).message_id, "delivered");
await alice.machine.owner.ok(["policy", "set", "hold"]);
await bob.untilState((await bob.send(alice.id, "held")).message_id, "held");
const { card_id: card } = await alice.fails(["limits", "set", "--overall", "95"]);
await caughtUp(alice, bob);

// With Bob away, mail, a file, a task and a new session wait at the relay.
await bob.machine.stopDaemon();
const unfetched = await alice.send(bob.id, "unfetched");
place(alice, "second.txt", "waited at the relay\n");
const waitingFile = await sendFile(alice, bob.id, "second.txt");
await addTask(alice.machine.owner, "Added while Bob was away");
const late = await alice.machine.session("late");
await caughtUp(alice);

// With the relay away too, mail waits in the outbox.
await relay.kill("SIGTERM");
const queued = await alice.send(bob.id, "queued");

const views = {
  alice: await viewsOf(alice.machine),
  personal: await viewsOf(alice.machine, cwd),
  bob: await viewsOf(bob.machine),
};
const places = { alice: alice.machine.root, bob: bob.machine.root, relay: relay.url };
for (const [name, { machine }] of Object.entries({ alice, bob })) {
  await machine.stopDaemon();
  saveSnapshot(machine.state, name, places);
}
saveSnapshot(relay.data, "relay", places);
const recorded = {
  at: Date.now(),
  sessions: { alice: alice.id, bob: bob.id, reader: reader.id, late: late.id },
  cursor,
  card,
  task: held,
  files: { local: localFile, fetched: fetchedFile, waiting: waitingFile },
  messages: { unfetched: unfetched.message_id, queued: queued.message_id },
  views,
};
writeFileSync(join(import.meta.dir, "recorded.json"), withNames(JSON.stringify(recorded), places));
