import { BrigadeError } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import type { LogView } from "../../core/judge.ts";
import type { Member } from "../../core/membership.ts";
import type { HandMember, HandMessage, Problem } from "../../core/repo/hand-written.ts";
import type { Profile } from "../../core/repo/member-file.ts";
import { type MessageFile, messageFile } from "../../core/repo/message-file.ts";
import type { Database } from "../../sqlite/database.ts";
import type { Replica } from "../transport.ts";
import { type Base, baseOf } from "./base.ts";
import { Clone } from "./clone.ts";
import { newCopyRef } from "./copies.ts";
import { Entries } from "./entries.ts";
import { Forge, type Pull, type RepoAccess } from "./forge.ts";
import { Strangers } from "./strangers.ts";

/** GitHub takes no longer description. */
const MAX_DESCRIPTION = 65_000;

type Proposal = Pick<MessageFile, "branch" | "path" | "title" | "page">;

/** What a team on a repository needs of its device, beyond what any transport does. */
export interface RepoHost {
  db: Database;
  /** The folder that clones are kept in. */
  clones: string;
  replica: Replica & { log: LogView };
  profile(): Profile;
  /** Whether a session is there to be told of news, or a bot to be started for it. */
  isAttended(): boolean;
  tellOwner(line: string): void;
  /** Signs what a hand-written pull request means, with the log read up to just before it. */
  transcribe(pull: Pull, author: Member, written: HandMessage | Problem | undefined): Promise<Event>;
  takePartnerFile(member: Member, file: HandMember | Problem): void;
  /** This device has opened a message's pull request. */
  opened?(pull: Pull, message: MessageFile): void;
  /** False switches the polling off, so that only `look` and `probe` read the forge. */
  mayPoll?(): boolean;
}

/** One team's repository: the forge, the clone, and how far this device has read. */
export class Repo {
  readonly forge: Forge;
  readonly clone: Clone;
  readonly entries: Entries;
  readonly replica: RepoHost["replica"];
  readonly strangers: Strangers;
  isClosed = false;
  /** The number of the message that the last reading stopped at, for lack of a copy. */
  awaitedCopy: number | undefined;
  #base: Base | undefined;

  constructor(
    readonly host: RepoHost,
    access: RepoAccess,
  ) {
    this.replica = host.replica;
    this.strangers = new Strangers(host);
    this.forge = new Forge(access);
    this.clone = new Clone(host.clones, access);
    this.entries = new Entries(host.db, host.replica.log.team);
  }

  requireOpen(): void {
    if (this.isClosed) throw new BrigadeError("unavailable", "The link to the repository was closed.", "Try again.");
  }

  /** Whether this device waits for the message at a number, or found none there while others may wait for one. */
  lacks(number: number): boolean {
    return this.awaitedCopy === number || (number <= this.entries.readThrough && !this.entries.copyAt(number));
  }

  async base(): Promise<Base> {
    this.#base ??= await baseOf(this.forge, this.clone);
    return this.#base;
  }

  /** A push wakes nobody and orders nothing. The pull request does both. */
  async post(event: Event): Promise<Pull> {
    const message = messageFile(event, this.replica.log.membership);
    const pull = await this.propose(message, newCopyRef(event.text));
    this.host.opened?.(pull, message);
    return pull;
  }

  /** Opens a pull request that adds one file. The same push sets `copies`, refs that outlast the branch. */
  async propose({ branch, path, title, page }: Proposal, ...copies: string[]): Promise<Pull> {
    const { forge, clone } = this;
    const base = await this.base();
    const commit = await clone.commit({
      parents: [base.commit],
      author: "brigade",
      message: title,
      files: { [path]: page },
    });
    await clone.push({ refs: [`refs/heads/${branch}`, ...copies], to: commit }, [base.commit]);
    const body = page.length <= MAX_DESCRIPTION ? page : `The message is in \`${path}\`.`;
    return forge.openPull({ head: branch, base: base.branch, title, body });
  }
}
