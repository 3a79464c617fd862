import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { type ChannelName, channelOf, gatewayName } from "../core/gateway.ts";
import { quoted } from "../core/quote.ts";
import { inertLine } from "../core/text.ts";
import { SECOND } from "../core/time.ts";
import type { Client } from "../daemon/client.ts";
import { gatewayOf, gatewaysOf } from "../daemon/gateway/grants.ts";
import { sessionIdFrom } from "../daemon/session/lifecycle.ts";
import type { Team } from "../daemon/team/team.ts";
import type { Owner } from "../gateway/channel.ts";
import { channels } from "../gateway/list.ts";
import { flag, word } from "./fields.ts";
import { flagOf, operation } from "./operation.ts";

const MAX_SECRETS_BYTES = 4096;
const GRANT_WITHIN = 20 * SECOND;

const names = Object.keys(channels) as ChannelName[];
const channel = z.enum(names, `The channel is ${names.join(" or ")}.`).describe(names.join(" or "));
const address = word.describe("the person's address in that channel");

function sessionOf(team: Team, channel: ChannelName): string {
  return sessionIdFrom(gatewayName(channel), team.device);
}

function requireKeeper(team: Team): void {
  if (team.me.keeper) return;
  throw new BrigadeError("unauthorized", "Only a keeper adds or removes a gateway.", "See: brigade team members");
}

function personIn(channel: ChannelName, typed: string): string {
  const { person, example } = channels[channel];
  const parsed = person.safeParse(typed).data;
  if (parsed) return parsed;
  throw new BrigadeError("invalid_input", `${quoted(typed)} is not one ${channel} address.`, `Example: ${example}`);
}

function requireOwnOptions(channel: ChannelName, options: object): void {
  const foreign = Object.keys(options).find((name) => !(name in channels[channel].options));
  if (!foreign) return;
  const message = `${flagOf(foreign)} is not an option of the ${channel} gateway.`;
  throw new BrigadeError("invalid_input", message, "See: brigade gateway add --help");
}

function ownerAt(client: Client): Owner {
  let lines: string[] | undefined;
  return {
    show: (text) => client.explain(text),
    async secret(what): Promise<string> {
      if ((await client.ask("terminal", {})).interactive) return client.ask("secret", { prompt: `The ${what}` });
      lines ??= new TextDecoder()
        .decode(Buffer.from(await client.ask("read", { limit: MAX_SECRETS_BYTES }), "base64"))
        .split(/\r?\n/)
        .filter((line) => line.trim() !== "");
      const secret = lines.shift();
      if (secret) return secret;
      throw new BrigadeError(
        "invalid_input",
        `Stdin has no line with the ${what}.`,
        "Give each secret on its own line, or run this in a terminal.",
      );
    },
  };
}

/** Resolves once the log has it. With a slow link it follows from the outbox. */
async function grant(team: Team, channel: ChannelName, session: string | null): Promise<void> {
  team.outbox.record({ type: "gateway", channel, session });
  const isLogged = (): boolean => (gatewayOf(team, channel)?.id ?? null) === session;
  await team.changes.until(() => isLogged() || team.link.status === "down", GRANT_WITHIN);
}

const add = operation({
  name: "gateway add",
  summary:
    "Connect the team to people outside it, and run that gateway on this machine. Secrets are asked for, or come on stdin",
  // Not by card, since a card would have an agent hold the password.
  access: "in-person",
  input: z.object({ channel, ...Object.assign({}, ...Object.values(channels).map(({ options }) => options)) }),
  arguments: ["channel"],
  async run(input, call) {
    const { activeTeam: team, daemon, client } = call;
    const { channel, ...options } = input as { channel: ChannelName };
    requireKeeper(team);
    requireOwnOptions(channel, options);
    const given = inertLine(JSON.stringify(options));
    call.needsOwner(`Run the ${channel} gateway of team ${quoted(team.row.name)} on this machine, with ${given}`);
    await team.requireLink();
    const code = await channels[channel].load();
    const { account, settings, position } = await code.configure(options, ownerAt(client));
    const session = sessionOf(team, channel);
    await grant(team, channel, session);
    const before = daemon.gateways.get(session);
    const start = before?.account === account ? before.position : JSON.stringify(position ?? null);
    daemon.gateways.add({
      session,
      team: team.id,
      channel,
      account,
      settings: JSON.stringify(settings),
      position: start,
    });
    return { channel, account, address: gatewayName(channel), session_id: session };
  },
  text: ({ channel, account, address }) =>
    `${address} now runs on this machine, as ${account}. This machine and the provider see its messages in clear.\n` +
    `Strangers are held. To let someone in: brigade gateway allow ${channel} ADDRESS`,
});

