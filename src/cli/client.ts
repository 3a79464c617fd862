import type { Outcome } from "../core/outcome.ts";
import { type Connection, connect } from "../ipc/connection.ts";
import { type Lasting, newRequestId, type Question, type Request } from "../ipc/protocol.ts";
import { brigadeHome, socketPath } from "../platform/paths.ts";
import { readBytes, readStdin } from "./stdio.ts";

/** After this long without an answer, the daemon is asked whether it is alive. */
const CHECK_EVERY_MS = 3000;

export interface AskOptions {
  show(output: Omit<Outcome, "exit">): Promise<void>;
  /** Stdin is read while the daemon parses the request, so that it is ready when the daemon asks for it. */
  readAhead?: boolean;
  onLasting?(): void;
  /** Answers the daemon in place of this process's own stdin, terminal and files. */
  answer?(question: Question, connection: Connection): unknown;
}

/** How a connection ended without an answer. */
export interface Interruption {
  cause: "no_daemon" | "denied" | "frozen" | "lost" | "stop" | "upgrade";
  lasting?: Lasting;
}

export function newRequest(command: Request["command"]): Request {
  const env: Request["env"] = {};
  for (const name of BRIGADE_VARIABLES) {
    const value = process.env[name];
    if (value !== undefined) env[name] = value;
  }
  return { id: newRequestId(), attempt: 0, build: BRIGADE_BUILD, cwd: process.cwd(), pid: process.pid, env, command };
}

/** Has the daemon carry out a request, and starts one if need be. Gives the exit code. */
export async function ask(request: Request, options: AskOptions): Promise<number> {
  const result = await attempt(request, options);
  if (typeof result === "number") return result;
  return (await import("./recover.ts")).recover(request, result, () => attempt(request, options));
}

/** One connection to the daemon that runs now, if any does. */
export async function attempt(request: Request, options: AskOptions): Promise<number | Interruption> {
  let connection: Connection;
  try {
    connection = await connect(socketPath(brigadeHome(request.env)));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { cause: code === "EPERM" || code === "EACCES" ? "denied" : "no_daemon" };
  }
  connection.send(request);
  // A failure shows when the daemon asks.
  if (options.readAhead) readStdin().catch(() => undefined);

  let cause: Interruption["cause"] = "lost";
  let lasting: Lasting | undefined;
  const watch = setInterval(async () => {
    if (await (await import("./pulse.ts")).daemonAnswers(request)) return;
    cause = "frozen";
    connection.close();
  }, CHECK_EVERY_MS);
  try {
    for (let message = await connection.next(); message; message = await connection.next()) {
      if ("done" in message) {
        await options.show(message.done);
        if (message.confirm) connection.send({ printed: true });
        if (message.linger) while (await connection.next());
        return message.done.exit;
      }
      if ("leaving" in message) return { cause: message.leaving, lasting };
      if ("print" in message) await options.show({ stdout: message.print });
      else if ("explain" in message) await options.show({ stderr: message.explain });
      else if ("progress" in message) (await import("./progress.ts")).showProgress(message.progress);
      else if ("ask" in message) await answer(connection, message.ask, options);
      else {
        lasting = message;
        if (!lasting.until) clearInterval(watch);
        options.onLasting?.();
        if (lasting.lasting === "command") (await import("./lasting.ts")).endWithOutput();
      }
    }
    return { cause, lasting };
  } finally {
    clearInterval(watch);
    connection.close();
  }
}

async function answer(connection: Connection, question: Question, options: AskOptions): Promise<void> {
  try {
    connection.send({ answer: await (options.answer ?? answerTo)(question, connection) });
  } catch (error) {
    connection.send({ failed: (await import("./questions.ts")).whyUnanswered(question, error) });
  }
}

async function answerTo(question: Question, connection: Connection): Promise<unknown> {
  if (question.kind === "open") return (await import("./file-reader.ts")).commandsReader.open(question.path);
  if (question.kind === "chunk")
    return (await import("./file-reader.ts")).commandsReader.sendChunk(question, connection);
  if (question.kind === "forgeTokens") return (await import("./forge-tokens.ts")).storedTokens(question.url);
  if (question.kind !== "read") return (await import("./questions.ts")).answerInPerson(question);
  const { path, limit } = question;
  return path === undefined ? readStdin(limit) : readBytes(Bun.file(path), limit);
}
