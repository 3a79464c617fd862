import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { freshMachine, installTimeout } from "./machine.ts";

test(
  "git clone and npm start give a working brigade with an empty HOME and no terminal",
  async () => {
    using machine = await freshMachine();
    const clone = join(machine.root, "clone");
    await machine.run(["git", "clone", machine.source, clone]);
    expect(await machine.npm(["start"], clone)).toContain("second -> first");
    await machine.expectWorking(join(clone, "dist/brigade"));
    expect(existsSync(join(clone, "node_modules/knip"))).toBe(false);
  },
  installTimeout,
);
