import { z } from "zod";
import { EXIT_CODES } from "../core/errors.ts";
import { plural } from "../core/quote.ts";
import type { GatewayHealth } from "../daemon/gateway/gateways.ts";
import { AS_SERVICE } from "../platform/service.ts";
import type { Check } from "../setup/doctor.ts";
import { type Operation, operation } from "./operation.ts";
import { type SyncStatus, syncStatus } from "./status.ts";

/** What only the daemon knows, as far as the caller may know it. */
export interface Health {
  pid: number;
  is_owner: boolean;
  is_service: boolean;
  teams: SyncStatus[];
  gateways: GatewayHealth[];
  open_cards: number;
}

const health = operation({
  name: "daemon health",
  summary: "Give `brigade doctor` the daemon's side",
  access: "routine",
  hidden: true,
  input: z.object({}),
  async run(_, call): Promise<Health> {
    const { daemon, caller } = call;
    const bound = new Set(daemon.bindings.all().map(({ team }) => team));
    // A team that this machine has left keeps its mail here, and has no link to check.
    const inUse = daemon.teams.all().filter(({ id, isActive }) => isActive || bound.has(id));
    const teams = caller.isOwner ? inUse : [call.team];
    const cards = daemon.cards.open().filter(({ session }) => caller.isOwner || session === caller.session?.id);
    return {
      pid: process.pid,
      is_owner: caller.isOwner,
      is_service: !!process.env[AS_SERVICE],
      teams: await Promise.all(teams.map(syncStatus)),
      gateways: teams.flatMap(({ id }) => daemon.gateways.health(id)),
      open_cards: cards.length,
    };
  },
  text: JSON.stringify,
});

const MARKS = { ok: "ok", note: "note", warning: "WARNING", failed: "FAILED" };

function checkText({ status, subject, text, fix }: Check): string {
  return `${MARKS[status].padEnd(8)}${subject}: ${text}${fix ? `\n${" ".repeat(8)}Fix: ${fix}` : ""}`;
}

export function doctorOperations(everydayCommands: () => string[]): Operation[] {
  const doctor = operation({
    name: "doctor",
    summary: "Check each link from harness to relay, and name the fix for what is broken",
    access: "routine",
    input: z.object({}),
    async standalone() {
      const checks = await (await import("../setup/doctor.ts")).examine(everydayCommands());
      return { failed: checks.filter(({ status }) => status === "failed").length, checks };
    },
    text: ({ failed, checks }: { failed: number; checks: Check[] }) =>
      [...checks.map(checkText), "", failed > 0 ? `${plural(failed, "check")} failed.` : "No check failed."].join("\n"),
    exit: ({ failed }) => (failed > 0 ? EXIT_CODES.config : 0),
  });
  return [doctor, health];
}
