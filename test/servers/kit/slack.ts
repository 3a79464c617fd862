import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { type GenericMessageEvent, WebClient } from "@slack/web-api";
import { createEmulator } from "emulate";
import { SCOPES } from "../../../src/gateway/slack/manifest.ts";
import { eventually } from "../../kit/eventually.ts";

export const TOKENS = { bot: "xoxb-test-1", app: "xapp-test-1" };
const PEOPLE = ["dana", "erik"];
const PERSON_SCOPES = [...SCOPES, "im:write", "channels:write", "channels:manage", "groups:write"];

/** What befalls one post, before or after Slack has taken it. Its caller then gets a 502. */
interface Hitch {
  isTaken: boolean;
  meanwhile?(): unknown;
}

interface Listing {
  channels?: { is_member?: boolean }[];
  messages?: { ts: string; reply_count?: number; latest_reply?: string; metadata?: unknown }[];
}

/** Passes bytes on until `silence`. Connections that were open then stay open, and carry nothing. */
async function startWire(port: number) {
  const sockets = new Set<Socket>();
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => undefined));
    near.on("close", () => far.destroy());
    near.pipe(far).pipe(near);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    silence() {
      for (const socket of sockets) socket.unpipe();
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}

/**
 * The `emulate` package holds the workspace, and checks each call against the manifest's scopes. A stand-in before it
 * adds what that lacks: Socket Mode, `users.conversations`, `latest_reply`, revoked tokens and rate limits.
 */
