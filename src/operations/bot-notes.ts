import { z } from "zod";
import { MAX_NOTES_BYTES, notesText } from "../core/board/records.ts";
import { BrigadeError } from "../core/errors.ts";
import { botName } from "../core/names.ts";
import { blockQuoted, quoted } from "../core/quote.ts";
import { TEAMMATES_WORDS } from "../daemon/board/view.ts";
import type { Call } from "./call.ts";
import { option, requireMember, typed, word } from "./fields.ts";
import { operation } from "./operation.ts";
import { screen } from "./screen.ts";
import { countAction, indented, longText, onBehalfOf } from "./task-fields.ts";

const showNotes = operation({
  name: "bot notes",
  summary: "Show a bot's notes on the project",
  access: "routine",
  input: z.object({ bot: word.optional().describe("such as alice/reviewer (default: your own role)") }),
  arguments: ["bot"],
  async run({ bot }, call) {
    const { team } = call;
    const [name = "", handle = team.me.handle] = (bot ?? ownRole(call)).toLowerCase().split("/").reverse();
    await team.board.ready();
    return {
      bot: `${handle}/${name}`,
      notes: team.board.store.notes(requireMember(team, handle).principal, name) ?? null,
    };
  },
  text: ({ bot, notes }) =>
    notes ? `${blockQuoted(notes.trim())}\n${TEAMMATES_WORDS}` : `${quoted(bot)} has no notes.`,
});

function ownRole({ session }: Call): string {
  if (session.bot) return session.bot;
  throw new BrigadeError(
    "invalid_input",
    "This session holds no bot's role.",
    "Name the bot, or take a role: brigade session set --bot NAME",
  );
}

const writeNotes = operation({
  name: "bot remember",
  summary: "Replace your bot's notes: the project's style, decisions and terms, and nothing personal or secret",
  access: "routine",
  input: z.object({
    notes: longText.pipe(notesText),
    bot: option(typed(botName), "name", "for the owner: which of your bots"),
  }),
  stdin: {
    field: "notes",
    what: "The text",
    limit: 2 * MAX_NOTES_BYTES,
    tooLarge: "The notes are larger than 8 KiB.",
    fileOption: "bodyFile",
  },
  async run({ notes, bot: named }, call) {
    const { activeTeam: team, caller } = call;
    const bot = named ?? ownRole(call);
    const action = `Replace the notes of your bot ${bot}, which the team reads${indented(notes)}`;
    if (bot !== caller.session?.bot) call.needsOwner(action);
    screen(call, [notes], () => action);
    countAction(call, "rewrite", "notes", bot);
    return {
      status: await team.board.write({ type: "notes", bot, text: notes }, onBehalfOf(call)),
      bot: `${team.me.handle}/${bot}`,
    };
  },
  text: ({ bot }) => `The notes of ${bot} go to whoever takes its kind of work.`,
});

export const botNoteOperations = [showNotes, writeNotes];
