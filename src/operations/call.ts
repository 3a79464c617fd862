import { BrigadeError } from "../core/errors.ts";
import { shortSession } from "../core/names.ts";
import { quoted } from "../core/quote.ts";
import { digest } from "../crypto/hash.ts";
import type { Client } from "../daemon/client.ts";
import type { Daemon } from "../daemon/daemon.ts";
import { type Card, headline } from "../daemon/owner/cards.ts";
import { type GuardedAction, passkeyNeeded, Unconfirmed } from "../daemon/owner/passkey.ts";
import { ownersSession } from "../daemon/session/lifecycle.ts";
import type { Session } from "../daemon/session/sessions.ts";
import type { Team } from "../daemon/team/team.ts";
import { harnesses, harnessMarkers } from "../harness/list.ts";
import type { Request } from "../ipc/protocol.ts";
import type { Caller } from "./caller.ts";

export interface Circumstances {
  daemon: Daemon;
  client: Client;
  request: Omit<Request, "command">;
  caller: Caller;
  operation: string;
  input: unknown;
  /** The team that was asked for by name. */
  teamName?: string;
  /** Set when this call is the running of an approved card. The caller is then the one who asked. */
  card?: Card;
  /** Resolves once the owner has confirmed the action with their passkey. */
  confirm?(action: GuardedAction): Promise<void>;
}

/** One run of an operation: who calls, from where, and for which team. */
export class Call {
  readonly daemon: Daemon;
  readonly client: Client;
  readonly request: Circumstances["request"];
  readonly caller: Caller;
  readonly card: Card | undefined;
  readonly #confirmed = new Set<string>();
  #team: Team | undefined;

  constructor(private readonly circumstances: Circumstances) {
    this.daemon = circumstances.daemon;
    this.client = circumstances.client;
    this.request = circumstances.request;
    this.caller = circumstances.caller;
    this.card = circumstances.card;
  }

  /** The file that the input's text was read from. It is kept with the input, so that a card has it too. */
  get sourceFile(): string | undefined {
    return (this.circumstances.input as { sourceFile?: string } | undefined)?.sourceFile;
  }

  /** A session's own team, else the folder's. Only the owner may name another. */
  get team(): Team {
    this.#team ??= this.#findTeam();
    return this.#team;
  }

  /** The same, for work that needs this device to be taking part in it. */
  get activeTeam(): Team {
    this.team.requireNotHalted();
    return this.team;
  }

  /** The calling session, which must be running. */
  get session(): Session {
    const { session } = this.caller;
    if (session && (session.state !== "offline" || this.card)) return session;
    throw new BrigadeError(
      "unauthenticated",
      session ? `Session ${session.id} has ended.` : "This is not a registered session.",
      this.#howToRegister(),
    );
  }

  /** Whose mail the caller writes and reads: its session's, or the owner's own. */
  get mailbox(): Session {
    return this.caller.isOwner ? ownersSession(this.team) : this.session;
  }

  /** The same, for sending. A card may be approved after its session has moved on. */
  get sender(): Session {
    const { mailbox } = this;
    if (mailbox.team === this.team.id) return mailbox;
    throw new BrigadeError("conflict", "The session has moved to another team, so nothing was sent.", "Ask again.");
  }

  /** Passes for the owner, and for an approved card that says exactly this. For anyone else it raises the card. */
  needsOwner(action: string): void {
    if (this.caller.isOwner) {
      if (this.#lacksPasskey(action)) throw new Unconfirmed(action);
      return;
    }
    if (this.card?.action === action) return;
    if (this.card)
      throw new BrigadeError(
        "conflict",
        "Things have changed since this card was raised, so nothing was done.",
        "Ask again.",
      );
    const { operation, input } = this.circumstances;
    const { session } = this.caller;
    const { cwd, env } = this.request;
    const askedBy = session
      ? `${session.harness} session ${shortSession(session.id)} ${quoted(session.name)}`
      : `an agent in ${quoted(cwd)}`;
    const asker = { askedBy, session: session?.id, handling: session && this.#handling(session) };
    const { id } = this.daemon.cards.raise({ ...asker, team: this.team.id, action, operation, input, cwd, env });
    const outcome = session ? "you will be told the outcome" : "they will tell you when it is done";
    const hint = `Ask them to run \`brigade approve ${id}\` in a separate terminal. Do not send this again or poll: ${outcome}.`;
    throw new BrigadeError("approval_required", `This needs your owner: ${headline(action)}.`, hint, { card_id: id });
  }

  /** Waits for the owner's passkey, if they have one. It counts for this call and this action alone. */
  async confirm(action: string): Promise<void> {
    if (!this.#lacksPasskey(action)) return;
    const { operation, input, confirm } = this.circumstances;
    if (!confirm) throw passkeyNeeded(action);
    await confirm({ action, team: this.team.row.name, hash: digest(this.team.id, operation, input, action) });
    this.#confirmed.add(action);
  }

  #lacksPasskey(action: string): boolean {
    return this.daemon.passkey.guards(this.circumstances.operation) && !this.#confirmed.has(action);
  }

  #findTeam(): Team {
    const { teams } = this.daemon;
    const { session, isOwner } = this.caller;
    const { teamName } = this.circumstances;
    if (this.card) return teams.get(this.card.team);
    if (teamName && isOwner) return teams.require(teamName);
    const own = session ? teams.get(session.team) : teams.at(this.request.cwd);
    if (!teamName || teams.called(teamName) === own) return own;
    throw new BrigadeError("unauthorized", "An agent works in its own team alone.", "Leave out --team.");
  }

  /** Of the last few messages that the session was given, the newest from another member, else from another agent. */
  #handling(session: Session): string | undefined {
    const sql = `SELECT id FROM (SELECT position, message FROM inbox
        WHERE session = ?1 AND state NOT IN ('unread', 'withdrawn') ORDER BY position DESC LIMIT 10)
      JOIN messages ON number = message WHERE fromPrincipal != ?2 OR sender IN ('agent', 'outside')
      ORDER BY (fromPrincipal != ?2 OR sender = 'outside') DESC, position DESC`;
    return this.daemon.db.value(sql, session.id, this.team.me.principal);
  }

  #howToRegister(): string {
    const { env } = this.request;
    const { session } = this.caller;
    const harness = harnesses.find(
      ({ id, markers }) => id === session?.harness || markers.some((marker) => env[marker]),
    );
    if (harness) return `Have your owner run \`brigade setup\`, then restart ${harness.title}. See: brigade doctor`;
    if (session) return `Start it again: brigade session start --resume ${session.id}`;
    if (harnessMarkers.some((marker) => env[marker]))
      return "Brigade has no hooks in this harness. See: brigade doctor";
    return "Have an agent run this. In a script, run `brigade session start --name NAME` and set BRIGADE_SESSION to its session_id.";
  }
}
