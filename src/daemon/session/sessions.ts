import type { Letter } from "../../core/mail.ts";
import { MAX_LISTED_SESSIONS, PERSON, type SessionClaim, type SessionState } from "../../core/presence.ts";
import type { Database } from "../../sqlite/database.ts";

/** The harness of a session that a script started. */
export const SCRIPT = "script";
const LISTED_OFFLINE = 50;

/** `unverified`: its harness lists the monitor, or it was live, but it is not connected to the daemon. */
export type MonitorState = "not_asked" | "asked" | "live" | "unverified" | "failed";

export interface Session {
  id: string;
  team: string;
  harness: string;
  name: string;
  bot: string | null;
  cwd: string;
  repository: string | null;
  state: SessionState;
  /** While a subagent's dialog has it `waiting`: the state to go back to. */
  underDialog: SessionState | null;
  /** Counts its runs. */
  incarnation: number;
  pid: number | null;
  started: string | null;
  probe: string | null;
  wakeable: number;
  /** Null unless this run is woken by a monitor that its model must start. */
  monitor: MonitorState | null;
  monitorSeenAt: number | null;
  briefed: number;
  doing: string | null;
  /** When the doing line was last set, or asked for. */
  remindedAt: number;
  activeAt: number;
  /** What has happened here since its last message, for the loop guard. */
  progress: Letter["progress"];
  /** The depth of the last message that it got, and when. */
  depth: number | null;
  heardAt: number;
}

type NewSession = Pick<Session, "id" | "team" | "harness" | "name" | "cwd"> & Partial<Session>;

export function claimOf(session: Omit<SessionClaim, "wakeable"> & { wakeable: number }): SessionClaim {
  const { id, name, harness, repository, bot, state, doing, activeAt } = session;
  return {
    id,
    name,
    harness,
    repository,
    bot,
    state,
    wakeable: state !== "offline" && !!session.wakeable,
    doing,
    activeAt,
  };
}

/** This device's sessions, as stored. What a change to one sets off is in `lifecycle.ts`. */
export class Sessions {
  constructor(private readonly db: Database) {}

  get(id: string): Session | undefined {
    return this.db.get("SELECT * FROM sessions WHERE id = ?", id);
  }

  /** By id or by its short form. Never the owner's own, so that no agent can pass for a person. */
  find(id: string): Session | undefined {
    const sql = "SELECT * FROM sessions WHERE id BETWEEN ?1 AND ?1 || '~' AND harness != ?2 LIMIT 2";
    const found = id.length < 8 ? [] : this.db.all<Session>(sql, id, PERSON);
    return found.length === 1 ? found[0] : undefined;
  }

  byNativeId(harness: string, id: string): Session | undefined {
    const sql = "SELECT * FROM sessions WHERE id = (SELECT session FROM nativeIds WHERE harness = ? AND id = ?)";
    return this.db.get(sql, harness, id);
  }

  /** The newest, if a cleared context has given it several. */
  nativeIdOf(session: Session): string | undefined {
    const sql = "SELECT id FROM nativeIds WHERE harness = ? AND session = ? ORDER BY rowid DESC LIMIT 1";
    return this.db.value(sql, session.harness, session.id);
  }

  addNativeId(session: Session, id: string): void {
    this.db.insert("nativeIds", { harness: session.harness, id, session: session.id });
  }

  dropNativeIds(session: Session): void {
    this.db.run("DELETE FROM nativeIds WHERE harness = ? AND session = ?", session.harness, session.id);
  }

  /** Those whose latest run was in this process, the most recently active first. */
  ofProcess(harness: string, pid: number, started: string): Session[] {
    const sql = "SELECT * FROM sessions WHERE harness = ? AND pid = ? AND started = ? ORDER BY activeAt DESC";
    return this.db.all(sql, harness, pid, started);
  }

  live(team?: string): Session[] {
    const sql = "SELECT * FROM sessions INDEXED BY liveSessions WHERE state != 'offline'";
    return team ? this.db.all(`${sql} AND team = ?`, team) : this.db.all(sql);
  }

  /** What the team is told of. */
  listed(team: string): Session[] {
    const sql =
      "SELECT * FROM sessions WHERE team = ? AND state = 'offline' AND harness != ? ORDER BY activeAt DESC LIMIT ?";
    return [...this.live(team), ...this.db.all<Session>(sql, team, PERSON, LISTED_OFFLINE)].slice(
      0,
      MAX_LISTED_SESSIONS,
    );
  }

  /** It is offline until its first run begins. */
  add(fields: NewSession): Session {
    const session: Session = {
      bot: null,
      repository: null,
      state: "offline",
      underDialog: null,
      incarnation: 0,
      pid: null,
      started: null,
      probe: null,
      wakeable: 0,
      monitor: null,
      monitorSeenAt: null,
      briefed: 0,
      doing: null,
      remindedAt: 0,
      activeAt: Date.now(),
      progress: "none",
      depth: null,
      heardAt: 0,
      ...fields,
    };
    this.db.insert("sessions", session);
    return session;
  }

  update(session: Session, changes: Partial<Session>): void {
    this.db.update("sessions", "id", session, changes);
  }
}
