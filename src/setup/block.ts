import { LeftAlone } from "./left-alone.ts";

const BEGIN = "# >>> brigade >>> (`brigade uninstall` removes this block)";
const END = "# <<< brigade <<<";
const TOML_TABLE = /^\[\[?\s*[\w"'].*\]\s*(#.*)?$/;

/** The text with `content` in its block, in place of `earlier`. A new block goes at the end. */
export function placeBlock(text: string, content: string, earlier: string = content): string {
  const found = findBlock(text, earlier);
  const wanted = linesOf(content);
  if (found && Bun.deepEquals(linesOf(found.ours), wanted)) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const block = [BEGIN, ...wanted, END, ""].join(newline);
  if (found) return found.before + block + found.after;
  if (!text) return block;
  return text + (text.endsWith("\n") ? "" : newline) + newline + block;
}

export function removeBlock(text: string, content: string): string {
  const found = findBlock(text, content);
  return found ? found.before.replace(/(?<=\n)\r?\n$/, "") + found.after : text;
}

function findBlock(text: string, content: string): { before: string; ours: string; after: string } | undefined {
  const lines = text.split(/(?<=\n)/);
  const begin = lines.findIndex((line) => line.trim() === BEGIN);
  const end = lines.findIndex((line) => line.trim() === END);
  if (begin === -1 && end === -1) return undefined;
  if (begin === -1 || end < begin) {
    throw new LeftAlone("has only one of the two comments around Brigade's block", "Remove the rest of the block");
  }
  // A program that adds a table to a TOML file puts it above the last comment, and so inside our block.
  const ourLines = linesOf(content);
  const inside = lines.slice(begin + 1, end);
  const foreign = inside.findIndex((line) => TOML_TABLE.test(line.trim()) && !ourLines.includes(line.trimEnd()));
  const theirs = foreign === -1 ? [] : inside.splice(foreign);
  return {
    before: lines.slice(0, begin).join(""),
    ours: inside.join(""),
    after: [...theirs, ...lines.slice(end + 1)].join(""),
  };
}

function linesOf(content: string): string[] {
  return content.trim().split(/\r?\n/);
}
