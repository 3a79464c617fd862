import { type EventBody, sealingContext } from "../../src/core/event.ts";
import { type Membership, pair, principalOf } from "../../src/core/membership.ts";
import { randomId } from "../../src/crypto/identity.ts";
import { seal } from "../../src/crypto/seal.ts";
import { dialServer } from "../../src/transport/dial.ts";
import { Wire } from "../../src/transport/wire.ts";
import { caughtUp } from "../kit/board.ts";
import type { Agent } from "../kit/machine.ts";
import { column, deviceOf, machineStore } from "../kit/stores.ts";
import type { Party } from "./samples.ts";

export function partyOf({ machine, id }: Agent): Party {
  const { device } = deviceOf(machine).identity;
  return { device, principal: principalOf(device), session: id };
}

/** Stops a member's daemon and takes its keys, to sign and seal what its own Brigade would never write. */
export async function takeOver(member: Agent, reader: Agent) {
  const { machine } = member;
  // Writing mints the keys of both audiences.
  for (const address of ["all", reader.id]) await member.send(address, "Hello");
  await reader.next(2);
  await caughtUp(reader, member);
  await machine.stopDaemon();

  const { team, url, identity } = deviceOf(machine);
  const stored = <Value = string>(sql: string, ...more: string[]) =>
    column<Value>(machineStore(machine), sql, team, ...more);
  const hashes = ["", ...stored("SELECT hash FROM log WHERE team = ? ORDER BY position")];
  const seen = { position: hashes.length - 1, hash: hashes[hashes.length - 1] };
  const { keys }: Membership = JSON.parse(stored("SELECT state FROM memberships WHERE team = ?")[0]);
  const { device, principal } = partyOf(reader);
  const audience = pair(principalOf(identity.device), principal);
  const secrets = Object.fromEntries(
    Object.values(keys).map((key) => [
      key,
      stored<Uint8Array>("SELECT secret FROM keys WHERE team = ? AND id = ?", key)[0],
    ]),
  );
  let [mailNumber] = stored<number>("SELECT sent FROM devices WHERE team = ? AND id = ?", device);
  let slotNumber = Date.now() + 1000;

  const statement = (kind: "mail" | "record" | "slot", text: string) => {
    const [id, author, key] = [randomId("e"), identity.device, keys[kind === "mail" ? audience : "team"]];
    const content = { key, sealed: seal(secrets[key], sealingContext(team, { id, author }), text) };
    const bodies: Record<typeof kind, () => EventBody> = {
      mail: () => ({ kind: "mail", audience, to: { [device]: ++mailNumber }, content }),
      record: () => ({ kind: "record", content }),
      slot: () => ({ kind: "slot", number: ++slotNumber, content }),
    };
    return { v: 1, id, author, at: Date.now(), seen, body: bodies[kind]() };
  };
  const signed = (json: string) => `${identity.sign("event", team, json)}.${json}`;
  const link = async () => {
    const wire = new Wire(dialServer(url));
    const { nonce } = await wire.challenge();
    const log = { team, head: seen, hashAt: (position: number) => hashes[position] };
    await wire.hello(nonce, { log, identities: [identity], logOnly: false });
    return wire;
  };
  return { team, url, identity, statement, signed, link };
}
