// Restores longhands that the CSSOM loses. When a shorthand with var() is followed by one of its longhands,
// the CSSOM prints the other longhands with no value.

import { attempt } from "../../util/attempt";
import { declarationAt, splitRules } from "../css";
import type { Root } from "./context";

const EMPTY_LONGHAND = /(?<![\w-])([a-z][a-z-]*): (?=;| !important;)/g;

export function hasLostLonghands(css: string): boolean {
  return (css.includes(": ;") || css.includes(":  !")) && css.search(EMPTY_LONGHAND) >= 0;
}

/** Fills the empty values in a declaration list with the computed values of `element`. */
export function fillLostLonghands(css: string, element: Element): string {
  const style = getComputedStyle(element);
  return css.replace(EMPTY_LONGHAND, (gap, property: string) => gap + style.getPropertyValue(property));
}

/** Fills the empty values in a rule from the first element that it matches. For rules with no source text. */
export function fillFromMatches(rule: string, root: Root): string {
  return rule.replace(EMPTY_LONGHAND, (gap, property: string, at: number) => {
    const element = attempt(() => root.querySelector(declarationAt(rule, at).prelude));
    return element ? gap + getComputedStyle(element).getPropertyValue(property) : gap;
  });
}

/** Maps the CSSOM's text of each rule with empty values to its source texts. Two rules may print alike. */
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
