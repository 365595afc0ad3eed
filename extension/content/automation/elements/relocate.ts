// Finds a recorded element again by its fingerprint, never by its position.
import type { ElementFingerprint } from "../../../shared/element-fingerprint";
import { isVisible, labelOf, roleOf } from "./describe-element";
import { preferring } from "./find";
import { hasMarkupHints, isSameLink, keysOf, normalizeName, queryUnblocked } from "./fingerprint";
import { innermost, isSameSet, Lookalikes, toStoredText } from "./nearby-text";
import { handleOf } from "./refs";

const hasKey = (keys: string[]) => (element: Element) => keysOf(element).some((key) => keys.includes(key));
/** Whether a key is likely to last. A class may stand for a state, and a number for a list position. */
const isStableKey = (key: string): boolean => key.startsWith("href=") || !/^class=|\d/.test(key);

/** Keeps the elements that are surrounded by the recorded texts. */
function matchingNearbyText(elements: Element[], { near, twins }: ElementFingerprint): Element[] {
  if (near.length === 0) return twins === "none" ? elements : [];
  const lookalikes = new Lookalikes(elements);
  const surrounded = elements.filter((element) => lookalikes.isSurroundedBy(element, near));
  const isExact = (element: Element) => isSameSet(lookalikes.textsOf(element), near);
  return twins === "close" ? surrounded.filter(isExact) : preferring(surrounded, isExact);
}

function candidates(fingerprint: ElementFingerprint, mayBeRenamed: boolean): Element[] {
  const { tag, role, text, selector, look, keys, near, twins, isHidden } = fingerprint;
  const kinds = `${CSS.escape(tag)}${role && ",[role],button,input,select,textarea"}`;
  const pool = queryUnblocked(kinds, selector.includes(" >>> ")).filter(
    (element) => roleOf(element) === role && (isHidden || isVisible(element)),
  );
  const named = pool.filter(
    (element) => normalizeName(toStoredText(labelOf(element)), role) === normalizeName(text, role),
  );
  const sameName = innermost(named.filter((element) => text || hasMarkupHints(element, look)));
  const hasStableKey = hasKey(keys.filter(isStableKey));
  if (sameName.length === 0) {
    const renamed = (mayBeRenamed ? pool : named).filter(hasStableKey);
    return twins === "none" ? matchingNearbyText(renamed, fingerprint) : renamed;
  }
  const found = matchingNearbyText(sameName, fingerprint);
  if (found.length > 0 || twins === "none") return found;
  if (near.length > 0) return sameName.filter(hasStableKey);
  // Only its attributes told it from its lookalikes.
  return sameName.length > 1 ? preferring(sameName, hasKey(keys)) : sameName.filter(hasKey(keys));
}

/**
 * Returns the handle of an element in this frame that fits the fingerprint, and how many fit equally well.
 * Pass `mayBeRenamed` as false for an element to press: "Follow" may have become "Unfollow".
 */
export function relocateElement(
  fingerprint: ElementFingerprint,
  mayBeRenamed: boolean,
): { handle?: string; count: number } {
  const all = window.origin === fingerprint.origin ? candidates(fingerprint, mayBeRenamed) : [];
  const [first, ...others] = preferring(all, hasKey(fingerprint.keys.filter(isStableKey)));
  if (!first) return { count: 0 };
  return { handle: handleOf(first), count: 1 + others.filter((other) => !isSameLink(first, other)).length };
}
