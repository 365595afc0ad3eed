// Measures scroll positions and scroll anchors, in the same way for a page and for its mirror.
import { isDocument, isElement, outerParent } from "./dom";

export type Scroller = Element | Document;

/** The names of the DOM's measures along each axis. */
export const AXES = [
  {
    start: "left",
    end: "right",
    size: "width",
    scroll: "scrollLeft",
    scrollSize: "scrollWidth",
    clientStart: "clientLeft",
    clientSize: "clientWidth",
    offset: "offsetLeft",
    offsetSize: "offsetWidth",
  },
  {
    start: "top",
    end: "bottom",
    size: "height",
    scroll: "scrollTop",
    scrollSize: "scrollHeight",
    clientStart: "clientTop",
    clientSize: "clientHeight",
    offset: "offsetTop",
    offsetSize: "offsetHeight",
  },
] as const;
export type Axis = (typeof AXES)[number];

export function scrollPosition(scroller: Scroller): [x: number, y: number] {
  if (!isDocument(scroller)) return [scroller.scrollLeft, scroller.scrollTop];
  return [scroller.defaultView?.scrollX ?? 0, scroller.defaultView?.scrollY ?? 0];
}

/** Returns the element that reports a scroller's sizes. */
export const scrollingElement = (scroller: Scroller): Element =>
  isDocument(scroller) ? (scroller.scrollingElement ?? scroller.documentElement) : scroller;

/** Returns how far a scroller can move from its start. */
export function scrollRange(scroller: Scroller, axis: Axis): number {
  const element = scrollingElement(scroller);
  return element[axis.scrollSize] - element[axis.clientSize];
}

let sharedRange: Range | undefined;

/** Returns a range around a text node, valid until the next call. Each live range slows DOM changes. */
export function rangeAround(text: Node): Range {
  sharedRange ??= new Range();
  sharedRange.selectNodeContents(text);
  return sharedRange;
}

/** Returns where layout put an element, whatever is scrolled or transformed. */
function layoutOffset(element: Element, axis: Axis): number {
  let offset = 0;
  for (let at: Element | null = element; at; at = (at as HTMLElement).offsetParent) {
    offset += (at as HTMLElement)[axis.offset] ?? 0;
  }
  return offset;
}

/** Returns the start and size that layout gave to an element, or to a text node whose parent has a box. */
function layoutSpan(node: Node, axis: Axis): [start: number, size: number] {
  if (isElement(node)) return [layoutOffset(node, axis), (node as HTMLElement)[axis.offsetSize]];
  const parent = outerParent(node) as HTMLElement;
  const [box, parentBox] = [rangeAround(node).getBoundingClientRect(), parent.getBoundingClientRect()];
  const scale = parentBox[axis.size] / parent[axis.offsetSize] || 1;
  const scrolled = parent === parent.ownerDocument.scrollingElement ? 0 : parent[axis.scroll];
  const start = (box[axis.start] - parentBox[axis.start]) / scale + scrolled;
  return [layoutOffset(parent, axis) + start, box[axis.size] / scale];
}

/** Returns the offset of an unscrolled viewport. In vertical text, offsets count from the page's far end. */
function documentOrigin(document: Document, axis: Axis): number {
  const { writingMode } = getComputedStyle(document.body ?? document.documentElement);
  return axis === AXES[0] && writingMode.endsWith("-rl") ? scrollRange(document, axis) : 0;
}

/**
 * Returns how far into a scroller's content the point at `fraction` of `node` lies. Transforms are left out,
 * so that an animation does not move it. The scroller itself stands for all of its content. `isReversed` says
 * that scrolling starts at the right or the bottom. Returns NaN if the node is not laid out.
 */
export function anchorPosition(
  scroller: Scroller,
  axis: Axis,
  isReversed: boolean,
  node: Node,
  fraction: number,
): number {
  const element = scrollingElement(scroller);
  if (node === scroller) return fraction * element[axis.scrollSize];
  const [start, size] = node.isConnected ? layoutSpan(node, axis) : [0, 0];
  if (!size) return Number.NaN;
  const origin = isDocument(scroller) ? documentOrigin(scroller, axis) : layoutOffset(scroller, axis);
  return start + fraction * size - origin - (isReversed ? element[axis.clientSize] : 0);
}
