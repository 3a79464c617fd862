import { expect, test } from "bun:test";
import fc from "fast-check";
import { harnesses } from "../../src/harness/list.ts";
import { HookHost } from "../kit/hook-host.ts";
import { startHookProcess } from "../kit/hook-process.ts";
import { Actor, Machine } from "../kit/machine.ts";
import { RECORDINGS, type Shot } from "../kit/recordings.ts";
import { editJson, edits, runs } from "./mutate.ts";
import { exchange, faultsOf, requestOf } from "./probe.ts";

const hookPid = startHookProcess();
const SECRET = "Only for the bystander.";
const REFUSAL = /"(deny|permissionDecision|decision)":"(?!allow)|"needless":true|"continue":false/;

/** Runs a hook without the cost of starting a process. */
async function fire(machine: Machine, id: string, json: string, env: Shot["env"] = {}) {
  const request = {
    ...requestOf(new Actor(machine, { ...machine.env, ...env }), { argv: ["hook", id] }),
    pid: hookPid,
  };
  const answer = () => JSON.stringify({ answer: Buffer.from(json).toString("base64") });
  const { exit, stdout = "", stderr = "" } = await exchange(machine, JSON.stringify(request), answer);
  expect({ exit, stderr, faults: faultsOf(machine) }).toEqual({ exit: 0, stderr: "", faults: "" });
  return stdout;
}

/** A session of the same harness, in the same folder and another process, with urgent mail waiting. */
async function startBystander(machine: Machine, id: string, variable: string) {
  const sender = await machine.session("sender");
  const nativeId = crypto.randomUUID();
  const host = new HookHost(machine, { [variable]: nativeId });
  const { start, prompt } = RECORDINGS[id].hooks({ id: nativeId, cwd: machine.project, pid: host.process.pid });
  for (const { payload, env } of [start, prompt]) await host.hook(id, payload, env);
  const { session_id } = await host.row();
  await sender.send(session_id, SECRET, "--urgent");
  return host;
}

test.each(harnesses.map(({ id, sessionVariable }) => [id, sessionVariable]))(
  "whatever %s gives a hook, it does not fail, stop a prompt or a tool, or reach another session",
  async (id, variable) => {
    await using machine = new Machine();
    const bystander = await startBystander(machine, id, variable);
    const before = await bystander.row();
    const subject = { id: "0f8fad5b-d9cb-469f-a165-70867728950e", cwd: machine.project, pid: process.pid };
    const { subagentReads: _, subagentEnds: __, ...hooks } = RECORDINGS[id].hooks(subject);
    const shots = Object.values(hooks).filter(Boolean);
    const payloads = shots.map(({ payload }) => payload);
    const print = (json: string, { env }: Shot) => fire(machine, id, json, env);
    let briefs = "";
    for (const shot of [hooks.start, hooks.prompt, hooks.afterTool, hooks.turnEnd])
      briefs += await print(JSON.stringify(shot.payload), shot);
    expect(briefs).toContain("You are session");
    const noText = { ...hooks.beforeCommand?.payload, tool_input: { command: { toString: null } } };
    if (hooks.beforeCommand) await print(JSON.stringify(noText), hooks.beforeCommand);

    const property = fc.asyncProperty(fc.constantFrom(...shots), edits, async (shot, list) => {
      // A plugin names its own process, and the test stays out of all others.
      const json = editJson(shot.payload, list, payloads).replace(/"pid":\d+(?=[,}])/, `"pid":${process.pid}`);
      const printed = await print(json, shot);
      expect(JSON.parse(printed || "{}")).toBeObject();
      expect(printed).not.toContain(SECRET);
      // At the end of a turn, the same word keeps the turn going.
      if (shot !== hooks.turnEnd && !/"(Stop|AfterAgent)"/.test(json)) expect(printed).not.toMatch(REFUSAL);
    });
    await fc.assert(property, { ...runs(150), endOnFailure: true });
    expect(await bystander.row()).toMatchObject({ session_id: before.session_id, state: "busy" });
    expect((await bystander.ok(["inbox", "read"])).frame_chunk).toContain(SECRET);
    expect(faultsOf(machine)).toBe("");
  },
);
