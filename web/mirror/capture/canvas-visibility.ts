// Decides whether a screenshot may replace a canvas that scripts cannot read, and says what else is in it.
import { isElement, isInside, localName, parentNode } from "../dom";
import { isFrameLike, pointIn } from "../geometry";
import type { Context } from "./context";
import { elementDrawsSecret, textDrawsSecret } from "./drawn-secrets";
import { isField, secretState } from "./secret-fields";

/** Where to hit-test, as fractions of the visible width and height. */
const SAMPLES = [0.1, 0.5, 0.9];
/** How many elements near a canvas are tested for overlapping it. */
const MAX_NEIGHBORS = 300;
/** Through a more opaque cover, too little of the canvas shows to be restored. */
const MAX_COVER_ALPHA = 0.9;

type Box = [x: number, y: number, width: number, height: number];

/** A translucent box over a canvas. `color` is red, green and blue from 0 to 255, then alpha from 0 to 1. */
export interface Cover {
  box: Box;
  color: number[];
}

/** Where a canvas is, in the viewport's CSS pixels. */
export interface CanvasVisibility {
  box: Box;
  viewportWidth: number;
  /** What tints the screenshot, topmost first. The mirror draws these too, so they must be taken out. */
  covers: Cover[];
  /** The text that lies over or under it, which the screenshot may show. */
  text?: string;
}

const boxOf = ({ x, y, width, height }: DOMRect): Box => [x, y, width, height];
const overlap = (a: DOMRect, [x, y, width, height]: Box): boolean =>
  width * height > 0 && x < a.right && x + width > a.left && y < a.bottom && y + height > a.top;

