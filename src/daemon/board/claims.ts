import type { Task } from "../../core/board/board.ts";
import { hindranceError } from "../../core/board/objections.ts";
import { type Hindrance, hindranceOf } from "../../core/board/ranking.ts";
import { PROTOCOL_VERSION } from "../../core/board/records.ts";
import { BrigadeError } from "../../core/errors.ts";
import { PERSON } from "../../core/presence.ts";
import { digest } from "../../crypto/hash.ts";
import { harnessCalled } from "../../harness/list.ts";
import { admitRunsClaim, isForRun } from "../bots/permits.ts";
import type { Session } from "../session/sessions.ts";
import type { Team } from "../team/team.ts";
import { askForLimits, askForReading } from "../usage/owner.ts";
import { ownAllowance, workStatusOf } from "./candidates.ts";
import type { TaskCard } from "./store.ts";
import { versionGap } from "./versions.ts";

const MAX_CONSIDERED = 200;
const MAX_LISTED = 10;
const MAX_RACES = 10;

export interface ClaimOptions {
  /** Makes a repeat of the same request the same claim. */
  request: string;
  /** Hold it for later. A session that has started another task always does. */
  queue?: boolean;
  /** The owner gives the session this task. */
  isHanded?: boolean;
}

export async function requireTask(team: Team, id: string): Promise<Task> {
  await team.board.ready();
  if (!team.board.store.task(id)) await team.settle();
  const task = team.board.store.task(id);
  if (task) return task;
  if (!team.board.isQueued(id))
    throw new BrigadeError("not_found", `The board has no task ${id}.`, "See: brigade board");
  throw new BrigadeError(
    "unavailable",
    `${id} is queued, and appears when the link is back.`,
    "See: brigade sync status",
  );
}

export function hindrance(team: Team, session: Session, task: TaskCard, isHanded = false): Hindrance | undefined {
  const allowance = ownAllowance(team, harnessCalled(session.harness)?.usageSource ? session.harness : undefined);
  const me = {
    member: team.me.principal,
    standing: team.board.standing,
    protocol: PROTOCOL_VERSION,
    allowance,
    setAside: 0,
  };
  return hindranceOf(me, task, workStatusOf(team, task.requester.member)?.protocol, isHanded);
}

function refusal(team: Team, session: Session, task: TaskCard, hindrance: Hindrance): BrigadeError {
  if (hindrance === "setup") {
    const { id } = askForLimits(team, session);
    const hint =
      session.harness === PERSON
        ? "Run `brigade limits set --overall PCT`, or `brigade limits set --none`. Then claim it again."
        : `Ask them to run \`brigade approve ${id}\` in a separate terminal. Do not try again or poll: you will be told.`;
    return new BrigadeError(
      "approval_required",
      "Before a first claim in a shared team, your owner sets a usage limit.",
      hint,
      { card_id: id },
    );
  }
  if (hindrance === "unread") askForReading(team);
  const allowance = ownAllowance(team);
  const whyUnread = ("reason" in allowance && allowance.reason) || "none for this harness";
  return hindranceError(
    hindrance,
    hindrance === "protocol" ? (versionGap(team, task.requester.member) ?? "") : whyUnread,
  );
}

function isHeldBy(team: Team, session: Session, task: Task | undefined): boolean {
  return task?.state !== "DONE" && task?.hold?.device === team.device && task.hold.session === session.id;
}

/** Resolves with the task once the claim has won for good. Claiming a task that the session has queued starts it. */
export async function claimTask(
  team: Team,
  session: Session,
  id: string,
  { request, queue, isHanded }: ClaimOptions,
): Promise<Task> {
  const { board, daemon } = team;
  const task = await requireTask(team, id);
  board.requireActive();
  const { hold } = task;
  const claim = digest(request, id).slice(0, 18);
  const isOwn = !!hold && isHeldBy(team, session, task);
  if (isOwn && (hold.started || hold.claim === claim || queue)) return task;

  daemon.usage.readAtStart(session);
  const hindered = hindrance(team, session, task, isHanded);
  if (hindered) throw refusal(team, session, task, hindered);
  if (isOwn) await board.write({ type: "start", task: id, claim: hold.claim }, { session: session.id });
  else {
    admitRunsClaim(team, session, task);
    const started =
      !queue && !board.store.heldBySession(team.me.principal, session.id).some((other) => other.hold?.started);
    const record = { type: "claim", task: id, claim, session: session.id, bot: session.bot, started } as const;
    await board.claim(record).catch((error) => {
      // After a crash, the claim that this one lost to may be the session's own first attempt.
      if (!isHeldBy(team, session, board.store.task(id))) throw error;
    });
  }
  return board.store.task(id) ?? task;
}

/** Its own queue, its own speciality, tasks for anyone, then what names another of the member's bots. */
function choicesFor(team: Team, session: Session, limit = MAX_CONSIDERED): TaskCard[] {
  const { store } = team.board;
  const me = team.me.principal;
  const held = store.heldBySession(me, session.id);
  const queued = held.some(({ hold }) => hold?.started) ? [] : held.filter(({ state }) => state === "ACTIVE");
  const special = store.meantFor(me, MAX_CONSIDERED);
  return [
    ...queued,
    ...special.filter(({ specialist }) => specialist?.bot === session.bot),
    ...store.forAnyone(limit).filter(({ hold }) => hold?.member !== me),
    ...(session.bot ? [] : special),
  ]
    .filter(isForRun(team, session))
    .filter(
      ({ requester }) =>
        team.daemon.policies.decide(team.id, requester.member, session.id) === "accept" || requester.member === me,
    );
}

/** The first few tasks that the session could take now. */
export function openTo(team: Team, session: Session): TaskCard[] {
  const first = choicesFor(team, session, MAX_LISTED).slice(0, MAX_LISTED);
  return first.filter((task) => [undefined, "setup"].includes(hindrance(team, session, task)));
}

export async function claimNext(team: Team, session: Session, request: string): Promise<Task> {
  const { board } = team;
  await board.ready();
  board.requireActive();
  const isRepeat = ({ id, hold }: TaskCard): boolean => hold?.claim === digest(request, id).slice(0, 18);
  const won = board.store.heldBySession(team.me.principal, session.id).find(isRepeat);
  if (won) return requireTask(team, won.id);
  if (choicesFor(team, session, MAX_LISTED).length === 0) await team.settle();
  for (let race = 0; race < MAX_RACES; race++) {
    const isAllowed = (task: TaskCard): boolean => !hindrance(team, session, task);
    const first = choicesFor(team, session, MAX_LISTED);
    const best = first.find(isAllowed) ?? choicesFor(team, session).find(isAllowed) ?? first[0];
    if (!best) break;
    try {
      return await claimTask(team, session, best.id, { request });
    } catch (error) {
      if (!(error instanceof BrigadeError) || error.body.code !== "conflict") throw error;
    }
  }
  throw new BrigadeError(
    "not_found",
    "No task is open for you.",
    "Do not poll. End your turn: you are woken when there is one.",
  );
}
