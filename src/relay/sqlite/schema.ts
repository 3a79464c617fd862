/** `MIGRATIONS[n]` takes the store from version `n` to `n + 1`. A released one is never changed. */
export const MIGRATIONS = [
  `CREATE TABLE relay (id TEXT NOT NULL);
   INSERT INTO relay VALUES ('r_' || lower(hex(randomblob(8))));
   CREATE TABLE log (
     team TEXT NOT NULL, position INTEGER NOT NULL, hash TEXT NOT NULL,
     id TEXT NOT NULL, author TEXT NOT NULL, event TEXT NOT NULL,
     PRIMARY KEY (team, position), UNIQUE (team, id, author));
   CREATE TABLE memberships (team TEXT PRIMARY KEY, state TEXT NOT NULL);
   CREATE TABLE departed (team TEXT PRIMARY KEY);
   CREATE TABLE mail (
     number INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT NOT NULL, device TEXT NOT NULL,
     id TEXT NOT NULL, author TEXT NOT NULL, after INTEGER NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL,
     UNIQUE (team, device, id, author));
   CREATE INDEX mailbox ON mail (team, device);
   CREATE TABLE slots (team TEXT NOT NULL, device TEXT NOT NULL, event TEXT NOT NULL, PRIMARY KEY (team, device))`,
  // A log's last row says how many bytes the log takes, so that opening a team does not read all of it.
  `ALTER TABLE log ADD COLUMN bytesSoFar INTEGER;
   UPDATE log SET bytesSoFar = whole.bytes
     FROM (SELECT team, max(position) AS position, sum(octet_length(event)) AS bytes FROM log GROUP BY team) AS whole
     WHERE log.team = whole.team AND log.position = whole.position`,
];