/** Returns the part of a canvas that is on screen, if a screenshot of the tab would show any. */
function onScreenPart(canvas: Element, view: Window): DOMRect | undefined {
  if (view.document.hidden || canvas.ownerDocument !== view.document) return undefined;
  if (!canvas.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return undefined;
  const { x, y, right, bottom } = canvas.getBoundingClientRect();
  const [left, top] = [Math.max(0, x), Math.max(0, y)];
  const [width, height] = [Math.min(right, view.innerWidth) - left, Math.min(bottom, view.innerHeight) - top];
  return width < 1 || height < 1 ? undefined : new DOMRect(left, top, width, height);
}

const stackAt = (canvas: Element, { x, y, width, height }: DOMRect, across = 0.5, down = 0.5): Element[] =>
  (canvas.getRootNode() as Document | ShadowRoot).elementsFromPoint(x + across * width, y + down * height);

/** Returns elements that lie over or under a canvas: those near it in the tree, and those that a hit test finds. */
function overlapping(canvas: Element, part: DOMRect): Element[] {
  const container = canvas.parentElement?.parentElement ?? (canvas.getRootNode() as ShadowRoot);
  const near = [canvas.parentElement, container].flatMap((parent) =>
    Array.prototype.slice.call(parent?.querySelectorAll("*") ?? [], 0, MAX_NEIGHBORS / 2),
  );
  const hit = SAMPLES.flatMap((across) => SAMPLES.flatMap((down) => stackAt(canvas, part, across, down)));
  return [...new Set<Element>([...near, ...hit.reverse()])].filter(
    (other) =>
      overlap(part, boxOf(other.getBoundingClientRect())) &&
      !isInside(canvas, other) &&
      other.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
}

/**
 * Returns how much of a canvas is on screen, from 0 to 1, and a text that changes when the elements over or under
 * it do. It is cheap enough to poll.
 */
export function canvasSurroundings(canvas: Element, { window: view, idOf }: Context) {
  const part = onScreenPart(canvas, view);
  if (!part) return undefined;
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const describe = (other: Element) => {
    const box = other.getBoundingClientRect();
    const place = [box.x - x, box.y - y, box.width, box.height].map(Math.round);
    const content = other.childElementCount === 0 ? other.textContent?.slice(0, 200) : "";
    return [idOf(other), place, other.getAttribute("class"), other.getAttribute("style"), content];
  };
  const overlaps = overlapping(canvas, part).flatMap(describe).join();
  return { visibleFraction: (part.width * part.height) / (width * height), overlaps };
}

/** Whether `other` is painted over the canvas. Without a hit on both, the later in the tree is taken to be. */
function isOver(other: Element, canvas: Element, part: DOMRect): boolean {
  const box = other.getBoundingClientRect();
  const [left, top] = [Math.max(box.left, part.left), Math.max(box.top, part.top)];
  const [right, bottom] = [Math.min(box.right, part.right), Math.min(box.bottom, part.bottom)];
  const stack = stackAt(canvas, new DOMRect(left, top, right - left, bottom - top));
  if (stack.includes(other) && stack.includes(canvas)) return stack.indexOf(other) < stack.indexOf(canvas);
  return !!(canvas.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
}

function coverOf(box: DOMRect, { backgroundColor, opacity }: CSSStyleDeclaration): Cover[] {
  const [red = 0, green = 0, blue = 0, own = 1] = backgroundColor.match(/[\d.]+/g)?.map(Number) ?? [];
  const alpha = own * Number(opacity);
  const isTint = backgroundColor.startsWith("rgb") && alpha > 0 && alpha <= MAX_COVER_ALPHA;
  return isTint ? [{ box: boxOf(box), color: [red, green, blue, alpha] }] : [];
}

/** Returns the boxes of an element, of its text and of its descendants, which may overflow it. */
function drawnBoxes(element: Element): DOMRect[] {
  const contents = element.ownerDocument.createRange();
  contents.selectNodeContents(element);
  return [contents, element, ...element.querySelectorAll("*")].map((one) => one.getBoundingClientRect());
}

/**
 * Measures a canvas for a screenshot. Returns undefined if it is off screen, if anything private overlaps it, or
 * if it is a layer over the whole page, of which the screenshot would be a frozen copy.
 */
export function canvasVisibility(
  canvas: Element,
  { window: view, privacy }: Context,
  mirrored: Iterable<Node>,
): CanvasVisibility | undefined {
  const part = onScreenPart(canvas, view);
  if (!part || privacy.isMasked(canvas)) return undefined;
  const others = overlapping(canvas, part);
  const over = others.filter((other) => isOver(other, canvas, part));
  const { position, pointerEvents } = getComputedStyle(canvas);
  const isPageLayer = position === "fixed" || canvas.parentElement === view.document.body;
  if (isPageLayer && pointerEvents === "none") return undefined;
  if (position === "fixed" && others.some((other) => !over.includes(other) && other.textContent))
    return undefined;

  const touches = (element: Element, box = element.getBoundingClientRect()) =>
    overlap(part, [...pointIn(view.document, element.ownerDocument, [box.x, box.y]), box.width, box.height]);
  const typed = secretState.typed.list;
  let text = "";
  for (const node of mirrored) {
    const parent = parentNode(node);
    if (!isElement(node)) {
      if (!parent || !node.nodeValue?.trim() || (isElement(parent) && !touches(parent))) continue;
      if (textDrawsSecret(node as Text, typed, true)) return undefined;
      text += node.nodeValue;
      continue;
    }
    // What is in the shadow root of a masked element is not among its descendants.
    const isMasked = privacy.matched.has(node) || (parent && !isElement(parent) && privacy.isMasked(node));
    const isPrivate = isMasked || isFrameLike(node) || elementDrawsSecret(node, typed);
    if (isPrivate && drawnBoxes(node).some((box) => touches(node, box))) return undefined;
    if (isField(localName(node)) && touches(node)) text += (node as HTMLInputElement).value;
  }
  const screen = new DOMRect(0, 0, view.innerWidth, view.innerHeight);
  const covers = [
    ...over.flatMap((other) => coverOf(other.getBoundingClientRect(), getComputedStyle(other))),
    ...[...view.document.querySelectorAll(":modal")]
      .filter((dialog) => !isInside(canvas, dialog))
      .flatMap((dialog) => coverOf(screen, getComputedStyle(dialog, "::backdrop"))),
  ];
  const box = boxOf(canvas.getBoundingClientRect());
  return { box, viewportWidth: view.innerWidth, covers: covers.reverse(), text };
}
