import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Bundle,
  type BundleFile,
  changesBetween,
  type FileChange,
  identityOf,
  MANIFEST,
} from "../../core/bundle.ts";
import { BrigadeError, reasonOf } from "../../core/errors.ts";
import { pair } from "../../core/membership.ts";
import { plural, quoted } from "../../core/quote.ts";
import { inertLine } from "../../core/text.ts";
import { digest } from "../../crypto/hash.ts";
import type { Team } from "../team/team.ts";
import { readInstalled, removeLeftovers, replaceAll, skillsFolders } from "./folders.ts";

/** Says whose bundle a skill's folder is. No bundle can hold a hidden file, so none can bring its own. */
const MARK = ".brigade-bundle";

/** What this machine knows of another member's bot. */
export interface OfferRow {
  number: number;
  team: string;
  member: string;
  bot: string;
  /** Of the latest offer. */
  version: number;
  /** That offer's file, until it has been fetched. */
  file: string | null;
  /** Then the checked bundle as JSON, until the owner has answered. */
  bundle: string | null;
  /** The identity of the bot that the owner imported. */
  imported: string | null;
}

/** A bot that another member offers, on its way through the Import and the Apply card. */
export class OfferedBot {
  readonly label: string;

  constructor(
    private readonly team: Team,
    readonly row: OfferRow,
  ) {
    this.label = `${team.handleOf(row.member)}/${row.bot}`;
  }

  static find(team: Team, member: string, bot: string): OfferedBot | undefined {
    const sql = "SELECT * FROM offeredBots WHERE team = ? AND member = ? AND bot = ?";
    const row = team.daemon.db.get<OfferRow>(sql, team.id, member, bot);
    return row && new OfferedBot(team, row);
  }

  get bundle(): Bundle {
    return JSON.parse(this.row.bundle ?? "");
  }

  get isImported(): boolean {
    return this.row.imported === identityOf(this.bundle);
  }

  /** Whether every skills folder holds exactly this version. */
  get isInstalled(): boolean {
    return this.targets().every((folder) => changesBetween(readInstalled(folder), this.#files).length === 0);
  }

  /** Removes what an Apply that was cut short has left beside the skills. */
  tidy(): void {
    removeLeftovers(this.targets());
  }

  /** What Apply would do in each skills folder, against what is there now. */
  changes(): { folder: string; files: FileChange[] }[] {
    const isShown = ({ path }: BundleFile): boolean => path !== MARK && path !== MANIFEST;
    const { files } = this.bundle;
    return this.targets().map((folder) => ({
      folder,
      files: changesBetween(readInstalled(folder).filter(isShown), files),
    }));
  }

  /** Where the bot goes. It throws if one of these is a skill that is not this bundle's. */
  targets(): string[] {
    const targets = skillsFolders(this.team.daemon.home).map((folder) => join(folder, this.row.bot));
    const taken = targets.find((target) => !this.#mayReplace(target));
    if (!taken) return targets;
    throw new BrigadeError(
      "conflict",
      `${quoted(taken)} is another skill, so it is left alone.`,
      "Rename or remove it first.",
    );
  }

  importAction(): string {
    const { manifest, files } = this.bundle;
    return [
      `Import the bot ${this.#title}${this.row.imported ? ", whose instructions or template have changed" : ""}`,
      `  Template: ${manifest.source_template ? quoted(manifest.source_template) : "none"}`,
      `  Nothing is written before a second card. Read its ${plural(files.length, "file")}: brigade bot diff ${this.label}`,
    ].join("\n");
  }

  applyAction(): string {
    const lines = this.changes().flatMap(({ folder, files }) => [
      `  In ${quoted(folder)}:${files.length > 0 ? "" : " no file changes"}`,
      ...files.map(({ change, path }) => `    ${change} ${inertLine(path)}`),
    ]);
    return [`Apply the bot ${this.#title}`, ...lines, `  Read the changes: brigade bot diff ${this.label}`].join("\n");
  }

  /** Raises the card that is next. */
  ask(): string {
    const [operation, action] = this.isImported
      ? ["bot apply", this.applyAction()]
      : ["bot import", this.importAction()];
    this.#dropCards();
    const question = { operation, action, input: { bot: this.label }, team: this.team.id };
    return this.team.daemon.cards.raise({ ...question, askedBy: `brigade, for an offer of ${this.label}` }).id;
  }

  apply(): string[] {
    const targets = this.targets();
    try {
      replaceAll(this.team.daemon.home, targets, this.#files);
    } catch (error) {
      const message = `The bot cannot be written (${inertLine(reasonOf(error))}), so nothing was changed.`;
      throw new BrigadeError("unavailable", message, `Mend that, then run: brigade bot apply ${this.label}`);
    }
    this.answer(null);
    return targets;
  }

  /** Sends the one REPLY or ERROR. */
  answer(error: string | null): void {
    const { me, outbox } = this.team;
    const { member, bot, version } = this.row;
    outbox.mail(pair(me.principal, member), { type: "agent-answer", to: member, bot, version, error });
    this.forget();
  }

  /** Lets go of the latest offer. What was applied before stays. */
  forget(): void {
    this.#dropCards();
    this.update({ file: null, bundle: null });
  }

  update(changes: Partial<OfferRow>): void {
    this.team.daemon.db.update("offeredBots", "number", this.row, changes);
  }

  /** The hash ties a card to these very bytes. */
  get #title(): string {
    return `${this.label}, version ${this.row.version} (${digest(this.row.bundle).slice(0, 16)})`;
  }

  /** All that Apply writes. */
  get #files(): BundleFile[] {
    const { manifest, files } = this.bundle;
    return [
      ...files,
      { path: MANIFEST, text: `${JSON.stringify(manifest, null, 2)}\n` },
      { path: MARK, text: this.#mark },
    ];
  }

  get #mark(): string {
    return `${this.team.id} ${this.row.member} ${this.row.bot}\n`;
  }

  #mayReplace(target: string): boolean {
    const stat = lstatSync(target, { throwIfNoEntry: false });
    const mark = join(target, MARK);
    return !stat || (stat.isDirectory() && existsSync(mark) && readFileSync(mark, "utf8") === this.#mark);
  }

  #dropCards(): void {
    for (const operation of ["bot import", "bot apply"])
      this.team.daemon.cards.drop(this.team.id, operation, { bot: this.label });
  }
}
