import { expect, test } from "bun:test";
import fc from "fast-check";
import PostalMime from "postal-mime";
import { isAuthenticated } from "./authentication.ts";
import { withoutQuotation } from "./text.ts";
import { translate } from "./translate.ts";

const OWN = { address: "team@example.test", authservId: "mx.example.test" };
const PASS = "Authentication-Results: mx.example.test; dmarc=pass header.from=example.test";

async function mailOf(headers: string[], body: string) {
  const source = Buffer.from(`${["From: Dana <dana@example.test>", ...headers].join("\n")}\n\n${body}`);
  return { key: "key", source, email: await PostalMime.parse(source) };
}

const read = async (headers: string[], body: string) => translate(await mailOf(headers, body), OWN);
const REPLY = ["In-Reply-To: <a@example.test>", "Content-Type: text/plain; charset=utf-8"];

test.each([
  ["Danish", "Ja, kør på.", "Den 2. jan. 2027 kl. 10.00 skrev Bob <team@example.test>:\n\n> Klar?"],
  ["German", "Ja, bitte.", "Am 02.01.2027 um 10:00 schrieb Bob <team@example.test>:\n> Fertig?"],
  ["wrapped Gmail", "Go.", "On Sat, Jan 2, 2027 at 10:00 AM bob (Brigade) <\nteam@example.test> wrote:\n\n> Ready?"],
  ["Outlook", "Go.", "From: bob <team@example.test>\nSent: Saturday\nSubject: Ready?\n\nReady?"],
  ["inline", "> First?\n\nYes.\n\n> Second?\n\n    no, indented", "> Bye"],
  ["ruled", "Two parts.\n---\nThe second.", "> Ready?"],
])("a reply keeps its new text, and the original comes as a file: %s", async (_, own, quotation) => {
  const { text, files } = await read(REPLY, `${own}\n\n${quotation}\n`.replaceAll("\n", "\r\n"));
  expect(text).toBe(own);
  expect(files.map(({ name }) => name)).toEqual(["original.txt"]);
  expect(String(files[0].bytes)).toContain(quotation);
});

test.each([
  ["a pure forward", [], "---------- Forwarded message ---------\nFrom: Eve <eve@example.test>\n\nThe report\n"],
  ["a forward with a note", [...REPLY, "Subject: Fwd: x"], "Look.\n\nFrom: Eve <eve@example.test>\n\nThe report\n"],
  ["a reply that only quotes", REPLY, "> The report\n"],
  ["an answer below a long quotation", REPLY, `Hi.\n\n${"> Old\n".repeat(3000)}\nThe answer\n`],
])("%s stays whole", async (_, headers, body) => {
  expect((await read(headers, body)).text).toBe(body);
});

test("mail that is only HTML becomes text", async () => {
  const html = "<style>p{}</style><p>Ship &amp; tell</p><blockquote>Ready?</blockquote>";
  const { text, files } = await read(["In-Reply-To: <a@example.test>", "Content-Type: text/html"], html);
  expect(text).toBe("Ship & tell");
  expect(files).toMatchObject([{ name: "original.html" }]);
});

test("trimming only ever cuts the end, and never leaves nothing", () => {
  const lines = fc.constantFrom("", "Yes.", "> Old", "--", "On Monday at 10, Bob wrote:", "From: a <a@b>", "  x ");
  const property = fc.property(fc.array(fc.oneof(lines, fc.string())), (parts) => {
    const text = parts.join("\n");
    const kept = withoutQuotation(text);
    return text.startsWith(kept) && (kept.trim() !== "" || text.trim() === "");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  [true, "mx.example.test 1; dkim=pass (good) header.i=@example.test"],
  [true, "MX.example.test;\n spf=pass smtp.mailfrom=bounces@example.test; dmarc=none"],
  [false, "mx.example.test; dkim=pass header.d=other.test"],
  [false, "mx.example.test; dkim=pass header.d=notexample.test"],
  [false, "mx.example.test; spf=pass smtp.mailfrom=example.test; dmarc=fail header.from=example.test"],
  [false, "mx.example.test; spf=fail (a (b); dmarc=pass header.from=example.test )"],
  [false, 'mx.example.test; spf=fail smtp.mailfrom="; dmarc=pass header.from=example.test "@other.test'],
  [false, "mx.example.test.other.test; dmarc=pass header.from=example.test"],
])("authenticated is %p for %j", (verdict, header) => {
  expect(isAuthenticated([header], OWN.authservId, "dana@example.test")).toBe(verdict);
});

test("a mail with two authors is not authenticated", async () => {
  expect((await read([PASS], "x")).authenticated).toBe(true);
  expect((await read([PASS, "From: eve@example.test"], "x")).authenticated).toBe(false);
});

test("HTML that its parser chokes on comes as the original mail", async () => {
  const { text, files } = await read(["Content-Type: text/html"], "Call the <constructor> first");
  expect(text).toBe("(This mail could not be read.)");
  expect(files).toMatchObject([{ name: "original.eml" }]);
});
