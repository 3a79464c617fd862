import { expect, test } from "bun:test";
import { hadNoEffect, webClient } from "./api.ts";

async function isHarmless(answer: (() => Response) | undefined) {
  await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => answer() });
  const web = webClient(server.url.href, "xoxb-1");
  if (!answer) await server.stop();
  return await web.chat.postMessage({ channel: "C1", text: "x" }).catch(hadNoEffect);
}

test.each([
  ["no connection", true, undefined],
  ["a refusal", true, () => Response.json({ ok: false, error: "invalid_auth" })],
  ["a fault of Slack's", false, () => Response.json({ ok: false, error: "internal_error" })],
  ["a proxy's 502", false, () => new Response("", { status: 502 })],
])("after %s, that a post has had no effect is certain: %p", async (_, verdict, answer) => {
  expect(await isHarmless(answer)).toBe(verdict);
});
