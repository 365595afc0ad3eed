// Reads shadow roots with an extension's rights, so closed ones too.
import { isElement, localName, outerParent } from "../../../web/mirror/dom";
import { focusedIn } from "../../../web/mirror/geometry";
import { HTML } from "../../../web/mirror/protocol/ops";

export const shadowRootOf = (element: Element): ShadowRoot | null =>
  element.namespaceURI === HTML ? chrome.dom.openOrClosedShadowRoot(element as HTMLElement) : null;

export const focusedElement = (): Element | undefined => focusedIn(document, shadowRootOf);

/** Returns the slot that a node is given to in a custom element's closed root, which `assignedSlot` hides. */
function closedSlotOf(node: Node, parent: Node | null): Node | undefined {
  if (!parent || !isElement(parent) || !localName(parent).includes("-") || parent.shadowRoot)
    return undefined;
  const slots = shadowRootOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node));
}

/** Returns the slot that a node is drawn in, or else its parent. */
export function renderedParent(node: Node): Node | null {
  const parent = outerParent(node);
  return (node as Element).assignedSlot ?? closedSlotOf(node, parent) ?? parent;
}

/** Whether `node` is `ancestor` or is inside it, through slots, shadow roots and same-origin frames. */
export function isWithin(node: Node | null, ancestor: Element): boolean {
  let at = node;
  while (at && at !== ancestor) at = renderedParent(at);
  return at !== null || ancestor.contains(node);
}
