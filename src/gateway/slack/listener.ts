import { SocketModeClient } from "@slack/socket-mode";
import type { WebClient } from "@slack/web-api";
import { MINUTE, SECOND } from "../../core/time.ts";
import { within } from "../../daemon/wait.ts";
import type { Port } from "../channel.ts";
import { stayConnected } from "../reconnect.ts";
import { clientOptions, patiently, type Settings, silent, slackFailure } from "./api.ts";
import { postsSince } from "./gap.ts";
import { History } from "./history.ts";
import { FAREWELLS } from "./manifest.ts";
import { type Post, post, translate } from "./translate.ts";

/** Events can overtake each other, so a gap is read from this many seconds before the newest post that was seen. */
const OVERLAP = 600;
/** The position is stored again only after it has moved this many seconds. */
const STEP = 60;

/** Both in seconds, as Slack's timestamps are. */
export interface Position {
  /** When the gateway was added. History from before is never passed on. */
  start: number;
  seen: number;
}

interface Envelope {
  body?: { event?: { type?: string } };
  ack(): Promise<void>;
}

/** Receives over Socket Mode. Each connection begins by reading what the time without one has left in the history. */
export class Listener {
  #position: Position;

  constructor(
    private readonly settings: Settings,
    private readonly web: WebClient,
    private readonly port: Port,
  ) {
    this.#position = port.position as Position;
  }

  /** Never throws. */
  run(): Promise<void> {
    const { port } = this;
    return stayConnected(
      async () => slackFailure(await this.#listen()),
      (problem) => port.report(problem),
      port.signal,
    );
  }

  /** One connection. It gives the reason why that ended. */
  async #listen(): Promise<unknown> {
    const { apiUrl, appToken } = this.settings;
    const socket = new SocketModeClient({
      appToken,
      logger: silent,
      clientOptions: clientOptions(apiUrl),
      // The SDK's own reconnecting throws where nobody can catch it, once a token is revoked.
      autoReconnectEnabled: false,
    });
    const end = new AbortController();
    const signal = AbortSignal.any([this.port.signal, end.signal]);
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    let turn = Promise.resolve();
    const inTurn = (work: () => Promise<void>): void => {
      turn = turn.then(() => (signal.aborted ? undefined : work())).catch((error) => end.abort(error));
    };
    // The SDK also disconnects when its pings go unanswered, which is how a silent socket is noticed.
    socket.on("disconnected", () => end.abort(new Error("The connection ended")));
    socket.on("slack_event", (envelope: Envelope) => inTurn(() => this.#takeEnvelope(envelope)));
    inTurn(async () => {
      if (!(await patiently(signal, () => within(MINUTE, socket.start())))) throw new Error("It sent no greeting");
      await this.#catchUp(signal);
      this.port.report(undefined);
    });
    await ended;
    void socket.disconnect();
    return signal.reason;
  }

  async #catchUp(signal: AbortSignal): Promise<void> {
    const { start, seen } = this.#position;
    const began = Date.now() / SECOND;
    const history = new History(this.web, signal);
    const posts = await postsSince(Math.max(start, seen - OVERLAP), history, this.settings.self, this.port);
    for (const each of posts) await this.#take(each);
    // One conversation is read after another, so the first may have had a post since that is older than the last's.
    this.#advance(Math.min(began, Number(posts.at(-1)?.ts ?? 0)));
  }

  async #takeEnvelope({ body, ack }: Envelope): Promise<void> {
    const type = body?.event?.type ?? "";
    const found = ["message", "app_mention"].includes(type) ? post.safeParse(body?.event).data : undefined;
    if (found) {
      await this.#take(found);
      this.#advance(Number(found.ts));
    }
    await ack();
    // It may be someone else's token that was revoked.
    if (FAREWELLS.includes(type)) await this.web.auth.test();
  }

  async #take(post: Post): Promise<void> {
    const message = translate(post, this.settings.self, this.port);
    if (message) await this.port.receive(message);
  }

  #advance(seen: number): void {
    if (seen < this.#position.seen + STEP) return;
    this.#position = { ...this.#position, seen };
    this.port.advance(this.#position);
  }
}
