import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { botName } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { table } from "../core/table.ts";
import { MINUTE, span } from "../core/time.ts";
import { markStray } from "../daemon/board/strays.ts";
import {
  BOT_RUN,
  type BotCommand,
  botCommands,
  commandOf,
  HELPER_RUN,
  updateCommand,
} from "../daemon/bots/commands.ts";
import { Run } from "../daemon/bots/run.ts";
import { addSession, placeBot, sessionIdFrom } from "../daemon/session/lifecycle.ts";
import type { Team } from "../daemon/team/team.ts";
import type { Call } from "./call.ts";
import { flag, lengthOfTime, option, requireMember, typed, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { indented } from "./task-fields.ts";

const DEFAULT_TIME = 30 * MINUTE;
const name = typed(botName).describe("the bot, such as reviewer");

const definition = z.object({
  name,
  command: z
    .string()
    .trim()
    .min(1)
    .max(4000)
    .meta({ value: "shell", description: "reads a brief on stdin and prints the result" }),
  from: option(word, "handles", "whose tasks and mail may start it, with commas (default: only yours)"),
  timeLimit: option(
    lengthOfTime.refine((time) => time >= 1000 && time <= 24 * 60 * MINUTE, "A run's limit is from 1s to 24h."),
    "time",
    "when a run is ended (default 30m)",
  ),
  specialistOnly: flag("start it only for tasks that name it"),
  helper: flag("run it in an empty folder, with its brief and no way to write to the team"),
});

function startersOf(team: Team, from = ""): string[] {
  const named = from
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((handle) => requireMember(team, handle).principal);
  return [...new Set([team.me.principal, ...named])];
}

function requireCommand({ daemon, team }: Call, name: string): BotCommand {
  const bot = botCommands(daemon.db, team.id).find((each) => each.name === name);
  if (bot) return bot;
  throw new BrigadeError("not_found", `No bot ${quoted(name)} has a command on this machine.`, "See: brigade bot list");
}

function remove({ daemon, team }: Call, bot: BotCommand): void {
  for (const task of team.board.store.heldBySession(team.me.principal, bot.session)) markStray(team, task);
  Run.of(team, bot.session)?.stop();
  daemon.db.run("DELETE FROM botCommands WHERE session = ?", bot.session);
}

const set = operation({
  name: "bot set",
  summary: "Give a bot a command, which the daemon starts in this folder when work arrives",
  input: definition,
  arguments: ["name"],
  async describe(
    { name, command, from, timeLimit = DEFAULT_TIME, specialistOnly, helper },
    { activeTeam: team, request },
  ) {
    await team.settle();
    const starters = startersOf(team, from).map((member) => `${team.handleOf(member)} (${member})`);
    return (
      `Let tasks and mail from ${starters.join(", ")} start a command as your bot ${name}\n` +
      `  Each run can cost money. It runs unattended for up to ${span(timeLimit)} in ${helper ? "an empty folder" : quoted(request.cwd)}, ` +
      `for ${specialistOnly ? "tasks that name it" : "any task"}, with the PATH ${quoted(request.env.PATH ?? "")}:${indented(command)}`
    );
  },
  async run({ name, command, from, timeLimit = DEFAULT_TIME, specialistOnly, helper }, call) {
    const { daemon, team, request } = call;
    const id = sessionIdFrom(BOT_RUN, team.device, name);
    const harness = helper ? HELPER_RUN : BOT_RUN;
    const starters = startersOf(team, from);
    const earlier = commandOf(daemon.db, id);
    if (earlier) remove(call, earlier);
    const session = daemon.sessions.get(id) ?? addSession(daemon, id, harness, request.cwd, team);
    daemon.sessions.update(session, { harness, name, bot: name, cwd: request.cwd });
    const bot: BotCommand = {
      session: id,
      team: team.id,
      name,
      command,
      path: request.env.PATH ?? "",
      starters: JSON.stringify(starters),
      timeLimit,
      specialistOnly: Number(!!specialistOnly),
      broken: 0,
      work: null,
      failedAt: null,
      lastReport: earlier?.lastReport ?? null,
    };
    daemon.db.insert("botCommands", bot);
    placeBot(team, name);
    team.board.calls.startAfresh(false);
    await team.settle();
    return { bot: `${team.me.handle}/${name}`, started_by: starters.map((member) => team.handleOf(member)) };
  },
  text: ({ bot, started_by }) =>
    `${bot} starts for work from ${started_by.join(", ")}, one run at a time. Each run can cost money.`,
});

const unset = operation({
  name: "bot remove",
  summary: "Take a bot's command away, and end its run",
  input: z.object({ name }),
  arguments: ["name"],
  describe: ({ name }, call) => `Remove the command of your bot ${requireCommand(call, name).name}`,
  run({ name }, call) {
    remove(call, requireCommand(call, name));
    return { bot: name };
  },
  text: ({ bot }) => `Nothing starts ${bot} any more. A session can still take its role.`,
});

const retry = operation({
  name: "bot retry",
  summary: "Say that a bot whose command failed works again",
  input: z.object({ name }),
  arguments: ["name"],
  describe: ({ name }, call) => `Start your bot ${requireCommand(call, name).name} for work again`,
  run({ name }, call) {
    updateCommand(call.daemon.db, requireCommand(call, name), { broken: 0 });
    call.team.board.calls.startAfresh(false);
    return { bot: name };
  },
  text: ({ bot }) => `${bot} starts for work again.`,
});

function stateOf(command: BotCommand | undefined): string {
  if (!command) return "offline";
  return command.broken ? "failed" : "ready";
}

const list = operation({
  name: "bot list",
  summary: "List the team's bots, and the commands of those on this machine",
  access: "routine",
  input: z.object({}),
  run(_, { daemon, team, caller }) {
    const commands = botCommands(daemon.db, team.id);
    const live = team.roster.liveSessions();
    const bots = team.roster.bots().map(({ principal, name, device }) => {
      const own = device === team.device ? commands.find((each) => each.name === name) : undefined;
      const isLive = live.some((session) => session.bot === name && session.device === device);
      const starters: string[] = JSON.parse(own?.starters ?? "[]");
      return {
        bot: `${team.handleOf(principal)}/${name}`,
        state: isLive ? "live" : stateOf(own),
        started_by: starters.map((member) => team.handleOf(member)),
        // A command may carry a key.
        command: caller.isOwner ? (own?.command ?? null) : null,
      };
    });
    return { bots };
  },
  text({ bots }) {
    const rows = bots.map(({ bot, state, started_by, command }) => [
      bot,
      state,
      started_by.join(", ") || "-",
      command ? quoted(command) : "-",
    ]);
    return rows.length > 0
      ? table(["BOT", "STATE", "STARTED BY", "COMMAND"], rows)
      : "No bot yet. A session takes a role with: brigade session set --bot NAME";
  },
});

export const botOperations = [set, list, unset, retry];
