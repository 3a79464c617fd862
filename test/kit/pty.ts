import { eventually } from "./eventually.ts";
import type { Machine } from "./machine.ts";

/** Runs a shell command with a real terminal, as a person would. It is killed with its machine. */
export function inTerminal(machine: Machine, command: string, env: Record<string, string> = {}) {
  let output = "";
  const child = Bun.spawn(["/bin/sh", "-c", command], {
    cwd: machine.project,
    env: { ...machine.env, TERM: "xterm", ...env },
    terminal: {
      cols: 200,
      rows: 50,
      data(_, bytes) {
        output += Buffer.from(bytes).toString();
      },
    },
  });
  machine.children.add(child);
  return {
    exited: child.exited.finally(() => child.terminal?.close()),
    output: () => output,
    type: (keys: string) => child.terminal?.write(keys),
    shows: (text: string) =>
      eventually(
        () => output.includes(text),
        () => `the terminal does not show ${text}:\n${output}`,
      ),
  };
}
