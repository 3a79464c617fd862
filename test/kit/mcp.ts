import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { executable, type Machine } from "./machine.ts";

/** The official MCP client, connected to a `brigade mcp` of its own. */
export async function connectMcp(machine: Machine, { name = "some-editor", env = {}, options = {} } = {}) {
  const client = new Client({ name, version: "1.0.0" }, options);
  const launch = { command: executable, args: ["mcp"], cwd: machine.project, env: { ...machine.env, ...env } };
  const transport = new StdioClientTransport(launch);
  await client.connect(transport);

  async function call(name: string, input: Record<string, unknown> = {}, _meta?: Record<string, unknown>) {
    const { content, isError } = await client.callTool({ name, arguments: input, _meta });
    const [text, note] = content.map((part) => ("text" in part ? part.text : ""));
    return { text, note, isError };
  }

  return {
    client,
    pid: transport.pid,
    call,
    run: (args: string[], stdin?: string) => call("run", { args, stdin }),
    [Symbol.asyncDispose]: () => client.close(),
  };
}
