import { Command, CommanderError, Option } from "commander";
import type { z } from "zod";
import { version } from "../../package.json";
import { failure, type Outcome } from "../core/outcome.ts";
import { GROUPS, TOPICS } from "./list.ts";
import { commandAt, mistake, synopsis } from "./mistakes.ts";
import { flagOf, type Operation } from "./operation.ts";

export interface Invocation {
  operation: Operation;
  input: Record<string, unknown>;
  json: boolean;
  team?: string;
  /** The file to read in place of stdin. */
  file?: string;
}

const HELP_COMMAND = ["help [command]", "Print a command's help"] as const;
const COMMON_OPTIONS = `Every command also takes:
  --json         print one line of JSON
  --team <name>  for the owner: act in this team, not in the current folder's`;

/** The command line of all operations. Parsing has no effects: it gives what to run, or what to print. */
class CommandLine {
  readonly program = new Command("brigade");
  #printed = "";
  #invocation: Invocation | undefined;

  constructor() {
    const write = (text: string): void => {
      this.#printed += text;
    };
    this.program
      .description("Lets AI coding agents of different people, machines and vendors work as one team.")
      .version(version, "-V, --version", "print the version")
      .helpOption("-h, --help", "print this help")
      .configureHelp({ subcommandTerm: (command) => command.name(), commandUsage: synopsis })
      .addOption(new Option("--json").hideHelp())
      .addHelpText("afterAll", `\n${COMMON_OPTIONS}`)
      .enablePositionalOptions()
      .exitOverride()
      .configureOutput({
        writeOut: write,
        writeErr: write,
        getOutHelpWidth: () => 100,
        getErrHelpWidth: () => 100,
        getOutHasColors: () => false,
      });
    for (const [topic, operations] of Object.entries(TOPICS)) {
      for (const operation of operations) this.#add(operation, topic);
    }
    this.program.commandsGroup("This machine:").helpCommand(...HELP_COMMAND);
  }

  parse(argv: string[]): Invocation | { outcome: Outcome } {
    this.#printed = "";
    this.#invocation = undefined;
    // The library's own `help` looks at one word only.
    const asksHelp = argv[0] === "help" && commandAt(this.program, argv.slice(1)).parent;
    try {
      this.program.parse(asksHelp ? [...argv.slice(1), "--help"] : argv, { from: "user" });
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      return { outcome: this.#outcomeOf(error, argv) };
    }
    return this.#invocation ?? { outcome: { stdout: this.program.helpInformation(), exit: 0 } };
  }

  #outcomeOf(error: CommanderError, argv: string[]): Outcome {
    const json = argv.includes("--json");
    if (error.code === "commander.version") return shown({ version }, this.#printed, json);
    if (error.exitCode === 0 || argv.length === 0) return shown({ help: this.#printed }, this.#printed, json);
    if (error.code === "commander.help" && !json) return { stderr: this.#printed, exit: 2 };
    return failure(mistake(this.program, error, argv).body, json || argv.join(" ").startsWith("inbox read"));
  }

  #add(operation: Operation, topic: string): void {
    const [first = "", second] = operation.name.split(" ");
    const command = (second ? this.#group(first) : this.program).command(second ?? first, { hidden: operation.hidden });
    if (!operation.hidden) (second ? command.parent : command)?.helpGroup(`${topic}:`);
    const { arguments: positional = [], stdin } = operation;
    const fields = operation.input.shape as Record<string, z.ZodType>;
    command.summary(operation.summary.split(". ")[0] ?? "").description(describe(operation));
    for (const name of positional) {
      const field = fields[name];
      const label = field?.meta()?.variadic ? `${name}...` : name;
      command.argument(isOptional(field) ? `[${label}]` : `<${label}>`, field?.description);
    }
    for (const [name, field] of Object.entries(fields)) {
      if (!positional.includes(name) && name !== stdin?.field) command.addOption(optionFor(name, field));
    }
    if (stdin?.fileOption)
      command.option(`${flagOf(stdin.fileOption)} <path>`, "read it from this file, not from stdin");
    command.addOption(new Option("--team <name>").hideHelp()).addOption(new Option("--json").hideHelp());
    command.action(() => {
      const { json, team, [stdin?.fileOption ?? ""]: file, ...input } = command.optsWithGlobals();
      for (const [index, name] of positional.entries()) input[name] = command.processedArgs[index];
      this.#invocation = {
        operation,
        input,
        json: !!(json || operation.alwaysJson),
        team,
        file,
      };
    });
  }

  #group(name: string): Command {
    const existing = this.program.commands.find((command) => command.name() === name);
    return (
      existing ??
      this.program
        .command(name)
        .description(GROUPS[name] ?? "")
        .helpCommand(...HELP_COMMAND)
        .enablePositionalOptions()
    );
  }
}

function shown(result: object, text: string, json: boolean): Outcome {
  return { stdout: json ? `${JSON.stringify({ ok: true, result })}\n` : text, exit: 0 };
}

function describe({ summary, stdin, access }: Operation): string {
  const who = {
    routine: "",
    "in-person": " Only the owner can do this.",
    owner: " An agent's call becomes a card for the owner.",
  };
  return `${summary}.${stdin ? ` ${stdin.what} comes on stdin.` : ""}${who[access ?? "owner"]}`;
}

function isOptional(field: z.ZodType | undefined): boolean {
  return field?.safeParse(undefined).success ?? false;
}

/** A field that takes `true` and no text is a flag. Any other gets a value, named by its `value` metadata. */
function optionFor(name: string, field: z.ZodType): Option {
  const isFlag = field.safeParse(true).data === true;
  const option = new Option(
    isFlag ? flagOf(name) : `${flagOf(name)} <${field.meta()?.value ?? name}>`,
    field.description,
  );
  return option.makeOptionMandatory(!isOptional(field)).hideHelp(!field.description);
}

let shared: CommandLine | undefined;

export function commandLine(): CommandLine {
  shared ??= new CommandLine();
  return shared;
}
