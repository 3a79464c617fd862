import { z } from "zod";
import { sha256 } from "../crypto/hash.ts";
import { fileIndex, sha256Hex } from "./file.ts";
import { parseJson } from "./json.ts";
import { botName, principalRef } from "./names.ts";
import { quoted } from "./quote.ts";
import { findCredential, holdsOwnSecret } from "./secrets.ts";
import { settingsOf } from "./skill-settings.ts";

export const MAX_BUNDLE_FILES = 200;
export const MAX_BUNDLE_BYTES = 1024 * 1024;
/** JSON writes a character in six bytes at most, and the manifest comes on top. */
export const MAX_PACKED_BYTES = 7 * MAX_BUNDLE_BYTES;
export const MANIFEST = "manifest.json";
export const NOTES = "NOTES.md";
const SKILL = "SKILL.md";
const INSTRUCTIONS = "INSTRUCTIONS.md";

/** No part starts with a dot, so no path is hidden or leads out of its folder. */
const PLAIN_PATH = /^(?=.{1,200}$)\w[\w .-]*(?:\/\w[\w .-]*){0,7}$/;
const PERSONAL = /(?:^|\/)(?:memory|memories|credentials|cookies|auth|secrets|[^/]*\.local)(?:\.\w+)?(?:\/|$)/i;

export const templateLink = z
  .url({ protocol: /^https$/, error: "A template's link starts with https://." })
  .regex(/^[!-~]{1,500}$/, "A template's link is plain ASCII, up to 500 characters.");

export const manifest = z.object({
  bot: botName,
  bundle_version: z.int().min(1),
  source_template: templateLink.nullable(),
  files: z.array(z.object({ path: z.string(), bytes: z.int(), sha256: sha256Hex })).max(MAX_BUNDLE_FILES),
});

const bundle = z.object({
  manifest,
  files: z.array(z.object({ path: z.string(), text: z.string() })).max(MAX_BUNDLE_FILES),
});

export type Bundle = z.infer<typeof bundle>;
export type BundleFile = Bundle["files"][number];

const about = { to: principalRef, bot: botName, version: z.int().min(1) };
/** AGENT, or from the second version on AGENT-UPDATE. */
export const bundleOffer = z.object({ type: z.literal("agent"), ...about, file: fileIndex });
/** The REPLY that confirms a version, or with an `error` the ERROR. */
export const bundleAnswer = z.object({
  type: z.literal("agent-answer"),
  ...about,
  error: z.string().max(500).nullable(),
});
export type BundleOffer = z.infer<typeof bundleOffer>;
export type BundleAnswer = z.infer<typeof bundleAnswer>;

export function bundleOf(heading: Omit<Bundle["manifest"], "files">, files: readonly BundleFile[]): Bundle {
  const sorted = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const sums = sorted.map(({ path, text }) => ({ path, bytes: Buffer.byteLength(text), sha256: sha256(text) }));
  return { manifest: { ...heading, files: sums }, files: sorted };
}

/** The bundle that an offer announced, or why this is not it. */
export function unpack(text: string, { bot, version }: Pick<BundleOffer, "bot" | "version">): Bundle | string {
  const found = parseJson(bundle, text);
  if (!found) return "it is not a bundle";
  const { manifest, files } = found;
  if (manifest.bot !== bot || manifest.bundle_version !== version) return "its manifest is of another bot or version";
  const fault = faultIn(bot, files);
  if (fault) return fault;
  if (manifest.files.length !== files.length) return "its manifest lists other files than it holds";
  const wrong = files.find(({ path, text }) => {
    const listed = manifest.files.find((file) => file.path === path);
    return listed?.bytes !== Buffer.byteLength(text) || listed.sha256 !== sha256(text);
  });
  return wrong ? `${quoted(wrong.path)} does not match its size or SHA-256 in the manifest` : found;
}

/** Why these files are no bundle. Sender and receiver ask the same. */
export function faultIn(bot: string, files: readonly BundleFile[]): string | undefined {
  if (files.length > MAX_BUNDLE_FILES) return `it has more than ${MAX_BUNDLE_FILES} files`;
  if (files.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) > MAX_BUNDLE_BYTES) return "it is over 1 MiB";
  // Some file systems ignore case, and a file cannot be a folder too.
  const paths = [MANIFEST, ...files.map(({ path }) => path)].map((path) => `${path.toLowerCase()}/`);
  for (const file of files) {
    const clashes = paths.filter((other) => other.startsWith(`${file.path.toLowerCase()}/`)).length > 1;
    const fault = faultInFile(file) ?? (clashes ? "has the name of another file or folder" : undefined);
    if (fault) return `${quoted(file.path.slice(0, 200))} ${fault}`;
  }
  const skill = files.find(({ path }) => path === SKILL);
  if (!skill) return `it has no ${SKILL}`;
  // A harness goes by this name, so another would let the bundle pass for a skill that the owner has.
  const isMisnamed = settingsOf(skill.text).some(([setting, value]) => setting === "name" && value !== bot);
  return isMisnamed ? `the name in its ${SKILL} is not ${bot}` : undefined;
}

function faultInFile({ path, text }: BundleFile): string | undefined {
  if (!PLAIN_PATH.test(path)) return "is not a plain path inside its folder";
  if (PERSONAL.test(path)) return "looks like a login or a personal memory";
  if (!text.isWellFormed() || text.includes("\0")) return "is not UTF-8 text";
  const credential = holdsOwnSecret(text) ? "a Brigade secret" : findCredential(text);
  return credential && `holds what looks like ${credential}`;
}

/** What an owner agrees to on import. A version in which this differs is another bot. */
export function identityOf({ manifest, files }: Bundle): string {
  return sha256(JSON.stringify([manifest.source_template, files.find(({ path }) => path === INSTRUCTIONS)?.text]));
}

export interface FileChange {
  path: string;
  change: "add" | "alter" | "delete";
  old_text: string | null;
  new_text: string | null;
}

export function changesBetween(before: readonly BundleFile[], after: readonly BundleFile[]): FileChange[] {
  const textsOf = (files: readonly BundleFile[]): Map<string, string> =>
    new Map(files.map(({ path, text }) => [path, text]));
  const [old, now] = [textsOf(before), textsOf(after)];
  return [...new Set([...old.keys(), ...now.keys()])].sort().flatMap((path): FileChange[] => {
    const texts = { old_text: old.get(path) ?? null, new_text: now.get(path) ?? null };
    if (texts.old_text === texts.new_text) return [];
    if (texts.new_text === null) return [{ path, change: "delete", ...texts }];
    return [{ path, change: texts.old_text === null ? "add" : "alter", ...texts }];
  });
}
