import { z } from "zod";
import { sha256 } from "../crypto/hash.ts";
import { BrigadeError } from "./errors.ts";
import { backendUrl, forgeAccount, repoHome } from "./event.ts";
import { parseJson } from "./json.ts";
import { handle, teamId } from "./names.ts";

const PREFIX = "brigade-invite-";
const CHECK_LENGTH = 8;
/** The accounts tell the joiner whose token to use and whose invitation to accept, before it can read the log. */
const repoInvite = repoHome.extend({ invited: forgeAccount, inviter: forgeAccount });
const dialable = backendUrl.refine(isDialable);
const fields = z.tuple([z.literal(1), dialable, teamId, handle, z.string().max(200), repoInvite.optional()]);

export type RepoInvite = z.infer<typeof repoInvite>;

export interface Invitation {
  url: string;
  team: string;
  handle: string;
  secret: string;
  repo?: RepoInvite;
}

export function formatInvite({ url, team, handle, secret, repo }: Invitation): string {
  const encoded = Buffer.from(JSON.stringify([1, url, team, handle, secret, ...(repo ? [repo] : [])])).toString(
    "base64url",
  );
  return `${PREFIX}${encoded}${sha256(encoded).slice(0, CHECK_LENGTH)}`;
}

/** Finds an invite as people paste it: among other words, in quotes, or wrapped over lines by a mail program. */
export function parseInvite(text: string): Invitation {
  const pasted = new RegExp(`${PREFIX}([\\w-]{1,2000})`).exec(text.replace(/[\s>\p{Cf}]+/gu, ""))?.[1] ?? "";
  // With the white space gone, only the checksum tells where the invite ends.
  for (let end = pasted.length - CHECK_LENGTH; end > 0; end--) {
    const encoded = pasted.slice(0, end);
    if (!pasted.startsWith(sha256(encoded).slice(0, CHECK_LENGTH), end)) continue;
    const found = parseJson(fields, Buffer.from(encoded, "base64url").toString());
    if (found) return { url: found[1], team: found[2], handle: found[3], secret: found[4], repo: found[5] };
    throw new BrigadeError(
      "protocol_mismatch",
      "This invite comes from a newer Brigade, or was altered.",
      "Upgrade Brigade here, or ask for a new one.",
    );
  }
  const cause = pasted ? "This invite is cut short or mistyped." : "That is not an invite.";
  throw new BrigadeError("invalid_input", cause, `Paste the whole of it. It starts with "${PREFIX}".`);
}

/** The log takes any address of the right shape, and a WebSocket takes fewer. */
export function isDialable(url: string): boolean {
  return URL.canParse(url) && !url.includes("#");
}
