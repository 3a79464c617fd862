import { afterAll, beforeAll } from "bun:test";
import { rmSync } from "node:fs";
import type { Browser } from "playwright-core";
import { startBrowser } from "./browser.ts";
import { scratchFolder } from "./machine.ts";

/** One browser for all the tests of the calling file. */
export function sharedBrowser() {
  const home = scratchFolder();
  let browser: Browser;
  beforeAll(async () => {
    browser = await startBrowser(home);
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  return () => browser;
}
