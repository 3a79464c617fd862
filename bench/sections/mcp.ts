import { connectMcp } from "../../test/kit/mcp.ts";
import { SHORT_BODY } from "../caller.ts";
import { interleave, residentMegabytes, type Sampler } from "../measure.ts";
import type { Row } from "../report.ts";
import type { Rig } from "../rig.ts";

const ROUNDS = 100;
const STARTS = 10;

/** The official client against `brigade mcp`. A tool call starts no process, so it should not be slower than the floor. */
export async function* mcp(rig: Rig): AsyncGenerator<Row> {
  const floor = await rig.floor();
  const { sender, receiver } = await rig.local();
  const connect = (): ReturnType<typeof connectMcp> => connectMcp(sender.machine, { env: sender.env });
  async function overFloor(what: string, rounds: number, product: Sampler, goal?: Row["goal"]): Promise<Row> {
    const times = await interleave(rounds, { product, floor });
    return { what, unit: "ms", figure: times.product, baseline: { name: "floor", figure: times.floor }, goal };
  }

  yield overFloor("MCP server, from its start until it has listed its tools", STARTS, async () => {
    const start = performance.now();
    await using server = await connect();
    await server.client.listTools();
    return performance.now() - start;
  });

  await using server = await connect();
  await server.client.listTools();
  yield {
    what: "MCP server, once it has listed its tools",
    unit: "MB resident",
    figure: residentMegabytes(server.pid),
  };
  const calls = {
    send: [{ address: receiver.id, summary: "Retry test", body: SHORT_BODY }, /^accepted/],
    inbox: [{}, /"caught_up":true/],
    run: [{ args: ["sessions"] }, /receiver/],
  } as const;
  for (const [tool, [input, prints]] of Object.entries(calls)) {
    const call = async (): Promise<number> => {
      const start = performance.now();
      const { text } = await server.call(tool, input);
      const elapsed = performance.now() - start;
      if (prints.test(text ?? "")) return elapsed;
      throw new Error(`The tool ${tool} answered: ${text}`);
    };
    yield await overFloor(`MCP tool \`${tool}\``, ROUNDS, call, { atMost: 1.3 });
  }
}