const remove = operation({
  name: "gateway remove",
  summary: "End a gateway, and forget its secrets",
  access: "in-person",
  input: z.object({ channel }),
  arguments: ["channel"],
  async run({ channel }, { team, daemon }) {
    const session = sessionOf(team, channel);
    const current = team.halted ? undefined : gatewayOf(team, channel);
    const isHere = !!daemon.gateways.get(session);
    if (!current && !isHere)
      throw new BrigadeError("not_found", `This team has no ${channel} gateway.`, "See: brigade gateway list");
    // What is left here of a gateway that has moved is cleared without ending the new one.
    const endsIt = current && (!isHere || current.id === session);
    if (endsIt) requireKeeper(team);
    await daemon.gateways.remove(session);
    if (endsIt) await grant(team, channel, null);
    return { channel };
  },
  text: ({ channel }) => `The ${channel} gateway is removed.`,
});

const allow = operation({
  name: "gateway allow",
  summary: "Let a person and this machine's agents write to each other without a card",
  input: z.object({ channel, address, remove: flag("take the address off the list") }),
  arguments: ["channel", "address"],
  describe: ({ channel, address, remove }, { team }) =>
    `${remove ? "Stop letting" : "Let"} ${quoted(personIn(channel, address))} and your agents in team ` +
    `${quoted(team.row.name)} write to each other by ${channel} without a card`,
  run({ channel, address, remove }, { team, daemon }) {
    const row = { team: team.id, channel, address: personIn(channel, address) };
    const sql = "DELETE FROM gatewayAllowed WHERE team = ? AND channel = ? AND address = ?";
    const was_allowed = daemon.db.run(sql, ...Object.values(row)).changes > 0;
    if (!remove) daemon.db.insert("gatewayAllowed", row);
    return { channel, address: row.address, allowed: !remove, was_allowed };
  },
  text({ address, allowed, was_allowed }) {
    if (allowed) return `${address} is allowed.`;
    return was_allowed
      ? `${address} is no longer allowed.`
      : `${address} was not on the list. See: brigade gateway list`;
  },
});

const notify = operation({
  name: "gateway notify",
  summary: "Be told through a gateway when a card waits or a pause begins",
  access: "in-person",
  input: z
    .object({
      channel,
      address: word.optional().describe("your address in that channel"),
      off: flag("stop being told"),
    })
    .refine(({ address, off }) => !address !== !off, "Give your address, or --off."),
  arguments: ["channel", "address"],
  run({ channel, address: typed }, call) {
    const { team, daemon } = call;
    const address = typed ? personIn(channel, typed) : null;
    // Whoever is written to may answer, and so reach this owner's agents.
    if (address) call.needsOwner(`Tell ${quoted(address)} by ${channel} when a card waits or a pause begins`);
    if (address && !gatewayOf(team, channel))
      throw new BrigadeError("not_found", `This team has no ${channel} gateway.`, "See: brigade gateway add --help");
    daemon.db.run("DELETE FROM gatewayAlerts WHERE team = ? AND channel = ?", team.id, channel);
    if (address) daemon.db.insert("gatewayAlerts", { team: team.id, channel, address });
    return { channel, address };
  },
  text: ({ channel, address }) => (address ? `You will be told at ${address}.` : `You will not be told by ${channel}.`),
});

const list = operation({
  name: "gateway list",
  summary: "List the team's gateways, and the addresses that this machine allows",
  access: "routine",
  input: z.object({}),
  async run(_, { activeTeam: team, daemon }) {
    await team.settle();
    const health = daemon.gateways.health(team.id);
    const gateways = gatewaysOf(team).map(({ id, harness, handle, device, state }) => {
      const channel = channelOf(harness);
      const addressesIn = (table: string): string[] =>
        daemon.db
          .all<{ address: string }>(
            `SELECT address FROM ${table} WHERE team = ? AND channel = ?`,
            team.id,
            channel ?? "",
          )
          .map(({ address }) => address);
      return {
        channel,
        address: harness,
        session_id: id,
        handle,
        state: state === "offline" ? "offline" : "online",
        ...(device === team.device ? health.find((each) => each.channel === channel) : undefined),
        allowed: addressesIn("gatewayAllowed"),
        notify: addressesIn("gatewayAlerts")[0] ?? null,
      };
    });
    return { gateways };
  },
  text({ gateways }) {
    const lines = gateways.flatMap(({ address, handle, state, account, problem, allowed, notify }) => [
      `${address}: ${state}, on a machine of ${handle}${account ? `, as ${account}` : ""}`,
      problem && `  ${problem.message} ${problem.hint}`,
      `  Allowed here: ${allowed.join(", ") || "nobody"}`,
      notify && `  Cards and pauses are told to ${notify}`,
    ]);
    return (
      lines.filter(Boolean).join("\n") || "This team has no gateway. A keeper adds one: brigade gateway add email|slack"
    );
  },
});

export const gatewayOperations = [add, list, allow, notify, remove];
