// Measures an element for the layout check, in the same way for a page and for its mirror.
import { attempt } from "../util/attempt";
import { firstChild, isElement, localName, nextSibling, nodeType, outerParent } from "./dom";
import type { Point } from "./geometry";
import type { LayoutSample } from "./protocol/layout-check";
import { rangeAround } from "./scroll-position";
import { TAG_ATTRIBUTE } from "./state-selectors";

/** An element with more child nodes than this has no count of its children, and no width of its text. */
const MAX_CHILD_NODES = 100;
const MAX_TEXT_CHARS = 2000;
/** A child that is at least this wide and high counts as large. */
const LARGE_PX = 12;
/** Elements that each browser styles in its own way. */
const CONTROL_TAGS = /^(input|button|select|option|optgroup|textarea|meter|progress)$/;
/** Elements whose children are not drawn as elements, or not in each browser. */
const REPLACED_TAGS = /^(svg|math|select|textarea|canvas|video|audio|object|embed|i?frame|picture|marquee)$/;
/** Elements that may have a box in one browser, or in a page, and none in another or in a mirror. */
const UNCOUNTED_TAGS =
  /^(br|wbr|source|track|area|map|embed|object|audio|noscript|slot|rp|datalist|col|colgroup)$/;

/** Returns an element's tag in the page. A mirror has another for some, such as an `img` for an `object`. */
const tagInPage = (element: Element): string =>
  Element.prototype.getAttribute.call(element, TAG_ATTRIBUTE) ?? localName(element);

/** Whether an element is drawn, and neither invisible nor fully transparent. */
export const isShown = (element: Element): boolean =>
  Element.prototype.checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true });

/** Returns the parent in which a node is drawn, through slots, shadow roots and same-origin frames. */
export function drawnParent(node: Node): Element | null {
  let parent = (node as Element).assignedSlot ?? outerParent(node);
  while (parent && !isElement(parent)) parent = outerParent(parent);
  return parent;
}

export function isInside(node: Node, ancestor: Node): boolean {
  for (let at: Node | null = node; at; at = drawnParent(at)) if (at === ancestor) return true;
  return false;
}

export const runningAnimations = (roots: Iterable<Document | ShadowRoot>): Animation[] =>
  [...roots].flatMap((root) => root.getAnimations()).filter(({ playState }) => playState === "running");

export const animatedElements = (animations: Animation[]): Set<Element> =>
  new Set(animations.flatMap(({ effect }) => (effect as KeyframeEffect | null)?.target ?? []));

/** Returns the middle of the first of an element's boxes that is on screen, as far as it is. */
export function pointOn(element: Element): Point | undefined {
  const { innerWidth = 0, innerHeight = 0 } = element.ownerDocument.defaultView ?? {};
  for (const { left, top, right, bottom } of element.getClientRects()) {
    const [x, y] = [Math.max(0, left), Math.max(0, top)];
    const [width, height] = [Math.min(innerWidth, right) - x, Math.min(innerHeight, bottom) - y];
    if (width > 0 && height > 0) return [Math.floor(x + width / 2), Math.floor(y + height / 2)];
  }
  return undefined;
}

/** Returns the topmost element at a point, as the element's own document or shadow root sees it. */
export const elementOver = (element: Element, point: Point): Element | null =>
  (element.getRootNode() as Document | ShadowRoot).elementFromPoint(...point);

/** Returns red, green, blue and alpha from 0 to 255, or undefined for a colour outside sRGB. */
function parseColor(color: string): number[] | undefined {
  const [red, green, blue, alpha = 1] = /^rgba?\((.*)\)$/.exec(color)?.[1]?.split(",").map(Number) ?? [];
  return red === undefined ? undefined : [red, green ?? 0, blue ?? 0, Math.round(alpha * 255)];
}

function childNodesOf(element: Element): Node[] | undefined {
  const nodes: Node[] = [];
  for (let node = firstChild(element); node; node = nextSibling(node)) {
    if (nodeType(node) !== Node.COMMENT_NODE && nodes.push(node) > MAX_CHILD_NODES) return undefined;
  }
  return nodes;
}

/** Returns the width of all lines of some text nodes together. */
function textWidth(nodes: Node[]): number {
  const texts = nodes.filter((node) => nodeType(node) === Node.TEXT_NODE) as Text[];
  return texts
    .filter(({ length, data }) => length <= MAX_TEXT_CHARS && data.trim())
    .flatMap((text) => [...rangeAround(text).getClientRects()])
    .reduce((sum, { width }) => sum + width, 0);
}

function countShown(children: Element[]): LayoutSample["children"] {
  const boxes = children
    .filter((child) => !UNCOUNTED_TAGS.test(tagInPage(child)) && isShown(child))
    .map((child) => Element.prototype.getBoundingClientRect.call(child));
  return [
    boxes.filter(({ width, height }) => width > 0 || height > 0).length,
    boxes.filter(({ width, height }) => width >= LARGE_PX && height >= LARGE_PX).length,
  ];
}

function styleOf(element: Element, hasText: boolean): Partial<LayoutSample> {
  const { display, position, fontWeight, fontSize, color, backgroundColor } = getComputedStyle(element);
  const layout = `${position} ${/flex|grid/.exec(display) ?? ""}`.trim();
  const background = parseColor(backgroundColor);
  if (!hasText) return { layout, background };
  const font: LayoutSample["font"] = [Math.round(Number.parseFloat(fontSize)), Number(fontWeight)];
  return { layout, background, font, color: parseColor(color) };
}

/**
 * Measures an element, or returns undefined if it is not shown. `animated` holds the elements that are being
 * animated, and `ignored` is one that the mirror lacks on purpose.
 */
export function measureElement(
  element: Element,
  animated: ReadonlySet<Element>,
  ignored?: Element,
): Omit<LayoutSample, "id"> | undefined {
  // A form's named fields can shadow what is read from it.
  return attempt(() => {
    if (!isShown(element)) return undefined;
    const { x, y, width, height } = Element.prototype.getBoundingClientRect.call(element);
    const tag = localName(element);
    const nodes = REPLACED_TAGS.test(tag) ? undefined : childNodesOf(element);
    const children = nodes?.filter((node) => node !== ignored).filter(isElement);
    const text = nodes && Math.round(textWidth(nodes));
    return {
      box: [x, y, width, height].map(Math.round) as LayoutSample["box"],
      text,
      children: children && !children.some((child) => animated.has(child)) ? countShown(children) : undefined,
      ...(CONTROL_TAGS.test(tag) ? {} : styleOf(element, Boolean(text))),
    };
  });
}
