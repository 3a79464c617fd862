import { MINUTE } from "../../core/time.ts";
import type { RepoAccess } from "./forge.ts";
import { gitAuthorization, gitError } from "./git.ts";

const ANSWER_WITHIN = 5 * MINUTE;
const FLUSH = "0000";

export interface RefUpdate {
  /** Full names, such as `refs/heads/main`. */
  refs: string[];
  /** The forge changes a ref only if it is still at this commit. Undefined for refs that are new. */
  from?: string;
  to: string;
}

/**
 * The second request of a push in git's HTTP protocol. `git push` would begin by reading the list of all refs, which
 * grows by three with each message, only to learn `from`.
 */
export async function sendPack({ url, token }: RepoAccess, update: RefUpdate, pack: Uint8Array): Promise<void> {
  const response = await fetch(`${url}.git/git-receive-pack`, {
    method: "POST",
    body: Buffer.concat([Buffer.from(commandsFor(update)), pack]),
    // A redirect could lead the token to another host.
    redirect: "manual",
    signal: AbortSignal.timeout(ANSWER_WITHIN),
    headers: {
      authorization: gitAuthorization(token),
      accept: "application/x-git-receive-pack-result",
      "content-type": "application/x-git-receive-pack-request",
      "user-agent": "git/brigade",
    },
  }).catch(() => undefined);
  const report = (await response?.text().catch(() => undefined)) ?? "";
  if (!response?.ok) throw gitError("push", `error: ${response?.status}`);
  if (update.refs.every((ref) => report.includes(`ok ${ref}`))) return;
  throw gitError("push", report);
}

function commandsFor({ refs, to, from = "0".repeat(to.length) }: RefUpdate): string {
  const commands = refs.map((ref, index) => `${from} ${to} ${ref}${index === 0 ? "\0 report-status" : ""}`);
  return commands.map(packet).join("") + FLUSH;
}

/** A line behind its length, which counts its own four digits. */
function packet(line: string): string {
  return (Buffer.byteLength(line) + 4).toString(16).padStart(4, "0") + line;
}
