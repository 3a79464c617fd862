import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** One TCP connection through the proxy. */
class Link {
  constructor(
    private readonly client: Socket,
    private readonly server: Socket,
  ) {
    for (const socket of [client, server]) socket.setNoDelay().on("error", () => this.cut());
    client.pipe(server).pipe(client);
  }

  cut() {
    this.client.destroy();
    this.server.destroy();
  }

  /** Nothing passes for this long, not even a close. Then it all comes, though its sender may have given up. */
  async stall(milliseconds: number) {
    const { client, server } = this;
    client.unpipe(server);
    server.unpipe(client);
    await Bun.sleep(milliseconds);
    client.pipe(server).pipe(client);
  }

  /** Requests pass and their answers are lost, so the client cannot know what took effect. Then the link is cut. */
  async deafen(milliseconds: number) {
    this.server.unpipe(this.client);
    await Bun.sleep(milliseconds);
    this.cut();
  }
}

/** A TCP proxy on loopback in front of `target`. It works below TLS, so it serves for any protocol. */
export async function startLinks(target: number) {
  const open = new Set<Link>();
  const proxy = createServer((client) => {
    const link = new Link(client, connect(target, "127.0.0.1"));
    open.add(link);
    client.on("close", () => open.delete(link));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { port: (proxy.address() as AddressInfo).port, open };
}

export type Links = Awaited<ReturnType<typeof startLinks>>;
