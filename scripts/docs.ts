// Writes docs/commands.md from the operations.
import { dirname, join } from "node:path";
import { type ErrorCode, EXIT_CODES } from "../src/core/errors.ts";
import { commandLine } from "../src/operations/command-line.ts";
import { TOPICS } from "../src/operations/list.ts";
import { commandAt } from "../src/operations/mistakes.ts";
import type { Operation } from "../src/operations/operation.ts";

const root = dirname(import.meta.dir);
export const referencePath: string = join(root, "docs/commands.md");

const INTRODUCTION = `# Commands

\`npm run docs\` writes this page from the definitions that also give \`brigade --help\`.

Every command takes two more options:

| Option | Meaning |
|---|---|
| \`--json\` | Print one line: \`{"ok":true,"result":…}\` or \`{"ok":false,"error":{"code","message","hint","retryable"}}\` |
| \`--team <name>\` | For the owner: act in this team, not in the current folder's |`;

const ERRORS: Record<ErrorCode, string> = {
  internal: "A fault in Brigade",
  usage: "An unknown command or option, or a missing one",
  invalid_input: "A value or a body that cannot be used",
  unauthenticated: "The caller is no running session, or a secret is wrong",
  unauthorized: "The caller may not do this",
  not_found: "No such address, message, card or team",
  conflict: "It clashes with what has already happened",
  rate_limited: "A limit is reached. Try again later",
  unavailable: "The daemon, the disk or the relay cannot serve",
  protocol_mismatch: "One side needs an upgrade",
  config: "Something on this machine is set up wrongly",
  loop_detected: "The conversation was stopped as a loop. Only an owner lets it go on",
  approval_required: "A card waits for the owner. `error.card_id` names it",
  paused: "The work is paused",
};

const VARIABLES = {
  BRIGADE_HOME: "The folder that holds all state. See [setup](setup.md#where-state-lives)",
  BRIGADE_SESSION: "The calling session, for scripts and unknown harnesses",
  BRIGADE_OWNER:
    "`1` says that a caller with no terminal is the owner. It counts for nothing inside a session or a harness",
  BRIGADE_RELAY_TOKEN: "The token for creating a team on a relay, for `relay` and for its clients",
  BRIGADE_FORGE_TOKEN: "The forge's token, for [a team on a repository](repository.md)",
};

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

function section({ name }: Operation): string {
  const command = commandAt(commandLine().program, name.split(" "));
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter(({ long }) => long !== "--help");
  const terms = command.registeredArguments.map((each) => (each.required ? `<${each.name()}>` : `[${each.name()}]`));
  const usage = [...terms, ...options.map(({ flags, mandatory }) => (mandatory ? flags : `[${flags}]`))];
  const rows = [
    ...command.registeredArguments.map(({ description }, index) => [`\`${terms[index]}\``, description]),
    ...options.map(({ flags, description }) => [`\`${flags}\``, description]),
  ];
  return [
    `### ${name}`,
    `\`${["brigade", name, ...usage].join(" ")}\``,
    command.description(),
    ...(rows.length > 0 ? [table(["Input", "Meaning"], rows)] : []),
  ].join("\n\n");
}

export function commandReference(): string {
  const codes = Object.keys(EXIT_CODES) as ErrorCode[];
  const errors = codes.map((code) => [String(EXIT_CODES[code]), `\`${code}\``, ERRORS[code]]);
  const variables = Object.entries(VARIABLES).map(([name, meaning]) => [`\`${name}\``, meaning]);
  const parts = [
    INTRODUCTION,
    "## Exit codes",
    table(["Exit", "`error.code`", "Meaning"], errors),
    "## Variables",
    table(["Variable", "Meaning"], variables),
    ...Object.entries(TOPICS).flatMap(([topic, operations]) => [
      `## ${topic}`,
      ...operations.filter(({ hidden }) => !hidden).map(section),
    ]),
  ];
  return formatted(parts.join("\n\n"));
}

/** Biome checks Markdown too, and would otherwise rewrite the page. */
function formatted(page: string): string {
  const command = [join(root, "node_modules/.bin/biome"), "format", `--stdin-file-path=${referencePath}`];
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: root, stdin: Buffer.from(page) });
  if (!success) throw new Error(`Biome could not format the page: ${stderr}`);
  return stdout.toString();
}

if (import.meta.main) await Bun.write(referencePath, commandReference());
