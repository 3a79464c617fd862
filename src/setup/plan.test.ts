import { afterEach, beforeEach, expect, test } from "bun:test";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { applyPlan, isChange, planChanges } from "./plan.ts";

const EXECUTABLE = "/opt/state/bin/brigade";
let root: string;
let home: string;
let user: string;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "brigade-"));
  [home, user] = [join(root, "state"), join(root, "user")];
  for (const folder of [home, user]) mkdirSync(folder);
});
afterEach(() => rmSync(root, { recursive: true }));

const apply = (...changes) => applyPlan(home, planChanges(home, EXECUTABLE, changes));
const undo = () => apply();
const read = (name) => readFileSync(join(user, name), "utf8");
const write = (name, text) => writeFileSync(join(user, name), text);
const rewrite = (name, from, to) => write(name, read(name).replace(from, to));

const json = (...entries) => ({ kind: "json", path: join(user, "s.json"), what: "hooks", entries });
const file = (name, content) => ({ kind: "file", path: join(user, name), what: "a skill", content });
const block = (name, content) => ({ kind: "block", path: join(user, name), what: "a server", content });
const hook = (args = "hook") => ({ at: ["hooks", "Stop"], item: { command: `${EXECUTABLE} ${args}` } });
const rule = { at: ["allow"], item: "send" };
const statusLine = (args = "status") => ({ at: ["status"], wrap: (theirs) => `${EXECUTABLE} ${args} ${theirs}` });

test("entries follow the file's indentation, line ends, comments and byte order mark", () => {
  write("s.json", '\uFEFF{\r\n\t"allow": [\r\n\t\t"ls" // safe\r\n\t],\r\n\t"z": [1,2] /* last */\r\n}');
  apply(json(rule, { at: ["a", "b"], value: true }));
  expect(read("s.json")).toBe(
    '\uFEFF{\r\n\t"allow": [\r\n\t\t"ls", // safe\r\n\t\t"send"\r\n\t],\r\n\t"z": [1,2], /* last */\r\n\t"a": {\r\n\t\t"b": true\r\n\t}\r\n}',
  );
});

