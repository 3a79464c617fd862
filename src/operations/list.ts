import { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import { answerOperations } from "./approve.ts";
import { boardOperations } from "./board.ts";
import { botNoteOperations } from "./bot-notes.ts";
import { botOperations } from "./bots.ts";
import { bundleOperations } from "./bundles.ts";
import { listCards } from "./cards.ts";
import { completion } from "./completion.ts";
import { consoleOperations } from "./console.ts";
import { doctorOperations } from "./doctor.ts";
import { fileOperations } from "./files.ts";
import { gatewayOperations } from "./gateway.ts";
import { guardOperations } from "./guards.ts";
import { heldMailOperations } from "./held-mail.ts";
import { hook } from "./hook.ts";
import { inboxOperations } from "./inbox.ts";
import { limitOperations } from "./limits.ts";
import { log } from "./log.ts";
import { mcpOperations } from "./mcp.ts";
import { memberOperations } from "./members.ts";
import { messageOperations } from "./messages.ts";
import { noticeOperations } from "./notices.ts";
import type { Operation } from "./operation.ts";
import { passkeyOperations } from "./passkey.ts";
import { pauseOperations } from "./pauses.ts";
import { planOperations } from "./plans.ts";
import { projectEmailOperations } from "./project-email.ts";
import { relay } from "./relay.ts";
import { reserve } from "./reserve.ts";
import { rosterOperations } from "./roster.ts";
import { send } from "./send.ts";
import { sessionOperations } from "./sessions.ts";
import { setupOperations } from "./setup.ts";
import { statusOperations } from "./status.ts";
import { requesterOperations } from "./task-add.ts";
import { workerOperations } from "./task-work.ts";
import { teamOperations } from "./teams.ts";
import { updateOperations } from "./update.ts";
import { usageOperations } from "./usage.ts";
import { wake } from "./wake.ts";

/** Under the headings, and in the order, in which help lists them. */
export const TOPICS: Record<string, readonly Operation[]> = {
  Mail: [send, ...inboxOperations, ...messageOperations, ...heldMailOperations, log, ...fileOperations],
  Sessions: [...rosterOperations, ...sessionOperations],
  "Shared work": [
    ...boardOperations,
    ...workerOperations,
    ...requesterOperations,
    wake,
    reserve,
    ...planOperations,
    ...botOperations,
    ...botNoteOperations,
    ...bundleOperations,
    ...usageOperations,
    ...limitOperations,
    ...pauseOperations,
  ],
  Teams: [
    ...teamOperations,
    ...memberOperations,
    ...gatewayOperations,
    ...projectEmailOperations(operationCalled),
    relay,
  ],
  "For the owner": [
    listCards,
    ...answerOperations(operationCalled),
    ...noticeOperations,
    ...consoleOperations(operationCalled),
    ...passkeyOperations,
    ...guardOperations,
  ],
  "This machine": [
    ...statusOperations,
    ...setupOperations(everydayCommands),
    ...doctorOperations(everydayCommands),
    completion,
    ...updateOperations,
    ...mcpOperations,
    hook,
  ],
};

export const operations: readonly Operation[] = Object.values(TOPICS).flat();

/** What help says of the first word of a two-word operation. */
export const GROUPS: Record<string, string> = {
  inbox: "Read and wait for your mail",
  message: "Show, withdraw or release a message",
  file: "Send, get and list files",
  session: "Start, change or end a session",
  task: "Add, claim and finish tasks",
  plan: "Approve a budget of tasks once",
  bot: "Look after named roles, their commands and their sharing",
  limits: "Cap what shared work may use",
  notices: "Clear what the owner has been told",
  passkey: "Show or remove the passkey that guards approvals",
  team: "Create, join and look after teams",
  gateway: "Reach people outside the team, and let them reach it",
  "project-email": "Send and read mail notices, for a team on a repository",
  policy: "Choose which mail is accepted, held or refused",
  loop: "Let a stopped conversation go on",
  config: "Show and change this machine's settings",
  sync: "Show the state of the link",
  update: "Look for a newer Brigade",
  daemon: "Show or stop the background process",
};

const byName = new Map(operations.map((operation) => [operation.name, operation]));

export function operationCalled(name: string): Operation {
  const operation = byName.get(name);
  if (operation) return operation;
  throw new BrigadeError("usage", `There is no operation ${quoted(name)}.`, "See: brigade --help");
}

/** Anyone may run these, but they serve, stop or install Brigade, so a harness should still ask first. */
const NOT_EVERYDAY = new Set(["relay", "mcp", "daemon stop", "setup", "completion"]);

/** What `setup` lets an agent run without its harness asking. */
export function everydayCommands(): string[] {
  return operations
    .filter(({ name, access, hidden }) => access === "routine" && !hidden && !NOT_EVERYDAY.has(name))
    .map(({ name }) => name);
}
