import type { Letter } from "./mail.ts";
import { HOUR } from "./time.ts";

export const LOOP_LIMITS = {
  /** Messages in a row, each written after the one before came in, through any sessions and threads. */
  depth: 50,
  /** How many answers to one message add to the depth. More are a stream of notes, which no answer drives. */
  burst: 5,
  /** Messages between two sessions, once the direction has changed `turns` times. */
  messages: 56,
  turns: 3,
  /** The same text from one session to another, in a row: when it is being answered, and when it is not. */
  answeredRepeats: 10,
  repeats: 30,
  /** A silence this long ends a conversation. */
  silence: 12 * HOUR,
} as const;

/** What one session has exchanged with one peer since a person last took part. */
export interface Tally {
  /** Both ways, since the last file edit. */
  messages: number;
  turns: number;
  repeats: number;
  lastDirection: "in" | "out" | null;
  /** The digest and the depth of what the session sent last. */
  lastText: string | null;
  depth: number;
  at: number;
}

interface Step {
  /** What the message's author had done since its message before. */
  progress: Letter["progress"];
  at: number;
}

/** The last message that a session got, from anyone. */
export interface Heard {
  depth: number;
  at: number;
}

export const NO_TALLY: Tally = {
  messages: 0,
  turns: 0,
  repeats: 0,
  lastDirection: null,
  lastText: null,
  depth: 0,
  at: 0,
};

/** A person's part starts every count afresh. A file edit does too, but saying the same again is still a repeat. */
function counted(before: Tally, direction: "in" | "out", { progress, at }: Step): Tally {
  const past = progress === "person" || at - before.at > LOOP_LIMITS.silence ? NO_TALLY : before;
  const hasTurned = past.lastDirection !== null && past.lastDirection !== direction;
  const next = { ...past, turns: past.turns + Number(hasTurned), lastDirection: direction, at };
  return progress === "none" ? { ...next, messages: past.messages + 1 } : { ...next, messages: 0, depth: 0 };
}

export function afterHearing(before: Tally, step: Step): Tally {
  return counted(before, "in", step);
}

export function afterSending(before: Tally, step: Step & { text: string; heard: Heard | undefined }): Tally {
  const { text, heard, progress, at } = step;
  const tally = counted(before, "out", step);
  const cause = heard && at - heard.at <= LOOP_LIMITS.silence ? heard.depth : 0;
  const depth = Math.min(Math.max(cause, tally.depth) + 1, cause + LOOP_LIMITS.burst);
  return {
    ...tally,
    repeats: text === tally.lastText ? tally.repeats + 1 : 1,
    lastText: text,
    depth: progress === "none" ? depth : 0,
  };
}

/** Why the message that would lead to this tally must not go out, if there is a reason. */
export function loopIn({ messages, turns, repeats, depth }: Tally): string | undefined {
  const isAnswered = turns >= LOOP_LIMITS.turns;
  if (repeats > (isAnswered ? LOOP_LIMITS.answeredRepeats : LOOP_LIMITS.repeats)) {
    return `the same message went out ${repeats - 1} times in a row`;
  }
  if (depth > LOOP_LIMITS.depth || (isAnswered && messages > LOOP_LIMITS.messages)) {
    return "agents kept answering each other with no person and no file edit in between";
  }
  return undefined;
}
