/** Anything but single spaces. */
const GAPS = /[\s\u2800]{2,}|[^\S ]|\u2800/g;

/** Cells must already be inert. Runs of spaces inside one are closed up, so that it cannot pass for two columns. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const all = [header, ...rows];
  const lines = all.map(() => "");
  for (const column of header.keys()) {
    const cells = all.map((row) => (row[column] ?? "").replace(GAPS, " "));
    const widths = cells.map((cell) => Bun.stringWidth(cell));
    const width = widths.reduce((most, each) => Math.max(most, each)) + 2;
    cells.forEach((cell, row) => {
      lines[row] += cell + " ".repeat(width - (widths[row] ?? 0));
    });
  }
  return lines.map((line) => line.trimEnd()).join("\n");
}
