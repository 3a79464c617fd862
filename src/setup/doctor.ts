import { accessSync, constants, existsSync, statSync } from "node:fs";
import { errorBody, reasonOf } from "../core/errors.ts";
import { shellWord } from "../core/quote.ts";
import type { Finding, Installation, InstallContext } from "../harness/installation.ts";
import { brigadeHome } from "../platform/paths.ts";
import { installContext, installedHarnesses } from "./context.ts";
import { examineDaemon } from "./doctor-daemon.ts";
import { isSameBuild, pathAdvice } from "./executable.ts";
import { isChange, type Plan } from "./plan.ts";
import { planSetup } from "./wanted.ts";

const RUN_SETUP = "Run `brigade setup`.";

export interface Check extends Finding {
  subject: string;
}

/** Runs in the caller's process, so it sees what the caller sees, and needs neither daemon nor store. */
export async function examine(routine: string[]): Promise<Check[]> {
  const { env } = process;
  const context = installContext({ home: brigadeHome(env), env, cwd: process.cwd(), routine });
  return [
    { subject: "Executable", ...executableFinding(context) },
    { subject: "PATH", ...pathFinding(context) },
    { subject: "Home", ...homeFinding(context) },
    ...(existsSync(context.home) ? await examineDaemon(context) : []),
    ...harnessChecks(context),
  ];
}

function executableFinding({ executable }: InstallContext): Finding {
  if (!Bun.which(executable)) {
    return { status: "failed", text: `${executable} is missing or cannot be run.`, fix: RUN_SETUP };
  }
  if (!isSameBuild(executable) && statSync(executable).mtimeMs < statSync(process.execPath).mtimeMs) {
    return { status: "warning", text: `${executable}, which hooks run, is older than this one.`, fix: RUN_SETUP };
  }
  return { status: "ok", text: executable };
}

function pathFinding(context: InstallContext): Finding {
  const fix = pathAdvice(context);
  if (fix) return { status: "warning", text: "`brigade` is not on it.", fix };
  return { status: "ok", text: `\`brigade\` is ${Bun.which("brigade")}` };
}

function homeFinding({ home }: InstallContext): Finding {
  if (!existsSync(home)) return { status: "failed", text: `${home} does not exist.`, fix: RUN_SETUP };
  try {
    accessSync(home, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch (error) {
    const fix = "If this runs in a sandbox, run it outside. Otherwise make the folder yours, or set BRIGADE_HOME.";
    return { status: "failed", text: `${home} cannot be used (${reasonOf(error)}).`, fix };
  }
  if (statSync(home).mode & 0o022) {
    return { status: "failed", text: `Other users can write to ${home}.`, fix: `chmod 700 ${shellWord(home)}` };
  }
  if (statSync(home).mode & 0o077) {
    return { status: "warning", text: `Other users can list ${home}.`, fix: `chmod 700 ${shellWord(home)}` };
  }
  return { status: "ok", text: `${home} is open to you alone.` };
}

function harnessChecks(context: InstallContext): Check[] {
  const installed = installedHarnesses(context.env);
  if (installed.length === 0) {
    const fix = "Install one, then run `brigade setup`. Scripts need none.";
    return [{ subject: "Harnesses", status: "warning", text: "No coding agent that Brigade knows was found.", fix }];
  }
  try {
    const plan = planSetup(context);
    return installed.flatMap(({ title, installation }) =>
      harnessFindings(context, installation, plan).map((finding) => ({ subject: title, ...finding })),
    );
  } catch (error) {
    const { message, hint } = errorBody(error);
    return [{ subject: "Harnesses", status: "failed", text: message, fix: hint }];
  }
}

function harnessFindings(context: InstallContext, installation: Installation, plan: Plan): Finding[] {
  const paths = new Set(installation.changes(context).map(({ path }) => path));
  const steps = plan.steps.filter(({ path }) => paths.has(path));
  const obstacles = plan.obstacles.filter(({ path }) => paths.has(path));
  return [
    ...steps.map(
      (step): Finding =>
        isChange(step)
          ? { status: "failed", text: `Missing or out of date in ${step.path}: ${step.what}.`, fix: RUN_SETUP }
          : { status: "ok", text: `${step.path} has ${step.what}.` },
    ),
    ...obstacles.map(
      ({ path, reason, fix }): Finding => ({
        status: "failed",
        text: `${path} ${reason}.`,
        fix: `${fix}, then run \`brigade setup\`.`,
      }),
    ),
    ...(installation.check?.(context) ?? []),
    ...installation.gaps.map((text): Finding => ({ status: "note", text })),
  ];
}
