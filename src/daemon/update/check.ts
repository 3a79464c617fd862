import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { version as installed } from "../../../package.json";
import { BrigadeError, reasonOf } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { quoted, shellWord } from "../../core/quote.ts";
import { DAY, MINUTE } from "../../core/time.ts";
import { Marks } from "../board/marks.ts";
import type { Daemon } from "../daemon.ts";
import type { Source } from "./source.ts";

const MAX_LISTED = 30;
const versionText = z.string().regex(/^\d+\.\d+\.\d+[\w.+-]{0,40}$/);

export interface UpdateReport {
  source: string;
  installed_version: string;
  latest_version: string;
  is_newer: boolean;
  /** The subjects of the newest commits that this copy lacks. Null if the source cannot tell. */
  changes: string[] | null;
  change_count: number | null;
  /** For the owner to run. */
  install_command: string;
}

type Program = (...argv: string[]) => Promise<string>;

function marksOf({ db }: Daemon): Marks {
  return new Marks(db, "");
}

/** Its commit describes this build, and is ignored once another one runs. */
export function chooseSource(daemon: Daemon, source: Source): void {
  marksOf(daemon).set("update source", JSON.stringify({ source, build: BRIGADE_BUILD }));
}

function requireSource(daemon: Daemon): Source {
  const { source = BRIGADE_SOURCE, build = BRIGADE_BUILD } = JSON.parse(marksOf(daemon).get("update source") ?? "{}");
  if (source) return build === BRIGADE_BUILD ? source : { ...source, commit: null };
  const message = "Neither git nor npm has kept where this copy was installed from.";
  throw new BrigadeError("config", message, "Name it once: brigade update source --help");
}

/** Reads the source, and installs nothing. `path` is where git and npm are found. */
export async function checkForUpdate(daemon: Daemon, path = process.env.PATH): Promise<UpdateReport> {
  const source = requireSource(daemon);
  const cwd = await mkdtemp(join(daemon.home, "update-"));
  const run: Program = async (...argv) => {
    const env = { ...process.env, PATH: path, GIT_TERMINAL_PROMPT: "0" };
    const child = Bun.spawn(argv, { cwd, env, stdin: "ignore", stderr: "pipe", timeout: MINUTE });
    const [output, errors, exit] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (exit !== 0) throw new Error(errors.split("\n", 1)[0] || `${argv[0]} gave no answer`);
    return output.trim();
  };
  try {
    return await (source.kind === "git" ? checkGit(source, run) : checkNpm(source.name, run));
  } catch (error) {
    const message = `Brigade's source cannot be read: ${quoted(reasonOf(error))}.`;
    throw new BrigadeError("unavailable", message, "Try again later, or name another: brigade update source --help");
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

function compare(latest: string | undefined): Pick<UpdateReport, "installed_version" | "latest_version" | "is_newer"> {
  if (!latest) throw new Error("it states no version");
  return { installed_version: installed, latest_version: latest, is_newer: Bun.semver.order(latest, installed) > 0 };
}

async function checkGit({ url, ref, commit, checkout }: Source & { kind: "git" }, run: Program): Promise<UpdateReport> {
  await run("git", "init", "--quiet", "--bare");
  const git: Program = (...args) => run("git", "--git-dir=.", ...args);
  await git("fetch", "--quiet", "--no-tags", "--", url, ref);
  const described = parseJson(z.object({ version: versionText }), await git("show", "FETCH_HEAD:package.json"));
  const versions = compare(described?.version);
  // A source whose history was rewritten no longer has our commit, and then only the versions can be compared.
  const log = commit ? await git("log", "--format=%h %s", `${commit}..FETCH_HEAD`).catch(() => null) : null;
  const changes = log?.split("\n").filter(Boolean);
  const remote = url.includes("://") ? url : `${url.startsWith("/") ? "file" : "ssh"}://${url}`;
  const pull = checkout === url ? "" : " && git pull --ff-only";
  return {
    source: url,
    ...versions,
    is_newer: changes ? changes.length > 0 : versions.is_newer,
    changes: changes?.slice(0, MAX_LISTED).map((line) => line.slice(0, 200)) ?? null,
    change_count: changes?.length ?? null,
    install_command: checkout
      ? `cd ${shellWord(checkout)}${pull} && npm start`
      : installCommand(`git+${remote}#${await git("rev-parse", "FETCH_HEAD")}`),
  };
}

async function checkNpm(name: string, run: Program): Promise<UpdateReport> {
  const versions = compare(parseJson(versionText, await run("npm", "view", "--json", name, "version")));
  const install_command = installCommand(`${name}@${versions.latest_version}`);
  return { source: `npm:${name}`, ...versions, changes: null, change_count: null, install_command };
}

/** It names exactly what was looked at. */
function installCommand(spec: string): string {
  return `npm install -g ${shellWord(spec)} && "$(npm prefix -g)/bin/brigade" setup`;
}

/** For an owner who opted in. A check that fails is tried again the next day. */
export async function checkWeekly(daemon: Daemon): Promise<void> {
  const marks = marksOf(daemon);
  if (daemon.settings.values["update-check"] !== "weekly" || Date.now() < Number(marks.get("update due") ?? 0)) return;
  const tell = (text: string): void => daemon.notices.raise(daemon.teams.personal.id, "team", text);
  marks.set("update due", String(Date.now() + DAY));
  try {
    const { is_newer, source } = await checkForUpdate(daemon);
    marks.set("update due", String(Date.now() + 7 * DAY));
    if (is_newer) tell(`${quoted(source)} has a newer Brigade. See what changed: brigade update check`);
  } catch (error) {
    tell(`The weekly update check failed. ${reasonOf(error)}`);
  }
}
