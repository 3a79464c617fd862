import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { BunPlugin } from "bun";
import { forwardedVariables } from "../src/cli/variables.ts";
import { sourceOf } from "../src/daemon/update/source.ts";
import { type Rehearsal, rehearse } from "./rehearse.ts";

const root = dirname(import.meta.dir);

/** The `main` entry of jsonc-parser is UMD, whose `require` calls a bundler cannot follow. */
const jsoncModuleEntry: BunPlugin = {
  name: "jsonc-parser module entry",
  setup(build): void {
    build.onResolve({ filter: /^jsonc-parser$/ }, () => ({
      path: Bun.resolveSync("jsonc-parser/lib/esm/main.js", root),
    }));
  },
};

/** The console's script and style, which the daemon serves from memory. */
async function bundlePage(): Promise<typeof BRIGADE_PAGE> {
  const bundle = async (file: string): Promise<string> => {
    const { outputs } = await Bun.build({
      entrypoints: [join(root, "src/console/page", file)],
      target: "browser",
      minify: true,
      jsx: { runtime: "automatic", importSource: "preact", development: false },
    });
    return new Blob(outputs).text();
  };
  return { script: await bundle("main.tsx"), style: await bundle("style.css") };
}

/**
 * Compiles `entry` with Brigade's flags. `output` is replaced in one step, so nobody runs half of it.
 * With a rehearsal it compiles twice, so that the bytecode which a start needs lies together and fewer pages are read.
 */
export async function compile(entry: string, output: string, rehearsal?: Rehearsal): Promise<void> {
  const folder = dirname(resolve(output));
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, ".compile-"));
  const outfile = join(scratch, "brigade");
  const define = {
    BRIGADE_BUILD: String(Date.now()),
    BRIGADE_VARIABLES: JSON.stringify(forwardedVariables),
    BRIGADE_PAGE: JSON.stringify(await bundlePage()),
    BRIGADE_SOURCE: JSON.stringify(sourceOf(root)),
  };
  const build = (bytecodeOrder?: string[]): Promise<unknown> =>
    Bun.build({
      entrypoints: [entry],
      format: "esm",
      bytecode: true,
      minify: true,
      splitting: true,
      plugins: [jsoncModuleEntry],
      define,
      compile: {
        outfile,
        bytecodeOrder,
        // Brigade starts inside other people's repositories, whose files must not configure it or run code in it.
        autoloadDotenv: false,
        autoloadBunfig: false,
        autoloadTsconfig: false,
        autoloadPackageJson: false,
      },
    });
  try {
    await build();
    // Where nothing can be rehearsed, as with no temporary folder, the first build will do.
    const profiles = await rehearsal?.(outfile, scratch).catch(() => undefined);
    if (profiles?.length) await build(profiles);
    await rename(outfile, output);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

if (import.meta.main) await compile(join(root, "src/main.ts"), Bun.argv[2] ?? join(root, "dist/brigade"), rehearse);
