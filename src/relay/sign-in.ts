import type { Membership } from "../core/membership.ts";
import type { Refusal } from "../core/refusals.ts";
import { isSigned } from "../crypto/sign.ts";
import type { FrameOf } from "./protocol.ts";

/** The device or invite that a `hello` proves to be, or why it may not read the team. */
export function signIn(
  membership: Membership | undefined,
  { team, proofs }: FrameOf<"hello">,
  nonce: string,
): { device: string } | { refusal: Refusal } {
  if (!membership) return { refusal: "unknown_team" };
  const proof = proofs.find(({ device, signature }) => {
    const known = membership.devices[device] ?? membership.invites[device];
    return known && isSigned(known.keys.sign, "link", team, nonce, signature);
  });
  if (!proof) return { refusal: "not_member" };
  const refusal = inviteRefusal(membership, proof.device);
  return refusal ? { refusal } : { device: proof.device };
}

/** An invite can open the team's history, so one that has ended must not get to read the log. */
function inviteRefusal({ invites }: Membership, device: string): Refusal | undefined {
  const invite = invites[device];
  if (!invite) return undefined;
  if (invite.status === "used") return "invite_used";
  if (invite.status === "expired" || Date.now() > invite.expires) return "invite_expired";
  return invite.status === "open" ? undefined : "invite_ended";
}
