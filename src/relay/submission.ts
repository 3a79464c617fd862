import { type Event, isTeamWide, parseEvent } from "../core/event.ts";
import type { Refusal } from "../core/refusals.ts";
import type { Draft } from "./draft.ts";
import type { EventName } from "./store.ts";

export interface Taken {
  accepted: number;
  refusal?: Refusal;
}

/** The events of one frame. They are judged again if another node changes the team first. */
export interface Submission {
  events: Event[];
  /** The positions whose hashes it takes to judge them. */
  positions: number[];
  applyTo(draft: Draft): Taken;
}

/** New events from one device, of which the team's rate lets the first `allowed` through. */
export function appending(device: string, texts: readonly string[], allowed: number): Submission {
  const { events, take } = read(texts, allowed);
  return {
    events,
    positions: events.map(({ seen }) => seen.position),
    applyTo: (draft) => take((event) => draft.append(device, event)),
  };
}

/** Events that already have their order, from position `after + 1` on. */
export function restoring(after: number, texts: readonly string[], allowed: number, byOperator: boolean): Submission {
  const { events, take } = read(texts, allowed);
  return {
    events,
    positions: [after, ...events.flatMap(({ seen }, index) => [seen.position, after + 1 + index])],
    applyTo(draft): Taken {
      if (byOperator) draft.readmit();
      return take((event, index) => draft.restore(after + 1 + index, event));
    },
  };
}

/** What must be read of a log that ends at `end` before these can be judged. */
export function needsOf(submissions: Submission[], end: number): { positions: number[]; events: EventName[] } {
  const positions = new Set(submissions.flatMap(({ positions }) => positions));
  const events = submissions.flatMap(({ events }) => events.filter(isTeamWide));
  return {
    positions: [...positions].filter((position) => position > 0 && position < end),
    events: events.map(({ id, author }) => ({ id, author })),
  };
}

type Judge = (event: Event, index: number) => Refusal | undefined;

/** `take` stops at the first event that is refused, malformed or over the rate. */
function read(texts: readonly string[], allowed: number): { events: Event[]; take(judge: Judge): Taken } {
  const events: Event[] = [];
  for (const text of texts.slice(0, allowed)) {
    const event = parseEvent(text);
    if (!event) break;
    events.push(event);
  }
  const take = (judge: Judge): Taken => {
    for (const [accepted, event] of events.entries()) {
      const refusal = judge(event, accepted);
      if (refusal) return { accepted, refusal };
    }
    const accepted = events.length;
    return accepted === texts.length ? { accepted } : { accepted, refusal: accepted < allowed ? "malformed" : "rate" };
  };
  return { events, take };
}
