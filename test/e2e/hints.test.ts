import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { commandLine } from "../../src/operations/command-line.ts";
import { commandAt } from "../../src/operations/mistakes.ts";

const root = join(import.meta.dir, "../..");
const filesLike = (...patterns: string[]) => patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(root)]);
const textOf = (file: string) => readFileSync(join(root, file), "utf8");
const pages = filesLike("*.md", "docs/*.md");

/** From `brigade` to the end of its code span, sentence or line. */
const MENTION = /(?<=^|[`"]|[:$|] |\$\()brigade ([a-z].*?)(?=[`#\\]|[.,;] |$)/gm;
/** These start before the command line is parsed. */
const UNLISTED = /^(daemon run|hook)\b/;

function faultsIn(mention: string) {
  const { program } = commandLine();
  const words = mention.replace(/'[^']*'/g, "TEXT").split(/[\s"[\]]+/);
  const command = commandAt(program, words);
  const lacksItsWord = command.commands.length > 0 && (command === program || /^[a-z]/.test(words[1] ?? ""));
  if (lacksItsWord) return ["no such command"];
  const options = ["--help", ...command.options.map(({ long }) => long)];
  return words.flatMap((word) => word.match(/^--[a-z0-9-]+/) ?? []).filter((flag) => !options.includes(flag));
}

test("every command that a hint or a page names exists, with those options", () => {
  const sources = filesLike("src/**/*.{ts,tsx}").filter((file) => !file.includes(".test."));
  const mentions = [...sources, ...pages].flatMap((file) =>
    Array.from(textOf(file).matchAll(MENTION), ([, mention]) => ({ file, mention })),
  );
  expect(mentions.length).toBeGreaterThan(300);
  const faults = mentions
    .filter(({ mention }) => !UNLISTED.test(mention))
    .flatMap(({ file, mention }) => faultsIn(mention).map((fault) => `${file}: brigade ${mention}: ${fault}`));
  expect(faults).toEqual([]);
});