export async function startSlack() {
  const tokens = [
    { token: TOKENS.bot, user: "brigade", scopes: SCOPES },
    ...PEOPLE.map((user) => ({ token: `xoxp-${user}`, user, scopes: PERSON_SCOPES })),
  ];
  const users = ["brigade", ...PEOPLE].map((name) => ({ name }));
  const seed = { slack: { strict_scopes: true, users, tokens, channels: [{ name: "dev" }] } };
  const emulator = await createEmulator({ service: "slack", port: 0, seed });
  const upstream = `http://127.0.0.1:${new URL(emulator.url).port}/api/`;
  const clientOf = (token: string) => new WebClient(token, { slackApiUrl: upstream, retryConfig: { retries: 0 } });
  const bot = clientOf(TOKENS.bot);
  const self = (await bot.auth.test()).user_id as string;
  const channel = (await bot.conversations.list()).channels?.find(({ name }) => name === "dev")?.id as string;

  const valid = new Set(Object.values(TOKENS));
  const acknowledged = new Set<string>();
  /** Every try of `chat.postMessage`. */
  const tries: { at: number; isLimited: boolean; fields: Record<string, string> }[] = [];
  let limit = { after: Infinity, seconds: 0 };
  let hitch: Hitch | undefined;
  let areThreadsClosed = false;
  /** The first post of each thread that was read. */
  const threadsRead: string[] = [];
  let current: Bun.ServerWebSocket | undefined;
  let connections = 0;
  let envelopes = 0;

  async function answer(request: Request) {
    const method = new URL(request.url).pathname.replace("/api/", "");
    const token = request.headers.get("authorization")?.replace("Bearer ", "") ?? "";
    const body = new URLSearchParams(await request.text());
    if (!valid.has(token)) return Response.json({ ok: false, error: "invalid_auth" });
    if (method === "apps.connections.open") return Response.json({ ok: true, url: wire.url });
    if (method === "chat.postMessage") {
      const isLimited = tries.length === limit.after;
      tries.push({ at: Date.now(), isLimited, fields: Object.fromEntries(body) });
      const headers = { "retry-after": String(limit.seconds) };
      if (isLimited) return Response.json({ ok: false, error: "ratelimited" }, { status: 429, headers });
    }
    if (method === "chat.postMessage" && hitch) {
      const { isTaken, meanwhile } = hitch;
      hitch = undefined;
      if (isTaken) await passOn(method, token, body);
      await meanwhile?.();
      return new Response("Bad gateway", { status: 502 });
    }
    if (method === "conversations.replies") {
      if (areThreadsClosed) return Response.json({ ok: false, error: "not_allowed_token_type" });
      threadsRead.push(String(body.get("ts")));
    }
    return Response.json(await passOn(method, token, body), { headers: { "x-oauth-scopes": SCOPES.join(",") } });
  }

  async function passOn(method: string, token: string, body: URLSearchParams) {
    // Short pages, so that the tests have several.
    if (body.has("limit")) body.set("limit", "2");
    const isOwnList = method === "users.conversations";
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body };
    const response = await fetch(upstream + (isOwnList ? "conversations.list" : method), request);
    const result = (await response.json()) as Listing;
    if (isOwnList) result.channels = result.channels?.filter(({ is_member }) => is_member);
    for (const message of result.messages ?? []) {
      if (body.get("include_all_metadata") !== "true") message.metadata = undefined;
      if (!message.reply_count) continue;
      const { messages } = await bot.conversations.replies({ channel: String(body.get("channel")), ts: message.ts });
      message.latest_reply = messages?.at(-1)?.ts;
    }
    return result;
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request, server) => (server.upgrade(request) ? undefined : answer(request)),
    websocket: {
      open(socket) {
        current = socket;
        connections++;
        socket.send(JSON.stringify({ type: "hello", num_connections: 1 }));
      },
      message: (_, text) => void acknowledged.add(JSON.parse(String(text)).envelope_id),
    },
  });
  const wire = await startWire(server.port as number);

  /** Sends one envelope, with an event id of its own. */
  function emit(event: object, retry_attempt = 0) {
    const envelope_id = `envelope-${++envelopes}`;
    const payload = { type: "event_callback", event_id: `Ev${envelopes}`, event };
    current?.send(
      JSON.stringify({ type: "events_api", envelope_id, accepts_response_payload: false, retry_attempt, payload }),
    );
    return envelope_id;
  }

  async function person(name: string) {
    const web = clientOf(`xoxp-${name}`);
    const user = (await web.auth.test()).user_id as string;
    /** Posts, and gives the event without sending it. */
    async function write(to: string, text: string, thread_ts?: string) {
      const { channel = "", ts = "" } = await web.chat.postMessage({ channel: to, text, thread_ts });
      const channel_type = channel.startsWith("D") ? "im" : "channel";
      const where = { channel, channel_type, ts, event_ts: ts, thread_ts } as const;
      return { type: "message", subtype: undefined, user, text, ...where } satisfies GenericMessageEvent;
    }
    return {
      id: user,
      write,
      async say(to: string, text: string, thread?: string) {
        const event = await write(to, text, thread);
        emit(event);
        return event;
      },
      /** The texts of a thread, once it has `count` posts. */
      thread: ({ channel, ts }: { channel: string; ts: string }, count: number) =>
        eventually(
          async () => {
            const { messages = [] } = await web.conversations.replies({ channel, ts });
            return messages.length >= count ? messages.map(({ text }) => text) : undefined;
          },
          `${count} posts in the thread`,
          90_000,
        ),
    };
  }

  return {
    apiUrl: `${server.url}api/`,
    self,
    channel,
    dana: await person("dana"),
    erik: await person("erik"),
    tries,
    emit,
    silence: wire.silence,
    connections: () => connections,
    isAcknowledged: (envelope: string) => acknowledged.has(envelope),
    /** Answers one post with 429, after this many more have passed. */
    limitAfter(posts: number, seconds: number) {
      limit = { after: tries.length + posts, seconds };
    },
    threadsRead,
    hitchNextPost(next: Hitch) {
      hitch = next;
    },
    closeThreads() {
      areThreadsClosed = true;
    },
    refresh: () => current?.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" })),
    revoke() {
      valid.delete(TOKENS.bot);
      emit({ type: "tokens_revoked", tokens: { bot: [self] } });
    },
    reinstall: () => valid.add(TOKENS.bot),
    async [Symbol.asyncDispose]() {
      wire.close();
      void server.stop(true);
      await emulator.close();
    },
  };
}
