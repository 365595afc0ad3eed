// The comparison of a mirror's layout with the source's.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareLayout } from "../../web/mirror/viewer/compare-layout";

const VIEWPORT: [number, number] = [1000, 800];
const STYLE = { layout: "static", font: [16, 400], color: [0, 0, 0, 255], background: [0, 0, 0, 0] };
const PARAGRAPHS = Array.from({ length: 12 }, (_, i) => ({
  id: i + 1,
  box: [20, 20 + i * 60, 400, 40],
  text: 700,
  children: [1, 1],
  isOnTop: true,
  ...STYLE,
}));

/** Compares the paragraphs with a mirror in which `change` has altered them. It returns null to drop one. */
function compare(change, { isAnimating = false } = {}) {
  const pairs = PARAGRAPHS.map((source, i) => {
    const changed = change(source, i);
    const mirror = {
      ...source,
      isCovered: false,
      canWrap: false,
      isSticky: false,
      scrolled: [0, 0],
      ...changed,
    };
    return { source, mirror: changed === null ? undefined : mirror };
  });
  return compareLayout(pairs, VIEWPORT, isAnimating);
}
const onlyThird = (change) => (source, i) => (i === 2 ? change(source) : {});
const moved = ({ box: [x, y, width, height] }, dx, dy) => ({ box: [x + dx, y + dy, width, height] });
const withOtherFonts = (change) => (source, i) => {
  const changed = change(source, i);
  return changed && { text: 800, ...changed };
};

describe.each([
  ["the same", (change) => change],
  ["other", withOtherFonts],
])("with %s fonts", (_, fonts) => {
  test("an unchanged page matches", () => {
    expect(compare(fonts(() => ({})))).toEqual({ isMatch: true, differences: [] });
  });

  test.each([
    ["a missing node", onlyThird(() => null), "node 3 is missing or hidden"],
    ["an extra child", onlyThird(() => ({ children: [2, 2] })), "node 3 shows an extra child"],
    ["a missing child", onlyThird(() => ({ children: [0, 0] })), "node 3 lacks a child"],
    ["missing text", onlyThird(() => ({ text: 0 })), "node 3 lacks its text"],
    ["other colours", () => ({ color: [200, 0, 0, 255] }), "another colour"],
    ["other backgrounds", () => ({ background: [0, 0, 90, 255] }), "another background"],
    ["another kind of layout", () => ({ layout: "static flex" }), "laid out otherwise"],
    ["a covered page", () => ({ isCovered: true }), "is covered"],
    ["a column on the other side", (one) => moved(one, 550, 0), "place"],
    [
      "the wrong part",
      (one) => ({ ...moved(one, 0, 1500), scrolled: [0, 9000] }),
      "another part of the page",
    ],
  ])("%s is a mismatch", (_, change, difference) => {
    const { isMatch, differences } = compare(fonts(change));
    expect(isMatch).toBe(false);
    expect(differences.join()).toContain(difference);
  });

  test.each([
    ["a child too small to see", onlyThird(() => ({ children: [2, 1] }))],
    ["another browser's link colour", () => ({ color: [18, 18, 40, 255] })],
    ["a scrollbar's width", (one) => moved(one, 17, 0)],
    ["a link that wraps to the next line", onlyThird((one) => ({ ...moved(one, 560, 20), canWrap: true }))],
  ])("%s is no mismatch", (_, change) => {
    expect(compare(fonts(change)).isMatch).toBe(true);
  });
});

test.each([
  ["moved", onlyThird((one) => moved(one, 0, 100))],
  ["covered", onlyThird(() => ({ isCovered: true }))],
])("one %s node is a mismatch only if neither fonts nor an animation can explain it", (_, change) => {
  expect(compare(change).isMatch).toBe(false);
  expect(compare(withOtherFonts(change)).isMatch).toBe(true);
  expect(compare(change, { isAnimating: true }).isMatch).toBe(true);
});

test("a column may drift from the one beside it, far down a page", () => {
  const drift = (one, i) => ({ ...moved(one, 0, i % 2 ? -1500 : 0), scrolled: [0, 10_000] });
  expect(compare(withOtherFonts(drift)).isMatch).toBe(true);
});

test("paragraphs that grow or shrink are never a mismatch, whether the top or the bottom stays in place", () => {
  const factors = fc.array(fc.double({ min: 0.5, max: 2, noNaN: true }), { minLength: 12, maxLength: 12 });
  const property = fc.property(factors, fc.boolean(), fc.nat(5000), (growth, isAtEnd, scrolled) => {
    const heightOf = (some: number[]) => some.reduce((sum, factor) => sum + 20 + 40 * factor, 0);
    const start = isAtEnd ? 740 - heightOf(growth) : 20;
    const reflow = (_, i) => ({
      box: [20, start + heightOf(growth.slice(0, i)), 400, 40 * growth[i]],
      scrolled: [0, scrolled],
    });
    expect(compare(withOtherFonts(reflow)).isMatch).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
