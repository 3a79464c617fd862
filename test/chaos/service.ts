import { openSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../kit/eventually.ts";
import { executable } from "../kit/machine.ts";
import type { Recorder } from "./history.ts";

const PATIENCE_MS = 120_000;

export interface Witness {
  record: Recorder;
  /** The folder that gets each process's output. */
  logs: string;
  /** Ends the run as failed. */
  abort(cause: Error): void;
}

interface Launch {
  args: string[];
  env: Record<string, string>;
  isReady(): Promise<boolean>;
}

/** A relay node or a daemon. No fault excuses it for exiting once it is ready. */
export class Service {
  readonly #log: number;
  #child: Bun.Subprocess | undefined;

  constructor(
    readonly name: string,
    private readonly launch: Launch,
    private readonly witness: Witness,
  ) {
    this.#log = openSync(join(witness.logs, `${name}.log`), "a");
  }

  /** A node exits if it finds no database as it starts. It is then started again, as its service unit would do. */
  async start() {
    const { args, env, isReady } = this.launch;
    const spawn = () => Bun.spawn([executable, ...args], { env, cwd: "/", stdout: this.#log, stderr: this.#log });
    let child = spawn();
    const probe = () => {
      if (hasExited(child)) child = spawn();
      return isReady();
    };
    await eventually(probe, `${this.name} to be ready`, PATIENCE_MS);
    this.#child = child;
    void child.exited.then((code) => {
      if (this.#child === child)
        this.witness.abort(new Error(`${this.name} exited by itself (${child.signalCode ?? code}).`));
    });
    return this;
  }

  signal(signal: NodeJS.Signals) {
    this.#child?.kill(signal);
  }

  async stop(signal: "SIGKILL" | "SIGTERM") {
    const child = this.#child;
    this.#child = undefined;
    child.kill(signal);
    await eventually(() => hasExited(child), `${this.name} to exit on ${signal}`, PATIENCE_MS);
  }
}

function hasExited({ exitCode, signalCode }: Bun.Subprocess) {
  return exitCode !== null || signalCode !== null;
}
