// Two edits of one value: how they merge, and how what does not merge is shown.
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeMaps } from "../../extension/background/features/site-maps/merge-maps";
import { differences } from "../../extension/background/features/sync/differences";
import { mergeMemories } from "../../extension/background/features/sync/merge-memories";
import { mergeValues } from "../../extension/shared/merge-values";
import { defaultSettings, MAX_LIST_LINES, withEdits } from "../../extension/shared/settings";

const SEEDED = { seed: 1, numRuns: 300 };
const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));
const bothWays = (base, mine, theirs) =>
  (["mine", "theirs"] as const).map((winner) => mergeValues(base, mine, theirs, winner));

test("edits to different fields merge, and so does one edit made on both sides", () => {
  const property = fc.property(json, json, json, json, (a, b, mine, theirs) => {
    const merged = { a: mine, b: theirs };
    expect(bothWays({ a, b }, { a: mine, b }, { a, b: theirs })).toEqual([merged, merged]);
    expect(bothWays(a, mine, mine)).toEqual([mine, mine]);
  });
  fc.assert(property, SEEDED);
});

test("a list gets each side's additions and removals", () => {
  const list = fc.uniqueArray(fc.nat(9));
  const property = fc.property(list, list, list, (base, mine, theirs) => {
    const stays = (entry) => !base.includes(entry) || (mine.includes(entry) && theirs.includes(entry));
    const [merged, other] = bothWays(base, mine, theirs);
    expect(merged.toSorted()).toEqual([...new Set([...mine, ...theirs])].filter(stays).sort());
    expect(other).toEqual(merged);
  });
  fc.assert(property, SEEDED);
});

test("only a field that both changed depends on the winner, whatever its name", () => {
  const side = (text) => JSON.parse(text);
  expect(
    bothWays(
      side('{"constructor": 0, "gone": {"a": 0}, "same": 0}'),
      side('{"constructor": 1, "same": 1, "__proto__": 1}'),
      side('{"constructor": 2, "gone": {"a": 2}, "same": 0}'),
    ).map((merged) => JSON.stringify(merged)),
  ).toEqual([
    '{"constructor":1,"same":1,"__proto__":1}',
    '{"constructor":2,"gone":{"a":2},"same":1,"__proto__":1}',
  ]);
});

test("a map keeps the later check, unless that tested other selectors", () => {
  const side = (selector, at) => ({
    map: { keySelectors: { "/": [{ selector }] } },
    check: { at, total: at },
  });
  for (const winner of ["mine", "theirs"] as const) {
    expect(mergeMaps(side("#a", 1), side("#a", 3), side("#a", 2), winner)).toEqual(side("#a", 3));
    expect(mergeMaps(side("#a", 1), side("#a", 3), side("#b", 2), winner)).toEqual(side("#b", 2));
  }
});

test("a memory conflicts only in a field that a user edited on one side and that changed on both", () => {
  const base = { type: "semantic", text: "Pears", domain: "", isOwn: false, runs: 1, updatedAt: 1 };
  const merge = (mine, theirs) =>
    (["mine", "theirs"] as const).map((winner) =>
      mergeMemories(base, { ...base, ...mine, updatedAt: 3 }, { ...base, ...theirs, updatedAt: 2 }, winner),
    );
  const memory = (change) => ({ ...base, ...change, updatedAt: 3 });
  const edit = { text: "Ripe pears", isOwn: true };
  const both = memory({ ...edit, domain: "shop.test" });
  expect(merge(edit, { domain: "shop.test", isOwn: true })).toEqual([both, both]);
  const run = { text: "Green pears", runs: 2 };
  expect(merge(run, { text: "Red pears", runs: 3 })).toEqual([memory(run), memory(run)]);
  expect(merge(run, edit)).toEqual([memory({ ...edit, ...run }), memory({ ...run, ...edit })]);
});

test("saving a form keeps what changed elsewhere while it was open", () => {
  const base = { neverShare: ["old.example", "gone.example"], recordingDays: 30 };
  const current = {
    ...defaultSettings("http://fsb.test"),
    neverShare: ["old.example", "theirs.example"],
    recordingDays: 7,
    maxAgents: 3,
  };
  const edited = { neverShare: ["GONE.example", "", "https://Mine.example/"], recordingDays: " 30" };
  expect(withEdits(current, edited, base)).toEqual({
    ...current,
    neverShare: ["theirs.example", "mine.example"],
  });
  expect(withEdits(current, { recordingDays: "9" }, base).recordingDays).toBe(9);
  const full = { ...current, maskSelectors: Array.from({ length: MAX_LIST_LINES }, (_, n) => `#a${n}`) };
  expect(() => withEdits(full, { maskSelectors: ["p"] }, { maskSelectors: [] })).toThrow(/longer than/);
});

test("differences name the field, and give only the text that differs", () => {
  const long = "word ".repeat(500);
  const mine = { same: 1, tips: ["a", "b"], pages: { "/": { title: "Mine" } }, text: `${long}yes` };
  const current = {
    same: 1,
    tips: ["a"],
    pages: { "/": { title: "" }, "/new": { title: "New" } },
    text: `${long}no`,
  };
  expect(differences(mine, current)).toEqual([
    { path: ["tips"], mine: ["b"], current: [] },
    { path: ["pages", "/", "title"], mine: ["Mine"], current: [] },
    { path: ["pages", "/new"], mine: [], current: ["New"] },
    { path: ["text"], mine: [`…${"word ".repeat(8)}yes`], current: [`…${"word ".repeat(8)}no`] },
  ]);
});
