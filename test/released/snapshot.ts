/** A folder of Brigade's as text: each database as SQL, and the other files in `files.json`. */
import { Database } from "bun:sqlite";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { filesIn } from "../kit/files.ts";

/** What differs from run to run, such as a path or a port, by the name that stands for it in the text. */
type Places = Record<string, string>;

const TRANSIENT = /\.(lock|sock|log|sqlite-wal|sqlite-shm)$/;

export function saveSnapshot(folder: string, name: string, places: Places) {
  const target = join(import.meta.dir, name);
  const others: Record<string, string> = {};
  rmSync(target, { recursive: true, force: true });
  for (const file of filesIn(folder).filter((path) => !TRANSIENT.test(path))) {
    const path = relative(folder, file);
    if (path.endsWith(".sqlite")) write(join(target, path.replace(/ite$/, "")), withNames(dump(file), places));
    else others[path] = readFileSync(file, "base64");
  }
  write(join(target, "files.json"), `${JSON.stringify(others, null, 2)}\n`);
}

export function restoreSnapshot(name: string, folder: string, places: Places) {
  const source = join(import.meta.dir, name);
  const others: Record<string, string> = JSON.parse(readFileSync(join(source, "files.json"), "utf8"));
  for (const [path, content] of Object.entries(others)) write(join(folder, path), Buffer.from(content, "base64"));
  for (const file of filesIn(source).filter((path) => path.endsWith(".sql"))) {
    const path = join(folder, `${relative(source, file)}ite`);
    write(path, "");
    // Only this driver may write the tables beneath a full-text index.
    using db = new DatabaseSync(path, { defensive: false });
    db.exec(`PRAGMA journal_mode = WAL; BEGIN; ${withPlaces(readFileSync(file, "utf8"), places)} COMMIT`);
  }
}

/** A signed event keeps the address that it names, since any change would break its signature. */
export function withNames(text: string, places: Places) {
  const named = (line: string) =>
    Object.entries(places).reduce((rest, [name, place]) => rest.replaceAll(place, `{{${name}}}`), line);
  return text.replace(/^(?!INSERT OR REPLACE INTO (log|memberships) ).*$/gm, named);
}

export function withPlaces(text: string, places: Places) {
  return text.replace(/\{\{(\w+)\}\}/g, (_, name) => places[name]);
}

function dump(file: string) {
  using db = new Database(file);
  const first = (sql: string) => db.query(sql).values().flat();
  const shadows = "SELECT name FROM pragma_table_list WHERE type = 'shadow'";
  const schema = first(`SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' AND name NOT IN (${shadows})`);
  const rows = first("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0").flatMap((table) => {
    const values = first(`SELECT name FROM pragma_table_info('${table}')`).map((column) => `quote("${column}")`);
    const inserts = first(`SELECT ${values.join(" || ',' || ")} FROM ${table}`).map(
      (row) => `INSERT OR REPLACE INTO ${table} VALUES (${row})`,
    );
    return table === "sqlite_sequence" ? [`DELETE FROM ${table}`, ...inserts] : inserts;
  });
  const counters = rows.filter((row) => row.includes(" sqlite_sequence"));
  const statements = [...schema, ...rows.filter((row) => !counters.includes(row)), ...counters];
  return `${[...statements, `PRAGMA user_version = ${first("PRAGMA user_version")}`].join(";\n")};\n`;
}

function write(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}
