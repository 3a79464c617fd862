import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { quoted } from "../core/quote.ts";
import { Client } from "../daemon/client.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { newRequestId, type Question, type Questions } from "../ipc/protocol.ts";
import { Call, type Circumstances } from "../operations/call.ts";
import { type Operation, runOperation } from "../operations/operation.ts";
import type { Login } from "./logins.ts";

export type Lookup = (name: string) => Operation;

/** What the page uses. A login is good for nothing else. */
const OFFERED = [
  ...(["cards", "approve", "decline", "notices clear", "bot diff"] as const),
  ...(["team list", "team members", "team invite", "team revoke", "sessions", "bot list"] as const),
  ...(["log", "message show", "send"] as const),
  ...(["board", "reserve", "task show", "task add", "task drop", "task reopen"] as const),
  ...(["usage", "usage history", "sync status", "daemon doctor", "passkey status", "passkey remove"] as const),
];
export type Offered = (typeof OFFERED)[number];

export const pageCall = z.object({
  operation: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  team: z.string().optional(),
});

type AskSecret = (prompt: string) => Promise<string>;

/** A page can ask its owner for a token. It has no stdin or files, and nothing to print to. */
class PageClient extends Client {
  constructor(private readonly askSecret: AskSecret) {
    super({ write: (bytes) => Buffer.byteLength(bytes), end() {} }, async () => {});
  }

  override async ask<Kind extends keyof Questions>(
    kind: Kind,
    details: Questions[Kind]["ask"],
  ): Promise<Questions[Kind]["answer"]> {
    const question = { kind, ...details } as Question;
    if (question.kind === "secret") return this.askSecret(question.prompt);
    if (question.kind === "terminal") return { attached: true, interactive: true };
    // `gh` and git's helpers need the environment of the owner's shell.
    if (question.kind === "forgeTokens") return [];
    throw new BrigadeError("usage", "This needs a terminal.", "Do it there. For a card, run: brigade approve");
  }
}

interface Page {
  daemon: Daemon;
  lookup: Lookup;
  login: Login;
  confirm: Circumstances["confirm"];
  askSecret: AskSecret;
}

/** Runs an operation as the owner, by the same way in as the command line. */
export async function runForPage(
  page: Page,
  { operation: name, input, team }: z.output<typeof pageCall>,
): Promise<unknown> {
  const { daemon, lookup, login, confirm, askSecret } = page;
  if (!OFFERED.includes(name as Offered))
    throw new BrigadeError("usage", `The console does not offer ${quoted(name)}.`, "See: brigade --help");
  const operation = lookup(name);
  const call = new Call({
    daemon,
    client: new PageClient(askSecret),
    request: { ...login, id: newRequestId(), attempt: 0 },
    caller: { isOwner: true },
    operation: name,
    input,
    teamName: team,
    confirm,
  });
  try {
    return await runOperation(operation, input, call);
  } finally {
    await (operation.lazy ? daemon.db.caughtUp() : daemon.db.synced());
  }
}
