import { BrigadeError } from "../core/errors.ts";
import { randomId } from "../crypto/identity.ts";
import type { Login } from "./logins.ts";

export interface Prompt {
  id: string;
  prompt: string;
}

/** The tokens that running operations wait for. Each is asked of the one page that set its operation off. */
export class Prompts {
  readonly #open = new Map<string, { login: Login; prompt: string; settle(secret?: string): void }>();

  constructor(private readonly changed: () => void) {}

  /** `signal` aborts when the page has gone. */
  async ask(login: Login, prompt: string, signal: AbortSignal): Promise<string> {
    const id = randomId("p");
    const { promise, resolve: settle } = Promise.withResolvers<string | undefined>();
    signal.addEventListener("abort", () => settle(undefined));
    if (signal.aborted) settle(undefined);
    this.#open.set(id, { login, prompt, settle });
    this.changed();
    const secret = await promise;
    this.#open.delete(id);
    this.changed();
    if (secret) return secret;
    throw new BrigadeError("usage", "Cancelled.", "Try again with the token at hand.");
  }

  waitingFor(login: Login): Prompt[] {
    return [...this.#open].filter(([, open]) => open.login === login).map(([id, { prompt }]) => ({ id, prompt }));
  }

  /** Without a secret, it is cancelled. */
  answer(id: string, secret?: string): void {
    this.#open.get(id)?.settle(secret);
  }
}
