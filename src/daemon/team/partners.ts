import { resolveAddress } from "../../core/address.ts";
import { objectionError } from "../../core/board/objections.ts";
import { type BoardRecord, boardRecord } from "../../core/board/records.ts";
import { decide, isRejected } from "../../core/board/rules.ts";
import { BrigadeError } from "../../core/errors.ts";
import { type BodyOf, type Event, parseEvent } from "../../core/event.ts";
import { parseJson } from "../../core/json.ts";
import { type Letter, letter, type Target } from "../../core/mail.ts";
import { firstDeviceOf, type Member, pair } from "../../core/membership.ts";
import type { HandMember, HandMessage, Problem } from "../../core/repo/hand-written.ts";
import { transcribe } from "../../core/repo/transcribe.ts";
import { randomId } from "../../crypto/identity.ts";
import type { Pull } from "../../transport/repo/forge.ts";
import { heedVersion } from "../board/versions.ts";
import { receiveTranscribed } from "../mail/letters.ts";
import type { Team } from "./team.ts";
import { sign } from "./writer.ts";

/** Signs what a member without keys wrote. It is the only place where hand-written text becomes an event. */
export async function signTranscript(
  team: Team,
  { number, createdAt: at }: Pull,
  author: Member,
  written: HandMessage | Problem | undefined,
): Promise<Event> {
  await team.board.ready();
  const { id, membership, board } = team;
  const setting = {
    team: id,
    membership,
    board: board.store,
    author,
    number,
    at,
    targetOf: (address: string) => targetOf(team, address),
  };
  const meaning = written && "header" in written ? transcribe(written, setting) : written;
  const verdict = verdictOn(team, author, meaning ?? undefined);
  const event = parseEvent(
    sign(team, randomId("e"), { kind: "transcript", number, member: author.principal, ...verdict }),
  );
  if (!event) throw new Error(`The transcript of #${number} is not an event.`);
  return event;
}

function verdictOn(
  team: Team,
  { principal: member }: Member,
  meaning: BoardRecord | Letter | Problem | undefined,
): Pick<BodyOf<"transcript">, "clear" | "problem"> {
  if (!meaning || "problem" in meaning) return { clear: "", problem: meaning?.problem ?? null };
  const clear = JSON.stringify(meaning);
  if (!parseJson(meaning.type === "message" ? letter : boardRecord, clear))
    return { clear: "", problem: "The text has characters that a message cannot hold." };
  if (meaning.type === "message") return { clear, problem: null };
  const author = { member, device: firstDeviceOf(member), position: team.log.head.position + 1 };
  const decision = decide(team.board.store, author, meaning);
  return {
    clear,
    problem: isRejected(decision) ? objectionError(decision, (other) => team.handleOf(other)).message : null,
  };
}

function targetOf(team: Team, address: string): Target | undefined {
  try {
    return resolveAddress(team.roster, address, { session: "" }).target;
  } catch (error) {
    if (error instanceof BrigadeError) return undefined;
    throw error;
  }
}

/** For a transcript that has just entered the log. Only one ever does, so its author sends the one ERROR. */
export function heedTranscript(
  team: Team,
  author: string,
  { number, member, clear, problem }: BodyOf<"transcript">,
): void {
  if (problem && author === team.device)
    team.outbox.mail(pair(team.me.principal, member), { type: "error", number, problem });
  const written = parseJson(letter, clear);
  if (written && !team.logOnly) receiveTranscribed(team, firstDeviceOf(member), written);
}

/** The member file stands in for the slot that such a member cannot sign. */
export function takePartnerFile(team: Team, { principal, handle }: Member, file: HandMember | Problem): void {
  if (team.logOnly) return;
  if ("problem" in file) {
    team.daemon.notices.raise(team.id, "team", `The member file of ${handle} cannot be read. ${file.problem}`);
    return;
  }
  team.roster.applySlot(firstDeviceOf(principal), Date.now(), {
    machine: "by hand",
    work: { ...file.work, email: file.email },
    sessions: [],
    receipts: [],
  });
  heedVersion(team, principal, file.work.protocol);
  team.board.calls.reviewSoon();
}
