import { HOUR, SECOND } from "../../core/time.ts";
import type { Daemon } from "../daemon.ts";

const QUIET_FOR = SECOND;
const TEXTS_PER_STEP = 100;
const LISTINGS_PER_STEP = 2000;

/** One table whose rows are indexed in order. Each statement covers the rows after `?1`, through `?2`. */
interface Source {
  last: string;
  step: number;
  statements: string[];
}

const LAST_MESSAGE = "SELECT max(number) FROM messages";
const MESSAGES = "FROM messages WHERE number > ?1 AND number <= ?2";
const TEXT = "summary || char(10) || body";
const SUBJECTS = [
  "team",
  "fromPrincipal",
  "toPrincipal",
  "fromSession",
  "fromPrincipal || '/' || fromBot",
  "iif(toKind = 'bot', toPrincipal || '/' || toName, NULL)",
];

const SOURCES = {
  messages: {
    last: LAST_MESSAGE,
    step: LISTINGS_PER_STEP,
    // A subject that a message lacks is null, and so is ignored.
    statements: [
      ...SUBJECTS.map((subject) => `INSERT OR IGNORE INTO listings SELECT ${subject}, number ${MESSAGES}`),
      `INSERT OR IGNORE INTO hours SELECT sentAt / ${HOUR}, number ${MESSAGES} ORDER BY number`,
    ],
  },
  inbox: {
    last: "SELECT max(position) FROM inbox",
    step: LISTINGS_PER_STEP,
    statements: [
      "INSERT OR IGNORE INTO listings SELECT session, message FROM inbox WHERE position > ?1 AND position <= ?2",
    ],
  },
  texts: {
    last: LAST_MESSAGE,
    step: TEXTS_PER_STEP,
    statements: [`INSERT INTO search (rowid, text) SELECT number, ${TEXT} ${MESSAGES}`],
  },
} satisfies Record<string, Source>;

type SourceName = keyof typeof SOURCES;
const NAMES = Object.keys(SOURCES) as SourceName[];

/**
 * Lists each message under its team, members, sessions and bots, under its hour, and under its words.
 * That waits for a quiet moment or for a search, so that sending never pays for it.
 */
export class SearchIndex {
  #timer: Timer | undefined;
  #lastWrite = 0;

  constructor(private readonly daemon: Daemon) {}

  updateSoon(): void {
    this.#lastWrite = Date.now();
    this.#timer ??= this.daemon.after(QUIET_FOR, () => this.#updateWhenQuiet());
  }

  /** Covers all that is stored now. Other callers are served between its steps. */
  async update(withTexts: boolean): Promise<void> {
    const names: SourceName[] = withTexts ? ["messages", "inbox", "texts"] : ["messages", "inbox"];
    for (const name of names) {
      const last = this.#last(name);
      while (this.#step(name, last)) await new Promise(setImmediate);
    }
  }

  /** For messages that are about to be deleted, as a JSON list of their numbers. */
  forget(numbers: string): void {
    const { db } = this.daemon;
    const these = "IN (SELECT value FROM json_each(?1))";
    const listed = [
      ...SUBJECTS.map((subject) => `SELECT ${subject}, number FROM messages WHERE number ${these}`),
      `SELECT session, message FROM inbox WHERE message ${these}`,
    ];
    for (const rows of listed) db.run(`DELETE FROM listings WHERE (subject, message) IN (${rows})`, numbers);
    // The index holds no text, so it must be told what it once got.
    const sql = `INSERT INTO search (search, rowid, text) SELECT 'delete', number, ${TEXT} FROM messages
      WHERE number ${these} AND number <= ?2`;
    db.run(sql, numbers, this.#done("texts"));
  }

  /** After a deletion: the numbers of the last rows may be given out again. */
  rewind(): void {
    const sql = "UPDATE indexProgress SET through = ?2 WHERE source = ?1 AND through > ?2";
    for (const name of NAMES) this.daemon.db.run(sql, name, this.#last(name));
  }

  #done(name: SourceName): number {
    return this.daemon.db.value("SELECT through FROM indexProgress WHERE source = ?", name) ?? 0;
  }

  #updateWhenQuiet(): void {
    const wait = this.#lastWrite + QUIET_FOR - Date.now();
    this.#timer = undefined;
    if (wait > 0 || NAMES.some((name) => this.#step(name, this.#last(name)))) {
      this.#timer = this.daemon.after(Math.max(wait, 1), () => this.#updateWhenQuiet());
    }
  }

  #last(name: SourceName): number {
    return this.daemon.db.value(SOURCES[name].last) ?? 0;
  }

  /** False once nothing is left up to `last`. */
  #step(name: SourceName, last: number): boolean {
    const { db } = this.daemon;
    const done = this.#done(name);
    const through = Math.min(last, this.#last(name), done + SOURCES[name].step);
    if (through <= done) return false;
    for (const statement of SOURCES[name].statements) db.run(statement, done, through);
    db.run("INSERT OR REPLACE INTO indexProgress VALUES (?, ?)", name, through);
    return true;
  }
}
