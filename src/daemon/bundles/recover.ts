import { BrigadeError } from "../../core/errors.ts";
import type { Daemon } from "../daemon.ts";
import { capturedOf } from "../owner/cards.ts";
import { finishSwaps } from "./folders.ts";
import { OfferedBot, type OfferRow } from "./offered.ts";

/** After a crash, an Apply that had begun to swap folders is finished and confirmed. Any other has changed nothing. */
export function recoverApplies(daemon: Daemon): void {
  finishSwaps(daemon.home);
  const sql = "SELECT * FROM offeredBots WHERE bundle IS NOT NULL AND imported IS NOT NULL";
  for (const row of daemon.db.all<OfferRow>(sql)) {
    const team = daemon.teams.get(row.team);
    const offer = new OfferedBot(team, row);
    const card = daemon.cards
      .running()
      .filter((each) => each.team === team.id && each.operation === "bot apply")
      .find((each) => Bun.deepEquals(capturedOf(each).input, { bot: offer.label }));
    try {
      offer.tidy();
      if (offer.isInstalled) {
        offer.answer(null);
        if (card) daemon.cards.close(card, "approved", "It was approved and has been done.");
        daemon.notices.raise(team.id, "team", `Version ${row.version} of ${offer.label} was applied in full.`);
      } else if (card) {
        daemon.cards.close(card, "failed", "Brigade stopped before it had changed anything.");
        offer.ask();
      }
    } catch (error) {
      // Another skill has taken its place since, which the owner hears when they apply it.
      if (!(error instanceof BrigadeError)) throw error;
    }
  }
}
