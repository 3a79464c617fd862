import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../scripts/compile.ts";
import type { Rehearsal } from "../scripts/rehearse.ts";
import { socketPath } from "../src/platform/paths.ts";
import { eventually } from "../test/kit/eventually.ts";
import { type Agent, Machine, scratchFolder } from "../test/kit/machine.ts";
import { RELAY_TOKEN, startRelay } from "../test/kit/relay.ts";
import { Caller, type Party, type Route, SHORT_BODY } from "./caller.ts";
import { addTask, flood, inParallel } from "./load.ts";
import { type Sampler, timeProcess } from "./measure.ts";

const LARGE = { messages: 100_000, tasks: 10_000, sessions: 200 };
/** Only the oldest message of a stocked store has it. */
export const RARE_WORD = "zeppelin";

/** Two sessions of the real product. */
export interface Pair extends Route {
  sender: Agent;
  receiver: Agent;
  relayPid?: number;
}

/** The same, with the ids of the oldest message and task in their store. */
export interface Stocked extends Pair {
  message: string;
  task: string;
}

function partyOf({ machine, id }: Agent): Party {
  return { home: machine.state, session: id };
}

async function pairOn(here: Machine, there: Machine): Promise<Pair> {
  const [sender, receiver] = [await here.session("sender"), await there.session("receiver")];
  return { sender, receiver, from: partyOf(sender), to: partyOf(receiver) };
}

/** Starts what a section measures, each part in a scratch folder with an emptied environment, and ends it all. */
export class Rig {
  readonly #stack = new AsyncDisposableStack();
  readonly #folder = this.#stack.adopt(scratchFolder(), (folder) => rmSync(folder, { recursive: true }));
  readonly #programs = new Set<string>();
  #large: Promise<Stocked> | undefined;

  async local(): Promise<Pair> {
    const machine = await this.#machine();
    return pairOn(machine, machine);
  }

  async relayed(): Promise<Pair> {
    const { url, pid } = this.#stack.use(await startRelay("--team-rate", "1000000"));
    const [here, there] = [await this.#machine(), await this.#machine()];
    const env = { BRIGADE_RELAY_TOKEN: RELAY_TOKEN };
    await here.owner.ok(["team", "create", "crew", "--as", "alice", "--relay", url], { env });
    const { invite } = await here.owner.ok(["team", "invite", "bob"]);
    await there.owner.ok(["team", "join"], { stdin: invite });
    return { ...(await pairOn(here, there)), relayPid: pid };
  }

  /** One machine with one message and one task. */
  async small(): Promise<Stocked> {
    const pair = await this.local();
    using caller = await Caller.open(pair.from);
    const sent = await caller.send(pair.to, `${SHORT_BODY} ${RARE_WORD}`);
    return { ...pair, message: JSON.parse(sent).result.message_id, task: await addTask(caller) };
  }

  /** The same with 10,000 tasks, and 100,000 messages among 200 live sessions. It takes long, so sections share it. */
  large(): Promise<Stocked> {
    this.#large ??= this.small().then(async (pair) => {
      const { machine } = pair.sender;
      const routes: Route[] = [];
      for (let from = pair.from; routes.length < LARGE.sessions - 2; ) {
        const to = partyOf(await machine.session(`worker-${routes.length}`));
        routes.push({ from, to });
        from = to;
      }
      await flood(routes, LARGE.messages);
      await inParallel(pair.from, LARGE.tasks, addTask);
      await untilQuiet(machine);
      return pair;
    });
    return this.#large;
  }

  async bareLocal(): Promise<Route> {
    const party = await this.#bare("daemon");
    return { from: party, to: party };
  }

  async bareRelayed(): Promise<Route> {
    const { line: url } = await this.#bare("relay");
    return { from: await this.#bare("daemon", url), to: await this.#bare("daemon", url) };
  }

  async floor(): Promise<Sampler> {
    const socket = socketPath((await this.#bare("daemon")).home);
    const run = (program: string, env = {}): number => timeProcess([program, socket], { env, prints: /"done"/ });
    const program = await this.#compiled("floor", async (draft, folder) => {
      const profile = join(folder, "profile");
      run(draft, { BUN_BYTECODE_ORDER_OUT: profile });
      return [profile];
    });
    return () => run(program);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#stack.disposeAsync();
  }

  async #machine(): Promise<Machine> {
    const machine = this.#stack.use(new Machine());
    await machine.liftGuards();
    return machine;
  }

  async #bare(role: "daemon" | "relay", ...more: string[]): Promise<Party & { line: string }> {
    const home = mkdtempSync(join(this.#folder, role));
    const child = this.#stack.use(Bun.spawn([await this.#compiled("bare"), role, home, ...more], { env: {} }));
    const { value } = await child.stdout.getReader().read();
    return { home, session: "bare", line: new TextDecoder().decode(value).trim() };
  }

  async #compiled(name: string, rehearsal?: Rehearsal): Promise<string> {
    const program = join(this.#folder, name);
    if (!this.#programs.has(name)) await compile(join(import.meta.dir, "baselines", `${name}.ts`), program, rehearsal);
    this.#programs.add(name);
    return program;
  }
}

/** The daemon goes on indexing after a flood, which would be charged to whatever is measured next. */
async function untilQuiet({ state }: Machine): Promise<void> {
  const wal = join(state, "store.sqlite-wal");
  await eventually(() => Date.now() - Bun.file(wal).lastModified > 1500, "the daemon to stop writing", 120_000);
}
