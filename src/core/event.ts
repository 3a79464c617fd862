import { z } from "zod";
import { sha256 } from "../crypto/hash.ts";
import { isSigned, type Signer } from "../crypto/sign.ts";
import { parseJson } from "./json.ts";
import { deviceId, eventId, handle, instant, keyId, principalRef, relayId, teamName } from "./names.ts";

const EVENT_FORMAT = 1;
/** The newest set of fold rules that this build knows. */
export const FOLD_VERSION = 1;
/** Which branches and files a team keeps in its repository, and in what form. */
export const REPO_LAYOUT = 1;
export const MAX_EVENT_BYTES = 1024 * 1024;
export const MAX_PARCEL_PIECES = 64;
export const SIGNATURE_LENGTH = 86;

const count = z.int().min(0);
const base64url = z.string().regex(/^[\w-]*$/);
const publicKeys = z.object({ sign: base64url.length(43), wrap: base64url.length(43) });
const audience = z.string().regex(/^(team|p_[0-9a-z]{16}\+p_[0-9a-z]{16})$/);
/** Not checked against the alphabet: it can be large, and only opening it tells whether it is sound. */
const sealed = z.object({ key: keyId, sealed: z.string() });
/** On a repository content is in clear, since people read it in the forge. */
const content = z.union([sealed, z.object({ clear: z.string() })]);

/** A relay inside a daemon has no address. */
export const EMBEDDED = "embedded";
export const backendUrl = z.union([z.literal(EMBEDDED), z.string().regex(/^https?:\/\/[!-~]{1,500}$/)]);
/** `after` is the last number that the repository had given out before the team began. */
export const repoHome = z.object({ kind: z.enum(["github", "gitea"]), layout: z.literal(REPO_LAYOUT), after: count });
/** An account on the forge. The number is what counts: a login can be changed, and then taken by someone else. */
export const forgeLogin = z.string().regex(/^\w[\w.-]{0,99}$/, "A login is letters, digits, dots and dashes.");
export const forgeAccount = z.object({ id: z.int().min(1), login: forgeLogin });
const account = forgeAccount.optional();
/** `relay` names the backend, also when that is a repository. */
const home = z.object({ url: backendUrl, relay: relayId, repo: repoHome.optional() });

export const runningHash = z.string().regex(/^([0-9a-f]{64})?$/);
/** A place in the team-wide log: how many events lie before it, and their running hash. */
const head = z.object({ position: count, hash: runningHash });

const body = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("create"), name: teamName, fold: count, handle, keys: publicKeys, home, account }),
  z.object({ kind: z.literal("invite"), handle, link: z.boolean(), keys: publicKeys, expires: instant, account }),
  z.object({ kind: z.literal("admit"), handle, account: forgeAccount }),
  z.object({ kind: z.literal("join"), keys: publicKeys }),
  z.object({ kind: z.literal("cancel"), invite: deviceId }),
  z.object({ kind: z.literal("revoke"), member: principalRef, device: deviceId.optional() }),
  z.object({ kind: z.literal("keeper"), member: principalRef, keeper: z.boolean() }),
  z.object({ kind: z.literal("move"), home }),
  z.object({ kind: z.literal("upgrade"), fold: count }),
  z.object({
    kind: z.literal("key"),
    audience,
    key: keyId,
    replaces: keyId.nullable(),
    wraps: z.record(deviceId, base64url.max(200)),
    previous: base64url.max(200).optional(),
  }),
  z.object({ kind: z.literal("record"), content }),
  z.object({
    kind: z.literal("transcript"),
    /** The pull request that `member` wrote by hand. */
    number: count,
    member: principalRef,
    /** A board record or a letter as JSON, or empty if it held neither. */
    clear: z.string(),
    /** Why it does not count, for its author to read. */
    problem: z.string().max(1000).nullable(),
  }),
  z.object({
    kind: z.literal("mail"),
    audience,
    to: z.record(deviceId, count),
    /** Makes it a parcel: the content is a list of this many pieces of mail, and `to` numbers the last. */
    pieces: z.int().min(2).max(MAX_PARCEL_PIECES).optional(),
    content,
  }),
  z.object({ kind: z.literal("slot"), number: count, content }),
]);

const statement = z.object({
  v: z.literal(EVENT_FORMAT),
  id: eventId,
  author: deviceId,
  at: instant,
  seen: head,
  body,
});

export type Head = z.infer<typeof head>;
export type Home = z.infer<typeof home>;
export type ForgeAccount = z.infer<typeof forgeAccount>;
export type ForgeKind = z.infer<typeof repoHome>["kind"];
export type Content = z.infer<typeof content>;
export type EventBody = z.infer<typeof body>;
export type BodyOf<Kind extends EventBody["kind"]> = Extract<EventBody, { kind: Kind }>;
export type Statement = z.infer<typeof statement>;

/** `text` is what travels and what is hashed: the signature, a dot, and the statement as its author wrote it. */
export interface Event extends Statement {
  text: string;
}

export const LOG_START: Head = { position: 0, hash: "" };

/** The first event is signed with an empty team id, since the id is its hash. */
export function signEvent(signer: Signer, team: string, fields: Omit<Statement, "v">): string {
  const json = JSON.stringify({ v: EVENT_FORMAT, ...fields });
  return `${signer.sign("event", team, json)}.${json}`;
}

/** Checks the form alone. Who wrote the event, and whether they may, is for `judge`. */
export function parseEvent(text: string): Event | undefined {
  if (text[SIGNATURE_LENGTH] !== "." || Buffer.byteLength(text) > MAX_EVENT_BYTES) return undefined;
  // A lone surrogate has the bytes of U+FFFD, so two texts would share one signature.
  if (!text.isWellFormed()) return undefined;
  const fields = parseJson(statement, text.slice(SIGNATURE_LENGTH + 1));
  return fields && Object.assign(fields, { text });
}

export function isSignedBy(publicKey: string, team: string, { text }: Event): boolean {
  return isSigned(publicKey, "event", team, text.slice(SIGNATURE_LENGTH + 1), text.slice(0, SIGNATURE_LENGTH));
}

export function teamIdOf(firstEvent: string): string {
  return `t_${sha256(firstEvent).slice(0, 40)}`;
}

export function headAfter(head: Head, event: string): Head {
  return headAfterHash(head, sha256(event));
}

export function headAfterHash(head: Head, eventHash: string): Head {
  return { position: head.position + 1, hash: sha256(head.hash + eventHash) };
}

/** Mail and slots travel beside the log. Every other event is in it, and goes to every device. */
export function isTeamWide({ body }: Event): boolean {
  return body.kind !== "mail" && body.kind !== "slot";
}

/** Sealed content opens only in the event that it was sealed for, so nobody can re-sign it as their own. */
export function sealingContext(team: string, event: { author: string; id: string }): string {
  return `brigade/1/content\n${team}\n${event.author}\n${event.id}`;
}

export function keyOf(content: Content): string | undefined {
  return "key" in content ? content.key : undefined;
}

/** What a backend can do. Rules branch on this alone, never on which backend it is. */
export function abilitiesOf({ repo }: Home): { sealsContent: boolean; hasLivePresence: boolean } {
  return { sealsContent: !repo, hasLivePresence: !repo };
}
