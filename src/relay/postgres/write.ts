import { type Change, newsOf } from "../store.ts";
import { CHANNEL, encodeNews } from "./news.ts";

/**
 * Commits the changes of many teams at once. It is one statement, so a node that stalls holds no lock, and it locks
 * teams in the order of their ids, so nodes cannot deadlock. Mail is numbered under its team's lock, which makes the
 * numbers of a mailbox rise in the order of the commits.
 *
 * A change goes in only if its team is as the node had read it. A node that loses is made the next writer for a
 * moment, so that a busy node cannot keep it out.
 */
export const WRITE = `
  WITH change AS (
    SELECT change.*, teams.hash = old_hash AND teams.departed = old_departed AND may_write AS won, may_write
    FROM json_to_recordset($1::text::json) AS change (
      n integer, team key, old_hash text, old_departed boolean,
      position integer, hash text, membership text, departed boolean, linked text[], news text)
    JOIN teams ON teams.id = change.team,
    LATERAL (SELECT next_writer IS NULL OR next_writer = $2 OR next_writer_until < now() AS may_write) AS turn
    ORDER BY teams.id FOR UPDATE OF teams
  ), won AS (
    SELECT * FROM change WHERE won
  ), logged AS (
    INSERT INTO log
    SELECT entry.* FROM json_to_recordset($3::text::json)
      AS entry (team key, position integer, hash text, id key, author key, event text)
    WHERE team IN (SELECT team FROM won)
    RETURNING team, octet_length(event) AS bytes
  ), mailed AS (
    INSERT INTO mail (team, device, id, author, after, event)
    SELECT team, device, id, author, after, event FROM (
      SELECT * FROM json_to_recordset($4::text::json)
        AS letter (place integer, team key, readers text[], id key, author key, after integer, event text)
      WHERE team IN (SELECT team FROM won) ORDER BY place
    ) AS letters, unnest(readers) AS device
    ON CONFLICT DO NOTHING
    RETURNING team, octet_length(event) AS bytes
  ), pruned AS (
    DELETE FROM mail WHERE ctid = ANY (ARRAY(
      SELECT old.ctid FROM json_to_recordset($5::text::json) AS fetched (team key, device key, through bigint),
        LATERAL (SELECT ctid FROM mail WHERE team = fetched.team AND device = fetched.device AND number <= through OFFSET 0) AS old
      WHERE team IN (SELECT team FROM won)))
    RETURNING team, -octet_length(event) AS bytes
  ), slotted AS (
    INSERT INTO slots
    SELECT slot.* FROM json_to_recordset($6::text::json) AS slot (team key, device key, event text)
    WHERE team IN (SELECT team FROM won)
    ON CONFLICT (team, device) DO UPDATE SET event = excluded.event
  ), linked AS (
    INSERT INTO links SELECT team, $2, linked FROM won WHERE linked IS NOT NULL
    ON CONFLICT (team, node) DO UPDATE SET devices = excluded.devices
  ), queued AS (
    UPDATE teams SET next_writer = $2, next_writer_until = now() + interval '250 ms'
    FROM change WHERE teams.id = change.team AND may_write AND NOT won
  ), grown AS (
    SELECT team, sum(bytes) AS bytes FROM (TABLE logged UNION ALL TABLE mailed UNION ALL TABLE pruned) AS rows GROUP BY team
  )
  UPDATE teams SET
    position = won.position, hash = won.hash, membership = coalesce(won.membership, teams.membership),
    departed = won.departed, bytes = teams.bytes + coalesce(grown.bytes, 0),
    revision = revision + (news IS NOT NULL)::integer, next_writer = NULL
  FROM won LEFT JOIN grown USING (team) WHERE teams.id = won.team
  RETURNING n, teams.bytes::float8,
    CASE WHEN news IS NOT NULL THEN pg_notify('${CHANNEL}', concat_ws(' ', $2, teams.id, revision, news)) END`;

/** For when a lock is held for long, as by a very large write. The teams that it passes over count as having lost. */
export const WRITE_UNLOCKED = WRITE.replace("FOR UPDATE OF teams", "$& SKIP LOCKED");

export function parametersFor(changes: Change[], node: string): string[] {
  const rows = (of: (change: Change) => object[]): string =>
    JSON.stringify(changes.flatMap((change) => of(change).map((row) => ({ team: change.team, ...row }))));
  return [
    JSON.stringify(changes.map(teamRow)),
    node,
    rows(({ log }) => log),
    rows(({ mail }) => mail.map((letter, place) => ({ place, ...letter }))),
    rows(({ fetched }) => [...fetched].map(([device, through]) => ({ device, through }))),
    rows(({ slots }) => [...slots].map(([device, event]) => ({ device, event }))),
  ];
}

/** What the database will write for a change, roughly. */
export function weightOf({ log, mail, slots }: Change): number {
  let weight = 0;
  for (const { event } of log) weight += event.length;
  for (const { event, readers } of mail) weight += event.length * readers.length;
  for (const slot of slots.values()) weight += slot?.length ?? 0;
  return weight;
}

function teamRow(change: Change, n: number): object {
  const { team, before, after, linked } = change;
  return {
    n,
    team,
    old_hash: before.head.hash,
    old_departed: before.departed,
    ...after.head,
    membership: after.membership === before.membership ? null : JSON.stringify(after.membership),
    departed: after.departed,
    linked,
    news: encodeNews(newsOf(change)),
  };
}
