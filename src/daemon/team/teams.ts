import { BrigadeError, reasonOf } from "../../core/errors.ts";
import { EMBEDDED } from "../../core/event.ts";
import { MAIL_LIFETIME } from "../../core/mail.ts";
import { handle } from "../../core/names.ts";
import { quoted } from "../../core/quote.ts";
import { newSecret } from "../../crypto/identity.ts";
import { Relay } from "../../relay/relay.ts";
import { SqliteStore } from "../../relay/sqlite/store.ts";
import { dialEmbedded, dialServer } from "../../transport/dial.ts";
import type { Dial } from "../../transport/wire.ts";
import type { Daemon } from "../daemon.ts";
import { createTeam } from "./create.ts";
import { Team, type TeamRow } from "./team.ts";

const PERSONAL_TEAM = "personal";

/** The teams that this machine is in, and the relay inside the daemon for those that have no server. */
export class Teams {
  readonly embeddedToken = newSecret("token");
  readonly #teams = new Map<string, Team>();
  readonly #turns = new Map<string, Promise<unknown>>();
  #embedded: Relay | undefined;

  constructor(private readonly daemon: Daemon) {}

  async open(): Promise<void> {
    for (const row of this.daemon.db.all<TeamRow>("SELECT * FROM teams"))
      this.#teams.set(row.id, new Team(this.daemon, row));
    for (const team of this.all()) team.connect();
    if (this.all().some((team) => team.row.personal)) return;
    const user = handle.safeParse(process.env.USER?.toLowerCase().replace(/[^a-z0-9]+/g, "-")).data ?? "me";
    await createTeam(this.daemon, { name: PERSONAL_TEAM, handle: user, url: EMBEDDED, personal: true });
  }

  all(): Team[] {
    return [...this.#teams.values()];
  }

  find(id: string): Team | undefined {
    return this.#teams.get(id);
  }

  /** For an id that the store gave us. */
  get(id: string): Team {
    const team = this.#teams.get(id);
    if (!team) throw new Error(`The store names the unknown team ${id}.`);
    return team;
  }

  get personal(): Team {
    return this.get(this.all().find((team) => team.row.personal)?.id ?? PERSONAL_TEAM);
  }

  called(name: string): Team | undefined {
    return this.all().find(({ row }) => row.id === name || row.name.toLowerCase() === name.toLowerCase());
  }

  require(name: string): Team {
    const team = this.called(name);
    if (team) return team;
    throw new BrigadeError("not_found", `This machine is in no team called ${quoted(name)}.`, "See: brigade team list");
  }

  /** The team that a session in this folder belongs to. */
  at(folder: string): Team {
    const bound = this.daemon.bindings.teamAt(folder);
    return bound ? this.get(bound) : this.personal;
  }

  /** Stores a team whose log has been read. Two teams may have chosen one name, so ours can get a number. */
  keep(team: Team): void {
    const { row } = team;
    const wanted = team.membership.name;
    this.#teams.delete(row.id);
    row.name = wanted;
    for (let number = 2; this.called(row.name); number++) row.name = `${wanted}-${number}`;
    this.daemon.db.run("DELETE FROM teams WHERE id = ?", row.id);
    this.daemon.db.insert("teams", row);
    this.#teams.set(row.id, team);
  }

  /** For work that changes which log or relay a team has. A retry may come while the first try still runs. */
  inTurn<Result>(team: string, work: () => Promise<Result>): Promise<Result> {
    const turn = (this.#turns.get(team) ?? Promise.resolve()).then(work, work);
    this.#turns.set(team, turn);
    return turn;
  }

  dial(url: string): Dial {
    if (url !== EMBEDDED) return dialServer(url);
    // It starts on first use, so that a store which cannot be opened shows as a link that is down.
    const embedded = (): Dial => {
      this.#embedded ??= new Relay({
        open: (listener) => new SqliteStore(this.daemon.home, listener),
        token: this.embeddedToken,
        limits: { eventsPerSecond: Number.MAX_SAFE_INTEGER, storageBytes: Number.MAX_SAFE_INTEGER },
        retention: MAIL_LIFETIME,
        observer: { problem: (error) => this.daemon.host.report(reasonOf(error)) },
      });
      return dialEmbedded(this.#embedded);
    };
    return { open: (listener) => embedded().open(listener), fetch: (query, init) => embedded().fetch(query, init) };
  }

  close(): void {
    for (const team of this.all()) team.close();
    void this.#embedded?.[Symbol.asyncDispose]();
  }
}
