// Translates a viewer's pointer event into a position in the shared tab: a point in a mirrored element, with
// plain coordinates to fall back on.
import { elementSignature, hitTest } from "../../mirror/geometry";
import type { ElementPoint, ElementRef } from "../../mirror/protocol/node-ref";
import { textPointAt } from "../../mirror/text-point";
import type { Viewer } from "../viewer/viewer";

export interface PointerPosition {
  x: number;
  y: number;
  spot?: ElementPoint;
}

/** Returns the reference by which the source knows a mirrored element. */
export function targetOf(viewer: Viewer, element: Element): ElementRef | undefined {
  const node = viewer.mirror?.refOf(element);
  return node && { ...node, picture: viewer.keyframeId };
}

/** Returns the event's position in the shared tab, and the mirrored element under it. */
export function locatePointer(viewer: Viewer, event: MouseEvent): [PointerPosition, Element | undefined] {
  const [x, y] = viewer.stage.pointOf(event);
  const { mode, cause } = viewer.pictures;
  if (mode === "picture" && cause) return [{ x, y }, undefined];
  const hit = viewer.mirror && hitTest(viewer.mirror.document, [x, y], (host) => host.shadowRoot);
  const target = hit && targetOf(viewer, hit[0]);
  if (!hit || !target) return [{ x, y }, undefined];
  const [element, [innerX, innerY]] = hit;
  // The DOM under a picture still tells a list or a text field, but the picture decides where input lands.
  if (mode === "picture") return [{ x, y }, element];
  // A link that wraps has a box on each line.
  const boxes = [...element.getClientRects()];
  const containsPoint = (one: DOMRect) =>
    innerX >= one.left && innerX <= one.right && innerY >= one.top && innerY <= one.bottom;
  const box = Math.max(0, boxes.findIndex(containsPoint));
  const corner = boxes[box] ?? element.getBoundingClientRect();
  const offset = { left: innerX - corner.left, top: innerY - corner.top };
  const text = event.type === "pointerdown" ? textPointAt(element, [innerX, innerY]) : undefined;
  return [{ x, y, spot: { ...target, box, ...offset, text, likeness: elementSignature(element) } }, element];
}

/** Packs an event's modifier keys into the bits of `Modifier`. */
export function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): number {
  return [altKey, ctrlKey, metaKey, shiftKey].reduce((bits, isDown, i) => bits | (Number(isDown) << i), 0);
}
