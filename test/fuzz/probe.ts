/** Talks to a test's own daemon below its executable, and checks that it has come to no harm. */
import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../src/core/text.ts";
import { connect } from "../../src/ipc/connection.ts";
import { newRequestId, type Question } from "../../src/ipc/protocol.ts";
import { socketPath } from "../../src/platform/paths.ts";
import type { Actor, Machine } from "../kit/machine.ts";

export function requestOf({ cwd, env }: Actor, command: unknown) {
  return { id: newRequestId(), attempt: 0, cwd, pid: process.pid, env, command };
}

export function usualAnswer({ kind }: Question) {
  return { answer: kind === "terminal" ? { attached: false, interactive: false } : btoa("Some text.") };
}

/** Sends one line, and gives the outcome. Undefined if the request lasts, or the daemon hung up. */
export async function exchange(machine: Machine, line: string, answer = (ask) => JSON.stringify(usualAnswer(ask))) {
  const connection = await connect(socketPath(machine.state));
  try {
    connection.sendBytes(Buffer.from(`${line}\n`));
    for (let message = await connection.next(); message && !("lasting" in message); message = await connection.next()) {
      if ("ask" in message) connection.sendBytes(Buffer.from(`${answer(message.ask)}\n`));
      if (!("done" in message)) continue;
      connection.send({ printed: true });
      return message.done;
    }
    return undefined;
  } finally {
    connection.close();
  }
}

/** A command as a person would run it, which may be refused but must not fail or steer their terminal. */
export async function expectSound(actor: Actor, argv: string[]) {
  const { exit, stdout = "", stderr = "" } = await exchange(actor.machine, JSON.stringify(requestOf(actor, { argv })));
  expect(exit, `brigade ${argv.join(" ")}: ${stderr}`).not.toBe(1);
  if (!stdout.startsWith("{")) expect(stdout + stderr).toBe(printable(stdout + stderr));
  return stdout;
}

/** The daemon logs what fails where no caller sees it. */
export function faultsOf({ state }: Machine) {
  const log = join(state, "daemon.log");
  return existsSync(log) ? readFileSync(log, "utf8") : "";
}
