import { expect, test } from "bun:test";
import { readForm } from "./gateway.ts";

test.each([
  "to: a@b.test\nsubject: Hi\n\n  Text",
  "\uFEFFTo:a@b.test\r\nSUBJECT : Hi \r\n\r\n  Text",
  "\n\nsubject: Hi\nto: a@b.test\n  Text",
])("the form reads the same however it is saved: %j", (body) => {
  expect(readForm(body)).toEqual({ to: "a@b.test", subject: "Hi", text: "  Text" });
});

test("a `to:` line further down is text", () => {
  expect(readForm("to: a@b.test\n\nto: c@d.test")).toEqual({ to: "a@b.test", text: "to: c@d.test" });
  expect(readForm("Hello\nto: c@d.test").to).toBeUndefined();
});

test.each([
  "subject: Hi\n  to: a@b.test\n\nText",
  "to\u00A0: a@b.test\n\nText",
  "to: a@b.test\u2028subject: Hi\n\nText",
  "to: a@b.test\nto: c@d.test\n\nText",
])("a line of the form that cannot be used is a fault, and never passes for text: %j", (body) => {
  expect(readForm(body).fault).toContain("`to:`");
});
