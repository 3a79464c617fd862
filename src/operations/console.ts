import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { MINUTE, timestamp } from "../core/time.ts";
import { pastReadings, pastWakes } from "../daemon/usage/history.ts";
import type { Check } from "../setup/doctor.ts";
import { type Operation, operation } from "./operation.ts";

export const usageHistory = operation({
  name: "usage history",
  summary: "Give the console the last two weeks' readings and wakes",
  access: "in-person",
  hidden: true,
  input: z.object({}),
  run: (_, { daemon: { db } }) => ({
    readings: pastReadings(db, Date.now()).flatMap(({ account, at, figures }) =>
      "windows" in figures
        ? figures.windows.map(({ name, used }) => ({ account, window: name, used, at: timestamp(at) }))
        : [],
    ),
    wakes: pastWakes(db, Date.now()).map(({ at, count }) => ({ at: timestamp(at), count })),
  }),
  text: (result) => JSON.stringify(result),
});

export const daemonDoctor = operation({
  name: "daemon doctor",
  summary: "Run `brigade doctor` for the console, as it would run in the owner's shell",
  access: "in-person",
  hidden: true,
  input: z.object({}),
  async run(_, { daemon, request }): Promise<{ checks: Check[] }> {
    const env = { ...request.env, BRIGADE_HOME: daemon.home, BRIGADE_OWNER: "1" };
    const command = [process.execPath, "doctor", "--json"];
    const { stdout } = Bun.spawn(command, { cwd: request.cwd, env, stderr: "ignore", timeout: MINUTE });
    const { result, error } = await stdout.json();
    if (error) throw BrigadeError.from(error);
    return result;
  },
  text: (result) => JSON.stringify(result),
});

/** The console runs other operations, from the list that these are part of. */
export function consoleOperations(lookup: (name: string) => Operation): Operation[] {
  const open = operation({
    name: "console",
    summary: "Open the web console",
    access: "in-person",
    input: z.object({}),
    run: async (_, call) => ({ url: await (await import("../console/terminal.ts")).openConsole(call, lookup) }),
    text: ({ url }) => `${url}\nThis link works once, within five minutes. Keep it to yourself.`,
  });
  return [open, usageHistory, daemonDoctor];
}
