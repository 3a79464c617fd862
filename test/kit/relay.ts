import { rmSync } from "node:fs";
import { eventually } from "./eventually.ts";
import { executable, scratchFolder } from "./machine.ts";

export const RELAY_TOKEN = "test-token";

/** A real `brigade relay` on loopback. It keeps its port and its data across restarts. */
export class RelayProcess {
  readonly data = scratchFolder();
  url = "";
  #port = 0;
  #child: Bun.Subprocess | undefined;

  /** What it has logged, over all its starts. */
  stderr = "";

  constructor(
    private readonly args: string[] = [],
    private readonly env: Record<string, string> = {},
  ) {}

  get port() {
    return this.#port;
  }

  get pid() {
    return this.#child?.pid;
  }

  async start() {
    await eventually(async () => {
      const command = [executable, "relay", "--listen", `127.0.0.1:${this.#port}`, "--data", this.data, "--json"];
      const child = Bun.spawn([...command, ...this.args], {
        env: { BRIGADE_RELAY_TOKEN: RELAY_TOKEN, ...this.env },
        stderr: "pipe",
      });
      void this.#keepLog(child.stderr);
      this.#child = child;
      const { value } = await child.stdout.getReader().read();
      // Another connection may be using the port for a moment.
      const { result } = JSON.parse(Buffer.from(value ?? "{}").toString());
      if (result) [this.url, this.#port] = [result.url, result.port];
      return !!result;
    }, "the relay to listen");
    return this;
  }

  async kill(signal: NodeJS.Signals = "SIGKILL") {
    this.#child?.kill(signal);
    return this.#child?.exited;
  }

  async #keepLog(stream: ReadableStream<Uint8Array>) {
    for await (const bytes of stream) this.stderr += Buffer.from(bytes);
  }

  async [Symbol.asyncDispose]() {
    await this.kill();
    rmSync(this.data, { recursive: true, force: true });
  }
}

export function startRelay(...args: string[]) {
  return new RelayProcess(args).start();
}
