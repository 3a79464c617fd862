import { expect, spyOn, test } from "bun:test";
import { rmSync } from "node:fs";
import { scratchFolder } from "../../test/kit/machine.ts";
import { RELAY_TOKEN } from "../../test/kit/relay.ts";
import { relayBackend } from "../../test/kit/relay-contract.ts";
import { startPair } from "../../test/kit/transport-contract.ts";
import { DAY } from "../core/time.ts";
import { dialEmbedded } from "../transport/dial.ts";
import { Relay } from "./relay.ts";
import { SqliteStore } from "./sqlite/store.ts";

test("a device may send only so much ahead of a slow disk, and the others keep their links", async () => {
  const folder = scratchFolder();
  using _ = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
  await using relay = new Relay({
    open: (listener) => new SqliteStore(folder, listener),
    token: RELAY_TOKEN,
    limits: { eventsPerSecond: 1000, storageBytes: 2 ** 30 },
    retention: DAY,
    observer: { problem: (error) => expect.unreachable(String(error)) },
  });
  await using pair = await startPair(() => relayBackend([dialEmbedded(relay)]));
  const { alice, bob } = pair;
  const content = { ...pair.content, sealed: "x".repeat(100_000) };
  let number = 0;
  const megabyte = () =>
    Array.from({ length: 10 }, () =>
      alice.sign({ kind: "mail", audience: "team", to: { [bob.identity.device]: ++number }, content }),
    );
  const sendAtOnce = async (megabytes: number) => {
    const disk = Promise.withResolvers<void>();
    using _ = spyOn((await relay.hosting()).store, "synced").mockReturnValue(disk.promise);
    const answers = Array.from({ length: megabytes }, () =>
      alice.transport.append(megabyte()).catch(({ body }) => body.code),
    );
    await Bun.sleep(0);
    disk.resolve();
    return await Promise.all(answers);
  };

  expect(await sendAtOnce(8)).toMatchObject(Array(8).fill({ accepted: 10 }));
  expect(await sendAtOnce(9)).toEqual(Array(9).fill("rate_limited"));
  expect(await bob.transport.append([bob.sign(pair.record)])).toMatchObject({ accepted: 1 });
});
