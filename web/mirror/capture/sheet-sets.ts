// Decides whether a sheet with a title, or an alternate one, is in use. No property says so.
import { attempt } from "../../util/attempt";

const PROBE_PROPERTY = "--fsb-probe";

const isAlternate = ({ ownerNode }: StyleSheet): boolean =>
  (ownerNode as HTMLLinkElement | null)?.relList?.contains("alternate") === true;

export function isSheetInUse(sheet: CSSStyleSheet): boolean {
  if (sheet.disabled) return false;
  const document = sheet.ownerNode?.ownerDocument;
  if (!document || (!sheet.title && !isAlternate(sheet))) return true;
  const appliesHere = document.defaultView?.matchMedia(sheet.media.mediaText).matches;
  return (appliesHere ? attempt(() => probe(sheet, document)) : undefined) ?? isPreferred(sheet, document);
}

/** Adds a rule for a moment, and sees whether it applies. Throws for a cross-origin sheet. */
function probe(sheet: CSSStyleSheet, { head }: Document): boolean {
  const index = sheet.insertRule(`head{${PROBE_PROPERTY}:1}`, sheet.cssRules.length);
  try {
    return getComputedStyle(head).getPropertyValue(PROBE_PROPERTY) !== "";
  } finally {
    sheet.deleteRule(index);
  }
}

/** Whether the sheet has the default title. A theme switcher disables that set to turn on an alternate one. */
function isPreferred(sheet: CSSStyleSheet, document: Document): boolean {
  const chosen = document.querySelector("meta[http-equiv=default-style i]")?.getAttribute("content");
  const first = [...document.styleSheets].find((one) => one.title && !one.disabled && !isAlternate(one));
  const title = chosen ?? first?.title;
  return !!sheet.title && (!title || sheet.title === title);
}
