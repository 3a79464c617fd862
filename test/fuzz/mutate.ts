/** Turns valid samples into input that is nearly valid, and so gets past a parser's first check. */
import fc from "fast-check";

/** `npm run fuzz` sets both. Without them every run tries the same input. */
const seed = Number(process.env.FUZZ_SEED ?? 1);
const factor = Number(process.env.FUZZ_FACTOR ?? 1);

export function runs(count: number) {
  return { seed, numRuns: Math.ceil(count * factor) };
}

/** Names that every object has, and characters that end, hide or reorder text. */
const ODD_WORDS = ["__proto__", "constructor", "toString", "all", "", "-1", "1e999", "99999999999999999999", "../.."];
const ODD_MARKS = [
  ..." \t\n\r\0\x1B\x85\xA0\u2028\u202E\uFEFF\u0301\uFDFA🙂\\\"'`|*#:=<>@.+-_/%0aA[(",
  "\uD800",
  "\r\n",
];
export const ODD_TEXTS = [...ODD_WORDS, ...ODD_MARKS];

/** As JSON text, since no value would be written so. */
const ODD_JSON = [
  ...["null", "true", "false", "[]", "{}", "[null]", '{"__proto__":{"polluted":true}}', '{"toString":null}'],
  ...["0", "-0", "1", "-1", "0.5", "1e999", "2147483648", "253402300799000", "9007199254740991", "9007199254740993"],
  `${"[".repeat(5000)}${"]".repeat(5000)}`,
  JSON.stringify("x".repeat(70_000)),
  ...ODD_TEXTS.map((text) => JSON.stringify(text)),
];

/** Plain numbers, so that one edit fits any sample and shrinks well. */
export const roll = fc.noBias(fc.nat());
export const edit = fc.record({ kind: roll, place: roll, choice: roll });
export type Edit = { kind: number; place: number; choice: number };
export const edits = fc.array(edit, { minLength: 1, maxLength: 3 });

export function pick<Item>(items: readonly Item[], roll: number) {
  return items[roll % items.length];
}

export function editText(text: string, { kind, place, choice }: Edit) {
  const at = place % (text.length + 1);
  const [before, after] = [text.slice(0, at), text.slice(at)];
  const [odd, length] = [pick(ODD_TEXTS, choice), 1 + (choice % 24)];
  return pick(
    [
      () => before + odd + after,
      () => before + odd + after.slice(odd.length),
      () => before.replace(/\w{0,40}$/, () => odd) + after.replace(/^\w+/, ""),
      () => before + after.slice(length),
      () => before + after.slice(0, length) + after,
      () => before + after.slice(0, length).toUpperCase() + after.slice(length),
      () => before + after.replace(/\d/, String(choice % 10)),
      () => before,
    ],
    kind,
  )();
}

export function mutatedText(samples: string[]) {
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, list]) => list.reduce(editText, sample));
}

class Raw {
  constructor(readonly json: string) {}
}

type Slot = { holder: object; key: string };

function slotsIn(holder: unknown): Slot[] {
  if (typeof holder !== "object" || holder === null || holder instanceof Raw) return [];
  return Object.entries(holder).flatMap(([key, value]) => [{ holder, key }, ...slotsIn(value)]);
}

function jsonOf(value: unknown): string {
  if (value instanceof Raw) return value.json;
  if (Array.isArray(value)) return `[${value.map(jsonOf).filter(Boolean)}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  return `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}:${jsonOf(each)}`)}}`;
}

/** The JSON of `sample`, edited. Values are also borrowed from `others`, where they are valid in another place. */
export function editJson(sample: unknown, list: Edit[], others: unknown = sample) {
  const root = JSON.parse(JSON.stringify({ sample }));
  const donors = slotsIn(others).map(({ holder, key }) => ({ key, value: holder[key] }));
  for (const { kind, place, choice } of list) {
    const { holder, key } = pick(slotsIn(root), place) ?? { holder: root, key: "sample" };
    const value = holder[key];
    const put = (next: unknown, name = key) =>
      Object.defineProperty(holder, name, { value: next, enumerable: true, configurable: true });
    const borrow = (from: typeof donors) => put(new Raw(jsonOf(pick(from, choice)?.value)));
    const alike = ODD_JSON.filter((json) => json.startsWith('"') === (typeof value === "string"));
    pick(
      [
        () => put(new Raw(pick(ODD_JSON, choice))),
        () => put(new Raw(pick(alike, choice))),
        () => put(typeof value === "string" ? editText(value, { kind: choice, place: choice >> 3, choice }) : null),
        () =>
          put(
            typeof value === "string"
              ? value + pick(ODD_MARKS, choice)
              : (Number.isFinite(value) ? value : 0) + (choice % 5) - 2,
          ),
        () => borrow(donors),
        () => borrow(donors.filter((donor) => donor.key === key)),
        () => (Array.isArray(holder) ? holder.push(value) : put(value, pick(ODD_WORDS, choice))),
        () => delete holder[key],
      ],
      kind,
    )();
  }
  return jsonOf(root.sample);
}

export function mutatedJson(samples: unknown[]) {
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, list]) => editJson(sample, list, samples));
}
