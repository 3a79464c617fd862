import type { Machine } from "../kit/machine.ts";

/** What depends on the day, the machine or the build, and not on what is stored. */
const UNSTABLE = /(^|_)(at|seconds|version|machine|reason|notices)$/;

/** What an owner sees of everything stored, in the team of `cwd`. Reading it changes nothing. */
export async function viewsOf({ owner }: Machine, cwd?: string) {
  const views: Record<string, unknown> = {};
  const commands = ["team members", "log", "log --search parser", "board", "cards", "file list", "policy list"];
  for (const command of [...commands, "bot list", "usage", "config list"])
    views[command] = await owner.ok(command.split(" "), { cwd });
  // A teammate's headroom comes signed, and lapses when their week ends.
  views.board = { ...(views.board as object), members: undefined };
  return JSON.parse(JSON.stringify(views, (key, value) => (UNSTABLE.test(key) ? undefined : value)));
}
