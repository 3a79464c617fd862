import type { Event, Head } from "../core/event.ts";
import type { Membership } from "../core/membership.ts";

/** All that a relay must know of a team to judge its next event. It is never changed in place. */
export interface TeamState {
  head: Head;
  /** Missing for a team that the relay does not have. */
  membership: Membership | undefined;
  /** The team has moved to another relay. */
  departed: boolean;
  /** What its log, unfetched mail and files take. */
  bytes: number;
  /** The devices that have a link to any node. */
  online: readonly string[];
}

export type EventName = Pick<Event, "id" | "author">;
type LogEntry = Head & EventName & { event: string };

/** `after` is the position of the log when the mail came in. It is handed out between that event and the next. */
export interface StoredMail {
  number: number;
  after: number;
  event: string;
}

/** What one commit does to one team. */
export interface Change {
  team: string;
  before: TeamState;
  after: TeamState;
  log: LogEntry[];
  /** A mailbox that has the event already keeps its one copy. */
  mail: (EventName & { readers: string[]; after: number; event: string })[];
  /** Null removes a device's slot. */
  slots: Map<string, string | null>;
  /** The number up to which each device's mail is deleted. */
  fetched: Map<string, number>;
  /** The devices that have a link to this node, if that has changed. */
  linked?: string[];
}

/** What a change means for those who read the team. */
export interface News {
  /** Whether `load` now answers differently. */
  state: boolean;
  mailFor: readonly string[] | "anyone";
  slotsOf: readonly string[] | "anyone";
}

/** The part of a log that it takes to judge some new events. */
export interface Recalled {
  hashes: Head[];
  known: EventName[];
}

export interface StoreListener {
  /** Whether this node wants news of the team. */
  hosts(team: string): boolean;
  /** Another node has changed the team. */
  heard(team: string, news: News): void;
  /** What is in memory may now differ from what is stored. The store has closed, and is to be opened afresh. */
  failed(error: unknown): void;
}

/**
 * All that a relay keeps. A store has no rules: it records changes that were judged elsewhere.
 * `log`, `mail` and `slots` answer with one batch, from the front, as `takeBatch` would cut it.
 */
export interface RelayStore {
  /** Names the store, whatever node or address it is reached at. */
  readonly id: string;
  readonly chunks: Chunks;
  /** `known` is an earlier answer. Whatever of it still holds is not read again. */
  load(team: string, known?: TeamState): Promise<TeamState>;
  recall(team: string, positions: number[], events: EventName[]): Promise<Recalled>;
  /** All or nothing. Gives the team's `bytes`, or undefined if another node changed the team first. */
  write(change: Change): Promise<number | undefined>;
  /** Resolves when every finished write is on disk. */
  synced(): Promise<void>;
  log(team: string, after: number, through: number): Promise<string[]>;
  mail(team: string, device: string, after: number): Promise<StoredMail[]>;
  slots(team: string, devices: string[]): Promise<(string | null)[]>;
  /** Deletes the mail that came before `time`, and the files whose last chunk did. */
  expire(time: number): Promise<void>;
  close(): Promise<void>;
}

/** Sealed chunks of files, each named by its hash. */
export interface Chunks {
  files(team: string): Promise<string[]>;
  hashes(team: string, file: string): Promise<string[]>;
  get(team: string, file: string, hash: string): Promise<Blob | Uint8Array | undefined>;
  /** Resolves once the chunk is on disk. Putting it again changes nothing. */
  put(team: string, file: string, hash: string, bytes: Uint8Array): Promise<void>;
  drop(team: string, file: string): Promise<void>;
}

/** A chunk counts as at least this much, which bounds how many a team can have. */
const MIN_CHARGE = 16 * 1024;

export function chargeFor(bytes: number): number {
  return Math.max(MIN_CHARGE, bytes);
}

export function newsOf({ before, after, mail, slots, linked }: Change): News {
  return {
    state: after.head !== before.head || after.departed !== before.departed || !!linked,
    mailFor: [...new Set(mail.flatMap(({ readers }) => readers))],
    slotsOf: [...slots.keys()],
  };
}
