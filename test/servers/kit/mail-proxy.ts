import { type AddressInfo, connect, createServer, type Socket } from "node:net";

async function startProxy(scheme: string, port: number, join: (near: Socket, far: Socket) => void) {
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => undefined);
    near.on("close", () => far.destroy()).pipe(far);
    join(near, far);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => void server.close(),
  };
}

/** Stands before a real mail server, and can keep one of its answers back. */
export async function startSmtpProxy(port: number) {
  let trap: { answer: RegExp; spring(near: Socket, bytes: Buffer): Promise<void> } | undefined;
  const proxy = await startProxy("smtp", port, (near, far) =>
    far.on("data", (bytes: Buffer) => {
      if (!trap?.answer.test(String(bytes))) return void near.write(bytes);
      void trap.spring(near, bytes);
      trap = undefined;
    }),
  );
  function at(answer: RegExp, meanwhile: () => unknown, next: (near: Socket, bytes: Buffer) => void) {
    return new Promise((resolve) => {
      trap = {
        answer,
        async spring(near, bytes) {
          const closed = new Promise((resolve) => near.on("close", resolve));
          await meanwhile();
          next(near, bytes);
          resolve(closed);
        },
      };
    });
  }
  /** Both run `meanwhile` when the server gives such an answer, and resolve once that connection has ended. */
  return {
    ...proxy,
    cutAt: (answer: RegExp, meanwhile: () => unknown) => at(answer, meanwhile, (near) => near.destroy()),
    delayAt: (answer: RegExp, meanwhile: () => unknown) => at(answer, meanwhile, (near, bytes) => near.write(bytes)),
  };
}

/** A server may tell of another reader's changes at any time. This one does before it answers each FETCH. */
export function startTalkativeImap(port: number) {
  return startProxy("imap", port, (near, far) => {
    far.pipe(near);
    near.on("data", (bytes) => {
      if (/ UID FETCH /.test(String(bytes))) near.write("* 1 FETCH (FLAGS (\\Seen))\r\n");
    });
  });
}
