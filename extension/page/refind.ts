// Finds a recorded element again by its marks, never by its position.
import type { Marks } from "../history/session";
import { everywhere, innermost, isSameLink, keysOf, lookOf, MAX_NEAR, plain, Twins } from "./marks";
import { handleOf } from "./refs";
import { isVisible, labelOf, roleOf } from "./shown";

/** A row may have gained this many texts for each that it had, such as a badge. */
const GROWTH = 2;

/** A link's count, as in "Inbox (3)", is no part of its name. */
const fold = (name: string, role: string): string =>
  (role === "link" ? name.replace(/ ?\(\d+\)$/, "") : name).toLowerCase();
const joined = (texts: string[]): string => texts.join("").replaceAll(" ", "");
const hasKey = (keys: string[]) => (element: Element) => keysOf(element).some((key) => keys.includes(key));

/** Those of `elements` that stand among the recorded texts. Exactly those texts beat more. */
function placed(elements: Element[], { near }: Marks): Element[] {
  if (near.length === 0) return elements;
  const [twins, most] = [new Twins(elements), GROWTH * (near.length + 1)];
  const where = (fits: (texts: string[]) => boolean) =>
    elements.filter((element) => twins.around(element, most + 1).some(fits));
  const exact = where((texts) => joined(texts.slice(0, MAX_NEAR)) === joined(near));
  if (exact.length > 0) return exact;
  return where(
    (texts) =>
      (near.length === MAX_NEAR || texts.length <= most) && near.every((text) => texts.includes(text)),
  );
}

function candidates(marks: Marks, mayBeRenamed: boolean): Element[] {
  const { tag, role, text, look, keys, near, hasTwins, isHidden } = marks;
  const pool = everywhere(`${CSS.escape(tag)}${role && ",[role],a,button,input,select,textarea"}`).filter(
    (element) => roleOf(element) === role && (isHidden || isVisible(element)),
  );
  const named = pool.filter((element) => fold(plain(labelOf(element)), role) === fold(text, role));
  const kin = innermost(named.filter((element) => text || lookOf(element) === look));
  // A key with a number may stand for a place in a list.
  const lasting = hasKey(keys.filter((key) => !/\d/.test(key)));
  if (kin.length === 0) {
    const renamed = (mayBeRenamed ? pool : named).filter(lasting);
    return hasTwins ? renamed : placed(renamed, marks);
  }
  if (hasTwins && near.length === 0)
    return kin.some(hasKey(keys)) || kin.length < 2 ? kin.filter(hasKey(keys)) : kin;
  const found = placed(kin, marks);
  return found.length === 0 && hasTwins ? kin.filter(lasting) : found;
}

/**
 * The handle of an element in this frame that fits, and how many fit as well as it does.
 * What is pressed must have kept its name: "Follow" may have become "Unfollow".
 */
export function refind(marks: Marks, mayBeRenamed: boolean): { handle?: string; count: number } {
  const all = window.origin === marks.origin ? candidates(marks, mayBeRenamed) : [];
  const keyed = all.filter(hasKey(marks.keys));
  const [first, ...others] = keyed.length > 0 ? keyed : all;
  if (!first) return { count: 0 };
  return { handle: handleOf(first), count: 1 + others.filter((other) => !isSameLink(first, other)).length };
}
