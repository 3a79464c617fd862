import { expect, test } from "bun:test";
import fc from "fast-check";
import { fileIndex } from "../../src/core/file.ts";
import { outside } from "../../src/core/gateway.ts";
import { messageBody, summary } from "../../src/core/mail.ts";
import type { Team } from "../../src/daemon/team/team.ts";
import { contentOf, summaryOf } from "../../src/gateway/content.ts";
import { bounceIn, translate } from "../../src/gateway/email/translate.ts";
import { fetched, MAILS, OWN, report, TOKEN } from "./mail-samples.ts";
import { type Edit, edits, editText, mutatedText, pick, runs } from "./mutate.ts";
import { fileIndexIn, SCENE } from "./samples.ts";

const store = async (_, name: string) => fileIndex.parse({ ...fileIndexIn(SCENE), name });
const team = { daemon: { files: { store } } } as unknown as Team;

/** Drops, repeats or moves a line, which breaks a mail's structure more often than a changed character does. */
function editLines(mail: string, { kind, place, choice }: Edit) {
  const lines = mail.split("\n");
  const other = pick(pick(MAILS, choice).split("\n"), choice >> 4);
  const at = place % lines.length;
  return lines.toSpliced(at, 1, ...pick([[], [other], [other, lines[at]], [lines[at], lines[at]]], kind)).join("\n");
}

function mutatedMail(samples: string[]) {
  return fc
    .tuple(fc.constantFrom(...samples), edits, edits)
    .map(([mail, ofLines, ofText]) => ofText.reduce(editText, ofLines.slice(1).reduce(editLines, mail)));
}

test("any mail becomes a message that every device accepts, with words or a file to show for it", async () => {
  const property = fc.asyncProperty(mutatedMail([...MAILS, report("failed")]), async (mail) => {
    const incoming = translate(await fetched(mail), OWN);
    const { body } = await contentOf(team, incoming, true);
    summary.parse(summaryOf(incoming));
    messageBody.parse(body);
    if (incoming.sender) outside.shape.sender.parse(incoming.sender);
    expect(incoming.text.trim() !== "" || incoming.files.length > 0).toBe(true);
    // These go into the headers of the answer.
    for (const id of (incoming.thread.place as { references: string[] }).references) expect(id).toMatch(/^<[!-~]+>$/);
  });
  await fc.assert(property, runs(500));
});

test("nothing that comes with a mail outweighs the server's verdict on it", async () => {
  const verdict = (result: string) => `Authentication-Results: ${OWN.authservId}; ${result}\n`;
  const forged = MAILS.map((mail) => verdict("dmarc=pass header.from=example.test") + mail);
  expect(translate(await fetched(forged[0]), OWN).authenticated).toBe(true);
  const property = fc.asyncProperty(mutatedMail(forged), async (mail) => {
    const received = `${verdict("dkim=pass header.d=other.example")}Received: by mx\n${mail}`;
    expect(translate(await fetched(received), OWN).authenticated).toBe(false);
  });
  await fc.assert(property, runs(200));
});

test("a report says what the server says, whatever the mail that it gives back says", async () => {
  const texts = mutatedText(["Action: failed\nDiagnostic-Code: none", "Action: delayed\nX-Brigade-Token: m_a.0"]);
  const property = fc.asyncProperty(texts, async (text) => {
    expect(bounceIn(await fetched(report("delayed", text)))).toBeUndefined();
    expect(bounceIn(await fetched(report("failed", text)))).toEqual({ token: TOKEN, reason: "smtp; 550 full" });
  });
  await fc.assert(property, runs(50));
});

test("a damaged report of a delay is never a bounce", async () => {
  const property = fc.asyncProperty(mutatedMail([report("delayed")]), async (mail) => {
    fc.pre(/^Action: delayed$/m.test(mail));
    expect(bounceIn(await fetched(mail))).toBeUndefined();
  });
  await fc.assert(property, runs(200));
});
