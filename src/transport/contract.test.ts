import { describe } from "bun:test";
import { rmSync } from "node:fs";
import { scratchFolder } from "../../test/kit/machine.ts";
import { RELAY_TOKEN, startRelay } from "../../test/kit/relay.ts";
import { relayBackend, relayContract } from "../../test/kit/relay-contract.ts";
import { DAY } from "../core/time.ts";
import { Relay } from "../relay/relay.ts";
import { SqliteStore } from "../relay/sqlite/store.ts";
import { dialEmbedded, dialServer } from "./dial.ts";

describe("the embedded relay", () =>
  relayContract(() => {
    const folder = scratchFolder();
    const relay = new Relay({
      open: (listener) => new SqliteStore(folder, listener),
      token: RELAY_TOKEN,
      limits: { eventsPerSecond: 1e6, storageBytes: 1e9 },
      retention: DAY,
      observer: { problem: console.error },
    });
    return relayBackend([dialEmbedded(relay)], async () => {
      await relay[Symbol.asyncDispose]();
      rmSync(folder, { recursive: true });
    });
  }));

describe("a relay server on SQLite", () =>
  relayContract(async () => {
    const relay = await startRelay();
    return relayBackend([dialServer(relay.url)], () => relay[Symbol.asyncDispose]());
  }));
