// Shadow roots as an extension sees them, closed ones included.
import { outerParent } from "../../../web/mirror/dom";
import { HTML } from "../../../web/mirror/protocol/ops";

export const shadowRootOf = (element: Element): ShadowRoot | null =>
  element.namespaceURI === HTML ? chrome.dom.openOrClosedShadowRoot(element as HTMLElement) : null;

export function isWithin(node: Node | null, ancestor: Element): boolean {
  let at = node;
  while (at && at !== ancestor) at = (at as Element).assignedSlot ?? outerParent(at);
  return at !== null || ancestor.contains(node);
}
