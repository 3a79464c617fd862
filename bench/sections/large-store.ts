import type { Actor } from "../../test/kit/machine.ts";
import { Caller } from "../caller.ts";
import { interleave, type Sampler } from "../measure.ts";
import type { Row } from "../report.ts";
import { RARE_WORD, type Rig, type Stocked } from "../rig.ts";
import { taking } from "./board.ts";
import { command, EVERYDAY } from "./commands.ts";

const ROUNDS = 60;

type Samplers = Record<string, (store: Stocked) => Sampler>;

function ownerOf({ sender }: Stocked): Actor {
  return sender.machine.owner;
}

/** Those that add mail come last, so that the small store stays nearly empty for the others. */
const COMMANDS: Samplers = {
  "`whoami`": ({ sender }) => command(sender, ["whoami"], /^Session/),
  "`doing`": ({ sender }) => command(sender, ["doing", "Mending the retry test"], /^Doing/),
  "`cards`": (store) => command(ownerOf(store), ["cards"], /No |Nothing/),
  "`log`": ({ receiver }) => command(receiver, ["log"], /Retry test/),
  "`log`, by the owner": (store) => command(ownerOf(store), ["log"], /Retry test/),
  "`message show`": ({ sender, message }) => command(sender, ["message", "show", message], new RegExp(RARE_WORD)),
  "`board`": ({ sender }) => command(sender, ["board"], /\d open/),
  "`task show`": ({ sender, task }) => command(sender, ["task", "show", task], /Mend the retry test/),
  "`task claim`": (store) => taking(store, ["task", "claim", store.task]),
  "`task next`": (store) => taking(store, ["task", "next"]),
  ...EVERYDAY,
};

/** The owner's, since they see all mail. */
function search(word: string, prints: RegExp): Samplers[string] {
  return (store) => command(ownerOf(store), ["log", "--search", word], prints);
}

const SEARCHES: Samplers = {
  "Search for a word in every message": search("fixture", /Retry test/),
  "Search for a word in the oldest message": search(RARE_WORD, /Retry test/),
  "Search for a word in no message": search("submarine", /^No messages/),
  // The index holds runs of three characters, so it can rule out no message by these.
  "Search for a word in no message, of two characters": search("zq", /^No messages/),
  "Search for a word in no message, of parts that all messages have": search("fixturetry", /^No messages/),
};

/** Whole processes with 100,000 messages, 10,000 tasks and 200 live sessions, against one message, one task and two. */
export async function* largeStore(rig: Rig): AsyncGenerator<Row> {
  const [small, large] = [await rig.small(), await rig.large()];
  for (const { from, to } of [small, large]) {
    for (const party of [from, to]) {
      using reader = await Caller.open(party);
      await reader.readAll();
    }
  }
  async function* compare(samplers: Samplers, atMost: number): AsyncGenerator<Row> {
    for (const [what, sampler] of Object.entries(samplers)) {
      const times = await interleave(ROUNDS, { large: sampler(large), small: sampler(small) });
      const baseline = { name: "small store", figure: times.small };
      yield { what: `${what}, large store`, unit: "ms", figure: times.large, baseline, goal: { atMost } };
    }
  }
  yield* compare(SEARCHES, 3);
  yield* compare(COMMANDS, 1.2);
}
