import fc from "fast-check";
import { expect, test } from "vitest";
import { hasState, rewriteSelectors } from "../../web/mirror/state-selectors";

const seeded = { seed: 1, numRuns: 300 };
const HOVER = hasState("hover");

test.each([
  ["a:hover{b:c}", `a${HOVER}{b:c}`],
  [":host(:hover) ::slotted(:not(:hover)){}", `:host(${HOVER}) ::slotted(:not(${HOVER})){}`],
  ["a{b:c;&:hover{d:e}}", `a{b:c;&${HOVER}{d:e}}`],
  ["@scope (:hover) to (a){:hover{}}", `@scope (${HOVER}) to (a){${HOVER}{}}`],
  ["/* a */@media (hover:hover){:hover{}}", `/* a */@media (hover:hover){${HOVER}{}}`],
  ["::part(a):hover{}", "::part(a fsb-hover):not(:active){}"],
  ['a{content:attr(target) "attr(src)"}', 'a{content:attr(data-fsb-copy-target) "attr(src)"}'],
])("%s is rewritten", (css, expected) => {
  expect(rewriteSelectors(css)).toBe(expected);
});

test.each([
  String.raw`.md\:hover,.link,#script,x|link,[a=":hover"],:lang(style),::part(link){}`,
  "::-webkit-scrollbar-thumb:hover{}",
  "a{--b:hover;--c:{link:hover};d:url(data:,<style>a{b:c})}",
  "@container style(--a:hover){}@supports selector(:hover){}",
])("%s is left alone", (css) => {
  expect(rewriteSelectors(css)).toBe(css);
});

test("a reported selector yields to the source's result", () => {
  expect(rewriteSelectors('a[b="c"],[b]{}', { reported: new Map([['[b="c"]', 7]]) })).toBe(
    'a:is([b="c"]:where(:not([data-fsb-match~="-7"])),[data-fsb-match~="+7"]),[b]{}',
  );
});

test("no string is rewritten, or hides the selector after it", () => {
  const unit = fc.constantFrom(..."a{};[]()'\"\\/* ", ":hover", "script", "attr(src)", "url(");
  const property = fc.property(fc.string({ unit }), (text) => {
    const quoted = JSON.stringify(text);
    const rules = (state) => `[a=${quoted}]${state}{b:${quoted}}c${state}{}`;
    expect(rewriteSelectors(rules(":hover"))).toBe(rules(HOVER));
  });
  fc.assert(property, seeded);
});
