import type { Socket } from "bun";
import { BrigadeError } from "../core/errors.ts";
import type { Outcome } from "../core/outcome.ts";
import { Lines } from "../ipc/lines.ts";
import type { FromClient, FromDaemon, Lasting, Questions, Request } from "../ipc/protocol.ts";
import { answerIn } from "./answers.ts";

const GONE = new BrigadeError("unavailable", "The caller went away.", "Try again.");

/** The process at the other end of one connection to the daemon. */
export class Client {
  readonly lines: Lines<FromClient, FromDaemon>;
  /** Whether a request is under way that should finish before the daemon exits. */
  busy = false;
  #answer: PromiseWithResolvers<unknown> | undefined;
  #onPrinted: ((printed: boolean) => void) | undefined;
  #lasting: AbortController | undefined;
  #linger = false;
  #gone = false;

  constructor(
    private readonly socket: Pick<Socket<unknown>, "write"> & { end(): unknown },
    private readonly handle: (request: Request, client: Client) => Promise<void>,
  ) {
    this.lines = new Lines(socket, (value) => this.#receive(value));
  }

  ask<Kind extends keyof Questions>(kind: Kind, details: Questions[Kind]["ask"]): Promise<Questions[Kind]["answer"]> {
    if (this.#gone) return Promise.reject(GONE);
    this.#answer = Promise.withResolvers();
    this.lines.send({ ask: { kind, ...details } } as FromDaemon);
    return this.#answer.promise.then((reply) => answerIn(reply, kind));
  }

  /** Fills `target` from the file that the caller has opened. */
  async readInto(target: Uint8Array, offset: number): Promise<void> {
    this.lines.expectBytes(target);
    await this.ask("chunk", { offset, bytes: target.length });
  }

  print(text: string): void {
    this.lines.send({ print: `${text}\n` });
  }

  explain(text: string): void {
    this.lines.send({ explain: `${text}\n` });
  }

  showProgress(progress: string): void {
    this.lines.send({ progress });
  }

  requirePresent(): void {
    if (this.#gone) throw GONE;
  }

  /** Declares that the request waits for long. The signal fires when the caller or this daemon goes. */
  last(kind: Lasting["lasting"], until?: number): AbortSignal {
    this.busy = false;
    this.#lasting = new AbortController();
    if (this.#gone) this.#lasting.abort();
    this.lines.send({ lasting: kind, until });
    return this.#lasting.signal;
  }

  /** Calls back once the caller has written the outcome to its output, or has gone without doing so. */
  whenPrinted(callback: (printed: boolean) => void): void {
    if (this.#gone) callback(false);
    else this.#onPrinted = callback;
  }

  /** Makes the caller wait for this process to exit. */
  linger(): void {
    this.#linger = true;
  }

  finish(done: Outcome): void {
    this.busy = !!this.#onPrinted;
    this.#lasting = undefined;
    this.lines.send({ done, confirm: this.#onPrinted && true, linger: this.#linger || undefined });
  }

  /** Sends a lasting request on to the next daemon. */
  interrupt(leaving: "stop" | "upgrade"): void {
    if (this.#lasting) this.turnAway(leaving);
  }

  /** The request is to be made again of the next daemon. */
  turnAway(leaving: "stop" | "upgrade"): void {
    this.busy = false;
    this.lines.send({ leaving });
    this.socket.end();
    this.closed();
  }

  closed(): void {
    this.#gone = true;
    this.#answer?.reject(GONE);
    this.#lasting?.abort();
    this.#printed(false);
  }

  #receive(value: FromClient): void {
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) answer.resolve(value);
    else if ("printed" in value) this.#printed(true);
    else {
      this.#printed(false);
      this.busy = true;
      // Whatever is no request is told so.
      void this.handle(value as Request, this);
    }
  }

  #printed(printed: boolean): void {
    const callback = this.#onPrinted;
    this.#onPrinted = undefined;
    if (callback) this.busy = false;
    callback?.(printed);
  }
}
