import { expect, test } from "bun:test";
import { dialServer } from "./dial.ts";
import { Wire } from "./wire.ts";

test.each(["http://[", "http://127.0.0.1/#part"])(
  "%s is a relay that cannot be reached, not a fault of ours",
  (url) => {
    expect(() => new Wire(dialServer(url))).toThrow("its address is not valid");
  },
);
