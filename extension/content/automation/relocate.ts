// Finds a recorded element again by its marks, never by its position.
import type { ElementFingerprint } from "../../background/features/history/session";
import { isVisible, labelOf, roleOf } from "./describe-element";
import { everywhere, fold, hasLook, isSameLink, keysOf } from "./fingerprint";
import { innermost, isSameSet, plain, Twins } from "./nearby-text";
import { handleOf } from "./refs";

const hasKey = (keys: string[]) => (element: Element) => keysOf(element).some((key) => keys.includes(key));
/** A class may stand for a state, and a number for a place in a list. */
const isLasting = (key: string): boolean => key.startsWith("href=") || !/^class=|\d/.test(key);

function preferring(elements: Element[], isBetter: (element: Element) => boolean): Element[] {
  const better = elements.filter(isBetter);
  return better.length > 0 ? better : elements;
}

/** Those of `elements` that stand among the recorded texts. */
function placed(elements: Element[], { near, twins: were }: ElementFingerprint): Element[] {
  if (near.length === 0) return were === "none" ? elements : [];
  const twins = new Twins(elements);
  const among = elements.filter((element) => twins.isAmong(element, near));
  const isExact = (element: Element) => isSameSet(twins.textsOf(element), near);
  return were === "close" ? among.filter(isExact) : preferring(among, isExact);
}

function candidates(marks: ElementFingerprint, mayBeRenamed: boolean): Element[] {
  const { tag, role, text, selector, look, keys, near, twins, isHidden } = marks;
  const kinds = `${CSS.escape(tag)}${role && ",[role],button,input,select,textarea"}`;
  const pool = everywhere(kinds, selector.includes(" >>> ")).filter(
    (element) => roleOf(element) === role && (isHidden || isVisible(element)),
  );
  const named = pool.filter((element) => fold(plain(labelOf(element)), role) === fold(text, role));
  const kin = innermost(named.filter((element) => text || hasLook(element, look)));
  const lasting = hasKey(keys.filter(isLasting));
  if (kin.length === 0) {
    const renamed = (mayBeRenamed ? pool : named).filter(lasting);
    return twins === "none" ? placed(renamed, marks) : renamed;
  }
  const found = placed(kin, marks);
  if (found.length > 0 || twins === "none") return found;
  if (near.length > 0) return kin.filter(lasting);
  // Only its attributes told it from its twins.
  return kin.length > 1 ? preferring(kin, hasKey(keys)) : kin.filter(hasKey(keys));
}

/**
 * The handle of an element in this frame that fits, and how many fit as well as it does.
 * What is pressed must have kept its name: "Follow" may have become "Unfollow".
 */
export function refind(marks: ElementFingerprint, mayBeRenamed: boolean): { handle?: string; count: number } {
  const all = window.origin === marks.origin ? candidates(marks, mayBeRenamed) : [];
  const [first, ...others] = preferring(all, hasKey(marks.keys.filter(isLasting)));
  if (!first) return { count: 0 };
  return { handle: handleOf(first), count: 1 + others.filter((other) => !isSameLink(first, other)).length };
}
