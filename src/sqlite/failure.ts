import { SQLiteError } from "bun:sqlite";
import { BrigadeError, reasonOf } from "../core/errors.ts";

export function damagedStore(path: string, cause: string): BrigadeError {
  return new BrigadeError(
    "unavailable",
    `The store ${path} is damaged (${cause}).`,
    "Brigade has not replaced it. Stop Brigade, then restore the file from a backup or with sqlite3's .recover, " +
      "or move its folder aside to start afresh.",
    { retryable: false, damaged: path },
  );
}

export function failedSync(path: string, error: unknown): BrigadeError {
  return new BrigadeError(
    "unavailable",
    `The disk did not confirm a write to ${path} (${reasonOf(error)}), so whether this took effect is unknown.`,
    "Check the disk. Look with `brigade log` before you repeat this.",
  );
}

/** Explains a failure of the disk or the file. Undefined for anything else, such as a mistake in a statement. */
export function storeError(error: unknown, path: string): BrigadeError | undefined {
  if (!(error instanceof SQLiteError)) return undefined;
  const code = error.code ?? "";
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damagedStore(path, error.message);
  if (/^SQLITE_(BUSY|LOCKED)/.test(code)) {
    return new BrigadeError("unavailable", `Another program has locked ${path}.`, "Close it and try again.");
  }
  if (!/^SQLITE_(FULL|IOERR|CANTOPEN|READONLY|PERM|NOMEM)/.test(code)) return undefined;
  return new BrigadeError(
    "unavailable",
    `The disk is full or cannot be written: ${path} (${error.message}).`,
    "This was not stored, and nothing earlier is lost. Free some space or mend the permissions, then try again.",
  );
}
