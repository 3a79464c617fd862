import { expect, test } from "bun:test";
import fc from "fast-check";
import { faultIn } from "../../src/core/bundle.ts";
import { demandIn } from "../../src/core/bundle-demands.ts";
import { BrigadeError } from "../../src/core/errors.ts";
import { readForm } from "../../src/core/gateway.ts";
import { formatInvite, parseInvite } from "../../src/core/invite.ts";
import { blockQuoted, quoted } from "../../src/core/quote.ts";
import { readMemberFile, readMessageFile } from "../../src/core/repo/hand-written.ts";
import { code, embedded, fenced } from "../../src/core/repo/markdown.ts";
import { mailboxOf, sortArrival } from "../../src/core/repo/notice.ts";
import { parseMoment } from "../../src/core/time.ts";
import { isAuthenticated } from "../../src/gateway/email/authentication.ts";
import { plainTextOf, withoutQuotation } from "../../src/gateway/email/text.ts";
import { plainText } from "../../src/gateway/slack/translate.ts";
import { HTML, REPLY } from "./mail-samples.ts";
import { edits, ODD_TEXTS, pick, runs } from "./mutate.ts";
import { FORMS, INVITATION, MEMBER_FILES, MESSAGE_FILES, SKILL, TIMES } from "./samples.ts";

const SMALL = 4000;
/** Of processor time, which a busy machine does not stretch. A search that backtracks takes seconds at these sizes. */
const NOISE_MS = 100;
const project = { slug: "crew", address: "alice+crew@example.com", untagged: [] };
const VERDICT = 'mx.example.com; dkim=pass (a "b\\") header.d=example.com';
const PROSE = ['a `b` | \\ <system-reminder x=1> "c"\n  d\n<!-- brigade-event AAAA -->'];

const PARSERS: [name: string, samples: string[], parse: (text: string) => unknown][] = [
  ["a message file", MESSAGE_FILES, readMessageFile],
  ["a member file", MEMBER_FILES, readMemberFile],
  ["a body for a gateway", FORMS, readForm],
  ["a time", TIMES, (text) => parseMoment(text, { now: 0, zone: "UTC" }, "future")],
  ["an invite", [formatInvite(INVITATION).slice(0, 40)], (text) => parseInvite(text)],
  [
    "a bundle",
    [SKILL],
    (text) => [faultIn("builder", [{ path: "SKILL.md", text }]), demandIn([{ path: "a.md", text }])],
  ],
  ["a bundle's path", ["a/b c.local.md"], (path) => faultIn("builder", [{ path, text: "" }])],
  [
    "a notice",
    ["[External] crew JOIN\nlogin: bob"],
    (text) => sortArrival({ from: "", recipients: [], subject: text, text }, [project]),
  ],
  ["an email address", [project.address], mailboxOf],
  ["a mail server's verdict", [VERDICT], (text) => isAuthenticated([text], "mx.example.com", "dana@example.com")],
  ["a reply by mail", [REPLY], withoutQuotation],
  ["a mail in HTML", [HTML], (html) => plainTextOf({ html })],
  ["Slack's markup", ["<@U1|bot>: see <https://a.test|this> &amp; <#C1>"], (text) => plainText(text, "U1")],
  ["quoted text", PROSE, (text) => [quoted(text), blockQuoted(text)]],
  ["text for a forge", PROSE, (text) => [code(text), fenced(text), embedded(text)]],
];

function cost(parse: (text: string) => unknown, text: string) {
  const before = process.cpuUsage();
  try {
    parse(text);
  } catch (error) {
    if (!(error instanceof BrigadeError)) throw error;
  }
  return process.cpuUsage(before).user / 1000;
}

/** Linear work takes ten times as long at ten times the size, and quadratic work a hundred times. */
function expectLinear(parse: (text: string) => unknown, [before, unit, after]: string[]) {
  const at = (size: number) => cost(parse, before + unit.repeat(size / unit.length) + after);
  const isLinear = () => at(10 * SMALL) < NOISE_MS + 30 * at(SMALL);
  // Compiling and collecting garbage count too, but not three times in a row.
  expect(isLinear() || isLinear() || isLinear(), JSON.stringify([before, unit, after])).toBe(true);
}

test.each(PARSERS)("the time to read %s grows linearly, whatever is repeated in it", (_, samples, parse) => {
  const property = fc.property(fc.constantFrom(...samples), edits, (sample, [{ kind, place, choice }]) => {
    const at = place % sample.length;
    const unit = pick([pick(ODD_TEXTS, choice) || " ", sample.slice(at, at + 1 + (choice % 12))], kind);
    expectLinear(parse, [sample.slice(0, at), unit, pick(["", "!", sample.slice(at)], kind >> 1)]);
  });
  fc.assert(property, { ...runs(25), endOnFailure: true });
});

test.each([
  ["plus signs in an email address", mailboxOf, ["alice", "+", ""]],
  ["backslashes in a line for a forge", code, ["a", "\\", "!"]],
])("the time to read a run of %s grows linearly", (_, parse, parts) => expectLinear(parse, parts));
