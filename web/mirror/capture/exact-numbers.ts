// Restores numbers that the CSSOM rounds. It prints six digits, so a row that a script placed 2,265,658px down
// a virtual list reads as 2.26566e+06px. The typed object model still holds the exact values.
import { declarationAt } from "../css";

/** A number that may have been rounded by half a pixel or more. */
const ROUNDED_NUMBER = /(?<![\w.#-])-?(?:\d(?:\.\d+)?e\+\d+|\d{6}(?=px))/g;

export const hasRoundedNumbers = (css: string): boolean => /\de\+\d|\d{6}px/.test(css);

/** Returns the numbers in a typed value, such as a length, a `calc()` or a list of transforms. */
function numbersIn(value: unknown): number[] {
  if (typeof value === "number") return [value];
  if (typeof value !== "object" || value === null) return [];
  if ("toFloat64Array" in value) return [...(value as DOMMatrix).toFloat64Array()];
  if (Symbol.iterator in value) return [...(value as Iterable<unknown>)].flatMap(numbersIn);
  return ["value", "values", "x", "y", "z", "matrix"].flatMap((part) => numbersIn(Reflect.get(value, part)));
}

function styleMapsOf(rule: CSSRule): StylePropertyMapReadOnly[] {
  const { styleMap, cssRules = [] } = rule as CSSStyleRule;
  return [...(styleMap ? [styleMap] : []), ...[...cssRules].flatMap(styleMapsOf)];
}

/** Puts the exact numbers back in the text of a rule, or of an element's `style` attribute. */
export function restoreNumbers(css: string, owner: CSSRule | Element): string {
  const maps = "nodeType" in owner ? [(owner as HTMLElement).attributeStyleMap ?? []] : styleMapsOf(owner);
  const unused = maps.flatMap((map) =>
    [...map].flatMap(([property, values]) => numbersIn(values).map((exact) => ({ property, exact }))),
  );
  return css.replace(ROUNDED_NUMBER, (printed, at: number) => {
    const lastDigit = 10 ** (Math.floor(Math.log10(Math.abs(Number(printed)))) - 5);
    const alike = unused.filter(({ exact }) => Math.abs(exact - Number(printed)) <= lastDigit / 2);
    const { property } = declarationAt(css, at);
    // A shorthand's numbers are listed under its longhands.
    const found = alike.find((one) => one.property === property) ?? alike[0];
    if (!found) return printed;
    if (alike.length > 1) unused.splice(unused.indexOf(found), 1);
    return String(found.exact);
  });
}
