// Measures where an element and all that it holds are drawn. In doubt, a box is too large and never too small.

import { type Box, boxOf, intersection } from "../../../../web/mirror/box";
import { isElement, localName, matches } from "../../../../web/mirror/dom";
import { outOfFrame } from "../../../../web/mirror/geometry";
import { renderedParent, shadowRootOf } from "../../dom/shadow-roots";

/** With more nodes than this to measure, everything counts as covered. */
const MAX_NODES = 20_000;
const EVERYWHERE: Box = [-1e7, -1e7, 1e7, 1e7];
/** The kinds of box to which `overflow` applies. */
const CLIPPING_DISPLAY = /^(block|flow-root|(inline-)?(flex|grid)|inline-block)$/;

const contains = (outer: Box, inner: Box): boolean => String(intersection(outer, inner)) === String(inner);

/** Measures one moment of the page. It caches, so it must not be kept. */
export class DrawnBoxes {
  readonly #clips = new Map<Element, Box | undefined>();
  readonly #range = new Range();
  #nodeCount = 0;

  /** Returns the boxes of an element, and of whatever in it lies outside of those. */
  of(top: Element): Box[] {
    const boxes: Box[] = [];
    const add = (rects: DOMRectList, clip: Box | undefined) => {
      for (const rect of rects) {
        const box = clip && intersection(boxOf(rect), clip);
        if (box && !(boxes[0] && contains(boxes[0], box))) boxes.push(box);
      }
    };
    const pending = [top];
    for (let element = pending.pop(); element; element = pending.pop()) {
      const { display, visibility } = getComputedStyle(element);
      if (display === "none") continue;
      const isVisible = visibility === "visible";
      if (isVisible) add(element.getClientRects(), this.#clipOf(element));
      for (const child of childrenOf(element)) {
        if (++this.#nodeCount > MAX_NODES) return [EVERYWHERE];
        if (isElement(child)) pending.push(child);
        else if (isVisible) {
          this.#range.selectNode(child);
          add(this.#range.getClientRects(), this.#clipWithin(element));
        }
      }
    }
    // The width of a field that grows with its value would give the length away.
    const grows = getComputedStyle(top).getPropertyValue("field-sizing") === "content";
    return grows ? boxes.map((box) => [EVERYWHERE[0], box[1], EVERYWHERE[2], box[3]]) : boxes;
  }

  /** Returns the area to which ancestors cut an element, or undefined if nothing is left. */
  #clipOf(element: Element): Box | undefined {
    const { position } = getComputedStyle(element);
    if (position === "fixed" || matches(element, ":modal,:popover-open,select *")) return EVERYWHERE;
    const parent = position === "absolute" ? (element as HTMLElement).offsetParent : element.parentElement;
    // A host's child is drawn in a slot, which may be anywhere.
    const isSlotted = element.parentElement && shadowRootOf(element.parentElement);
    return parent && !isSlotted ? this.#clipWithin(parent) : EVERYWHERE;
  }

  #clipWithin(element: Element): Box | undefined {
    if (this.#clips.has(element)) return this.#clips.get(element);
    const { display, overflowX } = getComputedStyle(element);
    // The overflow of the root and the body is the viewport's.
    const clips =
      /hidden|auto|scroll/.test(overflowX) &&
      CLIPPING_DISPLAY.test(display) &&
      !matches(element, ":root,body");
    const outer = this.#clipOf(element);
    const clip = outer && clips ? intersection(outer, boxOf(element.getBoundingClientRect())) : outer;
    this.#clips.set(element, clip);
    return clip;
  }
}

function childrenOf(element: Element): Node[] {
  const slotted = localName(element) === "slot" ? ((element as HTMLSlotElement).assignedNodes?.() ?? []) : [];
  const own = Reflect.get(Node.prototype, "childNodes", element) as NodeList;
  return [...own, ...(shadowRootOf(element)?.childNodes ?? []), ...slotted];
}

/** Returns where a frame's viewport is drawn, or undefined if it is rotated, flipped or distorted. */
export function frameContentBox(frame: Element): Box | undefined {
  for (let at: Node | null = frame; at && at !== document; at = renderedParent(at)) {
    if (isElement(at) && !isUpright(getComputedStyle(at))) return undefined;
  }
  const { paddingLeft, paddingRight, paddingTop, paddingBottom } = getComputedStyle(frame);
  const width = frame.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
  const height = frame.clientHeight - Number.parseFloat(paddingTop) - Number.parseFloat(paddingBottom);
  return [...outOfFrame(frame, [0, 0]), ...outOfFrame(frame, [width, height])];
}

function isUpright({ transform, rotate, scale, offsetPath }: CSSStyleDeclaration): boolean {
  const { is2D, a, b, c, d } = new DOMMatrix(transform);
  return (
    is2D && a > 0 && a === d && !b && !c && rotate === "none" && offsetPath === "none" && !/[ -]/.test(scale)
  );
}
