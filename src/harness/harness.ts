import type { Outcome } from "../core/outcome.ts";
import type { Figures } from "../core/usage.ts";
import type { Environment } from "../platform/paths.ts";
import type { Installation } from "./installation.ts";

/** What happened in a harness, in words that all harnesses share. */
export type Happening =
  /** `cleared` keeps the process's session under a new native id. `compacted` can come in the midst of a turn. */
  | { kind: "start"; context: "new" | "cleared" | "compacted" }
  | { kind: "prompt"; from: "person" | "wake" | "harness" }
  | { kind: "command"; text: string }
  /** The agent is about to change these files. */
  | { kind: "edit"; paths: string[] }
  | { kind: "tool-boundary"; edited: boolean }
  | { kind: "asks-owner" }
  /**
   * With `canGoOn`, the reply's `context` keeps the turn going. `monitors` describes those that the harness runs.
   * `refused` means that the vendor turned the request down for its own usage limit.
   */
  | { kind: "turn-end"; canGoOn?: boolean; monitors?: readonly string[]; normal: boolean; refused?: boolean }
  /** The harness reports its subscription's usage by itself. */
  | { kind: "usage"; figures: Figures }
  | { kind: "end" }
  /** Changes nothing, but may need an answer. */
  | { kind: "other" };

export interface HookEvent {
  /** The harness's own id of the conversation. */
  nativeId: string;
  cwd: string;
  /** The harness's process, whose end is the session's. */
  pid: number;
  subagent: boolean;
  /** Whether this run of the harness can be woken when idle. */
  wakeable: boolean;
  /** Whether a person types its prompts, where that is not the same as `wakeable`. */
  attended?: boolean;
  /** Nothing that this hook prints reaches the model, so nothing is handed over in it. */
  mute?: boolean;
  /** Kept with the session, for `hasGoneIdle` and `readUsage`. */
  probe?: string;
  happening: Happening;
  /** Turns what the daemon has to say into what this hook prints. */
  answer(reply: HookReply): Outcome;
}

export interface HookReply {
  /** For the model. */
  context?: string;
  /** A wake for mail that has been taken meanwhile. */
  needless?: boolean;
  /** Why the command or the edit must not run. */
  deny?: string;
  /** The hook that waited is to start a turn. */
  wake?: boolean;
  /** A file that the daemon writes when it wants to wake the session and no hook is waiting. */
  bell?: string;
}

/** What a headless run says in a format of its harness's own. */
export interface RunReport {
  result: string;
  figures: Figures | undefined;
}

/** A background command, each of whose lines starts a turn. */
export interface Monitor {
  command: string;
  description: string;
}

/** Its agents cannot reach the daemon from their shell, so they use the MCP server. */
interface McpClient {
  /** What it calls itself to an MCP server. */
  name: string;
  /** What the calling agent's shell would have in its environment, from the `_meta` of a tool call. */
  variablesOf(meta: Record<string, unknown>): Environment;
}

/** All that Brigade knows about one program that runs agents. No rule lives here, only translation. */
export interface Harness {
  /** As the roster shows it, and as its hooks name it. */
  readonly id: string;
  readonly title: string;
  /** Set in its agent's shell. Whoever has one of them is not the owner. */
  readonly markers: readonly string[];
  /** Holds the native id in its agent's shell. */
  readonly sessionVariable: string;
  /** Whatever else this adapter reads from a caller's environment. */
  readonly variables: readonly string[];
  /** How much one hook may add to the context, in UTF-16 units. */
  readonly contextLimit: number;
  /** Its prompt hook cannot add context, so the reminder of the doing line comes after an edit. */
  readonly mutePrompts?: boolean;
  /** How its idle sessions are woken, in a few words. */
  readonly wakeRoute: string;
  /** Only where the model itself must start a monitor before it can be woken: the words that ask it to. */
  askForMonitor?(monitor: Monitor): string;
  /** Its monitor wakes it only by ending, so the model is asked for a new one after each hint. */
  readonly spendsMonitor?: boolean;
  /** Only a connected waiting hook shows that a session can be woken, since the user's settings may run none. */
  readonly waitProvesWake?: boolean;
  /** Where its usage readings come from, in a few words. Missing if it gives none. */
  readonly usageSource?: string;
  /** Only where the daemon itself can hand an idle session the hint. */
  wake?(probe: string): Promise<void>;
  /** Its sessions' commands all descend from one process, so descent tells that it is an agent, but not which. */
  readonly sharesProcess?: boolean;
  /** It shows a cleared context only as the end of one conversation, and then a new one in the same terminal. */
  readonly clearsByEnding?: boolean;
  readonly mcp?: McpClient;
  readonly installation: Installation;
  /** Undefined for input that is not this harness's, or that Brigade has no use for. */
  readHook(payload: unknown, env: Environment, hookPid: number): HookEvent | undefined | Promise<HookEvent | undefined>;
  /** Whether a turn has ended since `since` without a hook saying so. */
  hasGoneIdle?(probe: string, since: number): boolean;
  /** The vendor's latest figures, for a harness that has to be asked. It reads no credentials. */
  readUsage?(probe: string): Figures | undefined;
  /** Undefined unless a bot's command has this harness print such a format. */
  readRun?(command: string, output: () => string): RunReport | undefined;
}
