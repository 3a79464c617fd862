import type { Dice } from "../kit/simulation/dice.ts";
import type { Line } from "./line.ts";
import type { Member } from "./member.ts";

const FRAME = /^<brigade-message [^>]* from="(.*?)" sender="(.*?)".*?\n----\n(.*?)\n\n(.*)\n<\/brigade-message>$/s;
const LAST_WORD = "That is all.";
const LOOK_AGAIN_MS = 200;
/** Queuing is so quick that a run would otherwise spend its messages while the links are down. */
const REST_WHEN_QUEUED_MS = 100;

function hashOf(body: string) {
  return Bun.hash(body).toString(36);
}

/** Sends a member's messages one after another, each numbered in its summary. */
export class Writer {
  count = 0;
  accepted = 0;
  readonly #line: Line;
  readonly #others: Member[];

  constructor(
    private readonly member: Member,
    team: Member[],
    private readonly dice: Dice,
  ) {
    this.#line = member.line();
    this.#others = team.filter((other) => other !== member);
  }

  sendOne() {
    const { dice } = this;
    const bytes = dice.choose(
      [179, () => dice.below(400)],
      [20, () => dice.below(4000)],
      [1, () => dice.below(60_000)],
    );
    const body = "".padEnd(1 + bytes, `${dice.id(6)} `);
    return this.#send(dice.oneIn(50) ? undefined : dice.pick(this.#others), `${body}é`);
  }

  /** Mail keeps its order, so whoever has read this must have all that came before it. */
  sendLastWord() {
    return this.#send(undefined, LAST_WORD);
  }

  /** Without a recipient it goes to all. */
  async #send(recipient: Member | undefined, body: string) {
    const { handle: from, record } = this.member;
    const number = this.count++;
    const to = (recipient ? [recipient] : this.#others).map(({ handle }) => handle);
    record({ type: "send", from, number, to, hash: hashOf(body) });
    const input = { address: recipient?.agent.id ?? "all", summary: String(number), body, key: `key-${number}` };
    // Now and then it sends again under the same key, as a caller does that has lost the answer.
    for (let times = this.dice.oneIn(100) ? 2 : 1; times > 0; times--) {
      const { result, error } = await this.#line.insist("send", input);
      if (error) return this.member.surprise(`send: ${error.message}`);
      if (times > 1) continue;
      record({ type: "sent", from, number, status: result.status });
      if (result.status === "accepted") this.accepted++;
      else await Bun.sleep(REST_WHEN_QUEUED_MS);
    }
  }
}

/** Reads a member's inbox page by page, as its agent would. */
export class Reader {
  count = 0;
  /** Those whose last word has come. */
  readonly heardOut = new Set<string>();

  constructor(private readonly member: Member) {}

  async readUntil(signal: AbortSignal) {
    const line = this.member.line();
    let cursor: string | undefined;
    let frame = "";
    for (;;) {
      const isLastLook = signal.aborted;
      const { result: page, error } = await line.insist("inbox read", { cursor });
      if (error) this.member.surprise(`inbox read: ${error.message}`);
      cursor = page?.next_cursor;
      if (page?.frame_chunk) frame = (page.offset > 0 ? frame : "") + page.frame_chunk;
      if (page?.frame_complete) this.#take(frame);
      if (page && !page.caught_up) continue;
      if (isLastLook) return;
      await Bun.sleep(LOOK_AGAIN_MS);
    }
  }

  #take(frame: string) {
    const [, from, sender, summary, body] = FRAME.exec(frame) ?? [];
    if (!from) return this.member.surprise(`inbox read gave no frame: ${frame.slice(0, 200)}`);
    // These are the daemon's own notices about tasks.
    if (sender === "brigade") return;
    const { handle: member, record } = this.member;
    record({ type: "arrived", member, from, number: Number(summary), hash: hashOf(body) });
    this.count++;
    if (body === LAST_WORD) this.heardOut.add(from);
  }
}
