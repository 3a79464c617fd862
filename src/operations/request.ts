import type { Outcome } from "../core/outcome.ts";
import type { Request } from "../ipc/protocol.ts";
import { commandLine, type Invocation } from "./command-line.ts";
import { operationCalled } from "./list.ts";

/** Hooks, and commands without options, come again and again in the same few words. */
const MAX_REMEMBERED_WORDS = 3;
const MAX_REMEMBERED = 100;
const remembered = new Map<string, Invocation>();

function isText(value: unknown): boolean {
  return typeof value === "string";
}

function isRecord(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Written out, since a schema took a tenth of the daemon's time for a hook. */
export function isWellFormed({ id, attempt, cwd, pid, env, command }: Request): boolean {
  if (!isText(id) || !/^[0-9a-z]{18}$/.test(id) || !isText(cwd)) return false;
  if (typeof attempt !== "number" || typeof pid !== "number") return false;
  if (!isRecord(env) || !Object.values(env).every(isText) || !isRecord(command)) return false;
  if ("argv" in command) return Array.isArray(command.argv) && command.argv.every(isText);
  return isText(command.operation) && (command.team === undefined || isText(command.team));
}

/** What a request asks to run, or what to print in its place. */
export function invocationOf({ command }: Request): Invocation | { outcome: Outcome } {
  if ("argv" in command) return parse(command.argv);
  return {
    operation: operationCalled(command.operation),
    input: { ...(command.input as object) },
    json: !command.text,
    team: command.team,
  };
}

function parse(argv: string[]): Invocation | { outcome: Outcome } {
  if (argv.length > MAX_REMEMBERED_WORDS) return commandLine().parse(argv);
  const key = JSON.stringify(argv);
  const parsed = remembered.get(key) ?? commandLine().parse(argv);
  if ("outcome" in parsed) return parsed;
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(key, parsed);
  // The input is filled in further, as with what comes on stdin.
  return { ...parsed, input: { ...parsed.input } };
}
