import { setTimeout as sleep } from "node:timers/promises";
import {
  type Logger,
  LogLevel,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import { BrigadeError, reasonOf } from "../../core/errors.ts";
import { quoted } from "../../core/quote.ts";
import { SECOND } from "../../core/time.ts";

export interface Settings {
  apiUrl: string;
  botToken: string;
  appToken: string;
  /** The bot's own member id. */
  self: string;
}

const BAD_TOKEN = /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive)$/;
const NOT_PERMITTED = /^(missing_scope|not_allowed_token_type|no_permission)$/;
const NOWHERE = /^((channel|user|thread)_not_found|not_in_channel|is_archived|cannot_dm_bot|user_disabled)$/;
const REFUSED = /^(restricted_action.*|cannot_reply_to_message|msg_too_long|no_text|messages_tab_disabled)$/;
/** Slack's reference warns that part of a call may have worked in spite of these. */
const HALF_DONE = /^(internal_error|fatal_error)$/;
const NEVER_CONNECTED = /^(ConnectionRefused|FailedToOpenSocket|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH)$/;

/** A failure is reported through the gateway, and the SDK's own lines would only fill the daemon's log. */
const ignore = (): void => undefined;
export const silent: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** The SDK's retries cannot be stopped, and would go on posting for a gateway that has been removed. */
export function clientOptions(apiUrl: string): WebClientOptions {
  const once = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
  return { ...once, slackApiUrl: apiUrl, logger: silent, timeout: 30 * SECOND };
}

export function webClient(apiUrl: string, token: string): WebClient {
  return new WebClient(token, clientOptions(apiUrl));
}

/** Makes a call, and again after as long as Slack asks. Whatever waits behind it thereby keeps its order. */
export async function patiently<Result>(signal: AbortSignal, call: () => Promise<Result>): Promise<Result> {
  while (true) {
    try {
      signal.throwIfAborted();
      return await call();
    } catch (error) {
      if (!(error instanceof WebAPIRateLimitedError)) throw slackFailure(error);
      await sleep(Math.max(1, error.retryAfter) * SECOND, undefined, { signal });
    }
  }
}

/** Whether a call that failed so has certainly changed nothing. */
export function hadNoEffect(error: unknown): boolean {
  if (error instanceof WebAPIPlatformError) return !HALF_DONE.test(error.data.error);
  if (error instanceof WebAPIRequestError) return NEVER_CONNECTED.test(String((error.original as ErrnoException).code));
  return error instanceof WebAPIRateLimitedError;
}

export function slackFailure(error: unknown, token = "a token"): BrigadeError {
  if (error instanceof BrigadeError) return error;
  const cause = error instanceof WebAPIPlatformError ? error.data.error : reasonOf(error ?? "no connection");
  const said = quoted(cause.slice(0, 300));
  const again = "then run: brigade gateway add slack";
  if (BAD_TOKEN.test(cause))
    return new BrigadeError("unauthenticated", `Slack refused ${token}: ${said}.`, `Get new tokens, ${again}`);
  if (NOT_PERMITTED.test(cause))
    return new BrigadeError("config", `Slack finds ${token} not enough: ${said}.`, `Use the manifest, ${again}`);
  if (NOWHERE.test(cause))
    return new BrigadeError("not_found", `Slack cannot reach them: ${said}.`, "Check the member id.");
  if (REFUSED.test(cause))
    return new BrigadeError("invalid_input", `Slack refused the message: ${said}.`, "Reach them another way.");
  return new BrigadeError("unavailable", `Slack failed: ${said}.`, "Check the network.");
}
