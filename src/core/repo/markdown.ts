import { inertLine, printable } from "../text.ts";
import { timestamp } from "../time.ts";

/** What fits in a pull request's description. A forge scrolls a fenced line sideways, and never wraps it. */
const WIDTH = 96;

/** Text that a forge shows as it is: no markup, link, mention or comment works inside a fence. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${printable(text).trimEnd().split("\n").flatMap(wrapped).join("\n")}\n${fence}`;
}

/** Breaks prose at its spaces. An indented line may be code, and stays whole. */
function wrapped(line: string): string[] {
  if (line.length <= WIDTH || /^\s/.test(line)) return [line];
  const lines: string[] = [];
  for (const word of line.split(" ")) {
    const last = lines.at(-1);
    if (last === undefined || last.length + word.length >= WIDTH) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}

export function pageTime(at: number): string {
  return `${timestamp(at).slice(0, 16).replace("T", " ")} UTC`;
}

/** One line that a forge shows as it is, also inside a table. */
export function code(text: string): string {
  return `\`${inertLine(text)
    .replaceAll("`", "'")
    .replace(/(?<!\\)\\*\|/g, "\\|")}\``;
}

/** A page of those blocks that are there. */
export function paragraphs(...blocks: readonly (string | false)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** A signed event inside a page, where it does not show. */
export function embed(event: string): string {
  return `<!-- brigade-event ${Buffer.from(event).toString("base64url")} -->`;
}

/** Everything in a page that could be an event. Only a hash or a signature tells which is. */
export function embedded(page: string): string[] {
  return [...page.matchAll(/<!-- brigade-event ([\w-]+) -->/g)].map(([, encoded = ""]) =>
    Buffer.from(encoded, "base64url").toString(),
  );
}
