import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { backendUrl } from "../core/event.ts";
import type { Call } from "./call.ts";

const BAD_URL = "A relay's address is a URL such as https://relay.example.com, with no password or query in it.";

export const relayUrl = z
  .string()
  .trim()
  .transform((text) => URL.parse(text.replace(/^ws/i, "http")))
  .refine(
    (url) => !!url && !url.username && !url.password && !url.search && backendUrl.safeParse(url.href).success,
    BAD_URL,
  )
  .transform((url) => `${url?.origin}${url?.pathname}`.replace(/\/+$/, ""));

export async function relayToken({ request, client }: Call): Promise<string> {
  if (request.env.BRIGADE_RELAY_TOKEN) return request.env.BRIGADE_RELAY_TOKEN.trim();
  if ((await client.ask("terminal", {})).interactive)
    return (await client.ask("secret", { prompt: "The relay's token" })).trim();
  const hint =
    "Set BRIGADE_RELAY_TOKEN to it, or run this in a terminal. `brigade relay` says where it is when it starts.";
  throw new BrigadeError("unauthenticated", "Putting a team on a relay takes that relay's token.", hint);
}
