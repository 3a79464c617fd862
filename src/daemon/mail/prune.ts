import type { Daemon } from "../daemon.ts";
import { discardCopy } from "../files/holding.ts";

/** Other callers are served between steps of this many messages. */
const STEP = 200;
const THESE = "(SELECT value FROM json_each(?1))";

/** Mail that nobody has yet to read, release, send or confirm. */
const FINISHED = `SELECT number FROM messages WHERE number > ?1 AND number <= ?1 + ${STEP} AND sentAt < ?2
  AND NOT (state IN ('queued', 'accepted') AND address IS NOT NULL AND toKind != 'all')
  AND NOT EXISTS (SELECT 1 FROM inbox WHERE message = number AND inbox.state IN ('unread', 'begun', 'offered'))
  AND id NOT IN (SELECT captured ->> '$.input.id' AS named FROM cards INDEXED BY openCards
    WHERE cards.state = 'open' AND named IS NOT NULL)
  AND ${["waiting", "deferred", "floods", "awaited", "gatewayQueue", "workers"]
    .map((table) => `number NOT IN (SELECT message FROM ${table} WHERE message IS NOT NULL)`)
    .join(" AND ")}`;

const FILES = `files WHERE (team, message) IN (SELECT team, id FROM messages WHERE number IN ${THESE})`;

const DELETIONS = [
  `DELETE FROM ${FILES}`,
  `DELETE FROM forwarded WHERE message IN ${THESE}`,
  `DELETE FROM gatewayLinks WHERE message IN ${THESE}`,
  // A session's last entry stays as an empty place, since its cursor is checked against that.
  `DELETE FROM inbox WHERE (message = 0 OR message IN ${THESE})
    AND position < (SELECT max(position) FROM inbox AS own WHERE own.session = inbox.session)`,
  `UPDATE inbox SET message = 0, state = 'withdrawn', paged = 0, frame = '' WHERE message IN ${THESE}`,
  `DELETE FROM messages WHERE number IN ${THESE}`,
];

/** Deletes the finished mail that was sent before a time, with its frames, its files and its words in the index. */
export async function pruneMail(daemon: Daemon, before: number): Promise<void> {
  const { db } = daemon;
  const next = "SELECT min(number) - 1 FROM messages WHERE number > ?";
  for (let after = db.value<number>(next, 0); after !== undefined; after = db.value<number>(next, after + STEP)) {
    const numbers = db.all<{ number: number }>(FINISHED, after, before).map(({ number }) => number);
    if (numbers.length > 0) await remove(daemon, JSON.stringify(numbers));
    await new Promise(setImmediate);
  }
}

async function remove({ db, search }: Daemon, numbers: string): Promise<void> {
  const sql = `SELECT path, bytes, sha256 FROM ${FILES} AND path IS NOT NULL`;
  const copies = db.all<{ path: string; bytes: number; sha256: string }>(sql, numbers);
  search.index.forget(numbers);
  for (const statement of DELETIONS) db.run(statement, numbers);
  search.index.rewind();
  await db.synced();
  for (const copy of copies) await discardCopy(copy.path, copy);
}
