import { forgeLogin } from "../event.ts";
import { handle } from "../names.ts";
import { fieldsIn } from "./hand-written.ts";

/** An incoming mail. Its sender chose all of it, so nothing here proves who wrote it. */
export interface Arrival {
  from: string;
  recipients: string[];
  subject: string;
  text: string;
}

/** A team whose project address leads to the mailbox. */
export interface Project {
  slug: string;
  address: string;
  /** The addresses of partners on protocol 3, which knows no tags. */
  untagged: string[];
}

export interface JoinRequest {
  handle: string;
  login: string;
  hasBrigade: boolean;
}

export type Meaning = { kind: "notice" | "version" | "stray" } | { kind: "join"; request: JoinRequest };

export const UNTAGGED_PROTOCOL = 3;

const WAKING_TYPE =
  /^(task|reply|status|pause|resume|close|error|version|agent(-update)?|headroom|offer|handoff|message)$/;

export function slugOf(repository: string): string {
  const name = repository.slice(repository.lastIndexOf("/") + 1);
  return (
    name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "team"
  );
}

/** The address without any tag. */
export function mailboxOf(address: string): string {
  return address.replace(/^([^+]*)\+[^@]*@/, "$1@");
}

export function taggedAddress(address: string, slug: string): string {
  return mailboxOf(address).replace("@", `+${slug}@`);
}

export function noticeSubject(slug: string, type: string, number: number): string {
  return `${slug} ${type} PR #${number}`;
}

/** Which of the teams that share a mailbox a mail is for, and what it is. One that is for none goes to the first. */
export function sortArrival<Team extends Project>(mail: Arrival, teams: [Team, ...Team[]]): Meaning & { team: Team } {
  // Some servers put a label such as [External] before the subject.
  const words =
    mail.subject
      .toLowerCase()
      .replace(/^\s*\[[^\]]*\]/, "")
      .match(/[^\s:]+/g) ?? ([] as string[]);
  const [slug, type = ""] = words;
  const named = teams.find((team) => team.slug === slug);
  const tagged = teams.filter(({ address }) => mail.recipients.includes(address));
  const hasNoTag = tagged.length === 0 && mail.recipients.includes(mailboxOf(teams[0].address));
  const isRightlyTagged = !!named && tagged.includes(named);
  if (isRightlyTagged && WAKING_TYPE.test(type)) return { kind: "notice", team: named };
  const request = type === "join" && (isRightlyTagged || hasNoTag) ? joinRequestIn(mail.text) : undefined;
  if (named && request) return { kind: "join", request, team: named };
  const partners = [named, ...teams].find((team) => team?.untagged.includes(mail.from));
  if (partners && hasNoTag && words.includes("version")) return { kind: "version", team: partners };
  return { kind: "stray", team: tagged[0] ?? teams[0] };
}

function joinRequestIn(text: string): JoinRequest | undefined {
  const fields = fieldsIn(text.slice(0, 10_000));
  const login = forgeLogin.safeParse(fields.get("LOGIN")?.replace(/^@/, "")).data;
  const wanted = handle.safeParse((fields.get("HANDLE") ?? login)?.toLowerCase()).data;
  const hasBrigade = /^yes$/i.test(fields.get("BRIGADE") ?? "");
  return login && wanted ? { handle: wanted, login, hasBrigade } : undefined;
}
