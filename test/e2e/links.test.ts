import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const root = join(import.meta.dir, "../..");
const filesLike = (...patterns: string[]) => patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(root)]);
const textOf = (file: string) => readFileSync(join(root, file), "utf8");
const pages = filesLike("*.md", "docs/*.md");

function anchorsOf(page: string) {
  return Array.from(textOf(page).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link between the pages leads somewhere, and the README lists each page", () => {
  const links = pages.flatMap((page) =>
    Array.from(textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
  const listed = links.flatMap(({ page, target }) => (page === "README.md" ? [target] : []));
  expect(pages.filter((page) => page !== "README.md" && !listed.includes(page))).toEqual([]);
});
