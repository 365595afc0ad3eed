// Reads shadow roots with an extension's rights, so closed ones too.
import { outerParent } from "../../../web/mirror/dom";
import { HTML } from "../../../web/mirror/protocol/ops";

export const shadowRootOf = (element: Element): ShadowRoot | null =>
  element.namespaceURI === HTML ? chrome.dom.openOrClosedShadowRoot(element as HTMLElement) : null;

/** Whether `node` is `ancestor` or is inside it, through slots, shadow roots and same-origin frames. */
export function isWithin(node: Node | null, ancestor: Element): boolean {
  let at = node;
  while (at && at !== ancestor) at = (at as Element).assignedSlot ?? outerParent(at);
  return at !== null || ancestor.contains(node);
}
