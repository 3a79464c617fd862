import { setTimeout as sleep } from "node:timers/promises";
import type { WebClient } from "@slack/web-api";
import { HOUR, SECOND } from "../../core/time.ts";
import type { Connection, Departure, Outgoing, Thread, Trace } from "../channel.ts";
import { hadNoEffect, patiently } from "./api.ts";
import { History } from "./history.ts";
import { markupOf, type Place, type Post, threadAt } from "./translate.ts";

/** Slack may still be at work on a request for this long, so a post is not taken for absent any sooner. */
const SETTLES_WITHIN = 10 * SECOND;
/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_ERROR = HOUR;

/** Posts the team's messages, each with its id as metadata, by which it can be found again. */
export class Poster implements Connection {
  readonly #history: History;

  constructor(
    private readonly web: WebClient,
    private readonly self: string,
    private readonly signal: AbortSignal,
  ) {
    this.#history = new History(web, signal);
  }

  async send(message: Outgoing, departure: Departure): Promise<Thread> {
    const answered = message.place as Place | undefined;
    const fields = {
      // Given a member's id, Slack opens the direct conversation itself.
      channel: answered?.channel ?? message.to,
      thread_ts: answered?.ts,
      text: markupOf(message),
      metadata: { event_type: "brigade_message", event_payload: { brigade_id: message.id } },
      // No bare @name becomes a ping, and Slack fetches no address that an agent wrote.
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    };
    const { channel = "", ts = "" } = await patiently(this.signal, async () => {
      await departure.begin();
      return this.web.chat.postMessage(fields).catch((error) => {
        if (hadNoEffect(error)) departure.cancel();
        throw error;
      });
    });
    return threadAt(answered ?? { channel, ts });
  }

  async trace(message: Outgoing, leftAt: number): Promise<Trace> {
    const settledIn = Math.min(SETTLES_WITHIN, leftAt + SETTLES_WITHIN - Date.now());
    const trace = await this.#lookFor(message, leftAt);
    if (trace.fate !== "absent" || settledIn <= 0) return trace;
    await sleep(settledIn, undefined, { signal: this.signal });
    return this.#lookFor(message, leftAt);
  }

  async #lookFor({ id, to, place }: Outgoing, leftAt: number): Promise<Trace> {
    const answered = place as Place | undefined;
    const since = (leftAt - CLOCK_ERROR) / SECOND;
    const posts = answered ? await this.#history.thread(answered) : await this.#directPosts(to, since);
    const own = posts?.filter(({ user, ts }) => user === this.self && Number(ts) >= since);
    const found = own?.find(({ metadata }) => metadata?.event_payload.brigade_id === id);
    if (found) return { fate: "sent", thread: threadAt(answered ?? { channel: found.channel, ts: found.ts }) };
    // A post of ours that Slack shows without its id could be this one.
    if (own?.every(({ metadata }) => metadata)) return { fate: "absent" };
    return { fate: "unknown", thread: answered && threadAt(answered) };
  }

  async #directPosts(person: string, since: number): Promise<Post[] | undefined> {
    const direct = (await this.#history.conversations("im")).find(({ user }) => user === person);
    return direct?.id ? this.#history.latest(direct.id, since) : [];
  }
}
