import { HOUR } from "../../core/time.ts";
import type { Daemon } from "../daemon.ts";
import type { Session } from "../session/sessions.ts";
import type { Message } from "./messages.ts";
import { SearchIndex } from "./search-index.ts";

/** The index holds every run of three characters, which finds parts of words, and words in any script. */
const MIN_INDEXED_LENGTH = 3;
/** Up to this many messages, looking for words in each is quicker than sifting everyone's matches. */
const FEW = 500;
/** Words that are too short for the index are looked for in this many messages at a time. */
const MAX_SCANNED = 2000;

/** The mail that a caller may see. */
export interface Scope {
  team: string;
  /** Missing for the owner, who sees everything. */
  reader?: { session: Session; device: string; principal: string };
}

interface Filter {
  thread?: string;
  member?: string;
  words?: string[];
  since?: number;
  before?: number;
  limit: number;
}

interface Found {
  /** The newest that match, oldest first. */
  messages: Message[];
  /** The oldest message that was looked at, if the search stopped there. */
  stoppedAt?: Message;
}

type Values = Record<string, string | number | null>;

/** An index that gives candidates, newest first. `order` is its column for a message's number. */
interface Route {
  from: string;
  where: string;
  order: string;
  values: Values;
}

/** Mail to a bot is the bot's only once the owner's rules have let it in. */
const IN_SCOPE = `+team = $team AND ($session IS NULL
  OR (fromSession = $session AND fromDevice = $device)
  OR EXISTS (SELECT 1 FROM inbox INDEXED BY inboxOfMessage
    WHERE inbox.message = number AND session = $session AND inbox.state != 'withdrawn')
  OR (fromBot = $bot AND fromPrincipal = $principal)
  OR (toKind = 'bot' AND toName = $bot AND toPrincipal = $principal AND state IN ('delivered', 'shown', 'answered')))`;

const BY_ID = `SELECT * FROM messages WHERE id = $id AND ${IN_SCOPE}`;

/** What Brigade tells a session is for that session, and no part of the owner's account. */
const MATCHES = `($member IS NULL OR $member IN (fromPrincipal, toPrincipal)) AND sentAt >= $since
  AND ($session IS NOT NULL OR sender != 'brigade')
  AND NOT EXISTS (SELECT 1 FROM json_each($shortWords) WHERE NOT instr(lower(summary || ' ' || body), lower(value)))`;

const HAS_WORDS = "EXISTS (SELECT 1 FROM search WHERE search MATCH $words AND search.rowid = number)";

function valuesOf({ team, reader }: Scope): Values {
  const { session, device = null, principal = null } = reader ?? {};
  return { team, session: session?.id ?? null, bot: session?.bot ?? null, device, principal };
}

/** What the listings must be read under to find every match. */
function subjectsOf({ team, reader }: Scope, member: string | undefined): string[] {
  if (!reader) return [member ?? team];
  const { id, bot } = reader.session;
  return bot ? [id, `${reader.principal}/${bot}`] : [id];
}

function oldestFirst(messages: Message[]): Message[] {
  const distinct = new Map(messages.map((message) => [message.number, message]));
  return [...distinct.values()].sort((a, b) => a.number - b.number);
}

/** Finds the messages that a caller may see. */
export class Search {
  readonly index: SearchIndex;

  constructor(private readonly daemon: Daemon) {
    this.index = new SearchIndex(daemon);
  }

  get(scope: Scope, id: string): Message | undefined {
    return this.daemon.db.get(BY_ID, { ...valuesOf(scope), id });
  }

  async find(scope: Scope, filter: Filter): Promise<Found> {
    const { db } = this.daemon;
    const { member = null, since = 0, before = Number.MAX_SAFE_INTEGER, limit } = filter;
    const { long = [], short = [] } = Object.groupBy(filter.words ?? [], (word) =>
      [...word].length < MIN_INDEXED_LENGTH ? "short" : "long",
    );
    const words = long.map((word) => `"${word.replaceAll('"', '""')}"`).join(" ");
    await this.index.update(words !== "");

    // Mail does not arrive in the order in which it was sent, so this only rules out what is certainly older.
    const first = db.value<number>("SELECT min(message) FROM hours WHERE hour >= ?", Math.floor(since / HOUR));
    if (first === undefined) return { messages: [] };
    const routes = this.#routes(scope, filter, words);
    const common = { ...valuesOf(scope), member, since, before, shortWords: JSON.stringify(short) };
    const newest = (conditions: string, more: Values): Message[] =>
      routes.flatMap(({ from, where, order, values }) => {
        const sql = `SELECT messages.* FROM ${from} WHERE ${where} AND ${order} >= $first AND ${order} < $before
          AND ${IN_SCOPE} AND ${conditions} ORDER BY ${order} DESC LIMIT $limit OFFSET $offset`;
        return db.all<Message>(sql, { ...common, ...values, ...more });
      });

    const scans = short.length > 0 && long.length === 0;
    const edge = scans ? oldestFirst(newest("true", { first, limit: 1, offset: MAX_SCANNED })).at(-1) : undefined;
    const messages = oldestFirst(newest(MATCHES, { first: edge?.number ?? first, limit, offset: 0 })).slice(-limit);
    return { messages, stoppedAt: messages.length < limit ? edge : undefined };
  }

  /** The narrowest indexes that between them hold every match. */
  #routes(scope: Scope, { thread, member }: Filter, words: string): Route[] {
    const also = words ? `AND ${HAS_WORDS}` : "";
    if (thread) {
      const values = { thread, words };
      const replies = `thread = $thread AND replyTo IS NOT NULL ${also}`;
      return [
        { from: "messages", where: `id = $thread ${also}`, order: "+number", values },
        { from: "messages INDEXED BY replies", where: replies, order: "number", values },
      ];
    }
    const subjects = subjectsOf(scope, member);
    const hasMany = (subject: string): boolean =>
      !!this.daemon.db.value(`SELECT 1 FROM listings WHERE subject = ? LIMIT 1 OFFSET ${FEW}`, subject);
    if (words && subjects.some(hasMany)) {
      const from = "search CROSS JOIN messages ON number = search.rowid";
      return [{ from, where: "search MATCH $words", order: "search.rowid", values: { words } }];
    }
    return subjects.map((subject) => ({
      from: "listings CROSS JOIN messages ON number = listings.message",
      where: `subject = $subject ${also}`,
      order: "listings.message",
      values: { subject, words },
    }));
  }
}
