import { expect } from "bun:test";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { goTo, press } from "../../kit/browser.ts";
import { eventually } from "../../kit/eventually.ts";
import type { Actor, Machine } from "../../kit/machine.ts";

export const sees = (page: Page, text: string) => page.getByText(text).first().waitFor();
export const settingsOf = async ({ owner }: Machine) => (await owner.ok(["config", "list"])).settings;
export const cardFor = async (agent: Actor, args: string[]) => (await agent.fails(args)).card_id;
export const answer = (page: Page, card: string, name: string) =>
  page.getByRole("article").filter({ hasText: card }).getByRole("button", { name }).click();

export async function fill(page: Page, fields: Record<string, string>) {
  for (const [name, value] of Object.entries(fields)) await page.getByRole("textbox", { name }).fill(value);
}

export async function closeDialog(page: Page) {
  await press(page, "Close");
  await page.locator("dialog").waitFor({ state: "detached" });
}

/** A request as the page would make it, with its login. */
export function post(page: Page, path: string, body = {}) {
  return page.evaluate(
    async ([path, body]) => {
      const headers = { authorization: `Bearer ${sessionStorage.token}` };
      return (await fetch(path, { method: "POST", headers, body })).json();
    },
    [path, JSON.stringify(body)],
  );
}

export function assertionFor(page: Page, options: object) {
  return page.evaluate(async (options) => {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options);
    return (await navigator.credentials.get({ publicKey })).toJSON();
  }, options);
}

export async function untilWaiting(page: Page, count: number) {
  return eventually(async () => {
    const { result } = await post(page, "/passkey/waiting");
    return result.length === count && result;
  }, `${count} actions to wait for the passkey`);
}

export async function enrol(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  await goTo(page, "Health");
  await press(page, "Enrol a passkey");
  const code = await page.locator(".secret").innerText();
  await closeDialog(page);
  await goTo(page, "Needs you");
  const skipVerification = (isBadUV: boolean) =>
    devtools.send("WebAuthn.setResponseOverrideBits", { authenticatorId, isBadUV });
  return { code, skipVerification };
}

export async function violations(page: Page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate("axe.run()");
  expect(passes.length).toBeGreaterThan(5);
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
