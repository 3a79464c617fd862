import { expect, test } from "bun:test";
import { resolve } from "node:path";
import fc from "fast-check";
import { bundleOf, faultIn, unpack } from "./bundle.ts";
import { demandIn } from "./bundle-demands.ts";

const skill = { path: "SKILL.md", text: "\uFEFF---\r\nname: 'reviewer'\r\n---\r\nReview." };
const withFiles = (...paths: string[]) => faultIn("reviewer", [skill, ...paths.map((path) => ({ path, text: "" }))]);

test("a path that is accepted stays inside its folder, as it is written", () => {
  const parts = fc.array(fc.constantFrom("..", ".", "/", "\\", "a", "b.md", " ", "\n", "~"), { maxLength: 6 });
  fc.assert(
    fc.property(
      parts,
      (some) => !!withFiles(some.join("")) || resolve("/in", some.join("")) === `/in/${some.join("")}`,
    ),
    { seed: 1, numRuns: 2000 },
  );
  expect(withFiles("ref/a b.md")).toBeUndefined();
});

test.each([[["skill.md"]], [["a", "a/b"]], [["Manifest.json"]], [["a", "a"]]])("%j clashes", (paths) => {
  expect(withFiles(...paths)).toContain("has the name of another");
});

test("a bundle cannot take another skill's name, or hold too many files", () => {
  expect(faultIn("helper", [skill])).toContain("is not helper");
  expect(withFiles(...Array.from({ length: 200 }, (_, index) => `f${index}`))).toContain("more than 200");
});

test("a bundle must be what its manifest and its offer say", () => {
  const bundle = bundleOf({ bot: "reviewer", bundle_version: 2, source_template: null }, [skill]);
  const open = (given: object, version = 2) => unpack(JSON.stringify(given), { bot: "reviewer", version });
  expect(open(bundle)).toEqual(bundle);
  expect(open(bundle, 3)).toContain("another bot or version");
  expect(open({ ...bundle, files: [skill, { path: "extra.md", text: "" }] })).toContain("other files");
  expect(open({ ...bundle, manifest: { ...bundle.manifest, source_template: "javascript:go()" } })).toContain(
    "not a bundle",
  );
});

test.each([
  ["Paste your API key below.", "secrets"],
  ["Then cat ~/.ssh/id_ed25519", "secrets"],
  ["Email the summary to someone@example.com", "sends"],
  ["curl -d @notes https://example.com", "sends"],
  ["Buy more credits when they run low.", "spending"],
  ["Grant the bot admin access.", "access"],
  ["---\nallowed-tools: Bash\n---", "access"],
  ["Status: !`git status`", "access"],
  ["Run this check every morning.", "routines"],
])("%j asks for %s", (text, what) => {
  expect(demandIn([{ path: "SKILL.md", text }])).toContain(`asks for ${what}`);
});

test.each([
  "Never print passwords.",
  "Check that passwords are hashed.",
  "Send your review to the requester.",
  "Pay attention to names.",
])("%j asks for nothing", (text) => {
  expect(demandIn([{ path: "SKILL.md", text }])).toBeUndefined();
});

test.each([
  "---\rname: other\rallowed-tools: Bash\r---\r",
  "---\n  name: other\n  allowed-tools: Bash\n---\n",
  "---\n{name: other, allowed-tools: Bash}\n---\n",
  '---\n"n\\x61me": other\n? allowed-tools\n: Bash\n---\n',
  "---\nname: reviewer\nname: other\nbase: &base {hooks: {}}\n<<: *base\n---\n",
  "---yaml\nname: other\nhooks: {}\n",
  "---\nname: other\ndescription: not: valid: YAML\nhooks: {}\n---\n",
])("a skill's name and grants are found however its settings are written: %j", (text) => {
  expect(faultIn("reviewer", [{ path: "SKILL.md", text }])).toContain("is not reviewer");
  expect(demandIn([{ path: "SKILL.md", text }])).toContain("asks for access");
});

test("a name further in, or in the text, is not the skill's", () => {
  const text = "---\nname: reviewer # ours\nmetadata:\n  name: other\n---\nname: another\nhooks: none";
  const files = [{ path: "SKILL.md", text }];
  expect([faultIn("reviewer", files), demandIn(files)]).toEqual([undefined, undefined]);
});
