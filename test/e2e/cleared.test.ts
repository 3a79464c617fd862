import { expect, test } from "bun:test";
import { HookHost } from "../kit/hook-host.ts";
import { Machine } from "../kit/machine.ts";

test("where a clear shows only as an end, the next conversation in that terminal takes the session over", async () => {
  await using machine = new Machine();
  await machine.owner.ok(["sessions"]);
  const [terminal, other] = [new HookHost(machine, {}), new HookHost(machine, {})];
  const fire = (host: HookHost, event: string, sessionId: string) =>
    host.hook("copilot", { sessionId, cwd: machine.project }, { BRIGADE_COPILOT_EVENT: event });
  const start = async (host: HookHost, sessionId: string) => {
    await fire(host, "sessionStart", sessionId);
    return (await machine.stranger.ok(["whoami"], { env: { COPILOT_AGENT_SESSION_ID: sessionId } })).session_id;
  };
  const first = await start(terminal, "first");
  await fire(terminal, "sessionEnd", "first");
  const elsewhere = await start(other, "elsewhere");
  expect(await start(terminal, "cleared")).toBe(first);

  const [beside, reopened] = [await start(terminal, "beside"), await start(terminal, "first")];
  expect(new Set([first, elsewhere, beside, reopened]).size).toBe(4);
  await fire(terminal, "sessionEnd", "first");
  const { sessions } = await machine.owner.ok(["sessions"]);
  expect(sessions.map(({ session_id }) => session_id)).toContainAllValues([first, elsewhere, beside]);
});
