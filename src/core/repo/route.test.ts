import { expect, test } from "bun:test";
import fc from "fast-check";
import { headAfterHash, LOG_START } from "../event.ts";
import { routeBetween } from "./route.ts";

const known = ["w", "x", "y", "z"];
const lost = ["a", "b", "c"];
const endOf = (route: string[]) => route.reduce(headAfterHash, LOG_START);

test("finds the events that a teammate had read, and none if one of them is not to be had", () => {
  const property = fc.property(fc.subarray(known), fc.shuffledSubarray(lost), fc.nat(4), (kept, deleted, place) => {
    const route = kept.toSpliced(place, 0, ...deleted);
    expect(routeBetween(LOG_START, endOf(route), known, lost)).toEqual(route);
    expect(routeBetween(LOG_START, endOf([...route, "gone"]), known, lost)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("gives up where there are too many ways to try", () => {
  const many = Array.from({ length: 60 }, (_, index) => String(index));
  expect(routeBetween(LOG_START, { position: 30, hash: "none" }, many, many)).toBeUndefined();
});
