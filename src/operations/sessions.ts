import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { botName, doingLine, sessionName, shortSession } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { isRun } from "../daemon/bots/commands.ts";
import { takeBackBotMail } from "../daemon/mail/deliver.ts";
import { addSession, beginRun, changeSession, endRun, sessionIdFrom, takeRole } from "../daemon/session/lifecycle.ts";
import { SCRIPT, type Session } from "../daemon/session/sessions.ts";
import type { Call } from "./call.ts";
import { flag, option, typed, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { screen } from "./screen.ts";

const MAX_DOING_BYTES = 4096;

const name = option(sessionName, "name", "what the roster calls it");
const bot = option(typed(botName), "bot", "the role that it takes, such as reviewer");

const doing = operation({
  name: "doing",
  summary: "Tell the team what this session is working on",
  access: "routine",
  input: z
    .object({
      text: z
        .string()
        .trim()
        .pipe(doingLine)
        .optional()
        .describe("one line of up to 160 characters, in place of stdin"),
      clear: flag("remove the line"),
    })
    .refine(({ text, clear }) => !(text && clear), "Give a line or --clear, not both."),
  arguments: ["text"],
  stdin: {
    field: "text",
    what: "The line",
    limit: MAX_DOING_BYTES,
    tooLarge: "The doing line is longer than 160 characters.",
    optional: true,
    unless: ["text", "clear"],
  },
  async run({ text, clear }, call) {
    const { session } = call;
    if (text) call.team.board.requireActive();
    screenClaim(call, "a doing line", text);
    if (text || clear) {
      changeSession(call.daemon, session, { doing: text ?? null, remindedAt: Date.now() });
      await call.team.settle();
    }
    return { doing: session.doing };
  },
  text: ({ doing }) => (doing ? `Doing: ${quoted(doing)}` : "No doing line."),
});

async function announced(
  { daemon }: Call,
  session: Session,
): Promise<{ session_id: string; address: string; team: string }> {
  const team = daemon.teams.get(session.team);
  await team.settle();
  return { session_id: session.id, address: shortSession(session.id), team: team.row.name };
}

function screenClaim(call: Call, what: string, text: string | undefined): void {
  if (!text) return;
  screen(call, [text], (credential) => `Publish what looks like ${credential} as ${what}\n  ${quoted(text)}`);
}

const start = operation({
  name: "session start",
  summary: "Start a session for a script. It lives until it is ended",
  access: "routine",
  input: z.object({ name, bot, resume: option(word, "id", "go on with this session and its mail") }),
  run({ name, bot, resume }, call) {
    const { daemon, request } = call;
    screenClaim(call, "a session's name", name);
    const id = sessionIdFrom(daemon.teams.personal.id, request.id);
    const session = resume
      ? daemon.sessions.find(resume)
      : (daemon.sessions.get(id) ?? addSession(daemon, id, SCRIPT, request.cwd, call.activeTeam));
    if (session?.harness !== SCRIPT) {
      throw new BrigadeError(
        "not_found",
        `No script has the session ${quoted(resume ?? "")} on this machine.`,
        "See: brigade sessions --all",
      );
    }
    const team = resume ? daemon.teams.at(session.cwd).id : session.team;
    beginRun(daemon, session, { name: name ?? session.name, bot: bot ?? session.bot, team });
    return announced(call, session);
  },
  text: ({ session_id, team }) => `Started in team ${quoted(team)}. To act as it: export BRIGADE_SESSION=${session_id}`,
});

const set = operation({
  name: "session set",
  summary: "Change this session's name or role",
  access: "routine",
  input: z
    .object({ name, bot, clearBot: flag("give up its role") })
    .refine(({ name, bot, clearBot }) => name || bot || clearBot, "Give --name, --bot or --clear-bot.")
    .refine(({ bot, clearBot }) => !(bot && clearBot), "Give --bot or --clear-bot, not both."),
  run({ name, bot, clearBot }, call) {
    const { daemon, session, team } = call;
    screenClaim(call, "a session's name", name);
    const role = clearBot ? null : (bot ?? session.bot);
    const leftRole = session.bot !== null && session.bot !== role;
    if (leftRole && isRun(session))
      throw new BrigadeError(
        "conflict",
        `This is a run of the bot ${session.bot}, and keeps that role.`,
        "Go on as it.",
      );
    changeSession(daemon, session, { name: name ?? session.name, bot: role });
    if (leftRole) takeBackBotMail(team, session);
    takeRole(daemon, session);
    return announced(call, session);
  },
  text: ({ address }) => `Session ${address} is changed.`,
});

const end = operation({
  name: "session end",
  summary: "End a script's session. Its mail waits for a resume",
  access: "routine",
  input: z.object({ id: word.optional().describe("for the owner: the session to end") }),
  arguments: ["id"],
  run({ id }, call) {
    const session = id ? call.daemon.sessions.find(id) : (call.caller.session ?? call.session);
    if (session?.harness !== SCRIPT) {
      throw new BrigadeError(
        "not_found",
        "That is no script's session on this machine.",
        "A harness's session ends when the harness does.",
      );
    }
    if (session.id !== call.caller.session?.id)
      call.needsOwner(`End session ${shortSession(session.id)} ${quoted(session.name)}`);
    if (session.state !== "offline") endRun(call.daemon, session);
    return announced(call, session);
  },
  text: ({ address }) => `Session ${address} has ended.`,
});

export const sessionOperations = [doing, start, set, end];
