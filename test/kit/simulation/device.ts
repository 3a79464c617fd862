import type { Standing, Task, WritableBoard } from "../../../src/core/board/board.ts";
import { maySend, objectionTo, ownStanding } from "../../../src/core/board/consent.ts";
import { dutiesOf } from "../../../src/core/board/duties.ts";
import { foldRecord, foldRevocation } from "../../../src/core/board/fold.ts";
import { hindranceOf } from "../../../src/core/board/ranking.ts";
import { type BoardRecord, boardRecord, type RecordOf } from "../../../src/core/board/records.ts";
import { CheckedLog } from "../../../src/core/checked-log.ts";
import { type EventBody, signEvent } from "../../../src/core/event.ts";
import { activeDevice, keyHolders, WHOLE_TEAM } from "../../../src/core/membership.ts";
import { allowanceOf, type Reading } from "../../../src/core/usage.ts";
import type { Identity } from "../../../src/crypto/identity.ts";
import type { World } from "./world.ts";

const CAP = 50;

/** A daemon with its disk, clock and network taken away. Every decision in it is a call to the real rules. */
export class Device {
  readonly log: CheckedLog;
  board: WritableBoard;
  /** What agents have asked their owner for. */
  readonly cards: BoardRecord[] = [];
  readonly outbox: { id: string; record: BoardRecord }[] = [];
  #folded = 0;
  #pausing: Standing | undefined;
  #readings: Reading[] = [];
  /** The referee's own account of this device. */
  #truth = { pauseSent: false, pauseLogged: false, used: 0, resetsAt: 0, planEnds: new Map<string, number>() };

  constructor(
    private readonly world: World,
    readonly identity: Identity,
    private readonly skew: number,
    private readonly newBoard: () => WritableBoard,
  ) {
    this.log = new CheckedLog(world.relay.team);
    this.board = newBoard();
  }

  get member() {
    return this.world.relay.membership.devices[this.identity.device].member;
  }

  get now() {
    return this.world.now + this.skew;
  }

  get tasks() {
    return this.world.taskIds.flatMap((id) => this.board.task(id) ?? []);
  }

  get held() {
    return this.board.unfinishedOf(this.member).filter(({ hold }) => hold?.device === this.identity.device);
  }

