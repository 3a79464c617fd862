import { BrigadeError, type ErrorCode } from "./errors.ts";
import { MAX_DEVICES, REJECTIONS } from "./judge.ts";

/** Why a backend does not take a link or an event. Only these words cross the wire, never the backend's own text. */
export const REFUSALS = [
  ...REJECTIONS,
  "invite_used",
  "invite_expired",
  "unknown_team",
  "bad_token",
  "moved",
  "rate",
  "storage",
  "file_storage",
  "bad_chunk",
  "disk",
  "protocol",
] as const;
export type Refusal = (typeof REFUSALS)[number];

const UPGRADE = "Upgrade Brigade on this machine, and on the team's relay if it has one.";
const NEW_INVITE = "Ask a keeper for a new one: brigade team invite HANDLE";
const STATUS = "See: brigade sync status";
const MEMBERS = "See: brigade team members";

const EXPLANATIONS: Record<Refusal, [code: ErrorCode, message: string, hint: string]> = {
  malformed: ["protocol_mismatch", "An event could not be read.", UPGRADE],
  forged: ["unauthenticated", "An event's signature is not accepted.", STATUS],
  ahead: ["unavailable", "The relay has less of the team's log than this machine.", STATUS],
  forked: [
    "conflict",
    "The relay's log of this team is not the one that this machine or a teammate read.",
    "Have a keeper move the team to a relay that you trust, then run: brigade team move URL --adopt",
  ],
  stale: ["unavailable", "The team kept changing while this was written.", "Try again."],
  newer_fold: [
    "protocol_mismatch",
    "This team now uses rules that are newer than this Brigade, or its relay's.",
    UPGRADE,
  ],
  not_member: [
    "unauthorized",
    "This device is not in the team.",
    "Ask a keeper for an invite, then: brigade team join",
  ],
  not_allowed: ["unauthorized", "Only a keeper of the team may do this.", MEMBERS],
  unknown_target: ["not_found", "That member or device is not in the team.", MEMBERS],
  handle_taken: [
    "conflict",
    "That handle is taken.",
    "Choose another, or add your own machine with: brigade team link",
  ],
  account_taken: ["conflict", "A member without keys needs a forge account that no other member uses.", MEMBERS],
  last_keeper: ["conflict", "The team would have no keeper.", "Name another first: brigade team keeper HANDLE"],
  team_full: ["conflict", `A team holds at most ${MAX_DEVICES} devices and open invites.`, "Revoke some first."],
  invite_ended: ["unauthorized", "This invite is no longer open.", NEW_INVITE],
  invite_used: ["unauthorized", "This invite has already been used.", NEW_INVITE],
  invite_expired: ["unauthorized", "This invite has expired.", NEW_INVITE],
  unknown_team: [
    "not_found",
    "The relay does not have this team.",
    "Check its address. If it lost its data, a keeper runs: brigade team move URL",
  ],
  bad_token: [
    "unauthenticated",
    "The relay does not accept this token.",
    "Set BRIGADE_RELAY_TOKEN to the relay's own. `brigade relay` says where it is when it starts.",
  ],
  moved: ["unavailable", "The team is moving to another relay.", "Try again shortly."],
  rate: ["rate_limited", "The team writes faster than its relay allows.", "Try again shortly."],
  storage: [
    "unavailable",
    "The team has filled its space on the relay.",
    "Bring offline devices online or revoke them, or raise the relay's --team-storage.",
  ],
  file_storage: [
    "unavailable",
    "The team's space for files on its relay is too small for this.",
    "An owner frees some with `brigade file drop ID`, or the relay's operator raises --team-storage.",
  ],
  bad_chunk: ["unavailable", "A chunk of the file was damaged on its way to the relay.", "Try again."],
  disk: [
    "unavailable",
    "The relay cannot write to its disk or database.",
    "Tell its operator. Mail waits in the outbox.",
  ],
  protocol: ["protocol_mismatch", "The relay speaks another version of the protocol.", UPGRADE],
};

export function refusalError(refusal: Refusal): BrigadeError {
  return new BrigadeError(...EXPLANATIONS[refusal]);
}
