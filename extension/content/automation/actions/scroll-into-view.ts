// Scrolls an element into view for an action, and scrolls everything back if the action's call fails.
import { boxedElementFor, selfAndAncestors } from "../elements/boxes";
import { frameElement } from "../elements/frames";

/** Where each box was before the latest call that scrolled. */
let saved = { callId: "", positions: new Map<Element, ScrollToOptions>() };

function saveScrollAround(element: Element, callId: string): void {
  if (saved.callId !== callId) saved = { callId, positions: new Map() };
  for (const box of selfAndAncestors(element))
    if (!saved.positions.has(box)) saved.positions.set(box, { left: box.scrollLeft, top: box.scrollTop });
}

/** Notes the positions of the boxes around a child frame, which scrolling to an element in it moves too. */
export const saveScrollAroundFrame = (frameId: number, callId: string): void =>
  saveScrollAround(frameElement(frameId), callId);

export function scrollIntoView(element: Element, callId: string, alignment: ScrollIntoViewOptions): void {
  const boxed = boxedElementFor(element);
  saveScrollAround(boxed, callId);
  boxed.scrollIntoView({ ...alignment, behavior: "instant" });
}

/** Puts back each box that the call has scrolled. */
export function restoreScroll(callId: string): void {
  if (saved.callId !== callId) return;
  for (const [box, { left, top }] of saved.positions)
    if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: "instant" });
  saved.positions.clear();
}
