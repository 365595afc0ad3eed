// Points and hit tests across frames and shadow roots, for a page and for its mirror alike.
import { documentIn, localName } from "./dom";

export type Point = [x: number, y: number];
type ShadowRootOf = (element: Element) => ShadowRoot | null;

/** Returns the offset and scale of a frame's viewport within its parent's viewport. */
function frameTransform(frame: Element): { left: number; top: number; scale: number } {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / ((frame as HTMLElement).offsetWidth || 1) || 1;
  return {
    left: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    top: box.top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}

/** Converts a point from the parent's viewport to the frame's. */
export function intoFrame(frame: Element, [x, y]: Point): Point {
  const { left, top, scale } = frameTransform(frame);
  return [(x - left) / scale, (y - top) / scale];
}

/** Converts a point from the frame's viewport to the parent's. */
export function outOfFrame(frame: Element, [x, y]: Point): Point {
  const { left, top, scale } = frameTransform(frame);
  return [left + x * scale, top + y * scale];
}

/** Converts a point from the viewport of `document` to that of `top`, one of its ancestor documents. */
export function pointIn(top: Document, document: Document, point: Point): Point {
  const frame = document === top ? null : document.defaultView?.frameElement;
  return frame ? pointIn(top, frame.ownerDocument, outOfFrame(frame, point)) : point;
}

export const isFrameLike = (element: Element): boolean => /^(i?frame|object|embed)$/.test(localName(element));

/**
 * Applies `pick` down through shadow roots and same-origin frames. Returns the deepest element, and the point
 * in that element's viewport.
 */
function descend(
  root: Document | ShadowRoot,
  point: Point,
  shadowRootOf: ShadowRootOf,
  pick: (root: Document | ShadowRoot, point: Point) => Element | null,
): [Element, Point] | undefined {
  const element = pick(root, point);
  // A shadow root returns its host, or a slotted child, when nothing of its own is there.
  if (!element || element === (root as ShadowRoot).host) return undefined;
  const frameDocument = isFrameLike(element) && documentIn(element);
  const inner = frameDocument || shadowRootOf(element);
  const deeper =
    inner && descend(inner, frameDocument ? intoFrame(element, point) : point, shadowRootOf, pick);
  return deeper || [element, point];
}

/** Returns the deepest element at a point, and the point in that element's viewport. */
export function hitTest(
  top: Document,
  point: Point,
  shadowRootOf: ShadowRootOf,
): [Element, Point] | undefined {
  return descend(top, point, shadowRootOf, (root, at) => root.elementFromPoint(...at));
}

/** Returns the focused element, looking through shadow roots and same-origin frames. */
export function focusedIn(top: Document, shadowRootOf: ShadowRootOf): Element | undefined {
  return descend(top, [0, 0], shadowRootOf, (root) => root.activeElement)?.[0];
}

const MAX_SIGNATURE_CHARS = 60;

/** Returns a short string of tag, id and text, which a page's copy of the element also matches. */
export function elementSignature(element: Element): string {
  const text = element.childElementCount > 10 ? "" : (element.textContent ?? "").trim();
  return `${localName(element)} ${element.getAttribute("id") ?? ""} ${text}`.slice(0, MAX_SIGNATURE_CHARS);
}
