/** A vendor may reset an allowance before its time. Any agent can forge that report, so the owner decides. */
import { timestamp } from "../../core/time.ts";
import { botShareOf, currentWindows, isEarlyReset, isEchoOf, type UsageWindow, WEEK } from "../../core/usage.ts";
import type { Daemon } from "../daemon.ts";

export const TAKE_RESET = "usage early-reset";

export interface EarlyReset {
  account: string;
  from: UsageWindow;
  to: UsageWindow;
}

export function earlyResetAction({ account, from, to }: EarlyReset): string {
  const change = `from ${from.used}% to ${to.used}%, until ${timestamp(to.resetsAt)}`;
  return `Accept that the ${to.name} allowance of ${account} was reset early: ${change}\n  Check your vendor's usage page first.`;
}

/** Asks once for each window. An owner without limits has nothing to guard, and is not asked. */
export function noticeEarlyResets(daemon: Daemon, account: string, reported: readonly UsageWindow[]): void {
  const { usage, cards, teams } = daemon;
  const last = usage.lastRead(account);
  for (const from of last ? currentWindows(last, Date.now()) : []) {
    const to = reported.find(({ name }) => name === from.name);
    if (!to || !isEarlyReset(from, to, Date.now())) continue;
    const input = { account, from, to };
    if (typeof usage.limits === "string") takeEarlyReset(daemon, input);
    else if (teams.personal.board.marks.once(`early reset ${account} ${to.name}`, timestamp(from.resetsAt))) {
      const question = { operation: TAKE_RESET, input, action: earlyResetAction(input) };
      cards.raise({ ...question, team: teams.personal.id, askedBy: "brigade, because a session reported it" });
    }
  }
}

/** Does nothing once the old window has ended by itself. */
export function takeEarlyReset({ usage, teams }: Daemon, { account, from, to }: EarlyReset): void {
  const last = usage.lastRead(account);
  if (!last || from.resetsAt <= Date.now()) return;
  teams.personal.board.marks.set(replacedKey(account, to), JSON.stringify(from));
  const others = currentWindows(last, Date.now()).filter(({ name }) => name !== to.name);
  const bots = to.name === WEEK ? undefined : botShareOf(last, Date.now());
  usage.record(account, { windows: [...others, to], bots });
}

/** An idle session goes on reporting the window that an early reset has ended. */
export function isFromBeforeReset({ teams }: Daemon, account: string, reported: UsageWindow): boolean {
  const replaced = teams.personal.board.marks.get(replacedKey(account, reported));
  return replaced !== undefined && isEchoOf(JSON.parse(replaced), reported);
}

function replacedKey(account: string, { name }: UsageWindow): string {
  return `replaced window ${account} ${name}`;
}
