import { join } from "node:path";
import type { ConsoleServer } from "../console/server.ts";
import { BrigadeError, reasonOf } from "../core/errors.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../core/time.ts";
import { Database } from "../sqlite/database.ts";
import { superviseRuns } from "./bots/run.ts";
import { openOffers } from "./bundles/receive.ts";
import { recoverApplies } from "./bundles/recover.ts";
import { Files } from "./files/files.ts";
import { Gateways } from "./gateway/gateways.ts";
import { Inbox } from "./mail/inbox.ts";
import { Messages } from "./mail/messages.ts";
import { Policies } from "./mail/policies.ts";
import { Search } from "./mail/search.ts";
import { expireMail } from "./mail/withdraw.ts";
import { Cards } from "./owner/cards.ts";
import { HeldMail } from "./owner/held-mail.ts";
import { Notices } from "./owner/notices.ts";
import { Passkey } from "./owner/passkey.ts";
import { Settings } from "./owner/settings.ts";
import { choresOf } from "./pages/chores.ts";
import { prune } from "./retention.ts";
import { MIGRATIONS } from "./schema.ts";
import { checkPresence } from "./session/lifecycle.ts";
import { Sessions } from "./session/sessions.ts";
import { Wakes } from "./session/wakes.ts";
import { Bindings } from "./team/bindings.ts";
import { Teams } from "./team/teams.ts";
import { checkWeekly } from "./update/check.ts";
import { resumeIfDue } from "./usage/resume.ts";
import { Usage } from "./usage/usage.ts";

export interface Host {
  /** A write failed, so this daemon's memory is ahead of its disk. Another must take its place. */
  storeFailed(error: BrigadeError): void;
  report(problem: string): void;
  stop(): void;
}

/** All state of one user on one machine. The parts reach each other through it. */
export class Daemon {
  readonly db: Database;
  readonly settings: Settings;
  readonly notices: Notices;
  readonly cards: Cards;
  readonly held = new HeldMail(this);
  readonly passkey: Passkey;
  readonly bindings: Bindings;
  readonly sessions: Sessions;
  readonly messages: Messages;
  readonly inbox: Inbox;
  readonly policies: Policies;
  readonly search: Search;
  readonly files: Files;
  readonly gateways = new Gateways(this);
  readonly wakes: Wakes;
  readonly usage: Usage;
  readonly teams: Teams;
  readonly startedAt = Date.now();
  /** Set once the owner has opened it. */
  console: ConsoleServer | undefined;
  #closed = false;

  constructor(
    readonly home: string,
    readonly host: Host,
  ) {
    this.db = new Database(join(home, "store.sqlite"), MIGRATIONS, (error) => host.storeFailed(error));
    this.settings = new Settings(this.db);
    this.bindings = new Bindings(this.db);
    this.sessions = new Sessions(this.db);
    this.policies = new Policies(this.db);
    this.inbox = new Inbox(this.db);
    this.search = new Search(this);
    this.messages = new Messages(this);
    this.notices = new Notices(this);
    this.cards = new Cards(this);
    this.passkey = new Passkey(this.db);
    this.files = new Files(this);
    this.wakes = new Wakes(this);
    this.usage = new Usage(this);
    this.teams = new Teams(this);
  }

  async start(): Promise<void> {
    this.gateways.open();
    await this.teams.open();
    this.background(() => recoverApplies(this));
    this.cards.reportInterrupted();
    this.held.askAboutFloods();
    this.#every(2 * SECOND, () => checkPresence(this));
    this.#every(2 * SECOND, () => this.usage.heedResets());
    this.#every(2 * SECOND, () => this.teams.all().forEach(resumeIfDue));
    this.#every(2 * SECOND, () => this.teams.all().forEach(superviseRuns));
    this.#every(2 * SECOND, () => Promise.all(this.teams.all().map((team) => choresOf(team)?.look())));
    this.#every(2 * SECOND, () => this.teams.all().forEach(({ email }) => void email.review()));
    this.#every(10 * SECOND, () => Promise.all(this.teams.all().map(openOffers)));
    this.#every(HOUR, () => expireMail(this));
    this.#every(HOUR, () => checkWeekly(this));
    for (const team of this.teams.all()) this.background(() => team.board.fold());
    this.#every(HOUR, () => this.files.sweep());
    this.after(10 * MINUTE, () => this.#every(DAY, () => prune(this)));
    for (const session of this.sessions.live()) this.wakes.check(session.id);
  }

  /** Work that no caller waits for. Its failure is logged, and it does not outlive this daemon. */
  background(work: () => unknown): void {
    if (this.#closed) return;
    Promise.try(work).catch((error) => {
      if (this.#closed) return;
      this.host.report(
        error instanceof Error && !(error instanceof BrigadeError) ? String(error.stack) : reasonOf(error),
      );
    });
  }

  after(milliseconds: number, work: () => unknown): Timer {
    return setTimeout(() => this.background(work), milliseconds);
  }

  close(): void {
    this.#closed = true;
    this.console?.close();
    this.gateways.close();
    this.teams.close();
    this.wakes.close();
    this.db.close();
  }

  #every(milliseconds: number, work: () => unknown): void {
    this.after(milliseconds, () => this.#every(milliseconds, work));
    this.background(work);
  }
}