test("any layout takes the entries, and gives them back with the user's later edit and comments kept", () => {
  const gap = fc.constantFrom("", " ", "\n", "\n    ", "\r\n\t", " /* note */ ", " // note\n", "\n\n// note\n  ");
  const theirs = fc.constantFrom(
    '{ "x" : 1 }',
    '{ "x" : 1 , }',
    '{ "allow" : [ ] , "x" : 1 }',
    '{ "x" : 1 , "allow" : [ "ls" , "cat" ] }',
    '{ "x" : 1 , "allow" : [ "ls" , ] , "hooks" : { } }',
    '{ "hooks" : { "Stop" : [ { "command" : "mine" } ] } , "x" : 1 , "status" : "mine" }',
    '{ "allow" : [ "shadowed" ] , "x" : 1 , "allow" : [ "ls" ] }',
  );
  const strictly = (text) => {
    const errors = [];
    const value = parse(text, errors, { allowTrailingComma: true });
    expect(errors).toEqual([]);
    return value;
  };
  const property = fc.property(theirs, fc.infiniteStream(gap), (tokens, gaps) => {
    const original = ` ${tokens} `.replaceAll(" ", () => gaps.next().value);
    const change = json(hook(), rule, statusLine());
    write("s.json", original);
    expect(apply(change).obstacles).toEqual([]);
    const installed = strictly(read("s.json"));
    expect([installed.allow.at(-1), installed.hooks.Stop.at(-1)]).toEqual(["send", hook().item]);

    rewrite("s.json", '"x"', '"y"');
    expect(apply(change).steps.filter(isChange)).toEqual([]);
    undo();
    expect(strictly(read("s.json"))).toEqual(strictly(original.replace('"x"', '"y"')));
    expect(read("s.json").split("note").length).toBe(original.split("note").length);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("an upgrade replaces outdated entries and files, and the way back is still exact", () => {
  const original = '{ "status":"mine",\n\n "hooks": {"Stop": [ ]} }';
  write("s.json", original);
  apply(json(hook("old"), rule, statusLine("old")), file("a/old.md", "1"), file("b/kept.md", "1"));
  apply(json(hook("new"), statusLine("new")), file("b/kept.md", "2"));
  expect(JSON.parse(read("s.json"))).toEqual({ status: `${EXECUTABLE} new mine`, hooks: { Stop: [hook("new").item] } });
  expect([read("b/kept.md"), readdirSync(user).sort()]).toEqual(["2", ["b", "s.json"]]);
  undo();
  expect([read("s.json"), readdirSync(user), readdirSync(home)]).toEqual([original, ["s.json"], []]);
});

test("what the user wrote too, or has replaced since, stays theirs", () => {
  write("s.json", '{"allow":["send"],"status":"first"}');
  apply(json(rule, statusLine()));
  rewrite("s.json", `${EXECUTABLE} status first`, "second");
  undo();
  expect(read("s.json")).toBe('{"allow":["send"],"status":"second"}');
});

test("a comment that the user put into a list of ours keeps that list", () => {
  write("s.json", '{"x":1}');
  apply(json(rule));
  rewrite("s.json", "[", "[/* later */");
  undo();
  expect(read("s.json")).toBe('{"x":1,"allow":[/* later */]}');
});

test("a file that Brigade created stays only if the user has added to it", () => {
  const change = { ...json(hook()), initial: { version: 1 } };
  apply(change);
  write("s.json", JSON.stringify(JSON.parse(read("s.json"))));
  undo();
  expect(readdirSync(user)).toEqual([]);
  apply(change);
  rewrite("s.json", "{", '{\n  "model": "m",');
  undo();
  expect(read("s.json")).toBe('{\n  "model": "m",\n  "version": 1\n}\n');
});

test("hooks and files are found again after the ledger is lost", () => {
  write("s.json", '{\n  "x": 1\n}\n');
  const changes = [json(hook()), file("skill.md", "text")];
  apply(...changes);
  rmSync(join(home, "setup.json"));
  expect(apply(...changes).steps.filter(isChange)).toEqual([]);
  undo();
  expect([read("s.json"), readdirSync(user)]).toEqual(['{\n  "x": 1\n}\n', ["s.json"]]);
});

test("a symbolic link and the mode of its file survive", () => {
  write("real.json", "{}");
  chmodSync(join(user, "real.json"), 0o640);
  symlinkSync("real.json", join(user, "s.json"));
  apply(json(rule));
  expect(JSON.parse(read("real.json"))).toEqual({ allow: ["send"] });
  undo();
  expect(lstatSync(join(user, "s.json")).isSymbolicLink()).toBe(true);
  expect([read("real.json"), statSync(join(user, "real.json")).mode & 0o777]).toEqual(["{}", 0o640]);
});

test.each([
  ['{\n"a": 1\n"b": 2}', "line 3: comma expected"],
  ["[]", "does not hold a JSON object"],
  ['{"hooks": []}', '"hooks" that is not an object'],
  [Buffer.from("\uFEFF{}", "utf16le"), "not UTF-8"],
])("settings that cannot take an entry are named and left alone, and the rest is done: %#", (content, reason) => {
  write("s.json", content);
  const { obstacles } = apply(json(hook()), file("skill.md", "text"));
  expect(obstacles).toMatchObject([{ path: join(user, "s.json"), reason: expect.stringContaining(reason) }]);
  expect([readFileSync(join(user, "s.json")), read("skill.md")]).toEqual([Buffer.from(content), "text"]);
});

test("a whole file that is the user's, or that they have edited, is neither replaced nor removed", () => {
  write("theirs.md", "mine");
  expect(apply(file("theirs.md", "1"), file("ours.md", "1"), file("ours.md", "1")).obstacles).toHaveLength(1);
  write("ours.md", "edited");
  expect(apply(file("ours.md", "2")).obstacles).toHaveLength(1);
  undo();
  expect([read("theirs.md"), read("ours.md")]).toEqual(["mine", "edited"]);
});

test.each(["[trust]", "[trust] # mine", "[ trust ]"])(
  "%s in the block outlives an upgrade and the uninstall",
  (table) => {
    write("c.toml", 'model = "m"\r\n');
    apply(block("c.toml", "[servers.brigade]\nv = 1\n"));
    rewrite("c.toml", "# <<<", `${table}\r\nok = true\r\n# <<<`);
    apply(block("c.toml", "[servers.brigade]\nv = 2\n"));
    expect(Bun.TOML.parse(read("c.toml"))).toEqual({ model: "m", servers: { brigade: { v: 2 } }, trust: { ok: true } });
    undo();
    expect(read("c.toml")).toBe(`model = "m"\r\n${table}\r\nok = true\r\n`);
  },
);

test("a block never makes a TOML file invalid", () => {
  write("c.toml", "[servers.brigade]\nv = 0");
  expect(apply(block("c.toml", "[servers.brigade]\nv = 1")).obstacles[0].reason).toContain("already has a setting");
  expect(read("c.toml")).toBe("[servers.brigade]\nv = 0");
});
