import type { Answer } from "../../operations/approve.ts";
import type { boardOperations } from "../../operations/board.ts";
import type { botOperations } from "../../operations/bots.ts";
import type { bundleOperations } from "../../operations/bundles.ts";
import type { listCards } from "../../operations/cards.ts";
import type { daemonDoctor, usageHistory } from "../../operations/console.ts";
import type { log } from "../../operations/log.ts";
import type { memberOperations } from "../../operations/members.ts";
import type { messageOperations } from "../../operations/messages.ts";
import type { passkeyOperations } from "../../operations/passkey.ts";
import type { reserve } from "../../operations/reserve.ts";
import type { rosterOperations } from "../../operations/roster.ts";
import type { send } from "../../operations/send.ts";
import type { statusOperations } from "../../operations/status.ts";
import type { teamOperations } from "../../operations/teams.ts";
import type { usageOperations } from "../../operations/usage.ts";
import type { Offered } from "../api.ts";

type Read =
  | (typeof boardOperations | typeof botOperations | typeof bundleOperations | typeof memberOperations)[number]
  | (typeof messageOperations | typeof passkeyOperations | typeof rosterOperations | typeof statusOperations)[number]
  | (typeof teamOperations | typeof usageOperations)[number]
  | (typeof daemonDoctor | typeof listCards | typeof log | typeof reserve | typeof send | typeof usageHistory);

type Known = { [Each in Read as Each["name"]]: Required<Each>["result"] } & { approve: Answer };

/** What each operation gives, taken from its definition. It is `unknown` for those whose result the page never reads. */
export type Results = { [Name in Offered]: Name extends keyof Known ? Known[Name] : unknown };

export type Card = Results["cards"]["cards"][number];
export type FileChange = Results["bot diff"]["folders"][number]["files"][number];
export type Member = Results["team members"]["members"][number];
export type Message = Results["log"]["messages"][number];
export type Task = Results["board"]["tasks"][number];
export type Reservation = Results["reserve"]["reservations"][number];
export type Usage = Results["usage"];
