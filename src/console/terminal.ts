import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../core/text.ts";
import { type GuardedAction, passkeyNeeded } from "../daemon/owner/passkey.ts";
import type { Call } from "../operations/call.ts";
import type { Lookup } from "./api.ts";
import { ConsoleServer } from "./server.ts";

type Owner = Pick<Call, "daemon" | "client" | "request">;

function serverOf({ daemon }: Owner, lookup: Lookup): ConsoleServer {
  daemon.console ??= new ConsoleServer(daemon, lookup);
  return daemon.console;
}

async function isAtTerminal({ client }: Owner): Promise<boolean> {
  return (await client.ask("terminal", {})).interactive;
}

/** Other users can read a browser's arguments, so it gets the link through a file that only this user can. */
async function browse({ daemon, client }: Owner, url: string, note?: string): Promise<void> {
  const path = join(daemon.home, "console.html");
  writeFileSync(path, `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">`, { mode: 0o600 });
  await client.ask("browse", { path, note });
}

/** The page starts in the folder's team, unless the link names another. */
export async function openConsole(owner: Call, lookup: Lookup): Promise<string> {
  const { team, daemon, request } = owner;
  const elsewhere = team === daemon.teams.at(request.cwd) ? "" : `&team=${team.id}`;
  const url = serverOf(owner, lookup).link(request) + elsewhere;
  if (await isAtTerminal(owner)) await browse(owner, url);
  return url;
}

/** A terminal cannot reach a passkey, so it opens the page and waits. */
export async function confirmFromTerminal(owner: Owner, guarded: GuardedAction, lookup: Lookup): Promise<void> {
  if (!(await isAtTerminal(owner))) throw passkeyNeeded(guarded.action);
  const server = serverOf(owner, lookup);
  const url = server.link(owner.request);
  await browse(owner, url, `${printable(guarded.action)}\nConfirm this with your passkey at ${url}`);
  await server.ceremonies.confirmed(guarded, () => owner.client.requirePresent());
}
