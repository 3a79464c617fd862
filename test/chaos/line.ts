import { type Connection, connect } from "../../src/ipc/connection.ts";
import { newRequestId } from "../../src/ipc/protocol.ts";
import { socketPath } from "../../src/platform/paths.ts";
import { eventually } from "../kit/eventually.ts";
import type { Actor } from "../kit/machine.ts";

const DAEMON_BACK_WITHIN = 120_000;

/** One caller's open connection to its daemon, for one call at a time. It gives errors as answers. */
export class Line {
  #connection: Connection | undefined;

  constructor(
    private readonly actor: Actor,
    private readonly onError: (error: { code: string; message: string }) => void,
  ) {}

  /** The envelope of the answer. As the executable does, it asks again under the same id if the daemon dies first. */
  async call(operation: string, input: object = {}, id = newRequestId()) {
    const { machine, env, cwd } = this.actor;
    const request = { id, build: 0, cwd, pid: process.pid, env, command: { operation, input } };
    const open = () => connect(socketPath(machine.state)).catch(() => undefined);
    for (let attempt = 0; ; attempt++) {
      this.#connection ??= await eventually(open, `the daemon in ${machine.state}`, DAEMON_BACK_WITHIN);
      this.#connection.send({ ...request, attempt });
      const message = await this.#connection.next();
      if (message && "done" in message) {
        if (message.confirm) this.#connection.send({ printed: true });
        const answer = JSON.parse(message.done.stdout ?? "");
        if (!answer.ok) this.onError(answer.error);
        return answer;
      }
      this.#connection.close();
      this.#connection = undefined;
    }
  }

  /** Repeats a request for as long as its error says that this may help. */
  async insist(operation: string, input: object = {}, id = newRequestId()) {
    for (;;) {
      const answer = await this.call(operation, input, id);
      if (answer.ok || !answer.error.retryable) return answer;
      await Bun.sleep(100);
    }
  }
}
