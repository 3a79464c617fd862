import { existsSync, rmSync, symlinkSync } from "node:fs";
import { reasonOf } from "../core/errors.ts";
import type { Change } from "../harness/installation.ts";
import { type Content, edit, undo } from "./edit.ts";
import {
  makeFolder,
  missingFolders,
  readLink,
  readText,
  removeIfEmpty,
  requireWritable,
  writeAtomically,
} from "./files.ts";
import { type FileRecord, type Ledger, readLedger, writeLedger } from "./ledger.ts";
import { LeftAlone } from "./left-alone.ts";

/** What one file holds, and is to hold. The two are equal where all is in place. */
export interface Step {
  path: string;
  what: string;
  current: Content;
  next: Content;
  /** Undefined when Brigade leaves the file. */
  record?: FileRecord;
}

/** A file that is left alone. */
export interface Obstacle {
  path: string;
  /** Goes on from the path: "is read-only". */
  reason: string;
  /** An order with no full stop: "Make it writable". */
  fix: string;
}

export interface Plan {
  steps: Step[];
  obstacles: Obstacle[];
}

/** How to get from what is on disk to `changes`. Brigade leaves each other file that it is in and `retires` picks. */
export function planChanges(
  home: string,
  executable: string,
  changes: readonly Change[],
  retires: (path: string) => boolean = () => true,
): Plan {
  const { files } = readLedger(home);
  const wanted = Map.groupBy(changes, ({ path }) => path);
  const plan: Plan = { steps: [], obstacles: [] };
  for (const path of new Set([...wanted.keys(), ...Object.keys(files).filter(retires)])) {
    try {
      const step = planFile(path, wanted.get(path)?.reduce(merge), files[path], executable);
      if (isChange(step)) requireWritable(path);
      if (!step.record && step.next?.includes(executable)) {
        step.record = files[path];
        plan.obstacles.push({ path, reason: "still runs Brigade in an entry that you changed", fix: "Take that out" });
      }
      plan.steps.push(step);
    } catch (error) {
      plan.obstacles.push(obstacleAt(path, error));
    }
  }
  return plan;
}

export function isChange({ current, next }: Step): boolean {
  return current !== next;
}

/** Carries out a plan that was made just now. One file's failure does not hold up the others. */
export function applyPlan(home: string, plan: Plan): Plan {
  const ledger = readLedger(home);
  const done: Plan = { steps: [], obstacles: [...plan.obstacles] };
  for (const step of plan.steps) {
    const earlier = ledger.files[step.path];
    try {
      applyStep(home, ledger, step);
      done.steps.push(step);
    } catch (error) {
      if (earlier) ledger.files[step.path] = earlier;
      else delete ledger.files[step.path];
      done.obstacles.push(obstacleAt(step.path, error));
    }
  }
  ledger.folders.toReversed().forEach(removeIfEmpty);
  writeLedger(home, { ...ledger, folders: ledger.folders.filter(existsSync) });
  return done;
}

function planFile(path: string, change: Change | undefined, earlier: FileRecord | undefined, executable: string): Step {
  const current = (change ?? earlier?.trace)?.kind === "link" ? readLink(path) : readText(path);
  if (change) {
    const { content, record } = edit(current, change, earlier, executable);
    return { path, what: change.what, current, next: content, record };
  }
  const next = earlier && current !== undefined ? (undo(current, earlier) ?? emptied(path, earlier)) : current;
  return { path, what: earlier?.what ?? "", current, next };
}

/** Settings that Brigade created may since lie behind a link. Removing that would leave our entries in them. */
function emptied(path: string, { trace }: FileRecord): Content {
  if (!readLink(path)) return undefined;
  if (trace.kind === "json") return trace.blank ?? "{}\n";
  return trace.kind === "block" ? "" : undefined;
}

function merge(one: Change, other: Change): Change {
  if (Bun.deepEquals(one, other)) return one;
  const what = one.what === other.what ? one.what : `${one.what}, ${other.what}`;
  if (one.kind === "json" && other.kind === "json") {
    return { ...other, ...one, what, entries: [...one.entries, ...other.entries] };
  }
  if (one.kind === "block" && other.kind === "block") {
    return { ...one, what, content: `${one.content.trimEnd()}\n${other.content}` };
  }
  throw new LeftAlone("is wanted in two different forms", "Report this as a fault in Brigade");
}

/** A change is recorded before it is made, and forgotten after it is undone, so a crash strands nothing of ours. */
function applyStep(home: string, ledger: Ledger, step: Step): void {
  const { path, next, record } = step;
  const folders = next === undefined ? [] : missingFolders(path);
  if (record) ledger.files[path] = record;
  if (record && isChange(step)) {
    ledger.folders.push(...folders);
    writeLedger(home, ledger);
  }
  if (isChange(step)) {
    folders.forEach(makeFolder);
    write(step);
  }
  if (!record) delete ledger.files[path];
}

function write({ path, next, record }: Step): void {
  const isLink = record?.trace.kind === "link";
  if (next === undefined || isLink) rmSync(path, { force: true });
  if (next === undefined) return;
  if (isLink) symlinkSync(next, path);
  else writeAtomically(path, next, 0o644);
}

function obstacleAt(path: string, error: unknown): Obstacle {
  if (error instanceof LeftAlone) return { path, reason: error.message, fix: error.fix };
  return { path, reason: `cannot be changed (${reasonOf(error)})`, fix: "Check its permissions and the free space" };
}
