import type { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import type { Outcome } from "../core/outcome.ts";
import { inertLine } from "../core/text.ts";
import { Unconfirmed } from "../daemon/owner/passkey.ts";
import type { Call } from "./call.ts";

/** An input field that the command line takes from stdin, since it is too long or too secret for an argument. */
export interface StdinField {
  field: string;
  /** What it is, as the subject of a sentence. */
  what: string;
  limit: number;
  tooLarge: string;
  /** The option that names a file to read instead. */
  fileOption?: string;
  /** It may be left out, so a person at a terminal is not waited for. */
  optional?: boolean;
  /** With any of these fields given, stdin is left alone. Empty input then counts as none. */
  unless?: readonly string[];
  /** At a terminal, it is asked for with this hidden prompt. */
  prompt?: string;
}

/** One thing that Brigade can do. The command line, its help and the command reference all come from this. */
export interface Operation<Schema extends z.ZodObject = z.ZodObject, Result = unknown> {
  name: string;
  summary: string;
  /**
   * `routine`: anyone may, and doing it twice under one request id does it once. It can still call `needsOwner`.
   * `in-person`: the owner alone, and an agent is refused. Left out: the owner, and an agent's call becomes a card.
   */
  access?: "routine" | "in-person";
  input: Schema;
  /** The input fields that are arguments, in order. The others are options. */
  arguments?: readonly (keyof z.input<Schema> & string)[];
  stdin?: StdinField;
  /** Left out of help and reference: it is for Brigade's own use. */
  hidden?: boolean;
  /** Its own writes may reach the disk after it has answered. */
  lazy?: boolean;
  /** What it reports is final in the backend's log, so its answer waits for no write to this machine's copy. */
  final?: boolean;
  /** It prints JSON with or without `--json`, and its text is already safe to show. */
  alwaysJson?: boolean;
  /** The exact action, for a card. It runs for the owner too, so it is the place to refuse bad input. */
  describe?(input: z.output<Schema>, call: Call): string | Promise<string>;
  run?(input: z.output<Schema>, call: Call): Result | Promise<Result>;
  /** Runs in the calling process instead: always if there is no `run`, else when no daemon is running. */
  standalone?(input: z.output<Schema>, show: (result: Result) => Promise<void>): Promise<Result | undefined>;
  /** Runs in the calling process when a damaged store lets no daemon start. */
  withoutStore?(): Promise<Result>;
  /** What declining its card does, beyond not running it. */
  declined?(input: z.output<Schema>, call: Call): void;
  text(result: Result): string;
  exit?(result: Result): number;
  /** For a result that is itself what the process prints. */
  outcome?(result: Result): Outcome;
}

/** An operation that fits any list of them, and still tells the type checker what it gives. */
export interface Defined<Name extends string, Result> extends Operation {
  name: Name;
  /** Never set. */
  result?: Result;
}

export function operation<Name extends string, Schema extends z.ZodObject, Result>(
  definition: Operation<Schema, Result> & { name: Name },
): Defined<Name, Result> {
  return definition as never;
}

export function flagOf(field: string): string {
  return `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** In place of the library's words for a field that has none of its own. */
function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_value") return `it must be one of ${issue.values.join(", ")}`;
  if (issue.code === "invalid_format") return "it does not have the right form";
  if (issue.code === "invalid_type" && issue.expected === "number") return "it must be a number";
  if (issue.code === "invalid_type" && issue.expected === "int") return "it must be a whole number";
  if (issue.code !== "too_big" && issue.code !== "too_small") return undefined;
  if (issue.code === "too_small" && issue.input === "") return "it is empty";
  const unit = issue.origin === "string" ? " characters" : "";
  if (issue.code === "too_big") return `it must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}${unit}`;
  return `it must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}${unit}`;
}

export function parseInput({ name, input, arguments: positional }: Operation, value: unknown): Record<string, unknown> {
  const { data, error } = input.safeParse(value, { error: inPlainWords });
  if (!error) return data;
  const [issue] = error.issues;
  const field = String(issue?.path[0] ?? "input");
  // Our own messages are whole sentences. The library's need to be told what they are about.
  const message =
    issue?.message.endsWith(".") || issue?.message.endsWith("`")
      ? issue.message
      : `${positional?.includes(field) ? field : flagOf(field)}: ${issue?.message}.`;
  throw new BrigadeError("invalid_input", message, `See: brigade ${name} --help`);
}

/** The one way in: nothing runs without passing the check of who may run it. */
export async function runOperation(operation: Operation, typed: unknown, call: Call): Promise<unknown> {
  try {
    return await runIfAllowed(operation, typed, call);
  } catch (error) {
    if (!(error instanceof Unconfirmed)) throw error;
    // As with a card, it starts afresh, and runs only if it would still be described in the words that were confirmed.
    await call.confirm(error.action);
    return runOperation(operation, typed, call);
  }
}

async function runIfAllowed(operation: Operation, typed: unknown, call: Call): Promise<unknown> {
  const { name, access } = operation;
  if (!operation.run)
    throw new BrigadeError("usage", `\`brigade ${name}\` does not run in the daemon.`, "Run it from a shell.");
  const input = parseInput(operation, typed);
  if (!access)
    call.needsOwner(
      (await operation.describe?.(input, call)) ?? `Run \`brigade ${name}\` with ${inertLine(JSON.stringify(input))}`,
    );
  return operation.run(input, call);
}
