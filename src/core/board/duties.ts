import type { Allowance } from "../usage.ts";
import type { Standing, Task } from "./board.ts";
import type { BoardRecord } from "./records.ts";

/** One member's side of one team, as its daemon sees it after a reading. */
export interface Workload {
  allowance: Allowance;
  /** The vendor has refused a request for its own limit. */
  refused: boolean;
  standing: Standing;
  isShared: boolean;
  device: string;
  /** The unfinished tasks that the member holds, on any of its devices. */
  held: readonly Task[];
  /** The unheld, unfinished tasks that name one of this device's bots. */
  expected: readonly Task[];
  othersHaveRoom: boolean;
  notesOf(bot: string): string | undefined;
}

/** What the daemon does about a limit. None of it takes a model. */
export type Duty =
  | { do: "write"; record: BoardRecord }
  /** A specialist task can neither wait nor be handed off, so the owner is asked to duplicate the bot. */
  | { do: "duplicate"; task: Task };

export function dutiesOf(workload: Workload): Duty[] {
  const { allowance, refused, standing } = workload;
  if (standing.status !== "ACTIVE") return [];
  if (refused || allowance.level === "cap") return stopWork(workload).map((record) => ({ do: "write", record }));
  return allowance.level === "warn" ? shedWork(workload, allowance) : [];
}

/** Releases come first: a paused member can write nothing, on any device. Each task keeps its last status. */
function stopWork({ held, isShared, refused }: Workload): BoardRecord[] {
  const releases = held.flatMap(({ id, hold }): BoardRecord[] =>
    hold ? [{ type: "release", task: id, claim: hold.claim, note: "", forced: true }] : [],
  );
  return isShared ? [...releases, { type: "pause", reason: "limit", detail: whyStopped(refused) }] : releases;
}

export function whyStopped(refused: boolean): string {
  return refused ? "The vendor refused a request for its own limit." : "Usage is at the owner's cap.";
}

/** A started task may finish. Queued ones go to those with more room. */
function shedWork(workload: Workload, { headroom, renewsAt }: { headroom: number; renewsAt: number }): Duty[] {
  const queued = workload.held.filter(({ hold }) => hold?.device === workload.device && !hold.started && !hold.offered);
  const tasks = queued.flatMap(({ id, hold, specialist }) =>
    hold && !specialist ? [{ task: id, claim: hold.claim }] : [],
  );
  const offers: Duty[] =
    tasks.length > 0 && workload.isShared ? [{ do: "write", record: { type: "offer", tasks, headroom } }] : [];
  const special = [...queued, ...workload.expected].filter(({ specialist }) => specialist);
  return [...offers, ...special.flatMap((task) => placeSpecialistTask(workload, task, renewsAt) ?? [])];
}

/** It waits for the allowance if its deadline lets it, and its requester is told so once. */
function placeSpecialistTask({ othersHaveRoom, notesOf }: Workload, task: Task, renewsAt: number): Duty | undefined {
  if (task.deadline === null || renewsAt < task.deadline) {
    return task.keptUntil === null
      ? { do: "write", record: { type: "keep", task: task.id, until: renewsAt } }
      : undefined;
  }
  const notes = notesOf(task.specialist?.bot ?? "");
  if (!othersHaveRoom || !(notes || task.note)) return { do: "duplicate", task };
  const note = [
    "The specialist cannot do this task before its deadline.",
    `Files: ${task.files.join(", ") || "none"}.`,
    `Status: ${task.note?.text.slice(0, 8000) ?? "not started."}`,
    `Decisions: ${notes ?? "none are recorded."}`,
    "Next step: do the task as its brief says.",
  ].join("\n");
  return {
    do: "write",
    record: { type: "handoff", task: task.id, claim: task.hold?.claim ?? null, note, forced: true },
  };
}
