import type { Command, CommanderError } from "commander";
import { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import { printable } from "../core/text.ts";
import { operations } from "./list.ts";

/** The library's codes for a command that was given too little or too much. */
const MISSHAPEN = ["commander.missingArgument", "commander.missingMandatoryOptionValue", "commander.excessArguments"];

/** The innermost command that the first words name. */
export function commandAt(command: Command, [first, ...rest]: string[]): Command {
  const inner = command.commands.find((each) => each.name() === first);
  return inner ? commandAt(inner, rest) : command;
}

/** As it is typed, such as `brigade team invite`. */
function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** A command with its arguments, and the options that it cannot do without. */
export function synopsis(command: Command): string {
  const positional = command.registeredArguments.map((argument) => {
    const label = `${argument.name()}${argument.variadic ? "..." : ""}`;
    return argument.required ? `<${label}>` : `[${label}]`;
  });
  const required = command.options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags);
  const inner = command.commands.length > 0 ? ["[command]"] : [];
  return [fullName(command), ...inner, ...positional, ...required].join(" ");
}

/** What is wrong with a command line, and how to put it right. */
export function mistake(program: Command, error: CommanderError, argv: string[]): BrigadeError {
  const words = argv.filter((word) => !word.startsWith("-"));
  const command = commandAt(program, words);
  const help = `See: ${fullName(command)} --help`;
  const usage = (message: string, hint = help): BrigadeError => new BrigadeError("usage", message, hint);

  if (error.code === "commander.help") return usage("A command is missing.");
  if (MISSHAPEN.includes(error.code)) return usage(sentence(error), `${rightForm(command)} ${help}`);
  if (/^error: unknown option '--(team|json)\b/.test(error.message))
    return usage("Options come after the whole command.", "Such as: brigade team members --team NAME --json");
  const meant =
    error.code === "commander.unknownCommand" && command === program ? commandsEndingIn(program, words) : [];
  if (meant.length === 0) return usage(sentence(error));
  return usage(`There is no command ${quoted(words[0] ?? "")}.`, `Did you mean: ${meant.join(", or ")}`);
}

function rightForm(command: Command): string {
  const stdin = operations.find(({ name }) => `brigade ${name}` === fullName(command))?.stdin;
  return `Use: ${synopsis(command)}.${stdin ? ` ${stdin.what} comes on stdin.` : ""}`;
}

/** For a command typed without its first word, or with its two words swapped. */
function commandsEndingIn(program: Command, [first, second]: string[]): string[] {
  const found = program.commands
    .flatMap((group) => group.createHelp().visibleCommands(group))
    .filter((command) => command.name() === first);
  const swapped = found.filter(({ parent }) => parent?.name() === second);
  return (swapped.length > 0 ? swapped : found).map(fullName);
}

function sentence({ message }: CommanderError): string {
  const cause = printable(message.replace(/^error: /, "")).replaceAll("\n", " ");
  return `${cause[0]?.toUpperCase()}${cause.slice(1)}${/[.)]$/.test(cause) ? "" : "."}`;
}
