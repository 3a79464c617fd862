import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import { table } from "../core/table.ts";
import { regroup } from "../daemon/session/lifecycle.ts";
import { adoptLog, moveTeam } from "../daemon/team/move.ts";
import { forgetToken } from "../daemon/team/repo.ts";
import { publish } from "../daemon/team/writer.ts";
import { flag, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { relayToken, relayUrl } from "./relay-access.ts";
import { bind, binding, bindingText } from "./team-binding.ts";
import { create } from "./team-create.ts";
import { join } from "./team-join.ts";

const use = operation({
  name: "team use",
  summary: "Choose the team of this repository or folder",
  input: z
    .object({
      name: word.optional().describe("a team that this machine is in"),
      none: flag("go back to the personal team"),
    })
    .refine(({ name, none }) => !name !== !none, "Give a team's name, or --none."),
  arguments: ["name"],
  describe: ({ name }, call) => `Use ${name ? `team ${quoted(name)}` : "the personal team"}: ${binding(call)}`,
  run({ name }, call) {
    const team = name ? call.daemon.teams.require(name) : call.daemon.teams.personal;
    team.requireNotHalted();
    return bind(call, team);
  },
  text: bindingText,
});

const list = operation({
  name: "team list",
  summary: "List this machine's teams and their folders",
  access: "routine",
  input: z.object({}),
  run(_, { daemon, caller, team: current }) {
    const teams = (caller.isOwner ? daemon.teams.all() : [current]).map((team) => ({
      team: team.row.name,
      team_id: team.id,
      handle: team.me.handle,
      status: team.isActive ? "active" : "removed",
      relay: team.row.url,
      places: daemon.bindings.all().flatMap((bound) => (bound.team === team.id ? [bound.place] : [])),
      personal: !!team.row.personal,
      current: team === current,
    }));
    return { teams };
  },
  text: ({ teams }) =>
    table(
      ["TEAM", "YOU", "STATUS", "CARRIED BY", "FOLDERS"],
      teams.map(({ team, handle, status, relay, places, personal, current }) => [
        quoted(team) + (current ? " (here)" : ""),
        handle,
        status,
        relay,
        personal ? "all others" : places.map(quoted).join(", ") || "-",
      ]),
    ),
});

const move = operation({
  name: "team move",
  summary: "Take the team to another relay, or give its new address",
  input: z.object({
    url: relayUrl.describe("the new relay"),
    adopt: flag("after a fork: give up this machine's copy of the team's log for that relay's"),
  }),
  arguments: ["url"],
  describe({ url, adopt }, { team }) {
    const name = quoted(team.row.name);
    if (team.log.membership?.home.repo) {
      const message = `Team ${name} is on a repository, and such a team cannot move: its order is its pull requests' numbers.`;
      throw new BrigadeError("conflict", message, "Create a new team there: brigade team create --help");
    }
    return adopt ? `Replace the log of team ${name} with the one on ${url}` : `Move team ${name} to ${url}`;
  },
  async run({ url, adopt }, call) {
    const { team, daemon } = call;
    if (!team.row.forked) team.requireNotHalted();
    const outcome = await daemon.teams.inTurn(team.id, () =>
      adopt ? adoptLog(team, url) : moveTeam(team, url, () => relayToken(call)),
    );
    await team.settle();
    return { team: team.row.name, relay: team.row.url, outcome, personal: !!team.row.personal };
  },
  text({ team, relay, outcome, personal }) {
    const next = {
      announced: "Members follow by themselves. Keep the old relay running until each has been online.",
      alone: `The old relay could not be told. On each other machine, run: brigade team move ${relay}`,
      followed: "This machine uses that address now.",
      adopted: "Changes that only this machine had seen are gone. Check: brigade team members",
    };
    const warning = personal
      ? "\nThis is the personal team: whoever you invite sees your sessions in every unbound folder."
      : "";
    return `Team ${quoted(team)} is on ${relay}. ${next[outcome]}${warning}`;
  },
});

const leave = operation({
  name: "team leave",
  summary: "Leave the team, with all your devices",
  input: z.object({}),
  describe(_, { team }) {
    if (team.row.personal)
      throw new BrigadeError(
        "conflict",
        "The personal team cannot be left.",
        "Run this in a shared team's folder, or add --team NAME.",
      );
    return `Leave team ${quoted(team.row.name)} with all devices of ${team.me.handle}`;
  },
  async run(_, { daemon, team }) {
    if (team.isActive) {
      await team.settle();
      await publish(team, () => ({ kind: "revoke", member: team.me.principal }));
    }
    forgetToken(daemon, team.id);
    daemon.bindings.release(team.id);
    return { team: team.row.name, backend: team.backendNoun, moved: regroup(daemon).map(({ id }) => id) };
  },
  text({ team, backend }) {
    const access = backend === "repository" ? " The board keeper is asked to end your access to the repository." : "";
    return `You have left team ${quoted(team)}. Its folders are in the personal team again, and its mail stays on this machine.${access}`;
  },
});

export const teamOperations = [create, join, use, list, move, leave];
