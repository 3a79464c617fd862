import { isDialable } from "../core/invite.ts";
import { answerBlobRequest } from "../relay/blob-requests.ts";
import type { Channel, ChannelListener } from "../relay/protocol.ts";
import type { Relay } from "../relay/relay.ts";
import { type Dial, unreachable } from "./wire.ts";

export function dialServer(url: string): Dial {
  return {
    open: (listener) => openSocket(url, listener),
    // A relay must not be able to send this device's requests anywhere else, or to have it unpack an answer.
    fetch: (query, init) => fetch(`${url}?${query}`, { ...init, redirect: "manual", decompress: false }),
  };
}

export function dialEmbedded(relay: Relay): Dial {
  return {
    open: (device) => openInside(relay, device),
    fetch: (query, init) => answerBlobRequest(relay, new Request(`http://embedded/?${query}`, init)),
  };
}

function openSocket(url: string, listener: ChannelListener): Channel {
  if (!isDialable(url)) throw unreachable("its address is not valid");
  const socket = new WebSocket(url.replace(/^http/, "ws"), { perMessageDeflate: false });
  socket.onmessage = ({ data }): void => listener.message(String(data));
  let cause = "Connection ended";
  socket.onerror = (event): void => {
    // Part of it may be the server's own text, so only plain words are kept.
    cause = /failed: ([\w :/'-]{1,120})/.exec((event as ErrorEvent).message)?.[1] ?? cause;
  };
  socket.onclose = (): void => listener.closed(cause);
  return { send: (text) => socket.send(text), close: () => socket.terminate() };
}

/** Each side hears the other in a later microtask, as it would over a socket, never in the midst of its own call. */
function openInside(relay: Relay, device: ChannelListener): Channel {
  const server = relay.accept({
    send: (text) => queueMicrotask(() => device.message(text)),
    close: () => queueMicrotask(() => device.closed("Connection ended")),
  });
  return {
    send: (text) => queueMicrotask(() => server.message(text)),
    close: () => queueMicrotask(() => server.closed("Connection ended")),
  };
}
