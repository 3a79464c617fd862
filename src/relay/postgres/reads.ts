import { BATCH_BYTES, MAX_BATCH_EVENTS } from "../protocol.ts";

/** Each statement answers many requests at once. They come as one JSON array, and `n` says which a row belongs to. */
function requests(columns: string): string {
  return `json_to_recordset($1::text::json) AS asked (n integer, team key, ${columns})`;
}

/** The front of `rows`, cut as `takeBatch` would. Telling a text's size does not read it. */
function oneBatch(rows: string, order: string): string {
  return `LATERAL (
    SELECT * FROM (
      SELECT *, sum(coalesce(octet_length(event), 0)) OVER (ORDER BY ${order}) - coalesce(octet_length(event), 0) AS start
      FROM (${rows} ORDER BY ${order} LIMIT ${MAX_BATCH_EVENTS}) AS front
    ) AS measured WHERE start < ${BATCH_BYTES}
  ) AS batch ORDER BY n, batch.${order}`;
}

/** The membership is left out unless the log has grown. */
export const LOAD = `
  SELECT n, teams.position, teams.hash, departed, bytes::float8, revision::float8,
    CASE WHEN teams.hash <> asked.hash THEN membership END AS membership,
    ARRAY(SELECT DISTINCT unnest(devices) FROM links WHERE links.team = teams.id) AS online
  FROM ${requests("hash text")}, LATERAL (SELECT * FROM teams WHERE id = asked.team LIMIT 1) AS teams`;

export const HASHES = `
  SELECT n, position, hash FROM ${requests("positions integer[]")}, unnest(positions) AS wanted,
    LATERAL (SELECT * FROM log WHERE team = asked.team AND position = wanted LIMIT 1) AS found`;

export const KNOWN = `
  SELECT n, id, author FROM ${requests("events json")}, json_to_recordset(events) AS named (id key, author key),
    LATERAL (SELECT FROM log WHERE team = asked.team AND id = named.id AND author = named.author LIMIT 1) AS found`;

export const LOG = `
  SELECT n, event FROM ${requests("after integer, through integer")}, ${oneBatch(
    "SELECT position, event FROM log WHERE team = asked.team AND position > after AND position <= through",
    "position",
  )}`;

export const MAIL = `
  SELECT n, number::float8, after, event FROM ${requests("device key, seen bigint")}, ${oneBatch(
    "SELECT number, after, event FROM mail WHERE team = asked.team AND device = asked.device AND number > seen",
    "number",
  )}`;

export const SLOTS = `
  SELECT n, event FROM ${requests("devices text[]")}, ${oneBatch(
    `SELECT place, (SELECT event FROM slots WHERE team = asked.team AND device = wanted.device) AS event
     FROM unnest(devices) WITH ORDINALITY AS wanted (device, place)`,
    "place",
  )}`;
