import type { z } from "zod";
import type { BrigadeError } from "../core/errors.ts";

/** What a person wrote, as a channel translates it. */
export interface Incoming {
  /** The same whenever this message comes again. */
  key: string;
  /** As the channel's `person` schema gives it, so that it compares with an allowed address. */
  sender: string;
  authenticated: boolean;
  /** Written by a program that says so. It reaches no agent and gets no answer. */
  automatic?: boolean;
  /** Whom the channel itself says that it is for. A thread, or a first line `to: ADDRESS`, says so more strongly. */
  address?: string;
  subject?: string;
  text: string;
  files?: { name: string; bytes: Buffer }[];
  /** The `ref` of each earlier message that this may continue, the likeliest first. */
  answers: string[];
  thread: Thread;
}

/** Where a message lies in its channel. */
export interface Thread {
  /** What a later message names in `answers`. Several messages may share one, and then the latest counts. */
  ref: string;
  /** Whatever the channel needs to answer it. Plain JSON. */
  place: unknown;
}

export interface Outgoing {
  /** The same on each try. */
  id: string;
  to: string;
  /** The verified handle, with its bot. */
  from: string;
  /** The `subject:` line, else the summary. */
  subject: string;
  text: string;
  /** Known only to whoever has held the message itself. A report of its failure must quote it. */
  token: string;
  /** The `place` of the message that this answers. */
  place?: unknown;
}

/** The gateway, as its channel sees it. */
export interface Port {
  /** Aborts when the gateway stops. */
  signal: AbortSignal;
  /** How far the channel had read when it last called `advance`. */
  position: unknown;
  /** Resolves once the message is on disk. Only then may the channel acknowledge it, or `advance` past it. */
  receive(message: Incoming): Promise<void>;
  /** A message that the provider had taken has failed after all. False if the token is none of ours. */
  bounce(token: string, reason: string): Promise<boolean>;
  /** The refs of messages after a time that start with `prefix`, the latest first. */
  refs(prefix: string, after: number, limit: number): string[];
  advance(position: unknown): void;
  /** With the cause while nothing can be received, and without once it can. `doctor` shows it. */
  report(problem: BrigadeError | undefined): void;
}

/** Marks the time in which only the provider knows whether it has a message. */
export interface Departure {
  /** Must have resolved before the provider can take the message. It rejects once the gateway has stopped. */
  begin(): Promise<void>;
  /** The provider certainly has not taken it. */
  cancel(): void;
}

/** What became of a message whose sending was cut short. */
export type Trace = { fate: "sent"; thread: Thread } | { fate: "absent" } | { fate: "unknown"; thread?: Thread };

export interface Connection {
  /** Throws a `BrigadeError`. `invalid_input` and `not_found` are final, and any other code is tried again. */
  send(message: Outgoing, departure: Departure): Promise<Thread>;
  /** Looks for a message whose departure began at `leftAt`. If it throws, it is asked again later. */
  trace(message: Outgoing, leftAt: number): Promise<Trace>;
}

/** The owner, during `gateway add`. */
export interface Owner {
  show(text: string): void;
  /** From a hidden prompt, or else the next line of stdin. `what` follows "the". */
  secret(what: string): Promise<string>;
}

/** A channel only translates. Addressing, threads, allow-lists, duplicates and loops are the gateway's. */
export interface Channel {
  /** Tests the connection. A gateway that is added again for the same `account` keeps its position. */
  configure(options: unknown, owner: Owner): Promise<{ account: string; settings: unknown; position: unknown }>;
  /** Receives until `port.signal` aborts, and connects again by itself. */
  open(settings: unknown, port: Port): Connection;
}

/** What every daemon knows of a channel. It imports no library: those come with `load`. */
export interface ChannelEntry {
  /** Its options of `gateway add`, each optional. */
  options: z.ZodRawShape;
  /** Checks a `to:` line or an allowed address, and gives its one spelling. */
  person: z.ZodType<string, string>;
  example: string;
  load(): Promise<Channel>;
}
