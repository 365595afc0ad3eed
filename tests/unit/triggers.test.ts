import fc from "fast-check";
import { expect, test } from "vitest";
import {
  applyValue,
  initialState,
  lacksNumber,
  parseCondition,
} from "../../extension/background/features/triggers/conditions";
import { parseNumber } from "../../extension/background/features/triggers/numbers";
import { matchesPattern } from "../../extension/background/features/triggers/pattern";

const SEEDED = { seed: 6, numRuns: 500 };

test.each([
  ["$1,299.00", 1299],
  ["($45.10)", -45.1],
  ["(3 left)", 3],
  ["−$5", -5],
  ["SKU-12", 12],
  ["Price - 5", 5],
  ["Rs. 12,34,567", 1234567],
  [".5%", 0.5],
  ["1,5", undefined],
  ["sold out", undefined],
])("%s is %s", (text, number) => expect(parseNumber(text)).toBe(number));

test("a number is read back as its locale writes it", () => {
  const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE", "ar-EG");
  fc.assert(
    fc.property(fc.integer(), locales, (cents, locale) => {
      expect(parseNumber((cents / 100).toLocaleString(locale), { locale })).toBe(cents / 100);
    }),
    SEEDED,
  );
});

test.each([
  [{ kind: "changed" }, ["a", " a ", "b", "b", "c"], ["b", "c"]],
  [
    { kind: "Threshold", operator: ">", target: "10", hysteresis: 2 },
    ["1", "11", "9", "12", "n/a", "13", "8", "14"],
    ["11", "14"],
  ],
  [{ kind: "delta_percent", percent: 10 }, ["1.00", "1.09", "1.10", "1.2", "1", "0.9"], ["1.10", "0.9"]],
  [{ kind: "equals", value: "5", tolerance: 0.1 }, ["1", "$5.10", "5.2", "5"], ["$5.10", "5"]],
  [{ kind: "equals", value: "Done" }, ["done", "Done"], ["Done"]],
  [{ kind: "contains", value: "stock" }, ["none", "In Stock", "stock"], ["In Stock"]],
  [
    {
      combinator: "and",
      conditions: [
        { kind: "regex", pattern: "^a" },
        { kind: "contains", value: "z" },
      ],
    },
    ["a", "z", "az"],
    ["az"],
  ],
  [
    {
      combinator: "OR",
      conditions: [
        { kind: "threshold", operator: "<", target: 1 },
        { kind: "contains", value: "free" },
      ],
    },
    ["2", "?", "free"],
    ["free"],
  ],
])("%j fires on its edges", (typed, values, expected) => {
  let state = initialState(values[0]);
  const fired = values.filter((value) => {
    const next = applyValue(parseCondition(typed), state, value);
    state = next.state;
    return next.fires;
  });
  expect(fired).toEqual(expected);
});

test.each([
  undefined,
  "{",
  { kind: "threshold" },
  ...["(", "(a)\\1", "a(?=b)", "(?<=a)b", "(?i:a)", "(a{999}){999}", "(abcde){999}", "a{4001}"].map(
    (pattern) => ({ kind: "regex", pattern }),
  ),
])("%j is refused", (typed) => expect(() => parseCondition(typed)).toThrow(/condition|pattern/));

const STRUCTURE = "a b . [ab] [^a] \\d \\b ^ $ ( (?: ) ) | * + ? *? {2} {1,2} {2,} (a|b) (a*)";
/** JavaScript reads these otherwise than RE2 does. */
const DIALECT = String.raw`. \s \S [\s] [^\S] [^] [] [\b] \B \u0041 \x41 \cj \0 \A \z \p{L} \u{2} [[:alpha:]] [\d-z] (?<$é>A) \é / 😀 [😀] \ud83d { } {,2} {02} + ^ $`;

test.each([
  ["structure", STRUCTURE, [..."ab1 "]],
  ["characters", DIALECT, [..."Azué1-/]{ \u00a0\v\r\n\u2028\b\0😀😁\uffff", "p{L}"]],
])(
  "patterns match as JavaScript's own do: %s",
  (_, syntax, units) => {
    const pieces = fc.constantFrom(...syntax.split(" "));
    const texts = fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
    const isValid = (pattern) => {
      try {
        return !!new RegExp(pattern);
      } catch {
        return false;
      }
    };
    const patterns = fc
      .array(pieces, { maxLength: syntax === DIALECT ? 3 : 7 })
      .map((all) => all.join(""))
      .filter(isValid);
    fc.assert(
      fc.property(patterns, texts, (pattern, text) => {
        expect(matchesPattern(pattern, text)).toBe(new RegExp(pattern).test(text));
      }),
      { ...SEEDED, numRuns: 3000 },
    );
  },
  30_000,
);

test.each([
  ["\\d\\s€", "12\u00a0€"],
  ["^(?<price>\\u0041{2})$", "AA"],
  ["^a.{0,900}b$", `a${"-".repeat(900)}b`],
  ["^\\ud83d\\ude00$", "😀"],
])("%s matches", (pattern, text) => expect(matchesPattern(pattern, text)).toBe(true));

test.each([
  ["^a{1500}$", [1500], [1499, 1501]],
  ["^a{1200,}?$", [1200, 3000], [1199]],
  ["^(a{40}){30,31}$", [1200, 1240], [1160, 1220, 1280]],
])("%s, whose counts are too high for RE2, matches by length", (pattern, matching, others) => {
  const lengths = [...matching, ...others].filter((length) => matchesPattern(pattern, "a".repeat(length)));
  expect(lengths).toEqual(matching);
});

test.each(["(a+)+$", "(a|a)*$", "a*a*a*a*a*a*b"])("%s does not hang", (pattern) =>
  expect(matchesPattern(`^${pattern}`, `${"a".repeat(9000)}!`)).toBe(false),
);

test("only a numeric condition lacks a number, also as part of a compound one", () => {
  const below = { kind: "threshold", operator: "<", target: 5 };
  const lacks = (condition: object, text: string) => lacksNumber(parseCondition(condition), text);
  expect(lacks(below, "Sold out")).toBe(true);
  expect(lacks(below, "$7")).toBe(false);
  expect(lacks({ ...below, locale: "de-DE" }, "1,5")).toBe(false);
  expect(lacks({ kind: "equals", value: "Sold out" }, "In stock")).toBe(false);
  expect(lacks({ combinator: "OR", conditions: [{ kind: "changed" }, below] }, "Sold out")).toBe(true);
});
