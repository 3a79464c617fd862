import { type LinkedUsage, MAX_CHOICES, toShare } from "../../core/linked-usage.ts";
import { MINUTE } from "../../core/time.ts";
import {
  type Allowance,
  allowanceOf,
  botShareOf,
  type Figures,
  type Limits,
  mayOmitStartReading,
  type Reading,
  withReport,
} from "../../core/usage.ts";
import { randomId } from "../../crypto/identity.ts";
import { harnessCalled } from "../../harness/list.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import { keepWithinLimits } from "./duties.ts";
import { isFromBeforeReset, noticeEarlyResets } from "./early-reset.ts";
import { rememberReading } from "./history.ts";
import { dropLimitCards, heedLinked, linkedReadings } from "./linked.ts";
import { openSetupCard, tellOfLimits } from "./owner.ts";

const MAX_REASON = 200;
/** A reading this new serves as the one that is due. */
const FRESH_FOR = MINUTE;

/** The owner's limits, which cover all their teams, and this machine's latest reading of each of their accounts. */
export class Usage {
  limits: Limits;
  /** The ids of the owner's choices that led to the limits. */
  choices: string[];
  /** When the vendor last turned a request down here. */
  refusedAt: number | undefined;
  /** The bot's run that has just entered a reading at the cap. No claim is won meanwhile, but nothing is stopped yet. */
  finishing: string | undefined;
  readonly #latest = new Map<string, Reading>();
  /** How the last task of each session ended. */
  readonly #taskEnds = new Map<string, { at: number; headroom: number }>();
  /** The allowance that the teams last acted on, as JSON. */
  #heeded: string | undefined;

