import { BrigadeError } from "../../core/errors.ts";
import { quoted } from "../../core/quote.ts";
import { digest } from "../../crypto/hash.ts";
import { randomId } from "../../crypto/identity.ts";
import type { Environment } from "../../platform/paths.ts";
import type { Database } from "../../sqlite/database.ts";
import type { Daemon } from "../daemon.ts";
import { alertOfCard } from "../gateway/alerts.ts";
import { tellSession } from "../mail/tell.ts";

const MAX_OPEN_PER_ASKER = 20;

export type CardState = "open" | "running" | "approved" | "declined" | "failed" | "unknown" | "dropped";

/** All that the action needs, as it was when the card was raised. */
interface Captured {
  input: unknown;
  cwd?: string;
  env?: Environment;
}

export interface Card {
  id: string;
  digest: string;
  state: CardState;
  raisedAt: number;
  askedBy: string;
  team: string;
  session: string | null;
  /** The outside message that the asker was dealing with. */
  handling: string | null;
  /** What the owner reads. It is inert, and the action runs only if it would still be described so. */
  action: string;
  operation: string;
  /** JSON. It may hold a secret, so it is erased when the card closes. */
  captured: string | null;
}

interface Question extends Captured, Pick<Card, "team" | "askedBy" | "action" | "operation"> {
  session?: string;
  handling?: string;
}

export function capturedOf({ captured }: Card): Captured {
  return JSON.parse(captured ?? "{}");
}

/** An action's first line says what it is. The rest shows the bytes involved, which may be secret. */
export function headline(action: string): string {
  return action.split("\n", 1)[0] ?? "";
}

function digestOf({
  team,
  operation,
  input,
  session,
}: Pick<Question, "team" | "operation" | "input" | "session">): string {
  return digest(team, operation, input, session ?? null);
}

/** Questions that only the owner can answer, each bound to one exact action. */
export class Cards {
  readonly #db: Database;

  constructor(private readonly daemon: Daemon) {
    this.#db = daemon.db;
  }

  /** An action that is already waiting gets the same card again. */
  raise(question: Question): Card {
    const { team, askedBy, action, operation, input, cwd, env, session = null, handling = null } = question;
    const key = digestOf(question);
    const same = this.#db.get<Card>(
      "SELECT * FROM cards WHERE state = 'open' AND digest = ? AND action = ?",
      key,
      action,
    );
    if (same) return same;
    if (cwd) this.#requireRoom(session, askedBy);
    const captured = JSON.stringify({ input, cwd, env });
    const card: Card = {
      id: randomId("c", 10),
      digest: key,
      state: "open",
      raisedAt: Date.now(),
      askedBy,
      team,
      session,
      handling,
      action,
      operation,
      captured,
    };
    this.#db.insert("cards", card);
    this.daemon.notices.alert(`Approve? ${headline(action)}. See: brigade cards`);
    alertOfCard(this.daemon.teams.get(team), card);
    return card;
  }

  open(): Card[] {
    return this.#db.all("SELECT * FROM cards INDEXED BY openCards WHERE state = 'open' ORDER BY rowid");
  }

  /** Approved, with an action that has not ended. */
  running(): Card[] {
    return this.#db.all("SELECT * FROM cards WHERE state = 'running'");
  }

  isOpen(id: string): boolean {
    return this.#db.value("SELECT state FROM cards WHERE id = ?", id) === "open";
  }

  /** The card, if it can still be answered. */
  require(id: string): Card {
    const card = this.#db.get<Card>("SELECT * FROM cards WHERE id = ?", id);
    if (!card) throw new BrigadeError("not_found", `There is no card ${quoted(id)}.`, "See: brigade cards");
    if (card.state === "open") return card;
    throw new BrigadeError("conflict", `Card ${id} is no longer open: it is ${card.state}.`, "See: brigade cards");
  }

  /** On disk before the action begins, so that a crash cannot lead to running it twice. */
  begin(card: Card): Promise<void> {
    this.#db.update("cards", "id", card, { state: "running" });
    return this.#db.synced();
  }

  /** The agent that asked hears the outcome, but never the result, which may be an invite. */
  close(card: Card, state: CardState, outcome: string): void {
    this.#db.update("cards", "id", card, { state, captured: null });
    const text = `Card ${card.id}: ${headline(card.action)}\n${outcome}`;
    if (card.session) tellSession(this.daemon, card.session, `Your request to your owner: ${state}`, text, "normal");
  }

  /** Closes one of Brigade's own cards whose question has gone away. False if there is none. */
  drop(team: string, operation: string, input: unknown): boolean {
    const sql = "UPDATE cards SET state = 'dropped', captured = NULL WHERE state = 'open' AND digest = ?";
    return this.#db.run(sql, digestOf({ team, operation, input })).changes > 0;
  }

  reportInterrupted(): void {
    for (const card of this.running()) {
      const outcome =
        "It was approved, but Brigade stopped while it ran. Whether it took effect is unknown, and it is not repeated.";
      this.close(card, "unknown", outcome);
      this.daemon.notices.raise(card.team, "team", `Card ${card.id} (${headline(card.action)}): ${outcome}`);
    }
  }

  /** One agent cannot bury its owner in cards. Brigade's own are not counted. */
  #requireRoom(session: string | null, askedBy: string): void {
    const sql =
      "SELECT count(*) FROM cards INDEXED BY openCards WHERE state = 'open' AND coalesce(session, askedBy) = ?";
    if ((this.#db.value<number>(sql, session ?? askedBy) ?? 0) < MAX_OPEN_PER_ASKER) return;
    const message = `${MAX_OPEN_PER_ASKER} requests of yours already wait for your owner.`;
    throw new BrigadeError("rate_limited", message, "Ask for nothing more until they answer.");
  }
}
