import { SIGNATURE_LENGTH } from "../core/event.ts";
import { DAY, HOUR } from "../core/time.ts";
import { harnesses } from "../harness/list.ts";
import type { Daemon } from "./daemon.ts";
import { pruneMail } from "./mail/prune.ts";
import { SCRIPT } from "./session/sessions.ts";

const BOOKKEEPING_KEPT_FOR = 90 * DAY;

/** Each takes the time before which a row is of no more use. */
const STALE = [
  "DELETE FROM cards WHERE raisedAt < ? AND state NOT IN ('open', 'running')",
  "DELETE FROM notices WHERE at < ?",
  `DELETE FROM parked WHERE substr(event, ${SIGNATURE_LENGTH + 2}) ->> 'at' < ?`,
  "DELETE FROM conversations WHERE at < ? AND stoppedBy IS NULL",
  `DELETE FROM wakeCounts WHERE hour * ${HOUR} < ?`,
  // The sender of a stored message stays an address.
  `DELETE FROM peers WHERE state = 'offline' AND activeAt < ? AND NOT EXISTS (SELECT 1 FROM messages
    WHERE fromSession = peers.id AND fromDevice = device AND sender != 'brigade')`,
];

/** Ended sessions that no stored message, role or task is about. */
const UNUSED_SESSIONS = `SELECT id FROM sessions WHERE state = 'offline' AND activeAt < ? AND bot IS NULL
  AND harness IN (SELECT value FROM json_each(?))
  AND NOT EXISTS (SELECT 1 FROM inbox WHERE session = sessions.id AND message != 0)
  AND NOT EXISTS (SELECT 1 FROM messages WHERE fromSession = sessions.id AND sender != 'brigade')
  AND id NOT IN (SELECT holderSession FROM tasks WHERE holderSession IS NOT NULL)
  AND id NOT IN (SELECT toName FROM messages WHERE toKind = 'session')`;

const OF_A_SESSION = [
  "DELETE FROM sessions WHERE id = ?",
  "DELETE FROM nativeIds WHERE session = ?",
  "DELETE FROM conversations WHERE session = ?",
  "DELETE FROM marks WHERE instr(key, ?)",
];

/** Clears old bookkeeping, and old mail if the owner has set a retention. With nothing to clear it writes nothing. */
export async function prune(daemon: Daemon): Promise<void> {
  const { db, settings } = daemon;
  const { retention } = settings;
  if (retention) await pruneMail(daemon, Date.now() - retention);
  const before = Date.now() - BOOKKEEPING_KEPT_FOR;
  for (const statement of STALE) db.run(statement, before);

  // A harness's session joins again by itself when it is resumed. A script's would be gone.
  const kinds = [...harnesses.map(({ id }) => id), ...(retention ? [SCRIPT] : [])];
  for (const { id } of db.all<{ id: string }>(UNUSED_SESSIONS, before, JSON.stringify(kinds)))
    for (const statement of OF_A_SESSION) db.run(statement, id);
}
