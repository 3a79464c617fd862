import { parseJson } from "../core/json.ts";
import { activeDevice } from "../core/membership.ts";
import type { Refusal } from "../core/refusals.ts";
import { SECOND } from "../core/time.ts";
import { randomId } from "../crypto/identity.ts";
import { Feed, type Reader } from "./feed.ts";
import type { HostedTeam } from "./hosted-team.ts";
import type { Lease } from "./hosting.ts";
import {
  type Channel,
  type ChannelListener,
  type DeviceFrame,
  deviceFrame,
  type FrameOf,
  LINK_PROTOCOL,
  MAX_FRAME_BYTES,
  type RelayFrame,
} from "./protocol.ts";
import type { Relay } from "./relay.ts";
import { signIn } from "./sign-in.ts";
import type { Taken } from "./submission.ts";

/** How long a stranger may stay without proving a device or the token. */
const HELLO_WITHIN = 10 * SECOND;
/** What one link may have sent that is not answered yet. Each frame counts a little more than its text. */
const MAX_UNANSWERED_BYTES = 2 * MAX_FRAME_BYTES;
const FRAME_OVERHEAD = 1024;

/** The relay's side of one link. */
export class Connection implements ChannelListener, Reader {
  readonly #nonce = randomId("n", 32);
  readonly #deadline = setTimeout(() => this.end(), HELLO_WITHIN);
  readonly #underWay = new Set<Promise<void>>();
  #unanswered = 0;
  #saidHello = false;
  #member: { lease: Lease; team: HostedTeam; feed: Feed } | undefined;
  #stage: "open" | "draining" | "closed" = "open";

  constructor(
    private readonly relay: Relay,
    private readonly channel: Channel,
  ) {
    this.#track(this.#greet(), 0);
  }

  send(frame: RelayFrame): void {
    if (this.#stage === "closed") return;
    if (frame.type === "page") this.relay.observer.handedOut?.(frame.events.length);
    this.channel.send(JSON.stringify(frame));
  }

  end(refusal?: Refusal): void {
    if (refusal) this.send({ type: "goodbye", refusal });
    this.closed();
    this.channel.close();
  }

  fail(error: unknown): void {
    if (this.#stage === "closed") return;
    this.relay.observer.problem(error);
    this.end("disk");
  }

  message(text: string): void {
    if (this.#stage === "closed") return;
    const frame = parseJson(deviceFrame, text);
    const cost = text.length + FRAME_OVERHEAD;
    if (!frame) this.end("protocol");
    else if (frame.type === "ack" && this.#member) this.#member.feed.acknowledged();
    else if (this.#unanswered + cost > MAX_UNANSWERED_BYTES) this.end("rate");
    else if (this.#stage === "open") this.#track(this.#handle(frame), cost);
  }

  closed(): void {
    if (this.#stage === "closed") return;
    this.#stage = "closed";
    clearTimeout(this.#deadline);
    if (this.relay.forget(this)) this.#track(this.#leave(), 0);
  }

  /** What the device sends from now on is not looked at. It sends that again on its next link. */
  async drain(): Promise<void> {
    if (this.#stage === "open") this.#stage = "draining";
    await Promise.all(this.#underWay);
    this.end();
    await Promise.all(this.#underWay);
  }

  #track(work: Promise<void>, cost: number): void {
    this.#unanswered += cost;
    const tracked = work
      .catch((error) => this.fail(error))
      .then(() => {
        this.#unanswered -= cost;
        this.#underWay.delete(tracked);
      });
    this.#underWay.add(tracked);
  }

  async #greet(): Promise<void> {
    const { store } = await this.relay.hosting();
    this.send({ type: "challenge", protocol: LINK_PROTOCOL, relay: store.id, nonce: this.#nonce });
  }

  async #handle(frame: DeviceFrame): Promise<void> {
    if (frame.type === "hello" && !this.#saidHello) return this.#hello(frame);
    if (frame.type === "restore") return this.#restore(frame);
    if (!this.#member || frame.type === "hello" || frame.type === "ack") return this.end("protocol");
    const { team, feed } = this.#member;
    if (frame.type === "ping") {
      await feed.reading;
      return this.#reply(frame.ref, team, { accepted: 0 });
    }
    const start = performance.now();
    const taken = await team.append(feed.device, frame.events);
    this.relay.observer.appended?.(taken, performance.now() - start);
    this.#reply(frame.ref, team, taken);
  }

  async #hello(hello: FrameOf<"hello">): Promise<void> {
    this.#saidHello = true;
    using held = new DisposableStack();
    const lease = held.use(await (await this.relay.hosting()).lease(hello.team));
    const { team } = lease;
    const proven = signIn(team.state.membership, hello, this.#nonce);
    if ("refusal" in proven) return this.end(proven.refusal);

    this.#proven();
    const { durable } = team;
    const position = Math.min(hello.position, durable);
    const hash = await team.hashAt(position);
    if (this.#stage === "closed") return;
    held.move();
    const feed = new Feed(team, proven.device, position, this, hello.logOnly);
    this.#member = { lease, team, feed };
    this.send({ type: "welcome", position: durable, hash });
    await team.attach(feed);
  }

  async #leave(): Promise<void> {
    if (!this.#member) return;
    using _ = this.#member.lease;
    await this.#member.team.detach(this.#member.feed);
  }

  async #restore({ ref, team: id, token, after, events }: FrameOf<"restore">): Promise<void> {
    const byOperator = token !== undefined && this.relay.acceptsToken(token);
    if (!byOperator && !this.#isDeviceOf(id)) return this.end("bad_token");
    this.#proven();
    using lease = await (await this.relay.hosting()).lease(id);
    this.#reply(ref, lease.team, await lease.team.restore(after, events, byOperator));
  }

  /** An invite is not one: by restoring it could date its join back to before it expired. */
  #isDeviceOf(id: string): boolean {
    if (this.#member?.team.id !== id) return false;
    const { membership } = this.#member.team.state;
    return !!membership && !!activeDevice(membership, this.#member.feed.device);
  }

  #proven(): void {
    clearTimeout(this.#deadline);
    this.relay.trust(this);
  }

  #reply(ref: number, team: HostedTeam, taken: Taken): void {
    this.send({ type: "reply", ref, ...taken, position: team.state.head.position });
  }
}
