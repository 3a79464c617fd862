import { BrigadeError, type ErrorBody } from "../../core/errors.ts";
import { abilitiesOf, EMBEDDED, FOLD_VERSION } from "../../core/event.ts";
import { activeDevice, type Member, type Membership } from "../../core/membership.ts";
import { quoted } from "../../core/quote.ts";
import { refusalError } from "../../core/refusals.ts";
import { SECOND } from "../../core/time.ts";
import { type Identity, identityFrom } from "../../crypto/identity.ts";
import { TeamLog } from "../../sqlite/team-log.ts";
import { RelayLink } from "../../transport/relay-link.ts";
import type { LinkState, Page, Replica, Transport } from "../../transport/transport.ts";
import { TeamBoard } from "../board/board.ts";
import { heedVersions } from "../board/versions.ts";
import type { Daemon } from "../daemon.ts";
import { Receipts } from "../mail/receipts.ts";
import { resendUndelivered } from "../mail/resend.ts";
import { ProjectEmail } from "../project-email/project-email.ts";
import { adoptBots } from "../session/lifecycle.ts";
import { heedLinked } from "../usage/linked.ts";
import { Changes, within } from "../wait.ts";
import { Chaser } from "./chaser.ts";
import { Keyring } from "./keyring.ts";
import { Outbox } from "./outbox.ts";
import { readPage } from "./reader.ts";
import { linkToRepo, repoAccessOf } from "./repo.ts";
import { Roster } from "./roster.ts";
import { Slot } from "./slot.ts";

/** An idle link should not keep the disk busy, so after a restart `upAt` may be this much too early. */
const SAVE_UP_AT_EVERY = 60 * SECOND;
const FRESH_FOR = 3 * SECOND;
const FRESHEN_WITHIN = 5 * SECOND;

export interface TeamRow {
  id: string;
  /** Unique on this machine. */
  name: string;
  url: string;
  /** This device's keys in this team. */
  secret: string;
  personal: number;
  backend: string | null;
  forked: number;
  slotNumber: number;
  /** How far the sealed records of the log have been folded. */
  recordsAt: number;
  /** Events that came again and were dropped. */
  repeats: number;
  /** When this device last knew that it had read everything. */
  upAt: number | null;
}

/** This device's part in one team: its copy of the log, its keys, and its link to the others. */
export class Team implements Replica {
  readonly id: string;
  readonly identity: Identity;
  readonly identities: readonly Identity[];
  readonly log: TeamLog;
  readonly keyring: Keyring;
  readonly outbox: Outbox;
  readonly receipts: Receipts;
  readonly roster: Roster;
  readonly slot: Slot;
  readonly board: TeamBoard;
  readonly chaser: Chaser;
  readonly email: ProjectEmail;
  /** Announced when the log grows, the link changes or the outbox moves. */
  readonly changes = new Changes();
  transport: Transport | undefined;
  /** Set while this machine enters the team, and has nowhere to put mail yet. */
  logOnly = false;
  #upAtOnDisk = 0;
  #freshAt = 0;

  constructor(
    readonly daemon: Daemon,
    readonly row: TeamRow,
    invite?: Identity,
  ) {
    this.id = row.id;
    this.identity = identityFrom(row.secret);
    this.identities = invite ? [this.identity, invite] : [this.identity];
    this.log = new TeamLog(daemon.db, row.id);
    this.keyring = new Keyring(daemon.db, row.id);
    this.outbox = new Outbox(this);
    this.receipts = new Receipts(this);
    this.roster = new Roster(this);
    this.slot = new Slot(this);
    this.board = new TeamBoard(this);
    this.chaser = new Chaser(this);
    this.email = new ProjectEmail(this);
  }

  get device(): string {
    return this.identity.device;
  }

  get membership(): Membership {
    if (!this.log.membership)
      throw new BrigadeError("unavailable", "The team's log has not been read yet.", "Try again.");
    return this.log.membership;
  }

  get me(): Member {
    const member = this.membership.members[this.membership.devices[this.device]?.member ?? ""];
    if (!member) throw refusalError("not_member");
    return member;
  }

  get can(): ReturnType<typeof abilitiesOf> {
    return abilitiesOf(this.membership.home);
  }

  /** How long a command waits for the backend. */
  get patience(): number {
    return this.transport?.patience ?? 0;
  }

  /** What messages call the backend. */
  get backendNoun(): "relay" | "repository" {
    return this.log.membership?.home.repo ? "repository" : "relay";
  }

  get isEmbedded(): boolean {
    return this.row.url === EMBEDDED;
  }

  /** False before this device has joined, and after it was removed. */
  get isActive(): boolean {
    return !!this.log.membership && !!activeDevice(this.log.membership, this.device);
  }

  /** Why this device takes no further part, if waiting cannot mend it. */
  get halted(): ErrorBody | undefined {
    const { membership } = this.log;
    if (membership?.devices[this.device]?.removedAt) {
      const message = `This device is no longer in the team ${quoted(this.row.name)}.`;
      const hint = "A new invite brings it back. To work here without that team: brigade team use --none";
      return new BrigadeError("unauthorized", message, hint).body;
    }
    if (membership && membership.fold > FOLD_VERSION) return refusalError("newer_fold").body;
    return this.row.forked ? this.forkError.body : undefined;
  }

