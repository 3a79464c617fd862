import { type AddressInfo, connect, createServer } from "node:net";

/** Stands before a real mail server, and can end a connection in place of passing one of its answers on. */
export async function startSmtpProxy(port: number) {
  let trap: { answer: RegExp; spring(): Promise<unknown> } | undefined;
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => undefined);
    near.on("close", () => far.destroy()).pipe(far);
    far.on("data", (bytes) => {
      if (!trap?.answer.test(String(bytes))) return void near.write(bytes);
      void trap.spring().finally(() => near.destroy());
      trap = undefined;
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `smtp://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Resolves once the server has given such an answer, and `meanwhile` has run. */
    cutAt(answer: RegExp, meanwhile: () => unknown) {
      return new Promise((resolve) => {
        trap = { answer, spring: async () => resolve(await meanwhile()) };
      });
    },
    [Symbol.dispose]: () => void server.close(),
  };
}
