import { Database } from "bun:sqlite";
import { Caller, type Party, type Route, SHORT_BODY } from "./caller.ts";

const SENDERS = 16;
const WRITERS = 64;
const PATIENCE_MS = 120_000;

/** Messages a second from 16 senders, each awaiting its answers. The clock stops when all are on the receiver's disk. */
export async function flood(routes: Route[], count: number): Promise<number> {
  const [first] = routes;
  if (!first) throw new Error("A flood needs a route.");
  using stack = new DisposableStack();
  const store = stack.use(new Database(`${first.to.home}/store.sqlite`, { readonly: true }));
  const stored = (): number => Number(store.query("SELECT max(rowid) FROM messages").values()[0]?.[0]);
  const open = async (party: Party): Promise<Caller> => stack.use(await Caller.open(party));
  const routeAt = (index: number): Route => routes[index % routes.length] ?? first;
  const senders = await Promise.all(Array.from({ length: SENDERS }, (_, index) => open(routeAt(index).from)));

  const goal = stored() + count;
  const start = performance.now();
  let sent = 0;
  await Promise.all(
    senders.map(async (sender) => {
      while (sent < count) await sender.send(routeAt(sent++).to);
    }),
  );
  while (stored() < goal) {
    if (performance.now() - start > PATIENCE_MS) throw new Error(`${goal - stored()} messages never arrived.`);
    await Bun.sleep(1);
  }
  return (count * 1000) / (performance.now() - start);
}

export async function addTask(caller: Caller): Promise<string> {
  return JSON.parse(await caller.call("task add", { title: "Mend the retry test", brief: SHORT_BODY })).result.task_id;
}

export async function inParallel(
  party: Party,
  count: number,
  work: (caller: Caller) => Promise<unknown>,
): Promise<void> {
  let begun = 0;
  const writer = async (): Promise<void> => {
    using caller = await Caller.open(party);
    while (begun++ < count) await work(caller);
  };
  await Promise.all(Array.from({ length: WRITERS }, writer));
}
