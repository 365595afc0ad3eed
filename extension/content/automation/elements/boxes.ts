// Measures where an element is drawn, also one that has no box of its own, and which part of it is in view.
import {
  canHostShadowRoot,
  firstChild,
  isElement,
  localName,
  matches,
  nextSibling,
} from "../../../../web/mirror/dom";
import type { Point } from "../../../../web/mirror/geometry";
import { isInjectedUi } from "../../dom/injected-ui";
import { renderedParent, shadowRootOf } from "../../dom/shadow-roots";

/** How many nodes of an element's content are measured. */
const MAX_MEASURED_NODES = 60;

export type Box = Pick<DOMRect, "left" | "top" | "right" | "bottom">;

export const viewportBox = (): Box => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
export const areaOf = ({ left, top, right, bottom }: Box): number =>
  Math.max(0, right - left) * Math.max(0, bottom - top);
export const pointIn = ({ left, top, right, bottom }: Box, [u, v]: Point = [0.5, 0.5]): Point => [
  left + u * (right - left),
  top + v * (bottom - top),
];
export const holds = ({ left, top, right, bottom }: Box, [x, y]: Point): boolean =>
  x >= left && x < right && y >= top && y < bottom;
export const intersect = (a: Box, b: Box): Box => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** Returns the middle of each cell of a square grid over a box. */
export const gridIn = (box: Box, side: number): Point[] =>
  Array.from({ length: side * side }, (_, cell) =>
    pointIn(box, [((cell % side) + 0.5) / side, (Math.floor(cell / side) + 0.5) / side]),
  );

/** Returns the element, then the ancestors that it is drawn in, up to `top`. */
export function selfAndAncestors(element: Element, top: Node | null = document): Element[] {
  const chain: Element[] = [];
  for (let at: Node | null = element; at && at !== top; at = renderedParent(at))
    if (isElement(at)) chain.push(at);
  return chain;
}

/** Returns the nodes drawn directly in an element: those of its shadow root, or those that a slot is given. */
export function renderedChildren(element: Element): Node[] {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (children.length > 0) return children;
  const parent = (canHostShadowRoot(localName(element)) && shadowRootOf(element)) || element;
  for (let child: Node | null = firstChild(parent); child; child = nextSibling(child)) children.push(child);
  return children;
}

/** Returns the nodes from outside that are drawn in the slots under an element of a shadow root. */
export const slottedIn = (element: Element): Node[] =>
  element.getRootNode() instanceof ShadowRoot
    ? [element, ...element.querySelectorAll("slot")].flatMap((one) =>
        one instanceof HTMLSlotElement ? one.assignedNodes({ flatten: true }) : [],
      )
    : [];

/** Returns the deepest element at a point. It stops at a frame, whose content has its own script. */
export function elementAt(point: Point, root: Document | ShadowRoot = document): Element | undefined {
  const element = root.elementFromPoint(...point);
  if (!element || element === (root as ShadowRoot).host) return undefined;
  const inner = !isInjectedUi(element) && shadowRootOf(element);
  if (!inner) return element;
  // Over text that is given to a slot, the hit is the host, and what draws the slot comes next.
  const aroundSlot = () => inner.elementsFromPoint(...point).find((one) => one.getRootNode() === inner);
  return elementAt(point, inner) ?? aroundSlot() ?? element;
}

/** Returns the image on which an image map's area lies. */
function imageOf(area: HTMLAreaElement): Element | undefined {
  const map = area.closest("map");
  const images = (area.getRootNode() as Document).querySelectorAll<HTMLImageElement>("img[usemap]");
  return [...images].find(
    (image) => [map?.name, map?.id].includes(image.useMap.slice(1)) && image.checkVisibility(),
  );
}

function areaBoxes(area: HTMLAreaElement): Box[] {
  const image = imageOf(area)?.getBoundingClientRect();
  if (!image || /^default$/i.test(area.shape)) return image ? [image] : [];
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, index) => index % 2 === 0).map((one) => image.left + one);
  const ys = corners.filter((_, index) => index % 2 === 1).map((one) => image.top + one);
  return [{ left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) }];
}

