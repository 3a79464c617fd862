import { z } from "zod";
import { EXIT_CODES } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import { changeLines, obstacleLines } from "../setup/report.ts";
import type { SetupResult, UninstallResult } from "../setup/setup.ts";
import { flag } from "./fields.ts";
import { type Operation, operation } from "./operation.ts";

/** The permission that `setup` adds comes from the list that it is part of, so it is given a way to look into it. */
export function setupOperations(everydayCommands: () => string[]): Operation[] {
  const setup = operation({
    name: "setup",
    summary: "Install Brigade into your coding agents. An agent's call becomes a card for the owner",
    // Anyone may have the round trip. What it changes needs the owner.
    access: "routine",
    input: z.object({
      yes: flag("make the changes without asking"),
      service: flag("also keep the daemon running across reboots, with systemd or launchd"),
    }),
    run: async (input, call) => (await import("../setup/setup.ts")).setUp(call, everydayCommands(), input),
    text: (result) =>
      paragraphs(changesText(result), serviceText(result), teamText(result), roundTripText(result), nextText(result)),
  });
  return [setup, uninstall];
}

const uninstall = operation({
  name: "uninstall",
  summary: "Undo setup and stop the daemon. Keys, teams and mail are kept",
  input: z.object({}),
  describe: async (_, call) => (await import("../setup/setup.ts")).describeUninstall(call),
  run: async (_, call): Promise<UninstallResult> => (await import("../setup/setup.ts")).uninstall(call),
  withoutStore: async () => (await import("../setup/setup.ts")).uninstallWithoutStore(),
  text: ({ changes, left_alone, home }) =>
    paragraphs(
      changes.length > 0 ? ["Undone:", ...changeLines(changes)] : [],
      obstacleLines(left_alone, "brigade uninstall"),
      [
        "The daemon is stopped. Restart your open agent sessions.",
        `Your keys, teams and mail are still in ${home}. Delete that folder to be rid of them for good.`,
      ],
    ),
  exit: ({ left_alone }) => (left_alone.length > 0 ? EXIT_CODES.config : 0),
});

function paragraphs(...groups: string[][]): string {
  return groups.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n");
}

function changesText({ executable, applied, changes, left_alone, harnesses }: SetupResult): string[] {
  const found = harnesses.map(({ title }) => title).join(", ") || "no coding agent that Brigade knows";
  const heading = applied ? "Changed:" : "Not changed, since nobody has agreed to it:";
  return [
    `Brigade is installed at ${executable}. Found ${found}.`,
    ...(changes.length > 0 ? [heading, ...changeLines(changes)] : ["Nothing to change."]),
    ...obstacleLines(left_alone, "brigade setup"),
  ];
}

function serviceText({ service }: SetupResult): string[] {
  if (!service) return [];
  const now = service.problem
    ? `The service could not be started now: ${service.problem}`
    : "The daemon runs as a service.";
  return [now, service.reach];
}

function teamText({ team }: SetupResult): string[] {
  return [
    `The team ${quoted(team.name)} spans all your projects that are bound to no other team, so their sessions`,
    `see each other and can write to each other. Your handle in it is ${quoted(team.handle)}.`,
  ];
}

function roundTripText({ round_trip }: SetupResult): string[] {
  return [
    "A round trip between two temporary sessions worked:",
    ...round_trip.map(({ from, to, body, milliseconds }) => `  ${from} -> ${to}: ${quoted(body)} (${milliseconds} ms)`),
  ];
}

function nextText(result: SetupResult): string[] {
  const { executable, applied, harnesses, left_alone, path_advice, completion_advice } = result;
  const isReady = applied && harnesses.length > 0 && left_alone.length === 0;
  const setup = `${path_advice ? executable : "brigade"} setup`;
  const steps = [
    !applied && `To make the changes, run \`${setup}\` in a terminal, or in a script with BRIGADE_OWNER=1 and --yes.`,
    path_advice && `\`brigade\` is not on your PATH. ${path_advice}`,
    completion_advice,
    ...harnesses.map(({ title, afterwards }) => afterwards && `${title}: ${afterwards}`),
    harnesses.length === 0 && "Run setup again once you have installed a coding agent.",
    isReady && 'Open two agent sessions, and tell one: "Ask the other session what it is doing."',
    "To work with other people: brigade team create --help. If something fails: brigade doctor",
  ];
  return ["Next:", ...steps.flatMap((step) => (step ? [`  - ${step}`] : []))];
}
