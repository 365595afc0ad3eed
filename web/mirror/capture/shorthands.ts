// A shorthand with var() that is followed by one of its longhands cannot be read back: the CSSOM
// prints the other longhands with no value. This restores them.

import { attempt } from "../../util/attempt";
import { declarationAt, splitRules } from "../css";
import type { Root } from "./context";

const LOST = /(?<![\w-])([a-z][a-z-]*): (?=;| !important;)/g;

export function hasLostLonghands(css: string): boolean {
  return (css.includes(": ;") || css.includes(":  !")) && css.search(LOST) >= 0;
}

/** Fills the gaps in a declaration list with what they come to on `element`. */
export function fillLostLonghands(css: string, element: Element): string {
  const style = getComputedStyle(element);
  return css.replace(LOST, (gap, property: string) => gap + style.getPropertyValue(property));
}

/** For a rule with no source text: fills each gap from the first element that its selector matches. */
export function fillFromMatches(rule: string, root: Root): string {
  return rule.replace(LOST, (gap, property: string, at: number) => {
    const element = attempt(() => root.querySelector(declarationAt(rule, at).prelude));
    return element ? gap + getComputedStyle(element).getPropertyValue(property) : gap;
  });
}

/** Maps each rule that reads back with gaps to its source text; a list, as two may read back alike. */
export function sourceRules(source: string): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const scratch = new CSSStyleSheet();
  for (const rule of splitRules(source)) {
    if (!/(var|env|attr)\(/i.test(rule) || /^@import/i.test(rule)) continue;
    scratch.replaceSync(rule);
    const printed = scratch.cssRules[0]?.cssText ?? "";
    if (hasLostLonghands(printed)) found.set(printed, [...(found.get(printed) ?? []), rule]);
  }
  return found;
}
