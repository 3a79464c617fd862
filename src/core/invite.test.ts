import { expect, test } from "bun:test";
import fc from "fast-check";
import { BrigadeError } from "./errors.ts";
import { formatInvite, parseInvite } from "./invite.ts";

const invitation = fc.record({
  url: fc.webUrl(),
  team: fc.stringMatching(/^t_[0-9a-f]{40}$/),
  handle: fc.stringMatching(/^x[a-z0-9-]{0,20}$/),
  secret: fc.string({ maxLength: 60 }),
});

test("an invite is found among other words, however a mail program wrapped and quoted it", () => {
  const border = fc.constantFrom("\n", "\r\n", "\r\n> ", " ", "\u200b", "\u00ad\n");
  fc.assert(
    fc.property(invitation, fc.integer({ min: 1, max: 90 }), border, fc.string(), (fields, width, border, words) => {
      const wrapped = formatInvite(fields).replace(new RegExp(`.{${width}}`, "g"), `$&${border}`);
      expect(parseInvite(`${words}\n${wrapped}\n${words}`)).toEqual(fields);
    }),
    { seed: 1 },
  );
});

test("an invite with a character changed, or cut short, is refused and never misread", () => {
  fc.assert(
    fc.property(invitation, fc.nat(), (fields, place) => {
      const text = formatInvite(fields);
      const at = place % text.length;
      const changed = text.slice(0, at) + (text[at] === "a" ? "b" : "a") + text.slice(at + 1);
      for (const bad of [changed, text.slice(0, at)]) expect(() => parseInvite(bad)).toThrow(BrigadeError);
    }),
    { seed: 1 },
  );
});

test.each(["http://[", "https://relay.test:99999", "https://relay.test/#crew"])("an invite to %s is refused", (url) => {
  const text = formatInvite({ url, team: `t_${"0".repeat(40)}`, handle: "bob", secret: "" });
  expect(() => parseInvite(text)).toThrow("was altered");
});
