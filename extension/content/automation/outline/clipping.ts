// Works out what an element's ancestors clip away. What a person can scroll to is not clipped.
import { type Box, boxOf } from "../../../../web/mirror/box";
import { localName, matches } from "../../../../web/mirror/dom";
import { selfAndAncestors } from "../elements/boxes";

const FAR = 1e9;
const EVERYWHERE: Box = [-FAR, -FAR, FAR, FAR];
/** Text for screen readers is put in a box of one pixel, which shows nothing. */
const MIN_SIDE_PX = 1.5;
const PART_OF_BLOCK = /^(inline$|contents|table-)/;
const EMPTY_CLIP = /^rect\(([01]px,? ?){4}\)/;
const EMPTY_CLIP_PATH = /^(inset\((50|100)%\)|circle\(0(px|%)[ )])/;
/** With any of these, a box contains its fixed and absolute descendants. */
const CONTAINING_PROPERTIES = "transform translate rotate scale perspective filter backdrop-filter".split(
  " ",
);

/** Where something can be seen. Without `box`, nowhere. */
interface Area {
  box?: Box;
  /** The innermost element that hides its overflow. */
  clipper?: Element;
}

function containsFixed(style: CSSStyleDeclaration): boolean {
  if (style.display === "contents") return false;
  return (
    CONTAINING_PROPERTIES.some((name) => style.getPropertyValue(name) !== "none") ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform|translate|rotate|scale|perspective|filter/.test(style.willChange) ||
    style.contentVisibility !== "visible"
  );
}

/** Returns the area that scrolling the page can bring into view. */
function pageArea(): Area {
  const { direction, writingMode } = getComputedStyle(document.body ?? document.documentElement);
  const startsAtTopLeft = direction === "ltr" && writingMode === "horizontal-tb";
  return { box: startsAtTopLeft ? [-scrollX, -scrollY, FAR, FAR] : EVERYWHERE };
}

/** Whether a box reaches into an area along one axis: 0 is across, and 1 is down. A box may have no size. */
const overlaps = (box: Box, area: Box, axis: 0 | 1): boolean =>
  box[axis] < area[axis ? 3 : 2] && Math.max(box[axis ? 3 : 2], box[axis] + 1) > area[axis];

/** How one element is clipped, and how it clips its content. It describes one moment, so it must not be kept. */
export class Clip {
  /** Whether any of the element can be seen. Its descendants may be seen even so. */
  readonly isShown: boolean;
  readonly position: string;
  /** Its `overflow-y`, or "" if it has no box to overflow. */
  readonly overflow: string = "";
  /** The area left to the element's content. */
  inner: Area;
  /** Whether its line reaches into the area. Text that runs out at the side is still read to its end. */
  readonly #isLineShown: boolean;
  /** `clip` and `clip-path` also cut descendants that escape `overflow`. */
  readonly #isErased: boolean;
  #box: Box | undefined;

