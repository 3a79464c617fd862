import { afterAll } from "bun:test";

/**
 * The id of a process that stands for a running hook until the calling file's tests end. An adapter takes a hook's
 * starter for the harness, and that is then the test runner, whatever has started the runner.
 */
export function startHookProcess() {
  const child = Bun.spawn(["/bin/cat"], { stdin: "pipe", env: {} });
  afterAll(() => child.kill());
  return child.pid;
}
