import { resolve } from "node:path";
import { BrigadeError, errorBody } from "../core/errors.ts";
import { failure, type Outcome } from "../core/outcome.ts";
import { HELPER_RUN } from "../daemon/bots/commands.ts";
import type { Client } from "../daemon/client.ts";
import type { Daemon } from "../daemon/daemon.ts";
import type { GuardedAction } from "../daemon/owner/passkey.ts";
import { real } from "../daemon/team/bindings.ts";
import type { Request } from "../ipc/protocol.ts";
import { Call } from "./call.ts";
import { type Caller, identify } from "./caller.ts";
import type { Invocation } from "./command-line.ts";
import { operationCalled } from "./list.ts";
import { runOperation, type StdinField } from "./operation.ts";
import { success } from "./render.ts";
import { invocationOf, isWellFormed } from "./request.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const MALFORMED = new BrigadeError("usage", "The request is malformed.", "Use the `brigade` command.");

/** Carries out one request, and answers it. Every error becomes an answer here. */
export async function dispatch(open: () => Daemon | Promise<Daemon>, request: Request, client: Client): Promise<void> {
  if (!isWellFormed(request)) return client.finish(failure(MALFORMED.body, true));
  const isHook = "argv" in request.command && request.command.argv[0] === "hook";
  let json = true;
  let daemon: Daemon | undefined;
  try {
    const invocation = invocationOf(request);
    if ("outcome" in invocation) return client.finish(isHook ? { exit: 0 } : invocation.outcome);
    json = invocation.json;
    daemon = await open();
    client.finish(await perform(daemon, invocation, request, client));
  } catch (error) {
    const body = errorBody(error);
    if (body.code === "internal" || isHook)
      daemon?.host.report(error instanceof Error ? String(error.stack) : body.message);
    // A refusal may have raised a card or stopped a loop, and says so only once that is stored.
    const stored = await daemon?.db.synced().catch(errorBody);
    client.finish(isHook ? { exit: 0 } : failure(stored ?? body, json));
  }
}

async function perform(daemon: Daemon, invocation: Invocation, request: Request, client: Client): Promise<Outcome> {
  const { operation, json, team, file } = invocation;
  const { stdin, access, name } = operation;
  if (request.attempt > 0 && access !== "routine") {
    const message = `The daemon stopped during \`brigade ${name}\`, so whether that took effect is unknown.`;
    throw new BrigadeError("unavailable", message, "Look before you run it again.");
  }
  // A hook says for itself which session it belongs to.
  const caller: Caller = name === "hook" ? { isOwner: false } : await identify(daemon, request, client);
  if (access === "in-person" && !caller.isOwner) {
    const hint = "They run it in a terminal of their own. Do not try to do it for them.";
    throw new BrigadeError("unauthorized", `Only the owner can run \`brigade ${name}\`.`, hint);
  }
  if (caller.session?.harness === HELPER_RUN) {
    throw new BrigadeError(
      "unauthorized",
      "A helper bot contacts nobody.",
      "Work from your brief, and print the result.",
    );
  }
  if (stdin && "argv" in request.command && !stdin.unless?.some((field) => invocation.input[field] !== undefined)) {
    const text = await readField(stdin, file === "-" ? undefined : file, client, caller.isOwner || !!stdin.unless);
    if (text || !stdin.unless) invocation.input[stdin.field] = text;
    // A pipe, such as a shell's `<(…)`, is the output of a command that the harness has seen.
    const isFile = file !== undefined && file !== "-" && !/^\/dev\/(stdin|fd\/\d+)$/.test(file);
    if (isFile) invocation.input.sourceFile = real(resolve(request.cwd, file));
  }
  const confirm = async (action: GuardedAction): Promise<void> =>
    (await import("../console/terminal.ts")).confirmFromTerminal({ daemon, client, request }, action, operationCalled);
  const call = new Call({
    confirm,
    daemon,
    client,
    request,
    caller,
    operation: name,
    input: invocation.input,
    teamName: team,
  });
  const result = await runOperation(operation, invocation.input, call);
  if (!operation.final) await (operation.lazy ? daemon.db.caughtUp() : daemon.db.synced());
  return success(operation, result, json);
}

async function readField(
  stdin: StdinField,
  path: string | undefined,
  client: Client,
  mayBeAtTerminal: boolean,
): Promise<string> {
  const { limit, prompt, what } = stdin;
  if (prompt && (await client.ask("terminal", {})).interactive) return client.ask("secret", { prompt });
  if (stdin.optional && mayBeAtTerminal && path === undefined && (await client.ask("terminal", {})).interactive)
    return "";
  const bytes = Buffer.from(await client.ask("read", { path, limit }), "base64");
  if (bytes.length > limit) throw new BrigadeError("invalid_input", stdin.tooLarge, "Nothing was stored.");
  try {
    return utf8.decode(bytes);
  } catch {
    throw new BrigadeError("invalid_input", `${what} is not UTF-8 text.`, "Save it as UTF-8. Nothing was stored.");
  }
}
