import { REPO_TABLES } from "../transport/repo/entries.ts";
import { BOARD_TABLES } from "./board/schema.ts";
import { BOT_TABLES } from "./bots/schema.ts";
import { GATEWAY_TABLES } from "./gateway/schema.ts";
import { PROJECT_EMAIL_TABLES } from "./project-email/schema.ts";

/** `MIGRATIONS[n]` takes the store from version `n` to `n + 1`. A released one is never changed. */
export const MIGRATIONS = [
  `CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

   CREATE TABLE teams (
     id TEXT PRIMARY KEY, name TEXT NOT NULL, url TEXT NOT NULL, secret TEXT NOT NULL, personal INTEGER NOT NULL,
     backend TEXT, forked INTEGER NOT NULL DEFAULT 0, slotNumber INTEGER NOT NULL DEFAULT 0,
     recordsAt INTEGER NOT NULL DEFAULT 0, repeats INTEGER NOT NULL DEFAULT 0, upAt INTEGER);
   CREATE TABLE joins (invite TEXT PRIMARY KEY, secret TEXT NOT NULL);
   CREATE TABLE bindings (place TEXT PRIMARY KEY, team TEXT NOT NULL);
   CREATE TABLE log (
     team TEXT NOT NULL, position INTEGER NOT NULL, hash TEXT NOT NULL,
     id TEXT NOT NULL, author TEXT NOT NULL, event TEXT NOT NULL,
     PRIMARY KEY (team, position), UNIQUE (team, id, author));
   CREATE TABLE memberships (team TEXT PRIMARY KEY, state TEXT NOT NULL);
   CREATE TABLE keys (
     team TEXT NOT NULL, id TEXT NOT NULL, secret BLOB, previous TEXT, PRIMARY KEY (team, id));
   CREATE TABLE devices (
     team TEXT NOT NULL, id TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0, received INTEGER NOT NULL DEFAULT 0,
     slotNumber INTEGER NOT NULL DEFAULT 0, online INTEGER NOT NULL DEFAULT 0, machine TEXT, work TEXT,
     PRIMARY KEY (team, id)) WITHOUT ROWID;
   CREATE TABLE bots (
     team TEXT NOT NULL, principal TEXT NOT NULL, name TEXT NOT NULL, device TEXT NOT NULL,
     PRIMARY KEY (team, principal, name));
   CREATE TABLE outbox (
     number INTEGER PRIMARY KEY, team TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, audience TEXT NOT NULL,
     message TEXT, at INTEGER NOT NULL, content TEXT NOT NULL);
   CREATE INDEX outboxOfTeam ON outbox (team);
   CREATE TABLE parked (number INTEGER PRIMARY KEY, team TEXT NOT NULL, key TEXT, event TEXT NOT NULL);

   CREATE TABLE sessions (
     id TEXT PRIMARY KEY, team TEXT NOT NULL, harness TEXT NOT NULL, name TEXT NOT NULL, bot TEXT,
     cwd TEXT NOT NULL, repository TEXT, state TEXT NOT NULL, underDialog TEXT, incarnation INTEGER NOT NULL,
     pid INTEGER, started TEXT, probe TEXT, wakeable INTEGER NOT NULL, monitor TEXT, monitorSeenAt INTEGER,
     briefed INTEGER NOT NULL, doing TEXT, remindedAt INTEGER NOT NULL, activeAt INTEGER NOT NULL,
     progress TEXT NOT NULL, depth INTEGER, heardAt INTEGER NOT NULL);
   CREATE INDEX liveSessions ON sessions (team) WHERE state != 'offline';
   CREATE INDEX sessionsByName ON sessions (name COLLATE NOCASE);
   CREATE TABLE nativeIds (harness TEXT NOT NULL, id TEXT NOT NULL, session TEXT NOT NULL, PRIMARY KEY (harness, id));
   CREATE TABLE peers (
     team TEXT NOT NULL, id TEXT NOT NULL, device TEXT NOT NULL, name TEXT NOT NULL, harness TEXT NOT NULL,
     repository TEXT, bot TEXT, state TEXT NOT NULL, wakeable INTEGER NOT NULL, doing TEXT, activeAt INTEGER NOT NULL,
     PRIMARY KEY (team, id, device)) WITHOUT ROWID;
   CREATE INDEX livePeers ON peers (team, device) WHERE state != 'offline';
   CREATE INDEX peersByName ON peers (team, name COLLATE NOCASE);

   CREATE TABLE messages (
     number INTEGER PRIMARY KEY, team TEXT NOT NULL, id TEXT NOT NULL, thread TEXT NOT NULL, replyTo TEXT,
     fromDevice TEXT NOT NULL, fromPrincipal TEXT NOT NULL, fromSession TEXT NOT NULL, fromName TEXT NOT NULL,
     fromBot TEXT, sender TEXT NOT NULL, address TEXT,
     toKind TEXT NOT NULL, toPrincipal TEXT, toDevice TEXT, toName TEXT,
     priority TEXT NOT NULL, sentAt INTEGER NOT NULL, depth INTEGER NOT NULL, progress TEXT NOT NULL,
     state TEXT NOT NULL, reason TEXT, receipts TEXT, outside TEXT, summary TEXT NOT NULL, body TEXT NOT NULL,
     UNIQUE (id, team));
   CREATE INDEX messagesBySender ON messages (fromSession, fromDevice) WHERE sender != 'brigade';
   CREATE INDEX replies ON messages (thread) WHERE replyTo IS NOT NULL;
   CREATE INDEX undelivered ON messages (team) WHERE state IN ('queued', 'accepted');
   CREATE TABLE listings (subject TEXT NOT NULL, message INTEGER NOT NULL, PRIMARY KEY (subject, message)) WITHOUT ROWID;
   CREATE TABLE hours (hour INTEGER PRIMARY KEY, message INTEGER NOT NULL);
   CREATE TABLE indexProgress (source TEXT PRIMARY KEY, through INTEGER NOT NULL);
   CREATE VIRTUAL TABLE search USING fts5 (text, content = '', tokenize = 'trigram');
   CREATE TABLE waiting (message INTEGER PRIMARY KEY, team TEXT NOT NULL, bot TEXT NOT NULL, released INTEGER NOT NULL);
   CREATE INDEX waitingForRole ON waiting (team, bot);
   CREATE TABLE forwarded (message INTEGER PRIMARY KEY, hop INTEGER NOT NULL, byUs INTEGER NOT NULL);
   CREATE TABLE unconfirmed (
     team TEXT NOT NULL, principal TEXT NOT NULL, message INTEGER NOT NULL,
     PRIMARY KEY (team, principal, message)) WITHOUT ROWID;
   CREATE TABLE receiptsDue (
     team TEXT NOT NULL, principal TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, reason TEXT,
     PRIMARY KEY (team, principal, id)) WITHOUT ROWID;
   CREATE TABLE inbox (
     position INTEGER PRIMARY KEY, session TEXT NOT NULL, message INTEGER NOT NULL, priority TEXT NOT NULL,
     state TEXT NOT NULL, paged INTEGER NOT NULL, frame TEXT NOT NULL);
   CREATE INDEX inboxOfSession ON inbox (session);
   CREATE INDEX inboxByState ON inbox (session, state, priority) WHERE state NOT IN ('passed', 'withdrawn');
   CREATE INDEX inboxOfMessage ON inbox (message);

   CREATE TABLE files (
     team TEXT NOT NULL, id TEXT NOT NULL, fromDevice TEXT NOT NULL, message TEXT, name TEXT NOT NULL,
     bytes INTEGER NOT NULL, sha256 TEXT NOT NULL, path TEXT, fault TEXT, fileIndex TEXT NOT NULL,
     PRIMARY KEY (team, id));
   CREATE INDEX filesOfMessage ON files (team, message);
   CREATE TABLE fileDrafts (
     id TEXT PRIMARY KEY, team TEXT NOT NULL, fingerprint TEXT NOT NULL, card TEXT, at INTEGER NOT NULL,
     draft TEXT NOT NULL);

   CREATE TABLE wakes (session TEXT NOT NULL, at INTEGER NOT NULL);
   CREATE INDEX wakesOfSession ON wakes (session, at);
   CREATE TABLE wakeCounts (hour INTEGER PRIMARY KEY, count INTEGER NOT NULL);
   CREATE TABLE conversations (
     session TEXT NOT NULL, peer TEXT NOT NULL, principal TEXT, stoppedBy TEXT, loop TEXT,
     messages INTEGER NOT NULL, turns INTEGER NOT NULL, repeats INTEGER NOT NULL,
     lastDirection TEXT, lastText TEXT, depth INTEGER NOT NULL, at INTEGER NOT NULL,
     PRIMARY KEY (session, peer)) WITHOUT ROWID;
   CREATE INDEX stoppedConversations ON conversations (session) WHERE stoppedBy IS NOT NULL;
   CREATE TABLE policies (team TEXT NOT NULL, subject TEXT NOT NULL, policy TEXT NOT NULL, PRIMARY KEY (team, subject));
   CREATE TABLE cards (
     id TEXT PRIMARY KEY, digest TEXT NOT NULL, state TEXT NOT NULL, raisedAt INTEGER NOT NULL, askedBy TEXT NOT NULL,
     team TEXT NOT NULL, session TEXT, handling TEXT, action TEXT NOT NULL, operation TEXT NOT NULL, captured TEXT);
   CREATE INDEX openCards ON cards (digest) WHERE state = 'open';
   CREATE TABLE passkey (
     only INTEGER PRIMARY KEY CHECK (only = 1), id TEXT NOT NULL, publicKey BLOB NOT NULL, counter INTEGER NOT NULL,
     recovery TEXT NOT NULL, enrolledAt INTEGER NOT NULL);
   CREATE TABLE notices (
     number INTEGER PRIMARY KEY, team TEXT NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL,
     at INTEGER NOT NULL, count INTEGER NOT NULL, UNIQUE (team, kind, text));
   ${BOT_TABLES};
   ${GATEWAY_TABLES};
   ${PROJECT_EMAIL_TABLES};
   ${BOARD_TABLES};
   ${REPO_TABLES}`,
  // When a gateway began to hand a message over, for as long as it has not heard the outcome.
  "ALTER TABLE gatewayQueue ADD COLUMN leftAt INTEGER",
  // An owner's limits pass between their machines, each of which heeds a choice once.
  `CREATE TABLE heededChoices (id TEXT PRIMARY KEY) WITHOUT ROWID;
   ALTER TABLE limits ADD COLUMN choices TEXT NOT NULL DEFAULT '[]';
   UPDATE limits SET choices = json_array(hex(randomblob(8)));
   INSERT INTO heededChoices SELECT choices ->> 0 FROM limits`,
  // Mail is confirmed by each device, not each member, and waits at its reader until a gap before it is filled.
  `CREATE TABLE awaited (
     team TEXT NOT NULL, device TEXT NOT NULL, message INTEGER NOT NULL, type TEXT NOT NULL,
     PRIMARY KEY (team, device, message)) WITHOUT ROWID;
   INSERT INTO awaited SELECT unconfirmed.team, device.key, message, 'message'
     FROM unconfirmed JOIN memberships USING (team) JOIN messages ON number = message,
       json_each(memberships.state, '$.devices') AS device
     WHERE device.value ->> 'member' = principal AND device.value ->> 'removedAt' IS NULL
       AND messages.state NOT IN ('withdrawn', 'expired');
   INSERT INTO awaited SELECT team, toDevice, message, 'forward' FROM forwarded CROSS JOIN messages ON number = message
     WHERE byUs AND state = 'delivered';
   DROP TABLE unconfirmed;
   ALTER TABLE forwarded DROP COLUMN byUs;
   CREATE TABLE gaps (
     team TEXT NOT NULL, device TEXT NOT NULL, number INTEGER NOT NULL, openedAt INTEGER NOT NULL,
     PRIMARY KEY (team, device)) WITHOUT ROWID;
   CREATE TABLE early (
     number INTEGER PRIMARY KEY, team TEXT NOT NULL, id TEXT NOT NULL, device TEXT NOT NULL, author TEXT NOT NULL,
     sentAt INTEGER NOT NULL, audience TEXT NOT NULL, mail TEXT NOT NULL, UNIQUE (team, id, device))`,
  // Whether a device has said that it reads several pieces of mail in one event.
  "ALTER TABLE devices ADD COLUMN parcels INTEGER NOT NULL DEFAULT 0",
  // Held mail that shares one card with the rest of its sender's flood.
  "CREATE TABLE floods (message INTEGER PRIMARY KEY, team TEXT NOT NULL, sender TEXT NOT NULL)",
  // When a device signed its latest mail. Its slot is read once more, since parts of it were not kept before.
  `ALTER TABLE devices ADD COLUMN mailedAt INTEGER NOT NULL DEFAULT 0;
   UPDATE devices SET slotNumber = slotNumber - 1 WHERE slotNumber > 0`,
];