/** Returns the boxes of positioned `::before` and `::after`, such as that of an empty link stretched over a card. */
function pseudoBoxes(element: HTMLElement): Box[] {
  const { position, overflow } = getComputedStyle(element);
  const origin = (position === "static" ? element.offsetParent : element)?.getBoundingClientRect();
  return ["::before", "::after"].flatMap((name) => {
    const style = getComputedStyle(element, name);
    if (!origin || overflow !== "visible" || style.content === "none" || style.position !== "absolute")
      return [];
    const [x, y, width, height] = [style.left, style.top, style.width, style.height].map(Number.parseFloat);
    return new DOMRect(origin.left + (x || 0), origin.top + (y || 0), width || 0, height || 0);
  });
}

/** Returns a node's own boxes: one for each line that it runs over. */
function ownBoxes(node: Node): Box[] {
  if (node instanceof HTMLAreaElement) return areaBoxes(node);
  if (!isElement(node)) {
    const [parent, range] = [renderedParent(node), new Range()];
    range.selectNodeContents(node);
    const isHidden = parent && isElement(parent) && getComputedStyle(parent).visibility !== "visible";
    return isHidden ? [] : [...range.getClientRects()];
  }
  if (!node.checkVisibility({ visibilityProperty: true })) return [];
  if (!(node instanceof SVGGeometryElement || node instanceof SVGUseElement)) {
    const boxes = [...node.getClientRects()];
    return node instanceof HTMLElement && !boxes.some(areaOf) ? pseudoBoxes(node) : boxes;
  }
  // A shape's box leaves out its stroke, so that of a level or upright line is empty.
  const { left, top, right, bottom, width, height } = node.getBoundingClientRect();
  return width || height ? [{ left: left - 1, top: top - 1, right: right + 1, bottom: bottom + 1 }] : [];
}

/** Yields the element and the start of its content, each node with the boxes in which it is drawn. */
export function* drawnParts(element: Element): Generator<[Node, Box[]]> {
  const queue: Node[] = [element];
  for (const node of queue) {
    const boxes = ownBoxes(node).filter((box) => areaOf(box) > 0);
    if (boxes.length > 0) yield [node, boxes];
    if (!isElement(node)) continue;
    const { display, overflow } = getComputedStyle(node);
    const clipsAll = boxes.length === 0 && overflow !== "visible" && !/^(contents|inline)$/.test(display);
    if (display === "none" || clipsAll) continue;
    const content = renderedChildren(node).filter((child) => isElement(child) || child.nodeValue?.trim());
    queue.push(...content.slice(0, MAX_MEASURED_NODES - queue.length));
  }
}

/** Returns the element's first box, or else its content's. Undefined if nothing of it is drawn. */
export function firstBoxOf(element: Element): Box | undefined {
  const [part] = drawnParts(element);
  return part?.[1][0];
}

/** Returns the element to scroll into view in order to show `element`, which may have no box. */
export function boxedElementFor(element: Element): Element {
  if (element instanceof HTMLAreaElement) return imageOf(element) ?? element;
  const [part] = drawnParts(element);
  const drawn = part && (isElement(part[0]) ? part[0] : renderedParent(part[0]));
  const chain = selfAndAncestors(drawn && isElement(drawn) ? drawn : element);
  return (part && chain.find((one) => one.getClientRects().length > 0)) || element;
}

/** Returns the part of the viewport in which the element's ancestors let it be seen. */
export function clipOf(element: Element): Box {
  let clip = viewportBox();
  let { position } = getComputedStyle(element);
  for (const ancestor of selfAndAncestors(element).slice(1)) {
    const style = getComputedStyle(ancestor);
    const isEscaped =
      style.transform === "none" &&
      (position === "fixed" || (position === "absolute" && style.position === "static"));
    if (isEscaped || style.display === "contents" || matches(ancestor, "html,body")) continue;
    position = style.position;
    if (style.overflow !== "visible" && (style.display !== "inline" || localName(ancestor) === "svg"))
      clip = intersect(clip, ancestor.getBoundingClientRect());
  }
  return clip;
}

/** Returns the part of the element's first box that is in view, if any. */
export function boxInView(element: Element): Box | undefined {
  const box = firstBoxOf(element);
  const part = box && intersect(box, clipOf(boxedElementFor(element)));
  return part && areaOf(part) > 0 ? part : undefined;
}
