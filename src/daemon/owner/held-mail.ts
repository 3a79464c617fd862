import { plural, quoted } from "../../core/quote.ts";
import { SECOND } from "../../core/time.ts";
import type { Daemon } from "../daemon.ts";
import { mayHoldMore } from "../gateway/allowed.ts";
import { authorOf, type Message } from "../mail/messages.ts";
import type { Team } from "../team/team.ts";
import { type Card, capturedOf } from "./cards.ts";

export const RELEASE_ONE = "message release";
export const RELEASE_FLOOD = "message release-flood";

/** Past this many cards for one member's mail, the rest is a flood and shares one. */
const MAX_OWN_CARDS = 5;
const MAX_FLOOD = 500;
const MAX_LISTED = 5;
const GATHER_FOR = SECOND;

export function releaseAction(team: Team, message: Message): string {
  return `Release held message ${message.id} from ${authorOf(team, message)}: ${quoted(message.summary)}`;
}

/**
 * Asks the owner about mail that no agent may see yet. A card never grows: when a flood does, a new card takes the
 * place of the old, so that an approval releases only what its owner was shown.
 */
export class HeldMail {
  #gathering: Timer | undefined;

  constructor(private readonly daemon: Daemon) {}

  /** False if too much from its sender is held already. The owner is then told that it is refused. */
  take(team: Team, message: Message): boolean {
    const { db, cards, notices } = this.daemon;
    const sender = message.fromPrincipal;
    const sql = "SELECT count(*) FROM floods WHERE team = ? AND sender = ?";
    const flooded = message.outside ? 0 : (db.value<number>(sql, team.id, sender) ?? 0);
    if (message.outside ? !mayHoldMore(team) : flooded >= MAX_FLOOD) {
      const text = `More came from ${message.outside ? "outside" : team.handleOf(sender)} than can be held, and no agent got it.`;
      notices.raise(team.id, "stranger", `${text} To read it: brigade log`);
      return false;
    }
    const carded = message.outside ? [] : this.#withOwnCard(team).filter((each) => isFromMember(each, sender));
    if (carded.some(({ id }) => id === message.id)) return true;
    if (flooded === 0 && carded.length < MAX_OWN_CARDS) {
      const question = { operation: RELEASE_ONE, input: { id: message.id }, action: releaseAction(team, message) };
      cards.raise({ ...question, team: team.id, askedBy: "brigade" });
    } else {
      db.run("INSERT OR IGNORE INTO floods VALUES (?, ?, ?)", message.number, team.id, sender);
      this.#askSoon();
    }
    return true;
  }

  /** In the order in which they came. */
  all(team: Team): Message[] {
    return [...this.#withOwnCard(team), ...this.#flooded(team)].sort((one, other) => one.number - other.number);
  }

  /** The owner has answered, or its sender has taken it back. False if no question about it was open. */
  forget(team: Team, message: Message): boolean {
    const wasFlooded = this.daemon.db.run("DELETE FROM floods WHERE message = ?", message.number).changes > 0;
    if (wasFlooded) this.#askSoon();
    return this.daemon.cards.drop(team.id, RELEASE_ONE, { id: message.id }) || wasFlooded;
  }

  /** Leaves one open card for each flood, which names exactly the messages that are now held. */
  askAboutFloods(): void {
    const { cards, teams } = this.daemon;
    const asked = new Set<string>();
    for (const team of teams.all()) {
      for (const [sender, flood] of Map.groupBy(this.#flooded(team), ({ fromPrincipal }) => fromPrincipal)) {
        const question = { operation: RELEASE_FLOOD, input: { ids: flood.map(({ id }) => id).join() }, team: team.id };
        asked.add(
          cards.raise({ ...question, action: floodAction(team.handleOf(sender), flood), askedBy: "brigade" }).id,
        );
      }
    }
    const isOutdated = ({ id, operation }: Card): boolean => operation === RELEASE_FLOOD && !asked.has(id);
    for (const card of cards.open().filter(isOutdated)) cards.close(card, "dropped", "");
  }

  #askSoon(): void {
    this.#gathering ??= this.daemon.after(GATHER_FOR, () => {
      this.#gathering = undefined;
      this.askAboutFloods();
    });
  }

  #withOwnCard(team: Team): Message[] {
    const { cards, messages } = this.daemon;
    return cards
      .open()
      .filter((card) => card.team === team.id && card.operation === RELEASE_ONE)
      .flatMap((card) => messages.get(team.id, (capturedOf(card).input as { id: string }).id) ?? []);
  }

  #flooded(team: Team): Message[] {
    const { db, messages } = this.daemon;
    const rows = db.all<{ message: number }>("SELECT message FROM floods WHERE team = ? ORDER BY message", team.id);
    return rows.map(({ message }) => messages.at(message));
  }
}

function isFromMember({ fromPrincipal, outside }: Message, member: string): boolean {
  return fromPrincipal === member && !outside;
}

function floodAction(sender: string, flood: readonly Message[]): string {
  const lines = flood.slice(0, MAX_LISTED).map(({ id, summary }) => `  ${id}: ${quoted(summary)}`);
  if (flood.length > MAX_LISTED)
    lines.push(
      `  And ${flood.length - MAX_LISTED} more, up to ${flood.at(-1)?.id}. See: brigade log --member ${sender}`,
    );
  return [`Release ${plural(flood.length, "more held message")} from ${sender}`, ...lines].join("\n");
}