  /** With `keepsOverflow`, hidden overflow counts as scrollable, unless its box has no size. */
  constructor(
    readonly element: Element,
    readonly style: CSSStyleDeclaration,
    display: string,
    readonly parent?: Clip,
    keepsOverflow = false,
  ) {
    this.position = display === "contents" ? "static" : style.getPropertyValue("position");
    const isOutOfFlow = this.position === "absolute" || this.position === "fixed";
    if (isOutOfFlow && matches(element, ":modal,:popover-open,:fullscreen")) this.parent = undefined;
    const isPart = !isOutOfFlow && PART_OF_BLOCK.test(display) && !(element instanceof SVGElement);
    this.#isErased =
      (!!this.parent && this.parent.#isErased) ||
      (isOutOfFlow && EMPTY_CLIP.test(style.getPropertyValue("clip"))) ||
      (!isPart && EMPTY_CLIP_PATH.test(style.getPropertyValue("clip-path")));
    const outer = this.#isErased ? {} : this.#outerArea(isOutOfFlow);
    const isInline = display === "contents" || (display === "inline" && !(element instanceof SVGElement));
    const isParentLineShown = !this.parent || this.parent.#isLineShown;
    // Measuring is slow, and a part of a block that nothing cuts short is shown if the block is.
    const isLikeParent =
      isPart && outer.box?.[3] === FAR && !!this.parent?.isShown && (isInline || outer.box[2] === FAR);
    this.#isLineShown =
      isLikeParent || (!!outer.box && (isInline ? isParentLineShown : overlaps(this.box, outer.box, 0)));
    this.isShown =
      isLikeParent ||
      (this.#isLineShown && !!outer.box && (display === "contents" || overlaps(this.box, outer.box, 1)));
    this.inner = outer;
    if (isInline || /^table-(row|.*group)$/.test(display)) return;
    const [across = "", down = across] = style.getPropertyValue("overflow").split(" ");
    this.overflow = down;
    const isContained = !isPart && /paint|strict|content/.test(style.getPropertyValue("contain"));
    this.inner = this.#innerArea(outer, [across, down], isContained, keepsOverflow);
  }

  get box(): Box {
    this.#box ??= boxOf(this.element.getBoundingClientRect());
    return this.#box;
  }

  /** Returns the clip of an element on its own, from those of its ancestors. */
  static of(element: Element): Clip {
    const enter = (parent: Clip | undefined, one: Element) => {
      const style = getComputedStyle(one);
      return new Clip(one, style, style.display, parent);
    };
    return selfAndAncestors(element).reduceRight<Clip | undefined>(enter, undefined) as Clip;
  }

  /** Stops clipping the element's content at the sides, if the element can be seen. */
  showFullWidth(): void {
    const { box, clipper } = this.inner;
    if (box && this.isShown) this.inner = { box: [-FAR, box[1], FAR, box[3]], clipper };
  }

  /** Whether any of a text node that is the element's child can be seen. */
  showsText(text: Text): boolean {
    const { box: area } = this.inner;
    if (!area || !this.#isLineShown) return false;
    if (this.isShown && area[3] === FAR) return true;
    const [, top, , bottom] = this.box;
    if (top >= area[1] && bottom <= area[3] && bottom > top && !/hidden|clip/.test(this.overflow))
      return true;
    const range = new Range();
    range.selectNode(text);
    const box = boxOf(range.getBoundingClientRect());
    // Collapsed white space has no box, but still separates words.
    return box[1] === box[3] ? this.isShown : overlaps(box, area, 1);
  }

  /** An absolute or fixed box is clipped only by the box that contains it, and by what clips that. */
  #outerArea(isOutOfFlow: boolean): Area {
    const isAbsolute = this.position === "absolute";
    let container = this.parent;
    while (container && isOutOfFlow) {
      if ((isAbsolute && container.position !== "static") || containsFixed(container.style)) break;
      container = container.parent;
    }
    if (container) return container.inner;
    return this.position === "fixed" ? { box: [0, 0, innerWidth, innerHeight] } : pageArea();
  }

  /** Returns a position before which scrolling shows nothing, whichever end the content starts at. */
  #scrollStart(axis: 0 | 1): number {
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = this.element;
    const screens = axis ? scrollHeight / clientHeight : scrollWidth / clientWidth;
    return Number.isFinite(screens)
      ? this.box[axis] - screens * (this.box[axis ? 3 : 2] - this.box[axis])
      : -FAR;
  }

  #innerArea(outer: Area, overflows: string[], isContained: boolean, keepsOverflow: boolean): Area {
    const { element } = this;
    // The overflow of the root and the body is the viewport's, unless the body itself scrolls.
    if (/^(html|body)$/.test(localName(element)))
      return element !== document.scrollingElement && (element.scrollTop || this.position === "fixed")
        ? { box: EVERYWHERE }
        : outer;

    if (!outer.box || (!isContained && overflows.every((one) => one === "visible"))) return outer;
    const box: Box = [...outer.box];
    let { clipper } = outer;
    for (const axis of [0, 1] as const) {
      const [end, overflow] = [axis ? 3 : 2, overflows[axis] ?? ""] as const;
      if (overflow === "visible" && !isContained) continue;
      if (this.box[end] - this.box[axis] < MIN_SIDE_PX) return {};
      if (!overlaps(this.box, outer.box, axis)) return { clipper };
      const scrolls = keepsOverflow || /auto|scroll/.test(overflow);
      box[axis] = scrolls
        ? keepsOverflow
          ? -FAR
          : this.#scrollStart(axis)
        : Math.max(box[axis], this.box[axis]);
      box[end] = scrolls ? FAR : Math.min(box[end], this.box[end]);
      if (!scrolls) clipper = element;
    }
    return { box, clipper };
  }
}
