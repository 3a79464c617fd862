import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { isatty } from "node:tty";
import { BrigadeError } from "../core/errors.ts";
import { inertLine } from "../core/text.ts";
import type { InstallContext } from "../harness/installation.ts";
import { harnessMarkers } from "../harness/list.ts";
import type { Call } from "../operations/call.ts";
import { brigadeHome } from "../platform/paths.ts";
import { completionAdvice } from "./completion.ts";
import { installContext, installedHarnesses } from "./context.ts";
import { installExecutable, pathAdvice } from "./executable.ts";
import { removeIfEmpty } from "./files.ts";
import { applyPlan, type Obstacle, type Plan } from "./plan.ts";
import { changeLines, type ListedChange, listChanges } from "./report.ts";
import { type Leg, roundTrip } from "./round-trip.ts";
import { handOverToService, type ServiceState, serviceChanges } from "./service.ts";
import { planSetup, planUninstall } from "./wanted.ts";

export interface SetupResult {
  executable: string;
  /** False if nobody agreed to `changes`, which are then still to be made. */
  applied: boolean;
  changes: ListedChange[];
  left_alone: Obstacle[];
  harnesses: { id: string; title: string; afterwards: string | null }[];
  team: { name: string; handle: string };
  round_trip: Leg[];
  path_advice: string | null;
  completion_advice: string | null;
  service: ServiceState | null;
}

export interface UninstallResult {
  changes: ListedChange[];
  left_alone: Obstacle[];
  /** Where keys, teams and mail still are. */
  home: string;
}

export async function setUp(
  call: Call,
  routine: string[],
  { yes = false, service = false }: { yes?: boolean; service?: boolean },
): Promise<SetupResult> {
  const context = contextOf(call, routine);
  const { home, executable, env } = context;
  const planNow = (): Plan => planSetup(context, service ? serviceChanges(context) : []);
  const proposed = planNow();
  const applied = await isAgreed(call, context, proposed, yes);
  await installExecutable(executable);
  const legs = await roundTrip(executable, home);
  const plan = applied ? applyPlan(home, requireAgreed(planNow(), proposed)) : proposed;

  const changes = listChanges(plan);
  const changed = new Set(applied ? changes.map(({ path }) => path) : []);
  const { row, me } = call.daemon.teams.personal;
  return {
    executable,
    applied,
    changes,
    left_alone: plan.obstacles,
    harnesses: installedHarnesses(env).map(({ id, title, installation }) => ({
      id,
      title,
      afterwards: installation.changes(context).some(({ path }) => changed.has(path)) ? installation.afterwards : null,
    })),
    team: { name: row.name, handle: me.handle },
    round_trip: legs,
    path_advice: pathAdvice(context) ?? null,
    completion_advice: completionAdvice(env, changed) ?? null,
    service: applied ? await handOverToService(call, context) : null,
  };
}

export function describeUninstall(call: Call): string {
  const context = contextOf(call, []);
  const changes = [...listChanges(planUninstall(context)), ...executableRemoval(context)];
  return ["Uninstall Brigade, and keep its store", ...changeLines(changes)].join("\n");
}

export function uninstall(call: Call): UninstallResult {
  const result = undoSetup(contextOf(call, []));
  call.client.linger();
  call.daemon.host.stop();
  return result;
}

/** No card can be stored and no session looked up, so this goes by the caller's own signs, and is the owner's alone. */
export function uninstallWithoutStore(): UninstallResult {
  const { env } = process;
  const isAgent = env.BRIGADE_SESSION || harnessMarkers.some((marker) => env[marker]);
  if (isAgent || !(env.BRIGADE_OWNER === "1" || [0, 1, 2].some(isatty))) {
    const hint = "Have your owner run `brigade uninstall` in a terminal of their own.";
    throw new BrigadeError("unauthorized", "The store is damaged, so no card can be raised.", hint);
  }
  return undoSetup(installContext({ home: brigadeHome(env), env, cwd: process.cwd(), routine: [] }));
}

function undoSetup(context: InstallContext): UninstallResult {
  const done = applyPlan(context.home, planUninstall(context));
  // A file that was left alone may still hold hooks, which must not start to fail.
  const removal = done.obstacles.length === 0 ? executableRemoval(context) : [];
  for (const { path } of removal) {
    rmSync(path);
    removeIfEmpty(dirname(path));
  }
  return { changes: [...listChanges(done), ...removal], left_alone: done.obstacles, home: context.home };
}

function contextOf({ daemon, request }: Call, routine: string[]): InstallContext {
  return installContext({ home: daemon.home, env: request.env, cwd: request.cwd, routine });
}

function executableRemoval({ executable }: InstallContext): ListedChange[] {
  return existsSync(executable) ? [{ action: "remove", path: executable, what: "the executable" }] : [];
}

/** Whether the plan may be carried out. Where only a card can settle that, it raises the card. */
async function isAgreed(call: Call, context: InstallContext, plan: Plan, yes: boolean): Promise<boolean> {
  const { caller, client, card } = call;
  const changes = listChanges(plan);
  const action = [
    "Set up Brigade on this machine",
    `  install ${inertLine(context.executable)} (the executable)`,
    ...changeLines(changes),
  ].join("\n");

  if (card || caller.session || harnessMarkers.some((marker) => context.env[marker])) {
    call.needsOwner(action);
    return true;
  }
  if (changes.length === 0) return true;
  if (!caller.isOwner) {
    if (yes && installedHarnesses(context.env).length > 0) raiseForScript(call, action);
    return false;
  }
  if (yes || !(await client.ask("terminal", {})).interactive) return yes;
  return (await client.ask("choose", { prompt: `${action}\nMake these changes?`, choices: ["yes", "no"] })) === "yes";
}

/** A caller with no terminal and no sign of a harness is most often the owner's own script. */
function raiseForScript(call: Call, action: string): void {
  try {
    call.needsOwner(action);
  } catch (error) {
    if (!(error instanceof BrigadeError)) throw error;
    const hint = `${error.body.hint} A script of the owner's own says so with BRIGADE_OWNER=1.`;
    throw BrigadeError.from({ ...error.body, hint });
  }
}

/** A harness may have written to its settings while the owner made up their mind. */
function requireAgreed(plan: Plan, agreed: Plan): Plan {
  const paths = new Set(listChanges(agreed).map(({ path }) => path));
  if (listChanges(plan).every(({ path }) => paths.has(path))) return plan;
  const message = "More files need a change than were agreed to, so none was changed.";
  throw new BrigadeError("conflict", message, "Run `brigade setup` again.");
}
