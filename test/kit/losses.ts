import type { Machine } from "./machine.ts";
import { RelayProxy } from "./proxy.ts";
import { deviceOf } from "./stores.ts";

export async function behindProxy(machine: Machine, url: string) {
  const proxy = new RelayProxy(url);
  await machine.owner.ok(["team", "move", proxy.url]);
  return proxy;
}

/** Drops each mail that a machine writes and `isLost` picks, which is told how many came before it. */
export function dropFrom(proxy: RelayProxy, machine: Machine, isLost: (index: number) => boolean) {
  const author = `"author":"${deviceOf(machine).identity.device}"`;
  let index = 0;
  proxy.events((events) =>
    events.filter((event) => !(event.includes('"kind":"mail"') && event.includes(author) && isLost(index++))),
  );
}

/** Drops the next mail that a machine writes, and no other. */
export function dropNextFrom(proxy: RelayProxy, machine: Machine) {
  return new Promise<void>((resolve) =>
    dropFrom(proxy, machine, (index) => {
      resolve();
      return index === 0;
    }),
  );
}
