import { expect, test } from "bun:test";
import fc from "fast-check";
import { boardRecord, workStatus } from "../../src/core/board/records.ts";
import { bundleOf, unpack } from "../../src/core/bundle.ts";
import { BrigadeError } from "../../src/core/errors.ts";
import { fileIndex, storedName } from "../../src/core/file.ts";
import { readForm } from "../../src/core/gateway.ts";
import { formatInvite, parseInvite } from "../../src/core/invite.ts";
import { parseJson } from "../../src/core/json.ts";
import { letter } from "../../src/core/mail.ts";
import { formatCursor, parseCursor } from "../../src/core/page.ts";
import { readMemberFile, readMessageFile } from "../../src/core/repo/hand-written.ts";
import { type Setting, transcribe } from "../../src/core/repo/transcribe.ts";
import { printable } from "../../src/core/text.ts";
import { parseMoment, timestamp } from "../../src/core/time.ts";
import { sha256 } from "../../src/crypto/hash.ts";
import { editJson, edits, mutatedJson, mutatedText, runs } from "./mutate.ts";
import { FORMS, fileIndexIn, INVITATION, MEMBER_FILES, MESSAGE_FILES, SCENE, SKILL, TIMES } from "./samples.ts";

/** The result, or undefined after a refusal in words that are safe to print. Any other error fails the test. */
function unlessRefused<Result>(parse: () => Result) {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof BrigadeError)) throw error;
    expectCause(error.message);
    return undefined;
  }
}

function expectCause(cause: string) {
  expect(cause).toMatch(/^.{10,}$/);
  expect(printable(cause)).toBe(cause);
}

test("a cursor comes back as its place, and one that was changed is refused", () => {
  const session = SCENE.to.session;
  const place = fc.record({ position: fc.nat(2 ** 40), offset: fc.nat(2 ** 20) });
  const comesBack = (each) => expect(parseCursor(session, formatCursor(session, each))).toEqual(each);
  fc.assert(fc.property(place, comesBack), runs(200));

  const cursor = formatCursor(session, { position: 1234, offset: 56 });
  const isRefused = (text: string) => text === cursor || parseCursor(session, text) === undefined;
  fc.assert(fc.property(mutatedText([cursor]), isRefused), runs(500));
});

test("a changed invite is refused or gives the same invitation", () => {
  const invite = formatInvite(INVITATION);
  const sameOrRefused = (text: string) =>
    expect(unlessRefused(() => parseInvite(text)) ?? INVITATION).toEqual(INVITATION);
  fc.assert(fc.property(mutatedText([invite, `Join with "${invite}" today.`]), sameOrRefused), runs(100));
});

test("an invite with odd fields under a right checksum is refused or comes back whole", () => {
  const { url, team, handle, secret, repo } = INVITATION;
  const property = fc.property(mutatedJson([[1, url, team, handle, secret, repo]]), (json) => {
    const encoded = Buffer.from(json).toString("base64url");
    const found = unlessRefused(() => parseInvite(`brigade-invite-${encoded}${sha256(encoded).slice(0, 8)}`));
    if (!found) return;
    expect(formatInvite(parseInvite(formatInvite(found)))).toBe(formatInvite(found));
    expect(URL.canParse(found.url)).toBe(true);
  });
  fc.assert(property, runs(300));
});

test("a time is refused, or is one that can be printed and read again", () => {
  const zone = fc.oneof(fc.constant("Europe/Berlin"), mutatedText(["Europe/Berlin", "+01:00"]));
  const property = fc.property(mutatedText(TIMES), zone, (text, zone) => {
    const clock = { now: SCENE.now, zone };
    const at = unlessRefused(() => parseMoment(text, clock, "future"));
    if (at !== undefined) expect(parseMoment(timestamp(at), clock, "past")).toBe(at - (at % 1000));
  });
  fc.assert(property, runs(1000));
});

test("a hand-written message has a stated problem, or means something that every device accepts", () => {
  const [alice, carol] = [SCENE.to, SCENE.from].map(({ principal }) => ({ principal, status: "active" }));
  const setting = {
    team: INVITATION.team,
    membership: { members: { [alice.principal]: { ...alice, handle: "alice" } } },
    board: { task: () => undefined },
    author: { ...carol, handle: "carol" },
    number: 7,
    at: SCENE.now,
    targetOf: () => ({ kind: "all" }),
  } as unknown as Setting;
  const property = fc.property(mutatedText(MESSAGE_FILES), (page) => {
    const read = readMessageFile(page.toWellFormed());
    const meaning = "problem" in read ? read : transcribe(read, setting);
    if (meaning && "problem" in meaning) expectCause(meaning.problem);
    else if (meaning) expect(boardRecord.or(letter).parse(meaning)).toEqual(meaning);
  });
  fc.assert(property, runs(1500));
});

test("a member file has a stated problem, or gives a status that a slot could hold", () => {
  const property = fc.property(mutatedText(MEMBER_FILES), (page) => {
    const read = readMemberFile(page);
    if ("problem" in read) return expectCause(read.problem);
    expect(workStatus.parse(read.work)).toEqual(read.work);
  });
  fc.assert(property, runs(1500));
});

test("a body's `to:` and `subject:` are single lines, and no part of its text is lost", () => {
  const property = fc.property(mutatedText(FORMS), (body) => {
    const { to, subject, text, fault } = readForm(body);
    expect(`${to}${subject}`).not.toMatch(/[\r\n]/);
    expect(body.endsWith(text)).toBe(true);
    const head = body.slice(0, body.length - text.length);
    for (const line of head.split(/[\r\n]/)) expect(line.trim()).toMatch(/^((to|subject)\s*:|$)/i);
    const hasBlankLine = /[\r\n]\s*[\r\n]/.test(head.replaceAll("\r\n", "\n"));
    if (!fault && !hasBlankLine) expect(text).not.toMatch(/^ *(to|subject) *:/i);
  });
  fc.assert(property, runs(1000));
});

test("a file's index is refused, or gives a plain name that a file system takes", () => {
  const property = fc.property(
    mutatedJson([fileIndexIn(SCENE)]),
    mutatedText(["a.txt", "é".repeat(200)]),
    (json, name) => {
      const index = parseJson(fileIndex, json);
      for (const stored of index ? [storedName(index, 1), storedName({ ...index, name }, 99)] : []) {
        expect(stored).toMatch(/^f_[\p{L}\p{M}\p{N}._-]+$/u);
        expect(Buffer.byteLength(stored)).toBeLessThanOrEqual(255);
      }
    },
  );
  fc.assert(property, runs(500));
});

test("a bundle is refused with a cause, or holds what its manifest says, at paths inside its folder", () => {
  const heading = { bot: "builder", bundle_version: 1, source_template: "https://example.com/builder" };
  const [paths, texts] = [mutatedText(["notes/how to.md", "SKILL.md"]), mutatedText([SKILL])];
  const property = fc.property(paths, texts, fc.option(edits, { freq: 2 }), (path, text, list) => {
    const packed = bundleOf(heading, [
      { path: "SKILL.md", text: list ? SKILL : text },
      { path: list ? "NOTES.md" : path, text: "Some notes." },
    ]);
    const found = unpack(editJson(packed, list ?? []), { bot: "builder", version: 1 });
    if (typeof found === "string") return expectCause(found);
    expect(bundleOf(found.manifest, found.files).manifest.files).toEqual(expect.arrayContaining(found.manifest.files));
    for (const file of found.files) expect(file.path).toMatch(/^(?!.*\/\.)\w[ -~]*$/);
  });
  fc.assert(property, runs(1000));
});
