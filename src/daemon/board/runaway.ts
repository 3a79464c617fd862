import { type Action, RUNAWAY_LIMITS, runawayIn } from "../../core/board/runaway.ts";
import { BrigadeError } from "../../core/errors.ts";
import { digest } from "../../crypto/hash.ts";
import type { Team } from "../team/team.ts";

/** Enough to see a burst. */
const REMEMBERED = RUNAWAY_LIMITS.burst + 1;

type Numbered = Action & { number: number };

/** Watches what this member's own agents do on the board. */
export class RunawayGuard {
  #read: Numbered[] | undefined;

  constructor(private readonly team: Team) {}

  /** Counts something that an agent is about to do. If they are running away, the member is paused instead. */
  count(kind: Action["kind"], ...subject: unknown[]): void {
    const { board, daemon, id } = this.team;
    board.requireActive();
    if (!daemon.settings.guards) return;
    this.#remember(kind, digest(...subject).slice(0, 16));
    const cause = runawayIn(this.#actions);
    if (!cause) return;
    board.pause({ type: "pause", reason: "loop", detail: cause });
    daemon.notices.raise(id, "team", `You are paused in this team. ${cause} To go on: brigade resume`);
    const hint = "Stop. Your owner has been told, and only they can resume.";
    throw new BrigadeError("loop_detected", `This member is now paused in this team. ${cause}`, hint);
  }

  /** A task that this device asked for is done, so agents that only direct others are getting somewhere. */
  noteProgress(): void {
    const last = this.#actions.at(-1);
    if (last && last.kind !== "finish") this.#remember("finish", "");
  }

  forget(): void {
    this.team.daemon.db.run("DELETE FROM actions WHERE team = ?", this.team.id);
    this.#read = [];
  }

  /** Oldest first. */
  get #actions(): Numbered[] {
    const sql = "SELECT number, kind, subject, at, headroom FROM actions WHERE team = ? ORDER BY number";
    this.#read ??= this.team.daemon.db.all<Numbered>(sql, this.team.id);
    return this.#read;
  }

  #remember(kind: Action["kind"], subject: string): void {
    const { db, usage } = this.team.daemon;
    const allowance = usage.allowance();
    const number = (this.#actions.at(-1)?.number ?? 0) + 1;
    const headroom = "headroom" in allowance ? allowance.headroom : null;
    const action = { number, kind, subject, at: Date.now(), headroom };
    db.insert("actions", { team: this.team.id, ...action });
    db.run("DELETE FROM actions WHERE team = ? AND number <= ?", this.team.id, number - REMEMBERED);
    this.#read = [...this.#actions, action].slice(-REMEMBERED);
  }
}