  constructor(private readonly daemon: Daemon) {
    const { db } = daemon;
    this.limits = JSON.parse(db.value<string>("SELECT value FROM limits") ?? '"unset"');
    this.choices = JSON.parse(db.value<string>("SELECT choices FROM limits") ?? "[]");
    for (const reading of this.#stored()) this.#latest.set(reading.account, reading);
  }

  get readings(): Reading[] {
    return [...this.#latest.values()];
  }

  latest(account: string): Reading | undefined {
    return this.#latest.get(account);
  }

  /** The latest that did not fail. Whatever follows a failure is held against it. */
  lastRead(account: string): Reading | undefined {
    const latest = this.latest(account);
    if (!latest || "windows" in latest.figures) return latest;
    const kept = this.daemon.teams.personal.board.marks.get(`last read ${account}`);
    return kept === undefined ? undefined : JSON.parse(kept);
  }

  /** As they were when their figures last changed, and without those that failed. */
  storedReadings(): LinkedUsage["readings"] {
    return this.#stored().flatMap(toShare);
  }

  allowance(account?: string): Allowance {
    const readings = typeof this.limits === "string" ? [] : [...this.readings, ...linkedReadings(this.daemon)];
    return allowanceOf(this.limits, readings, Date.now(), account);
  }

  /** The owner's choice on this machine. */
  setLimits(limits: Limits): void {
    const choices = [randomId("l")];
    this.noteChoices(choices);
    dropLimitCards(this.daemon);
    this.#takeLimits(limits, choices);
    for (const team of this.daemon.teams.all()) heedLinked(team);
  }

  /** What follows from the owner's choices on another machine. */
  adoptLimits(limits: Limits, choices: readonly string[]): void {
    this.#takeLimits(limits, [...new Set([...this.choices, ...choices])].slice(-MAX_CHOICES));
  }

  /** False if this machine knew them all. */
  noteChoices(choices: readonly string[]): boolean {
    const sql = "INSERT OR IGNORE INTO heededChoices SELECT value FROM json_each(?)";
    return this.daemon.db.run(sql, JSON.stringify(choices)).changes > 0;
  }

  /** A harness may report the same figures many times a minute. Only a change is stored. */
  record(account: string, given: Figures): void {
    const figures =
      "failed" in given ? { failed: given.failed.replace(/\s+/g, " ").slice(0, MAX_REASON).toWellFormed() } : given;
    const text = JSON.stringify(figures);
    const last = this.latest(account);
    const isNews = text !== JSON.stringify(last?.figures);
    if ("failed" in figures && last && "windows" in last.figures)
      this.daemon.teams.personal.board.marks.set(`last read ${account}`, JSON.stringify(last));
    const at = Date.now();
    this.#latest.set(account, { account, at, figures });
    if (!isNews) return;
    this.daemon.db.run("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", account, at, text);
    rememberReading(this.daemon.db, { account, at, figures });
    this.changed();
  }

  /** What one session of a harness says. Its failure to read does not lift a limit that another has found reached. */
  report(harness: string, figures: Figures): void {
    if ("failed" in figures) {
      const last = this.latest(harness);
      const { level } = allowanceOf(this.limits, last ? [last] : [], Date.now());
      if (level !== "warn" && level !== "cap") this.record(harness, figures);
      return;
    }
    const reported = figures.windows.filter((window) => !isFromBeforeReset(this.daemon, harness, window));
    noticeEarlyResets(this.daemon, harness, reported);
    const [last, now] = [this.lastRead(harness), Date.now()];
    this.record(harness, { windows: withReport(last, reported, now), bots: botShareOf(last, now) });
  }

  /** Takes a reading from a session's harness, if that is one that can be asked. Others report by themselves. */
  read({ harness, probe }: Pick<Session, "harness" | "probe">): void {
    const figures = probe === null ? undefined : harnessCalled(harness)?.readUsage?.(probe);
    if (figures) this.report(harness, figures);
  }

  /** A turn is what spends the allowance, so its end is when a limit may have been passed. */
  readUnderLimits(session: Session): void {
    if (typeof this.limits === "object") this.read(session);
  }

  readAtStart(session: Session): void {
    if (!mayOmitStartReading(this.#taskEnds.get(session.id), Date.now())) this.read(session);
  }

  readAtEnd(session: Session): void {
    this.read(session);
    const allowance = this.allowance();
    if ("headroom" in allowance) this.#taskEnds.set(session.id, { at: Date.now(), headroom: allowance.headroom });
  }

  /** Whether a task's start or end calls for a reading that the session's harness cannot give. */
  mustBeTyped({ id, harness }: Session, moment: "start" | "end"): boolean {
    if (typeof this.limits === "string" || harnessCalled(harness)?.usageSource) return false;
    if (moment === "end") return true;
    const isFresh = this.readings.some(({ at }) => Date.now() - at < FRESH_FOR);
    return !isFresh && !mayOmitStartReading(this.#taskEnds.get(id), Date.now());
  }

  /** The vendor turned a request down for its own limit, whatever the readings say. */
  vendorRefused(): void {
    // An owner who has never done shared work has nothing to pause, and should not have to resume.
    if (this.limits === "unset") return;
    this.refusedAt = Date.now();
    for (const team of this.daemon.teams.all()) {
      keepWithinLimits(team, true);
      team.slot.changed();
    }
  }

  /** To be called when a limit or a reading is new. */
  changed(): void {
    if (this.finishing) return;
    this.#heeded = JSON.stringify(this.allowance());
    for (const team of this.daemon.teams.all()) {
      if (!team.isActive) continue;
      keepWithinLimits(team);
      team.slot.changed();
      team.board.calls.reviewSoon();
    }
  }

  /** A window's reset changes the allowance with no reading. It is looked for, since timers stand still in a sleep. */
  heedResets(): void {
    const allowance = JSON.stringify(this.allowance());
    this.#heeded ??= allowance;
    if (allowance !== this.#heeded) this.changed();
  }

  #takeLimits(limits: Limits, choices: string[]): void {
    const { db, cards, teams } = this.daemon;
    db.run("INSERT OR REPLACE INTO limits VALUES (1, ?, ?)", JSON.stringify(limits), JSON.stringify(choices));
    this.limits = limits;
    this.choices = choices;
    const card = openSetupCard(this.daemon);
    if (card) cards.close(card, "approved", "The owner has set the limits.");
    this.changed();
    for (const team of teams.all()) tellOfLimits(team);
  }

  #stored(): Reading[] {
    return this.daemon.db
      .all<Omit<Reading, "figures"> & { figures: string }>("SELECT account, at, figures FROM readings ORDER BY account")
      .map((row) => ({ ...row, figures: JSON.parse(row.figures) }));
  }
}
