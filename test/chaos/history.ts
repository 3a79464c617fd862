import { appendFileSync, openSync, readFileSync } from "node:fs";

export interface TaskLine {
  task: string;
  state: string;
  holder: string | null;
}

/** What a caller did or was told. Members go by their handles, and `number` counts each sender's messages. */
export type Entry =
  | { type: "team"; members: string[] }
  | { type: "fault"; kind: string; target: string }
  /** Recorded before the daemon is asked, since the message may arrive before the answer. */
  | { type: "send"; from: string; number: number; to: string[]; hash: string }
  | { type: "sent"; from: string; number: number; status: "accepted" | "queued" }
  | { type: "arrived"; member: string; from: string; number: number; hash: string }
  | { type: "added"; member: string; task: string }
  | { type: "claimed"; member: string; task: string; outcome: "won" | "lost" | "unknown"; holder?: string }
  | { type: "done"; member: string; task: string }
  /** A member's board after the faults have ended. */
  | { type: "board"; member: string; tasks: TaskLine[] }
  /** An error or an alarm that no fault excuses. */
  | { type: "surprise"; member: string; text: string }
  | { type: "aborted"; text: string };

export type Recorder = (entry: Entry) => void;

/** Each entry is one line of JSON, with `at` in milliseconds since the start. */
export function recordTo(file: string): Recorder {
  const descriptor = openSync(file, "w");
  return (entry) => appendFileSync(descriptor, `${JSON.stringify({ at: Math.round(performance.now()), ...entry })}\n`);
}

export function readHistory(file: string): Entry[] {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function entriesOf<Type extends Entry["type"]>(history: Entry[], type: Type) {
  return history.filter((entry): entry is Extract<Entry, { type: Type }> => entry.type === type);
}
