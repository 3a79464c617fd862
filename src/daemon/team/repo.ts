import { join } from "node:path";
import type { RepoAccess } from "../../transport/repo/forge.ts";
import { RepoLink } from "../../transport/repo/repo-link.ts";
import { botCommands } from "../bots/commands.ts";
import type { Daemon } from "../daemon.ts";
import { signTranscript, takePartnerFile } from "./partners.ts";
import type { Team } from "./team.ts";

/** `after` is the last number from before the team, which nobody need read. */
export function saveRepo({ db }: Daemon, team: string, { kind, token }: RepoAccess, after: number): void {
  db.run("INSERT INTO repos VALUES (?, ?, ?3, ?) ON CONFLICT DO UPDATE SET token = ?3", team, kind, token, after);
}

/** For a team that this machine did not get into, or has left. How far it has read stays, as its copy of the log does. */
export function forgetToken({ db }: Daemon, team: string): void {
  db.run("UPDATE repos SET token = '' WHERE team = ?", team);
}

/** Undefined for a team on a relay. */
export function repoAccessOf({ daemon, id, row }: Team): RepoAccess | undefined {
  const saved = daemon.db.get<Omit<RepoAccess, "url">>("SELECT kind, token FROM repos WHERE team = ?", id);
  return saved && { ...saved, url: row.url };
}

export function linkToRepo(team: Team, access: RepoAccess): RepoLink {
  const { daemon, id } = team;
  return new RepoLink(
    {
      db: daemon.db,
      clones: clonesOf(daemon),
      replica: team,
      profile: () => ({ standing: team.board.standing, limits: daemon.usage.limits, readings: daemon.usage.readings }),
      isAttended: () => daemon.sessions.live(id).length > 0 || botCommands(daemon.db, id).length > 0,
      transcribe: (pull, author, written) => signTranscript(team, pull, author, written),
      takePartnerFile: (member, file) => takePartnerFile(team, member, file),
      opened: () => team.email.notifier.sendSoon(),
      mayPoll: () => daemon.settings.values["forge-poll"] === "on",
      tellOwner: (line) => daemon.notices.raise(id, "stranger", line),
    },
    access,
  );
}

export function clonesOf({ home }: Daemon): string {
  return join(home, "clones");
}
