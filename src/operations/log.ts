import { z } from "zod";
import type { TaskState } from "../core/board/board.ts";
import { plural, quoted } from "../core/quote.ts";
import { timestamp } from "../core/time.ts";
import { findActivity } from "../daemon/board/activity.ts";
import type { Team } from "../daemon/team/team.ts";
import { flag, option, requireMember, word } from "./fields.ts";
import { headline, inFull, OUTSIDE, viewOf } from "./message-view.ts";
import { noteShown, requireMessage, scopeOf } from "./messages.ts";
import { momentOf } from "./moment.ts";
import { operation } from "./operation.ts";
import { typedTaskId } from "./task-fields.ts";

const count = z.coerce.number().int().min(1).max(1000);

/** Someone who has left is still in the log. */
function principalCalled(team: Team, handle: string): string {
  const wanted = handle.toLowerCase().replace(/^@/, "");
  const latest = Object.values(team.membership.members).findLast((member) => member.handle === wanted);
  return (latest ?? requireMember(team, handle)).principal;
}

interface ActivityView {
  at: string;
  /** The protocol's word for it, such as TASK or STATUS CLAIM. */
  type: string;
  handle: string;
  task_id: string | null;
  detail: string | null;
}

function activityLine({ at, type, handle, task_id, detail }: ActivityView): string {
  return [at, handle, type, task_id, detail && quoted(detail)].filter(Boolean).join(" ");
}

/** The line that sums up a night. */
function account(activity: readonly ActivityView[], board: Record<TaskState, number>): string {
  const done = activity.filter(({ type }) => type === "REPLY");
  const shares = [...Map.groupBy(done, ({ handle }) => handle)].map(([handle, tasks]) => `${handle} ${tasks.length}`);
  const left = (["ACTIVE", "OPEN", "BLOCKED"] as const).flatMap((state) =>
    board[state] > 0 ? [`${board[state]} ${state.toLowerCase()}`] : [],
  );
  const rest = left.length > 0 ? `Left: ${left.join(", ")}. See: brigade board` : "No task is left.";
  return `${plural(done.length, "task")} done${shares.length > 0 ? ` (${shares.join(", ")})` : ""}. ${rest}`;
}

export const log = operation({
  name: "log",
  summary: "Show and search conversations, and what happened on the board",
  access: "routine",
  lazy: true,
  input: z.object({
    search: option(word, "words", "only messages that hold all of these words"),
    thread: option(word, "id", "the conversation that this message is in, with the bodies"),
    member: option(word, "handle", "only what is from or to this member"),
    task: option(typedTaskId, "id", "the history of this task, and the mail that names it"),
    since: option(word, "time", "the account since then: 12h, 3d ago, or 2027-01-09 14:00"),
    before: option(word, "id", "only mail older than this message"),
    limit: option(count, "count", "how many of the newest (default 20, with --since 200, at most 1000)"),
    full: flag("show the bodies"),
  }),
  async run({ search, thread, member: handle, task, since: typed, before, limit = typed ? 200 : 20, full }, call) {
    const { team } = call;
    const member = handle && principalCalled(team, handle);
    const since = typed ? momentOf(call, typed, "past") : undefined;
    const words = [...(search?.split(/\s+/) ?? []), ...(task ? [task] : [])];
    const { messages: found, stoppedAt } = await call.daemon.search.find(scopeOf(call), {
      words: words.length > 0 ? words : undefined,
      thread: thread && requireMessage(call, thread).thread,
      before: before ? requireMessage(call, before).number : undefined,
      member,
      since,
      limit: limit + 1,
    });
    const happened = search || thread || before ? [] : findActivity(team, { task, member, since, limit: limit + 1 });
    const activity = happened.slice(-limit).map(({ at, type, member, task, detail }) => ({
      at: timestamp(at),
      type,
      handle: team.handleOf(member),
      task_id: task,
      detail,
    }));
    if (full || thread) noteShown(call, found.slice(-limit));
    return {
      messages: found.slice(-limit).map((message) => viewOf(team, message)),
      more: found.length > limit,
      searched_back_to: stoppedAt?.id,
      activity,
      more_activity: happened.length > limit,
      full: !!(full || thread),
      board: typed ? { ...team.board.store.counts() } : undefined,
    };
  },
  text({ messages, more, searched_back_to, activity, more_activity, full, board }) {
    const unsearched = searched_back_to
      ? [`Words this short are looked for in recent mail only. To go on, add: --before ${searched_back_to}`]
      : [];
    if (messages.length + activity.length === 0) return ["No messages.", ...unsearched].join("\n");
    const entries = [
      ...activity.map((each) => ({ at: each.at, text: activityLine(each) })),
      ...messages.map((each) => ({ at: each.sent_at, text: full ? inFull(each) : headline(each) })),
    ];
    // Each list is in its true order. Only between the two do the authors' clocks decide.
    const merged =
      activity.length > 0 && messages.length > 0 ? entries.toSorted((a, b) => a.at.localeCompare(b.at)) : entries;
    return [
      ...merged.map(({ text }) => text),
      ...(board && activity.length > 0 ? [account(activity, board)] : []),
      ...(more ? [`There is older mail. Add: --before ${messages[0]?.message_id}`] : []),
      ...unsearched,
      ...(more_activity ? ["More happened on the board before this. Raise --limit, or add --task or --member."] : []),
      OUTSIDE,
    ].join("\n");
  },
});
