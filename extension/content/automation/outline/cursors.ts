// Finds the elements that a style rule gives an interactive cursor. The computed style cannot tell that for
// an icon inside a clickable row, which inherits the same cursor, nor for one that shows only on hover.
import { attempt } from "../../../../web/util/attempt";

export const INTERACTIVE_CURSOR = /^(pointer|move|grab|crosshair|.*-resize)$/;

const cache = new WeakMap<CSSStyleSheet, { length: number; selectors: string[] }>();

function selectorsIn(rules: CSSRuleList, found: string[] = []): string[] {
  for (let index = 0, count = rules.length; index < count; index++) {
    const rule = rules[index];
    if (rule instanceof CSSStyleRule) {
      // A selector that ends in `*` matches everything in a box, so it singles nothing out.
      if (INTERACTIVE_CURSOR.test(rule.style.getPropertyValue("cursor")))
        found.push(rule.selectorText.replace(/\*(:hover)?(?=,|$)/g, ":not(*)"));
    } else if (
      rule instanceof CSSMediaRule ? matchMedia(rule.conditionText).matches : rule instanceof CSSGroupingRule
    )
      selectorsIn((rule as CSSGroupingRule).cssRules, found);
  }
  return found;
}

/** Returns the selectors of a sheet's cursor rules. A cross-origin sheet is unreadable and has none. */
function selectorsOf(sheet: CSSStyleSheet): string[] {
  const rules = attempt(() => sheet.cssRules);
  if (!rules || sheet.disabled) return [];
  if (cache.get(sheet)?.length !== rules.length)
    cache.set(sheet, { length: rules.length, selectors: selectorsIn(rules) });
  return cache.get(sheet)?.selectors ?? [];
}

/** Returns a test of whether a rule gives an element itself an interactive cursor, now or on hover. */
export function createCursorTest(): (element: Element) => boolean {
  const selectors = [...document.styleSheets].flatMap(selectorsOf);
  // `:is` skips what it cannot match, such as a pseudo-element.
  const matching = (some: string[]) =>
    new Set(some.length ? attempt(() => document.querySelectorAll(`:is(${some})`)) : []);
  const always = matching(selectors);
  const hovered = matching(
    selectors.filter((one) => one.includes(":hover")).map((one) => one.replaceAll(":hover", ":is(*)")),
  );
  return (element) =>
    hovered.has(element) ||
    (always.has(element) && INTERACTIVE_CURSOR.test(getComputedStyle(element).cursor));
}