  get forkError(): BrigadeError {
    if (!this.log.membership?.home.repo) return refusalError("forked");
    const message = "The repository's pull requests are no longer those that this machine or a teammate read.";
    return new BrigadeError(
      "conflict",
      message,
      "One may have been deleted. Have a keeper create the team anew in another repository.",
    );
  }

  get link(): LinkState {
    const error = this.halted;
    return error ? { status: "down", error } : (this.transport?.state ?? { status: "connecting" });
  }

  /** With the link down, how old our news of other machines is. */
  get ageSeconds(): number | null {
    if (this.isEmbedded || this.link.status === "up") return null;
    return Math.round((Date.now() - (this.row.upAt ?? Date.now())) / SECOND);
  }

  requireNotHalted(): void {
    const { halted } = this;
    if (halted) throw BrigadeError.from(halted);
  }

  memberOf(device: string): string {
    return this.membership.devices[device]?.member ?? "";
  }

  handleOf(principal: string): string {
    return this.membership.members[principal]?.handle ?? "unknown";
  }

  save(changes: Partial<TeamRow>): void {
    this.daemon.db.update("teams", "id", this.row, changes);
  }

  connect(url = this.row.url): void {
    this.close();
    if (url !== this.row.url) this.save({ url, backend: null });
    if (this.halted) return;
    const repo = repoAccessOf(this);
    this.transport = repo ? linkToRepo(this, repo) : new RelayLink(this.daemon.teams.dial(url), this);
  }

  close(): void {
    this.email.stop();
    this.transport?.close();
    this.transport = undefined;
    this.changes.announce();
  }

  /** Resolves with the link up and the log read, or rejects with the reason why not. */
  async requireLink(): Promise<Transport> {
    for (let asked: Transport | undefined; this.link.status !== "up" && this.transport && this.transport !== asked; ) {
      asked = this.transport;
      await asked.probe();
    }
    const { link, transport } = this;
    if (link.status === "up" && transport) return transport;
    throw link.status === "down" ? BrigadeError.from(link.error) : refusalError("moved");
  }

  /** Gives a change a moment to reach the others, and theirs to reach us, so that the next command can rely on it. */
  async settle(): Promise<void> {
    if (this.link.status === "down") return;
    const exchange = async (): Promise<void> => {
      const transport = await this.requireLink();
      await this.outbox.flush();
      await this.slot.flush();
      await transport.probe();
    };
    await within(
      this.patience,
      exchange().catch(() => undefined),
    );
  }

  /**
   * Waits for the first news of a link that has just been started. Where presence is not live, reads it now, unless
   * that was just done. A slow backend leaves it as it was.
   */
  async freshen(): Promise<void> {
    const isKnown = (): boolean => this.link.status !== "connecting";
    if (!isKnown()) await this.changes.until(isKnown, Math.min(this.patience, FRESHEN_WITHIN));
    if (this.can.hasLivePresence || this.link.status !== "up" || Date.now() - this.#freshAt < FRESH_FOR) return;
    await within(FRESHEN_WITHIN, this.transport?.probe() ?? Promise.resolve());
    this.#freshAt = Date.now();
  }

  take(page: Page): Promise<void> {
    return readPage(this, page);
  }

  linkChanged(): void {
    this.daemon.console?.changed();
    this.changes.announce();
    if (this.link.status !== "up" || !this.isActive || this.logOnly) return;
    this.heard();
    this.daemon.background(() => {
      const backend = this.transport?.backend ?? null;
      if (backend !== this.row.backend) {
        this.save({ backend });
        this.outbox.putFirst(() => resendUndelivered(this));
      }
      this.slot.changed();
      this.receipts.sendSoon();
      this.outbox.wake();
      this.chaser.restart();
      adoptBots(this);
      heedVersions(this);
      heedLinked(this);
    });
  }

  heard(): void {
    const upAt = Date.now();
    this.row.upAt = upAt;
    if (this.isEmbedded || Math.abs(upAt - this.#upAtOnDisk) < SAVE_UP_AT_EVERY) return;
    this.#upAtOnDisk = upAt;
    this.daemon.background(() => this.save({ upAt }));
  }

  disagrees(how: "forked" | "rolled_back"): void {
    if (how === "forked") {
      this.save({ forked: 1 });
      this.alarm(`${this.forkError.message} Nothing more is sent or read. ${this.forkError.body.hint}`);
      this.close();
    } else if (this.transport?.backend === this.row.backend) {
      this.alarm("The relay was rolled back: it had lost the end of the team's log, which was offered to it again.");
      // Mail that it had accepted may be gone too, so it counts as a new backend.
      this.save({ backend: null });
    }
  }

  alarm(text: string): void {
    this.daemon.notices.raise(this.id, "relay", text);
  }
}
