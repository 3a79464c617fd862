import { BrigadeError } from "../../core/errors.ts";
import { MINUTE } from "../../core/time.ts";

const GONE = new BrigadeError("unavailable", "The daemon has stopped.", "Run `brigade console` for a new link.");
const watchers = new Set<() => void>();

/** Session storage belongs to this port and this tab alone. */
function token(): string {
  return sessionStorage.getItem("token") ?? "none";
}

export async function post<Result>(path: string, body: object = {}, secret = token()): Promise<Result> {
  const request = { method: "POST", headers: { authorization: `Bearer ${secret}` }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => Promise.reject(GONE));
  const { result, error } = await response.json();
  if (error) throw BrigadeError.from(error);
  return result;
}

/** Resolves once changes are pushed, so that nothing that is read afterwards can go stale unseen. */
export async function connect(onLost: (error: BrigadeError) => void): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const code = link.get("login");
  if (code) {
    sessionStorage.setItem("team", link.get("team") ?? "");
    history.replaceState(null, "", "/");
    sessionStorage.setItem("token", await post<string>("/login", {}, code));
  }
  const socket = new WebSocket(`ws://${location.host}/changes`, token());
  socket.onmessage = announceChange;
  const isOpen = await new Promise((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onclose = () => resolve(false);
  });
  if (!isOpen) throw new BrigadeError("unauthenticated", "This page is not logged in.", GONE.body.hint);
  socket.onclose = () => onLost(GONE);
  // Time alone ends readings and invites, and nothing is pushed for that.
  setInterval(announceChange, MINUTE);
}

export function announceChange(): void {
  for (const watcher of watchers) watcher();
}

export function watch(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}
