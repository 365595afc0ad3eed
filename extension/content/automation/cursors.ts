// Reads from the style sheets which elements ask for a cursor of their own. The computed style cannot tell
// that of an icon inside a clickable row, which inherits the same, nor one that shows only on hover.
import { attempt } from "../../../web/util/attempt";

export const ACTIVE_CURSOR = /^(pointer|move|grab|.*-resize)$/;

const known = new WeakMap<CSSStyleSheet, { length: number; selectors: string[] }>();

function selectorsIn(rules: CSSRuleList, found: string[] = []): string[] {
  for (let index = 0, count = rules.length; index < count; index++) {
    const rule = rules[index];
    if (rule instanceof CSSStyleRule) {
      // A selector for everything in a box singles nothing out.
      if (ACTIVE_CURSOR.test(rule.style.getPropertyValue("cursor")))
        found.push(rule.selectorText.replace(/\*(:hover)?(?=,|$)/g, ":not(*)"));
    } else if (
      rule instanceof CSSMediaRule ? matchMedia(rule.conditionText).matches : rule instanceof CSSGroupingRule
    )
      selectorsIn((rule as CSSGroupingRule).cssRules, found);
  }
  return found;
}

/** Nothing for a sheet of another origin, which cannot be read. */
function selectorsOf(sheet: CSSStyleSheet): string[] {
  const rules = attempt(() => sheet.cssRules);
  if (!rules || sheet.disabled) return [];
  if (known.get(sheet)?.length !== rules.length)
    known.set(sheet, { length: rules.length, selectors: selectorsIn(rules) });
  return known.get(sheet)?.selectors ?? [];
}

/** Gives a test of whether an element has an active cursor by a rule of its own, now or once hovered. */
export function ownCursors(): (element: Element) => boolean {
  const selectors = [...document.styleSheets].flatMap(selectorsOf);
  // `:is` skips what it cannot match, such as a pseudo-element.
  const matching = (some: string[]) =>
    new Set(some.length ? attempt(() => document.querySelectorAll(`:is(${some})`)) : []);
  const always = matching(selectors);
  const hovered = matching(
    selectors.filter((one) => one.includes(":hover")).map((one) => one.replaceAll(":hover", ":is(*)")),
  );
  return (element) =>
    hovered.has(element) || (always.has(element) && ACTIVE_CURSOR.test(getComputedStyle(element).cursor));
}
