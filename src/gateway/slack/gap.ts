import type { Port } from "../channel.ts";
import { type History, PAGE } from "./history.ts";
import { involves, type Place, type Post, placeOf, threadAt } from "./translate.ts";

/** Each of these costs a request, and Slack allows about this many a minute. */
const MAX_BURIED_THREADS = 50;
const MAX_REFS = 10_000;

/** What was posted while the gateway was not listening, oldest first. `since` is in seconds. */
export async function postsSince(
  since: number,
  history: History,
  self: string,
  port: Pick<Port, "refs">,
): Promise<Post[]> {
  const posts: Post[][] = [];
  // A history has no replies, but each post in it says when its latest came.
  for (const { id } of await history.conversations("im,public_channel,private_channel"))
    if (id) posts.push((await history.latest(id, since, PAGE)) ?? []);
  const roots = posts.flat();
  const lively = roots.filter(({ reply_count, latest_reply = since }) => reply_count && Number(latest_reply) >= since);
  for (const place of [...lively, ...buriedThreads(roots, port)]) {
    const thread = (await history.thread(place)) ?? [];
    // What people said before they called the bot was not meant for it.
    const called = thread.findIndex((each) => involves(each, self));
    if (called >= 0) posts.push(thread.slice(called));
  }
  return posts
    .flat()
    .filter(({ ts }) => Number(ts) >= since)
    .sort((a, b) => a.ts.localeCompare(b.ts));
}

/** The gateway's own latest threads that began before all that was read. */
function buriedThreads(roots: Post[], port: Pick<Port, "refs">): Place[] {
  const seen = new Set(roots.map((root) => threadAt(root).ref));
  const buried = port.refs("", 0, MAX_REFS).filter((ref) => !seen.has(ref));
  return buried.slice(0, MAX_BURIED_THREADS).map(placeOf);
}
