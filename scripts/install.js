// Installs the dependencies, unless those of this very lockfile are in place.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, root } from "./launch.js";

const stamp = join(root, "node_modules/.installed-lockfile");
const lockfile = readFileSync(join(root, "package-lock.json"));
// Someone who only sets Brigade up needs no development package. Where those are in place, they stay.
const onlyToRun = process.env.npm_lifecycle_event === "start" && !existsSync(join(root, "node_modules/typescript"));
const hash = createHash("sha256").update(lockfile).digest("hex");
const wanted = `${hash} ${process.platform} ${process.arch}${onlyToRun ? " to run" : ""}`;

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
  // Unlike `npm ci`, this leaves packages that are already right in place for whatever is running from them.
  const flags = [
    "--no-save",
    "--ignore-scripts",
    onlyToRun ? "--omit=dev" : "--include=dev",
    "--include=optional",
    "--no-audit",
    "--no-fund",
  ];
  const { status } = spawnSync("npm", ["install", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) fail("The dependencies could not be installed. Fix what npm reports above, then try again.");
  writeFileSync(stamp, wanted);
}
