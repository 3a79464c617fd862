import { randomInt } from "node:crypto";

/** A free port below those of outgoing connections, so that none of them takes it while its server restarts. */
export function freePort(): number {
  try {
    using listener = Bun.listen({ hostname: "127.0.0.1", port: randomInt(10_000, 32_000), socket: { data() {} } });
    return listener.port;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    return freePort();
  }
}
