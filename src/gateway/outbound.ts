import { BrigadeError, type ErrorBody, errorBody } from "../core/errors.ts";
import { readForm } from "../core/gateway.ts";
import { DAY, MINUTE, SECOND } from "../core/time.ts";
import { welcomes } from "../daemon/gateway/allowed.ts";
import { type Message, outsideOf } from "../daemon/mail/messages.ts";
import type { Connection, Departure, Outgoing, Thread } from "./channel.ts";
import type { Desk } from "./desk.ts";
import { CAP } from "./links.ts";
import { channels } from "./list.ts";
import { Queue, type Queued } from "./queue.ts";

const GIVE_UP_AFTER = DAY;

/** Sends the team's messages to people, never twice, and in order for each person. */
export class Outbound {
  /** Why the last round left something waiting. */
  problem: ErrorBody | undefined;
  /** The round in progress, or the last. It never rejects. */
  round: Promise<void> = Promise.resolve();
  readonly #queue: Queue;
  #isDue = false;
  #failedRounds = 0;
  #retry: Timer | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly connection: Connection,
  ) {
    this.#queue = new Queue(desk);
  }

  wake(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    const round = this.round.then(() => this.#sendAll());
    this.round = round.catch(() => undefined);
    this.desk.team.daemon.background(() => round);
  }

  async #sendAll(): Promise<void> {
    const { daemon } = this.desk.team;
    clearTimeout(this.#retry);
    this.#isDue = false;
    const queued = this.#queue.all();
    // What a crash could still take back must not leave.
    await daemon.db.synced();
    const stuck = new Map<string, ErrorBody>();
    for (const entry of queued) if (!this.desk.signal.aborted) await this.#try(entry, stuck);
    this.problem = stuck.values().next().value;
    this.#failedRounds = this.problem ? this.#failedRounds + 1 : 0;
    if (!this.problem || this.desk.signal.aborted) return;
    this.#retry = daemon.after(Math.min(5 * MINUTE, SECOND * 2 ** (this.#failedRounds - 1)), () => this.wake());
  }

  /** `stuck` has the people whose earlier message still waits. */
  async #try(entry: Queued, stuck: Map<string, ErrorBody>): Promise<void> {
    const message = this.desk.team.daemon.messages.at(entry.message);
    if (message.state === "withdrawn" || message.state === "expired") return this.#queue.forget(entry);
    let person = "";
    try {
      const outgoing = message.outside ? this.#refusalOf(message) : this.#outgoingOf(message);
      if (!outgoing) return this.#queue.forget(entry);
      person = outgoing.to;
      if (!stuck.has(person)) await this.#deliver(entry, message, outgoing);
    } catch (error) {
      const problem = errorBody(error);
      const isFinal = problem.code === "invalid_input" || problem.code === "not_found";
      if (isFinal || Date.now() - entry.at > GIVE_UP_AFTER)
        this.#queue.giveUp(entry, `${problem.message} ${problem.hint}`);
      else stuck.set(person, problem);
    }
  }

  /** What was cut short is sent again only if the provider is seen not to have it. */
  async #deliver(entry: Queued, message: Message, outgoing: Outgoing): Promise<void> {
    const { desk, connection } = this;
    const trace = entry.leftAt === null ? undefined : await connection.trace(outgoing, entry.leftAt);
    if (trace?.fate === "unknown") {
      if (trace.thread && !message.outside) desk.links.add(message, "out", outgoing.to, trace.thread);
      return this.#queue.giveUp(entry);
    }
    const thread = trace?.fate === "sent" ? trace.thread : await this.#send(entry, message, outgoing);
    this.#queue.forget(entry);
    if (!message.outside) {
      desk.links.add(message, "out", outgoing.to, thread);
      desk.team.receipts.report(message, "shown");
    }
    await desk.team.daemon.db.synced();
  }

  #send(entry: Queued, message: Message, outgoing: Outgoing): Promise<Thread> {
    const { team, links, hindrance, signal } = this.desk;
    const { db, settings } = team.daemon;
    const departure: Departure = {
      begin: async () => {
        signal.throwIfAborted();
        this.#queue.setLeftAt(entry, Date.now());
        await db.synced();
      },
      cancel: () => this.#queue.setLeftAt(entry, null),
    };
    if (entry.leftAt !== null) departure.cancel();
    if (hindrance) throw refusal("This gateway no longer serves the team.", "See: brigade gateway list");
    if (settings.guards && links.isAtCap("out", outgoing.to, message.thread))
      throw refusal(`${CAP} messages have gone to this person or thread within an hour.`, "Do not send it again now.");
    return this.connection.send(outgoing, departure);
  }

  /** The sender's daemon has checked the form, and asked its owner. It is another machine's word, so it is read again. */
  #outgoingOf(message: Message): Outgoing {
    const { team, links, row } = this.desk;
    const form = readForm(message.body);
    const parent = message.replyTo ? team.daemon.messages.get(team.id, message.replyTo) : undefined;
    const isTheirs = [parent?.toPrincipal, parent?.fromPrincipal].includes(message.fromPrincipal);
    const answered = parent && isTheirs ? links.of(parent) : undefined;
    const to = form.to === undefined ? answered?.person : channels[row.channel].person.safeParse(form.to).data;
    if (!to) throw refusal("It names nobody to send it to.", "Start the body with a `to:` line.");
    return {
      id: message.id,
      to,
      from: team.handleOf(message.fromPrincipal) + (message.fromBot ? `/${message.fromBot}` : ""),
      subject: form.subject || message.summary,
      text: form.text,
      token: this.desk.tokenOf(message.id),
      place: answered?.person === to ? JSON.parse(answered.place) : undefined,
    };
  }

  /** Only someone whom the team knows is told, and never why. A stranger learns nothing. */
  #refusalOf(message: Message): Outgoing | undefined {
    const { team, links } = this.desk;
    const [origin, link] = [outsideOf(message), links.of(message)];
    if (!origin || !link || !welcomes(team, origin)) return undefined;
    const text = "Your message was not delivered.";
    const { id } = message;
    const place = JSON.parse(link.place);
    return { id, to: link.person, from: "gateway", subject: text, text, token: this.desk.tokenOf(id), place };
  }
}

function refusal(cause: string, hint: string): BrigadeError {
  return new BrigadeError("invalid_input", cause, hint);
}
