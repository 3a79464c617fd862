import { expect, test } from "bun:test";
import { commandLine } from "./command-line.ts";
import { parseInput } from "./operation.ts";

const parse = (line: string) => commandLine().parse(line.split(" "));

test.each([
  ["invite bob", "Did you mean: brigade team invite\n"],
  ["status", "brigade sync status"],
  ["list team", "Did you mean: brigade team list\n"],
  ["team crate", "(Did you mean create?) See: brigade team --help"],
  ["send bob hello", "Use: brigade send <address> --summary <text>. The body comes on stdin. See: brigade send --help"],
  ["task done", "Use: brigade task done <id>."],
  ["team join brigade-invite-x", "The invite comes on stdin."],
  ["--team crew sessions", "Options come after the whole command."],
])("the mistake in %p is answered with the way out", (line, way) => {
  expect(parse(line).outcome).toEqual({ exit: 2, stderr: expect.stringContaining(way) });
});

test.each([
  ["log --limit many", "--limit: it must be a number."],
  ["log --limit 1.5", "--limit: it must be a whole number."],
  ["log --limit 5000", "--limit: it must be at most 1000."],
  ["bot set aide --command ", "--command: it is empty."],
  ["completion sh", "shell: it must be one of bash, zsh, fish."],
])("the value in %p is refused in plain words", (line, message) => {
  const { operation, input } = parse(line);
  expect(() => parseInput(operation, input)).toThrow(message);
});

test("help reaches a command of two words, names what it needs, and comes as JSON if asked", () => {
  const { stdout } = parse("help team create").outcome;
  expect(stdout).toStartWith("Usage: brigade team create <name> --as <handle>\n");
  expect(JSON.parse(parse("team create --help --json").outcome.stdout)).toEqual({ ok: true, result: { help: stdout } });
});

test("options between a command's two words count, and do not carry over", () => {
  expect(parse("usage --json --team crew record")).toMatchObject({ json: true, team: "crew" });
  expect(parse("usage record")).toMatchObject({ json: false, team: undefined });
});
