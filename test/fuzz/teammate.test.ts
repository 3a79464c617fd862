import { expect, test } from "bun:test";
import fc from "fast-check";
import { z } from "zod";
import { boardRecord } from "../../src/core/board/records.ts";
import { parseJson } from "../../src/core/json.ts";
import { mailContent } from "../../src/core/mail.ts";
import { botRecord, slotContent } from "../../src/core/presence.ts";
import { printable } from "../../src/core/text.ts";
import { sha256 } from "../../src/crypto/hash.ts";
import { withoutLimits } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import type { Agent } from "../kit/machine.ts";
import { syncOf } from "../kit/membership.ts";
import { startTeam } from "../kit/team.ts";
import { partyOf, takeOver } from "./member.ts";
import { type Edit, edit, editJson, runs } from "./mutate.ts";
import { expectSound, faultsOf } from "./probe.ts";
import { letterIn, mailIn, recordsIn, type Scene, slotIn } from "./samples.ts";

const OWNER_VIEWS = ["board", "sessions --all", "cards", "file list", "bot list", "bot notes bob/builder", "plan list"];
const MORE_VIEWS = ["reserve --list", "team members", "log --full --limit 40", "log --search ready --since 1h"];
const anyContent = z.union([mailContent, boardRecord, botRecord, slotContent]);

/** Half of the samples stay as they are, so that the others find their task or thread. */
const choices = fc.infiniteStream(fc.option(fc.array(edit, { minLength: 6, maxLength: 6 }), { freq: 2, nil: [] }));

/** Content that is odd and still passes the schema gets furthest, so that is what is sent if an edit gives any. */
function oddContent(sample: object, candidates: Edit[], others: object) {
  const plain = JSON.stringify(sample);
  const texts = candidates.map((each) => editJson(sample, [each], others));
  return texts.find((text) => text !== plain && parseJson(anyContent, text)) ?? texts[0] ?? plain;
}

/** Reads to the end of the inbox, and gives the cursor there. */
async function expectWholeFrames(agent: Agent, from: string[]) {
  for (let [cursor, frame] = [from, ""]; ; ) {
    const { result: page } = JSON.parse(await expectSound(agent, ["inbox", "read", ...cursor]));
    cursor = ["--cursor", page.next_cursor];
    frame += page.frame_chunk ?? "";
    if (page.frame_complete) {
      expect([sha256(frame), printable(frame)]).toEqual([page.frame_sha256, frame]);
      frame = "";
    }
    if (page.caught_up) return cursor;
  }
}

/** What a reader would do about a round's tasks and messages. */
function responsesTo(scene: Scene) {
  const tasks = recordsIn(scene).flatMap((record) => (record.type === "add" ? record.task : []));
  const letters = mailIn(scene).flatMap((mail) => (mail.type === "message" ? mail.id : []));
  return [
    ...tasks.flatMap((id) => ["show", "claim", "done"].map((verb) => `task ${verb} ${id}`)),
    ...letters.flatMap((id) => [`message show ${id}`, `send bob --summary Yes --reply-to ${id}`]),
    "wake",
  ];
}

test("odd mail, records and presence that a teammate has signed and sealed break no command and stop no mail", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice } = team;
  const { owner } = alice.machine;
  await alice.machine.liftGuards();
  await withoutLimits(alice);
  await alice.ok(["session", "set", "--bot", "reviewer"]);
  const parties = { from: partyOf(team.bob), to: partyOf(alice) };
  const bob = await takeOver(team.bob, alice);
  let round = 0;
  let cursor: string[] = [];

  const property = fc.asyncProperty(choices, async (stream) => {
    const scene = { ...parties, round: round++, now: Date.now() };
    const samples = { slot: [slotIn(scene)], record: recordsIn(scene), mail: mailIn(scene) };
    const contents = Object.entries(samples).flatMap(([kind, each]) =>
      each.map((sample) => [kind, oddContent(sample, stream.next().value, samples)]),
    );
    const last = letterIn(scene, "z");
    const events = [...contents, ["mail", JSON.stringify(last)]].map(([kind, text]) =>
      bob.signed(JSON.stringify(bob.statement(kind, text))),
    );
    using wire = await bob.link();
    expect(await wire.request({ type: "append", events })).toMatchObject({ accepted: events.length });
    await eventually(
      async () => (await expectSound(owner, ["message", "show", last.id])).includes(last.body),
      async () => `the last message has not come: ${JSON.stringify(await syncOf(alice))}`,
    );

    cursor = await expectWholeFrames(alice, cursor);
    for (const view of [...OWNER_VIEWS, ...MORE_VIEWS]) await expectSound(owner, view.split(" "));
    for (const response of responsesTo(scene)) await expectSound(alice, response.split(" "));
    expect(faultsOf(alice.machine)).toBe("");
  });
  await fc.assert(property, { ...runs(4), endOnFailure: true });
  expect((await alice.ok(["board"])).counts.DROPPED).toBeGreaterThan(0);
});
