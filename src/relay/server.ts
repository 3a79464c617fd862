import type { Server, TLSOptions } from "bun";
import { MAX_BLOB_BYTES } from "../core/file.ts";
import { DEVICE_HEADER } from "./blob-protocol.ts";
import { answerBlobRequest, notReady } from "./blob-requests.ts";
import type { Metrics } from "./metrics.ts";
import { type ChannelListener, MAX_FRAME_BYTES } from "./protocol.ts";
import type { Relay } from "./relay.ts";

/** Devices ping four times as often, so one that is silent for this long has gone. */
const IDLE_SECONDS = 60;

export interface Serving {
  hostname: string;
  port: number;
  tls?: TLSOptions;
  /** Then a caller on this host may be anyone, since not every proxy says what it forwards. */
  isBehindProxy: boolean;
}

type RelayServer = Server<{ link?: ChannelListener }>;

/** Serves a relay over WebSocket, and its blobs over HTTP, at any path, so that a proxy may put it under any prefix. */
export function serveRelay(relay: Relay, metrics: Metrics, { isBehindProxy, ...address }: Serving): RelayServer {
  async function answer(request: Request, server: RelayServer): Promise<Response | undefined> {
    if (request.headers.has("upgrade")) {
      if (!(await relay.isReady())) return notReady();
      if (server.upgrade(request, { data: {} })) return undefined;
    }
    if (request.headers.has(DEVICE_HEADER)) return answerBlobRequest(relay, request);
    switch (new URL(request.url).pathname) {
      case "/healthz":
        return new Response("ok\n");
      case "/readyz":
        return (await relay.isReady()) ? new Response("ready\n") : notReady();
      case "/metrics":
        if (mayReadMetrics(request, server)) return metrics.response();
        return new Response("Send the relay's token as a bearer token.\n", { status: 403 });
      default:
        return new Response("Brigade relay\n");
    }
  }

  function mayReadMetrics(request: Request, server: RelayServer): boolean {
    const { headers } = request;
    const token = /^bearer (.+)$/i.exec(headers.get("authorization") ?? "")?.[1];
    if (token) return relay.acceptsToken(token);
    const isForwarded = isBehindProxy || headers.has("x-forwarded-for") || headers.has("forwarded");
    return !isForwarded && /^(::1|(::ffff:)?127\..+)$/.test(server.requestIP(request)?.address ?? "");
  }

  return Bun.serve({
    ...address,
    development: false,
    reusePort: false,
    maxRequestBodySize: MAX_BLOB_BYTES,
    idleTimeout: IDLE_SECONDS,
    fetch: answer,
    websocket: {
      maxPayloadLength: MAX_FRAME_BYTES,
      backpressureLimit: 2 * MAX_FRAME_BYTES,
      closeOnBackpressureLimit: true,
      idleTimeout: IDLE_SECONDS,
      sendPings: false,
      open(socket): void {
        socket.data.link = relay.accept({ send: (text) => socket.send(text), close: () => socket.close() });
      },
      message: (socket, text) => socket.data.link?.message(text.toString()),
      close: (socket) => socket.data.link?.closed("closed"),
    },
  });
}
