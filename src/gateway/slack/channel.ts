import { BrigadeError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import type { Channel, Owner } from "../channel.ts";
import { type Settings, slackFailure, webClient } from "./api.ts";
import { Listener, type Position } from "./listener.ts";
import { INSTRUCTIONS, SCOPES } from "./manifest.ts";
import { Poster } from "./poster.ts";

const SAFE_URL = /^(https:\/\/[^\s/@]+|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?)(\/\S*)?$/;

export const slackChannel: Channel = {
  async configure(options, owner) {
    const { apiUrl = "https://slack.com/api/" } = options as { apiUrl?: string };
    if (!SAFE_URL.test(apiUrl))
      throw new BrigadeError("invalid_input", "Off loopback, --api-url must start with https://.", "Leave it out.");
    owner.show(INSTRUCTIONS);
    const botToken = await askToken(owner, "bot token", "xoxb-");
    const appToken = await askToken(owner, "app-level token", "xapp-");
    const bot = await tested("the bot token", webClient(apiUrl, botToken).auth.test());
    await tested("the app-level token", webClient(apiUrl, appToken).apps.connections.open());
    const missing = SCOPES.filter((scope) => bot.response_metadata?.scopes?.includes(scope) === false);
    if (missing.length > 0)
      throw new BrigadeError(
        "config",
        `The bot token lacks ${missing.join(", ")}.`,
        "Use the manifest, and reinstall the app.",
      );
    const self = String(bot.user_id);
    const start = Math.floor(Date.now() / SECOND);
    return {
      account: `${self} in ${bot.team_id}`,
      settings: { apiUrl, botToken, appToken, self } satisfies Settings,
      position: { start, seen: start } satisfies Position,
    };
  },

  open(stored, port) {
    const settings = stored as Settings;
    const web = webClient(settings.apiUrl, settings.botToken);
    void new Listener(settings, web, port).run();
    return new Poster(web, settings.self, port.signal);
  },
};

async function askToken(owner: Owner, name: string, prefix: string): Promise<string> {
  const token = (await owner.secret(`${name} (${prefix}…)`)).trim();
  if (token.startsWith(prefix) && /^[\w.-]+$/.test(token)) return token;
  const hint = "Give the bot token first, then the app-level token.";
  throw new BrigadeError("invalid_input", `The ${name} is one word that starts with ${prefix}.`, hint);
}

function tested<Result>(token: string, call: Promise<Result>): Promise<Result> {
  return call.catch((error) => Promise.reject(slackFailure(error, token)));
}
