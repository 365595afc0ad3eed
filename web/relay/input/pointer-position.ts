// Says what a viewer is pointing at: a spot in a mirrored element, with plain coordinates to fall back on.
import { elementSignature, hitTest } from "../../mirror/geometry";
import type { Spot, Target } from "../../mirror/protocol/node-ref";
import type { Viewer } from "../viewer/viewer";

export interface Aim {
  x: number;
  y: number;
  spot?: Spot;
}

export function targetOf(viewer: Viewer, element: Element): Target | undefined {
  const node = viewer.mirror?.refOf(element);
  return node && { ...node, picture: viewer.keyframeId };
}

export function aimAt(viewer: Viewer, at: { clientX: number; clientY: number }): [Aim, Element | undefined] {
  const { left, top } = viewer.stage.page.getBoundingClientRect();
  const [x, y] = [(at.clientX - left) / viewer.scale, (at.clientY - top) / viewer.scale];
  const hit = viewer.mirror && hitTest(viewer.mirror.document, [x, y], (host) => host.shadowRoot);
  const target = hit && targetOf(viewer, hit[0]);
  if (!hit || !target) return [{ x, y }, undefined];
  const [element, [innerX, innerY]] = hit;
  // A link that wraps has a box on each line.
  const boxes = [...element.getClientRects()];
  const holds = (one: DOMRect) =>
    innerX >= one.left && innerX <= one.right && innerY >= one.top && innerY <= one.bottom;
  const box = Math.max(0, boxes.findIndex(holds));
  const corner = boxes[box] ?? element.getBoundingClientRect();
  const spot = {
    ...target,
    box,
    left: innerX - corner.left,
    top: innerY - corner.top,
    likeness: elementSignature(element),
  };
  return [{ x, y, spot }, element];
}

export function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): number {
  return [altKey, ctrlKey, metaKey, shiftKey].reduce((bits, isDown, i) => bits | (Number(isDown) << i), 0);
}
