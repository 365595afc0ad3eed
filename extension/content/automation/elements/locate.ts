// Finds an element for the service worker, and lists the others that the selector may have meant.
import { localName } from "../../../../web/mirror/dom";
import { isVisible, labelOf, roleOf, safeLineOf } from "./describe-element";
import { findMatches } from "./find";
import { fingerprintOf } from "./fingerprint";
import { controlOf } from "./match-ranking";
import { Popup, popupOf } from "./popups";
import { safeTruncate } from "./privacy";
import { assignRefs, handleOf, refOf } from "./refs";
import { toggleFor } from "./stand-ins";

const MAX_LISTED_MATCHES = 5;
/** A search stops somewhere past this many matches, so a higher count would not be exact. */
const MAX_COUNTED_MATCHES = 100;
const MAX_LABEL_CHARS = 60;

/** Describes a match by its ref, role and name, and by the row or pop-up that tells it from the others. */
function describeMatch(element: Element): string {
  const quote = (text: string) => JSON.stringify(safeTruncate(text, MAX_LABEL_CHARS));
  const [label, row] = [labelOf(element), element.closest("tr,li,[role=row]")];
  const rowText = row ? safeLineOf(row) : label;
  const popup = popupOf(element);
  const inPopup = popup === Popup.None ? "" : ` in a ${popup === Popup.Dialog ? "dialog" : "menu"}`;
  const place = rowText === label ? inPopup : ` in ${quote(rowText)}`;
  return `${refOf(element)}: ${roleOf(element) || localName(element)} ${quote(label)}${place}`;
}

/**
 * Finds an element, and returns a handle for later calls with its fingerprint and box. If `preferVisible` chose
 * among several, `ambiguity` lists them, the chosen one first.
 */
export async function locate(selector: string, preferVisible = false) {
  const found = findMatches(selector, preferVisible);
  const [{ element, rank }] = found;
  const plausible = preferVisible ? found.filter(({ isPlausible }) => isPlausible) : [];
  const listed = plausible
    .slice(0, plausible.length > 1 ? MAX_LISTED_MATCHES : 0)
    .map((match) => (/^\s*text ?=/i.test(selector) ? controlOf(match.element) : match.element));
  const matchCount =
    plausible.length < MAX_COUNTED_MATCHES ? plausible.length : `${MAX_COUNTED_MATCHES} or more`;
  await assignRefs(listed);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    handle: handleOf(element),
    fingerprint: fingerprintOf(element),
    isVisible: isVisible(element),
    box: { x, y, width, height },
    rank,
    ambiguity: listed.length ? { matchCount, matches: listed.map(describeMatch) } : undefined,
  };
}

/** Returns a handle for the checkbox, switch or radio button that an element stands for, or else for itself. */
export function locateToggle(selector: string): string {
  const [{ element }] = findMatches(selector);
  return handleOf(toggleFor(element) ?? element);
}