  get standing() {
    return ownStanding(this.board, { member: this.member, pausing: this.#pausing });
  }

  /** An agent's wish, or the owner's. What needs the owner becomes a card. */
  write(record: BoardRecord, byOwner = false) {
    const author = { member: this.member, device: this.identity.device, position: this.#folded + 1 };
    const writer = { ...author, pausing: this.#pausing, isShared: true, now: this.now, byOwner };
    const objection = objectionTo(this.board, writer, record)?.objection;
    if (objection === "needs_owner") this.cards.push(record);
    if (objection) this.world.referee.seen.add(objection);
    else this.#release(record, byOwner);
  }

  claim(task: Task, record: RecordOf<"claim">) {
    const candidate = {
      member: this.member,
      standing: this.standing,
      protocol: 1,
      allowance: this.#allowance,
      setAside: 0,
    };
    const hindrance = hindranceOf(candidate, task, 1);
    if (hindrance) this.world.referee.seen.add(hindrance);
    else this.write(record);
  }

  /** Usage climbs until its reset. Then the daemon does what the limits call for. */
  readUsage(more: number, window: number, refused: boolean) {
    const truth = this.#truth;
    if (truth.resetsAt <= this.now) Object.assign(truth, { used: 0, resetsAt: this.now + window });
    truth.used = Math.min(100, truth.used + more);
    const windows = [{ name: "week", used: truth.used, resetsAt: truth.resetsAt }];
    this.#readings = [{ account: "default", at: this.now, figures: { windows } }];
    const expected = this.board
      .unfinishedOf(this.member)
      .filter(({ hold, specialist }) => !hold && specialist?.member === this.member);
    const team = { isShared: true, othersHaveRoom: true, notesOf: () => "Keep it short." };
    const workload = {
      allowance: this.#allowance,
      refused,
      standing: this.standing,
      device: this.identity.device,
      held: this.board.unfinishedOf(this.member).filter(({ hold }) => hold?.member === this.member),
      expected,
      ...team,
    };
    for (const duty of dutiesOf(workload)) if (duty.do === "write") this.queue(duty.record);
  }

  /** The daemon's own records. */
  queue(record: BoardRecord) {
    if (maySend(this.standing, record)) this.#release(record, false);
  }

  /** Sends the head of the outbox, which stays there until it is read back, and so may go many times. */
  transmit() {
    const [item] = this.outbox;
    if (item) this.#send(item.id, item.record);
  }

  read(count: number) {
    const { position } = this.log.head;
    // A page may start with events that the device has.
    for (const { text } of this.world.relay.events.slice(Math.max(0, position - 1), position + count))
      this.log.offer(text);
  }

  /** The board may lag behind the log. */
  fold(count: number) {
    for (const event of this.log.events.slice(this.#folded, this.#folded + count)) this.#take(event, ++this.#folded);
  }

  /** The worst that a crash can do to a board: it is folded again from the start, with the membership far ahead. */
  crash() {
    const reached = this.#folded;
    this.board = this.newBoard();
    for (const [index, event] of this.log.events.slice(0, reached).entries()) this.#foldEvent(event, index + 1);
  }

  sign(id: string, body: EventBody) {
    return signEvent(this.identity, this.log.team, {
      id,
      author: this.identity.device,
      at: this.now,
      seen: this.log.head,
      body,
    });
  }

  get isRemoved() {
    return !activeDevice(this.world.relay.membership, this.identity.device);
  }

  get #allowance() {
    return allowanceOf({ overall: CAP }, this.#readings, this.now);
  }

  #release(record: BoardRecord, hasApproval: boolean) {
    const { pauseSent, pauseLogged, used, resetsAt, planEnds } = this.#truth;
    this.world.referee.sent(record, {
      isPaused: pauseSent || pauseLogged,
      shareOfCap: this.now < resetsAt ? (100 * used) / CAP : undefined,
      livePlans: [...planEnds].flatMap(([plan, ends]) => (this.now < ends ? [plan] : [])),
      hasApproval,
    });
    const id = `e_${this.world.dice.id(16)}`;
    if (record.type === "claim") this.#send(id, record);
    else this.outbox.push({ id, record });
    if (record.type !== "pause") return;
    this.#pausing = { status: "PAUSE", reason: record.reason, detail: record.detail };
    this.#truth.pauseSent = true;
  }

  /** Content travels in clear here: sealing has tests of its own. */
  #send(id: string, record: BoardRecord) {
    const team = this.log.membership;
    const key = team.keys[WHOLE_TEAM];
    if (key)
      return this.world.post(this.sign(id, { kind: "record", content: { key, sealed: JSON.stringify(record) } }));
    const wraps = Object.fromEntries(keyHolders(team, WHOLE_TEAM).map((holder) => [holder.id, ""]));
    const { dice } = this.world;
    const body = { kind: "key", audience: WHOLE_TEAM, key: `k_${dice.id(40)}`, replaces: null, wraps } as const;
    this.world.post(this.sign(`e_${dice.id(16)}`, body));
  }

  #take(event: CheckedLog["events"][number], position: number) {
    const folded = this.#foldEvent(event, position);
    if (this.outbox[0]?.id === event.id) this.outbox.shift();
    if (!folded) return;
    const { member, record, rejected } = folded;
    if (record.type === "pause" && event.author === this.identity.device) {
      this.#pausing = undefined;
      this.#truth.pauseSent = false;
    }
    if (rejected || member !== this.member) return;
    if (record.type === "pause" || record.type === "resume") this.#truth.pauseLogged = record.type === "pause";
    if (record.type === "plan") this.#truth.planEnds.set(record.plan, record.ends);
  }

  #foldEvent({ author: device, body }: CheckedLog["events"][number], position: number) {
    const { referee } = this.world;
    const team = this.log.membership;
    if (body.kind === "revoke") {
      const changed = foldRevocation(this.board, team, body.member, position);
      const { status } = this.board.standing(body.member);
      if (referee.isFirstToFold(position, { changed: byId(changed), status }) && status === "LEFT")
        referee.left(body.member);
      referee.seen.add("revoke");
    }
    if (body.kind !== "record") return undefined;
    const author = { member: team.devices[device].member, device, position };
    const record = boardRecord.parse(JSON.parse(body.content.sealed));
    const { changed, rejected } = foldRecord(this.board, author, record);
    const outcome = { changed: byId(changed), rejected, reservations: this.board.reservations() };
    if (rejected) referee.seen.add(`late ${rejected.objection}`);
    if (referee.isFirstToFold(position, outcome) && !rejected) referee.tookEffect(author, record);
    return { member: author.member, record, rejected };
  }
}

function byId(tasks: Task[]) {
  return Object.fromEntries(tasks.map((task) => [task.id, task]));
}
