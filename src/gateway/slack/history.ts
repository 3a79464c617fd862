import type { WebClient } from "@slack/web-api";
import { type ErrorCode, errorBody } from "../../core/errors.ts";
import { patiently } from "./api.ts";
import { type Place, type Post, post } from "./translate.ts";

/** The most that Slack gives in one answer. */
export const PAGE = 999;

interface Page {
  response_metadata?: { next_cursor?: string };
}

/** Reads what Slack has stored. Times are in seconds, as its timestamps are. */
export class History {
  constructor(
    private readonly web: WebClient,
    private readonly signal: AbortSignal,
  ) {}

  /** Those that the bot is in. A direct one names its `user`. */
  async conversations(types: string): Promise<{ id?: string; user?: string }[]> {
    const wanted = { types, exclude_archived: true, limit: PAGE };
    const pages = this.#pages((cursor) => this.web.users.conversations({ ...wanted, cursor }));
    return (await Array.fromAsync(pages)).flatMap(({ channels = [] }) => channels);
  }

  /** The posts outside threads, newest first: all since a time, and at least `count` if there are as many. */
  latest(channel: string, since: number, count = 0): Promise<Post[] | undefined> {
    const wanted = { channel, limit: PAGE, include_all_metadata: true };
    const pages = this.#pages((cursor) => this.web.conversations.history({ ...wanted, cursor }));
    return postsIn(channel, pages, ["not_found"], (posts) => posts.length >= count && Number(posts.at(-1)?.ts) < since);
  }

  /** Oldest first. Slack's reference says that a bot's token may be refused a channel's threads. */
  thread({ channel, ts }: Place): Promise<Post[] | undefined> {
    const wanted = { channel, ts, limit: PAGE, include_all_metadata: true };
    const pages = this.#pages((cursor) => this.web.conversations.replies({ ...wanted, cursor }));
    return postsIn(channel, pages, ["not_found", "config"]);
  }

  /** The SDK's own paging would start over after each wait for a rate limit. */
  async *#pages<Result extends Page>(read: (cursor?: string) => Promise<Result>): AsyncGenerator<Result> {
    let cursor: string | undefined;
    do {
      const page = await patiently(this.signal, () => read(cursor));
      yield page;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
  }
}

/** Undefined if it fails with one of the codes that mean that the place is `closed` to the bot. */
async function postsIn(
  channel: string,
  pages: AsyncIterable<{ messages?: object[] }>,
  closed: ErrorCode[],
  isEnough?: (posts: Post[]) => boolean,
): Promise<Post[] | undefined> {
  const posts: Post[] = [];
  try {
    for await (const { messages = [] } of pages) {
      posts.push(...messages.flatMap((message) => post.safeParse({ ...message, channel }).data ?? []));
      if (isEnough?.(posts)) break;
    }
    return posts;
  } catch (error) {
    if (closed.includes(errorBody(error).code)) return undefined;
    throw error;
  }
}
