import { Database as Sqlite } from "bun:sqlite";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ask, newRequest } from "../cli/client.ts";
import { BrigadeError, type ErrorBody, errorBody } from "../core/errors.ts";
import { plural, quoted } from "../core/quote.ts";
import { inertLine } from "../core/text.ts";
import { DAY, timestamp } from "../core/time.ts";
import type { GatewayHealth } from "../daemon/gateway/gateways.ts";
import type { Finding, InstallContext } from "../harness/installation.ts";
import type { Health } from "../operations/doctor.ts";
import type { SyncStatus } from "../operations/status.ts";
import { damagedStore, storeError } from "../sqlite/failure.ts";
import type { Check } from "./doctor.ts";
import { serviceFinding } from "./service.ts";

const STORES = ["store.sqlite", "relay.sqlite"];

/** Starts the daemon if none runs, since only that shows whether a hook could. */
export async function examineDaemon(context: InstallContext): Promise<Check[]> {
  const { home } = context;
  const health = await askHealth().catch(errorBody);
  const stores = STORES.map((name) => join(home, name))
    .filter(existsSync)
    .map((path) => ({ subject: "Store", ...storeFinding(path) }));
  if ("code" in health) return [{ subject: "Daemon", ...failed(health) }, ...stores, ...logChecks(home, false)];
  return [
    { subject: "Daemon", status: "ok", text: `It answers, as process ${health.pid}.` },
    { subject: "Service", ...serviceFinding(context, health.is_service) },
    ...stores,
    ...health.teams.flatMap(teamChecks),
    ...health.gateways.map(gatewayCheck),
    ...logChecks(home, health.is_owner),
    ...cardChecks(health.open_cards),
  ];
}

async function askHealth(): Promise<Health> {
  let output = "";
  const show = async ({ stdout = "" }): Promise<void> => {
    output += stdout;
  };
  await ask(newRequest({ operation: "daemon health", input: {} }), { show });
  const { result, error } = JSON.parse(output);
  if (error) throw BrigadeError.from(error);
  return result;
}

function failed({ message, hint }: ErrorBody): Finding {
  return { status: "failed", text: message, fix: hint };
}

function storeFinding(path: string): Finding {
  try {
    using store = new Sqlite(path, { readonly: true });
    store.run("PRAGMA busy_timeout = 2000");
    const verdict = String(store.query("PRAGMA quick_check(1)").values()[0]?.[0]);
    if (verdict !== "ok") throw damagedStore(path, inertLine(verdict));
    return { status: "ok", text: `${path} passes its integrity check.` };
  } catch (error) {
    return failed(errorBody(storeError(error, path) ?? error));
  }
}

function teamChecks(status: SyncStatus): Check[] {
  const fix = "Compare with a teammate by another channel. Then: brigade notices clear";
  const alarms = status.alarms.map((text): Finding => ({ status: "failed", text, fix }));
  return [linkFinding(status), ...alarms].map((finding) => ({ subject: `Team ${quoted(status.team)}`, ...finding }));
}

function linkFinding({ backend, relay, link, problem, outbox, waiting_for_keys }: SyncStatus): Finding {
  const waiting = outbox.waiting > 0 ? ` In the outbox: ${plural(outbox.waiting, "event")}.` : "";
  const text = `The link to its ${backend} (${relay}) is ${link}.${waiting}`;
  if (problem) return { status: "failed", text: `${text} ${problem.message}`, fix: problem.hint };
  if (link !== "up") return { status: "failed", text, fix: `Check that the ${backend} can be reached from here.` };
  if (waiting_for_keys === 0) return { status: "ok", text };
  const fix = "Have another of the team's devices come online.";
  return { status: "warning", text: `${text} Waiting for a key: ${plural(waiting_for_keys, "event")}.`, fix };
}

function gatewayCheck({ channel, account, state, problem, waiting }: GatewayHealth): Check {
  const subject = `Gateway ${channel}`;
  const text = `${account} is ${state}.${waiting > 0 ? ` To go out: ${plural(waiting, "message")}.` : ""}`;
  if (!problem) return { subject, status: state === "up" ? "ok" : "note", text };
  const fix = `${problem.hint} To change its settings, run \`brigade gateway add ${channel}\` again.`;
  return { subject, status: "failed", text: `${text} ${problem.message}`, fix };
}

/** The log speaks of all teams, so only the owner is shown a line of it. */
function logChecks(home: string, isOwner: boolean): Check[] {
  const path = join(home, "daemon.log");
  const since = timestamp(Date.now() - DAY);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  const recent = lines.filter((line) => /^\d{4}-/.test(line) && line >= since);
  const latest = recent.at(-1);
  if (!latest) return [];
  const detail = isOwner ? ` The latest: ${inertLine(latest.slice(0, 300))}` : "";
  const text = `${plural(recent.length, "problem")} in the last day.${detail}`;
  return [{ subject: "Log", status: "warning", text, fix: `${isOwner ? "Read" : "Have your owner read"} ${path}.` }];
}

function cardChecks(open: number): Check[] {
  const text = `${plural(open, "card")} to be answered by the owner.`;
  return open > 0 ? [{ subject: "Cards", status: "warning", text, fix: "Run `brigade cards`." }] : [];
}
