// Points and hit tests across frames and shadow roots, for a page and for its mirror alike.
import { documentIn, localName } from "./dom";

export type Point = [x: number, y: number];
export type ShadowRootOf = (element: Element) => ShadowRoot | null;

/** Where a frame's own viewport starts in the viewport around it, and how it is scaled. */
function placeOf(frame: Element): { left: number; top: number; scale: number } {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / ((frame as HTMLElement).offsetWidth || 1) || 1;
  return {
    left: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    top: box.top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}

export function intoFrame(frame: Element, [x, y]: Point): Point {
  const { left, top, scale } = placeOf(frame);
  return [(x - left) / scale, (y - top) / scale];
}

export function outOfFrame(frame: Element, [x, y]: Point): Point {
  const { left, top, scale } = placeOf(frame);
  return [left + x * scale, top + y * scale];
}

/** Where a point in the viewport of `document` lies in the viewport of `top`, a document around it. */
export function pointIn(top: Document, document: Document, point: Point): Point {
  const frame = document === top ? null : document.defaultView?.frameElement;
  return frame ? pointIn(top, frame.ownerDocument, outOfFrame(frame, point)) : point;
}

export const isFrameLike = (element: Element): boolean => /^(i?frame|object|embed)$/.test(localName(element));

/** Follows `pick` down through shadow roots and same-origin frames. The point is in the result's viewport. */
function descend(
  root: Document | ShadowRoot,
  point: Point,
  shadowRootOf: ShadowRootOf,
  pick: (root: Document | ShadowRoot, point: Point) => Element | null,
): [Element, Point] | undefined {
  const element = pick(root, point);
  // A shadow root answers with its host, or a slotted child, when nothing of its own is there.
  if (!element || element === (root as ShadowRoot).host) return undefined;
  const framed = isFrameLike(element) && documentIn(element);
  const inner = framed || shadowRootOf(element);
  const deeper = inner && descend(inner, framed ? intoFrame(element, point) : point, shadowRootOf, pick);
  return deeper || [element, point];
}

export function hitTest(
  top: Document,
  point: Point,
  shadowRootOf: ShadowRootOf,
): [Element, Point] | undefined {
  return descend(top, point, shadowRootOf, (root, at) => root.elementFromPoint(...at));
}

export function focusedIn(top: Document, shadowRootOf: ShadowRootOf): Element | undefined {
  return descend(top, [0, 0], shadowRootOf, (root) => root.activeElement)?.[0];
}

const LIKENESS_CHARS = 60;

/** Recognises an element that a page has replaced by a copy. */
export function likenessOf(element: Element): string {
  const text = element.childElementCount > 10 ? "" : (element.textContent ?? "").trim();
  return `${localName(element)} ${element.getAttribute("id") ?? ""} ${text}`.slice(0, LIKENESS_CHARS);
}
