// Reads shadow roots with an extension's rights, so closed ones too.
import { outerParent } from "../../../web/mirror/dom";
import { focusedIn } from "../../../web/mirror/geometry";
import { HTML } from "../../../web/mirror/protocol/ops";

export const shadowRootOf = (element: Element): ShadowRoot | null =>
  element.namespaceURI === HTML ? chrome.dom.openOrClosedShadowRoot(element as HTMLElement) : null;

export const focusedElement = (): Element | undefined => focusedIn(document, shadowRootOf);

/** Returns the slot that a node is drawn in, or else its parent. */
export const renderedParent = (node: Node): Node | null =>
  (node as Element).assignedSlot ?? outerParent(node);

/** Whether `node` is `ancestor` or is inside it, through slots, shadow roots and same-origin frames. */
export function isWithin(node: Node | null, ancestor: Element): boolean {
  let at = node;
  while (at && at !== ancestor) at = renderedParent(at);
  return at !== null || ancestor.contains(node);
}
