import { formatRow, HEADER, hardware, type Row } from "./report.ts";
import { Rig } from "./rig.ts";
import { board, catchUp } from "./sections/board.ts";
import { commands } from "./sections/commands.ts";
import { webConsole } from "./sections/console.ts";
import { daemon } from "./sections/daemon.ts";
import { email } from "./sections/email.ts";
import { files } from "./sections/files.ts";
import { frames } from "./sections/frames.ts";
import { harnesses } from "./sections/harnesses.ts";
import { largeStore } from "./sections/large-store.ts";
import { latency } from "./sections/latency.ts";
import { mcp } from "./sections/mcp.ts";
import { notices } from "./sections/notices.ts";
import { relayNode, relayNodeLoss } from "./sections/relay.ts";
import { repository } from "./sections/repository.ts";
import { slack } from "./sections/slack.ts";
import { throughput } from "./sections/throughput.ts";

const SECTIONS: Record<string, (rig: Rig) => AsyncIterable<Row>> = {
  commands,
  latency,
  throughput,
  frames,
  mcp,
  files,
  "large-store": largeStore,
  daemon,
  board,
  "catch-up": catchUp,
  relay: relayNode,
  "node-loss": relayNodeLoss,
  harnesses,
  email,
  repository,
  slack,
  notices,
  console: webConsole,
};

/** These install and run other programs. */
const ONLY_WHEN_NAMED = ["relay", "node-loss", "harnesses", "email", "repository", "slack", "notices", "console"];

const chosen = Bun.argv.slice(2);
const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`There is no section "${unknown}". Choose from: ${Object.keys(SECTIONS).join(", ")}`);
  process.exit(2);
}

await using rig = new Rig();
console.log(`${hardware()}\n\n${HEADER}`);
for (const [name, section] of Object.entries(SECTIONS)) {
  if (chosen.length > 0 ? !chosen.includes(name) : ONLY_WHEN_NAMED.includes(name)) continue;
  for await (const row of section(rig)) console.log(formatRow(row));
}
