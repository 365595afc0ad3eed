// Finds the box that a mouse wheel would move, and measures how far it is scrolled.
import { isElement, matches } from "../../../../web/mirror/dom";
import { isFrameLike } from "../../../../web/mirror/geometry";
import {
  areaOf,
  boxInView,
  elementAt,
  gridIn,
  renderedChildren,
  selfAndAncestors,
  viewportBox,
} from "../elements/boxes";
import { queryDeep } from "../elements/find";
import { DIALOGS, elementInMiddle, isFixed, MENUS, Popup, popupOf } from "../elements/popups";
import { privacyModeOf } from "../elements/privacy";

export const AXES = {
  x: {
    offset: "scrollLeft",
    size: "scrollWidth",
    view: "clientWidth",
    overflow: "overflowX",
    start: "left",
    length: "width",
  },
  y: {
    offset: "scrollTop",
    size: "scrollHeight",
    view: "clientHeight",
    overflow: "overflowY",
    start: "top",
    length: "height",
  },
} as const;
export type Axis = keyof typeof AXES;

/** A box that scrolls no further than this does so by accident, such as through the body's margin. */
const SLIGHT_RANGE_PX = 64;
/** A smaller box that hides its overflow holds a cut label, and no content to scroll. */
const MIN_SCRIPTED_SIDE_PX = 60;
/** An editor's layer of this size stands for “endless”. The text inside it has the true size. */
const ENDLESS_PX = 1_000_000;
const GRID_SIDE = 7;

/** Boxes that hide their overflow and did not follow the wheel, each with its `scrollHeight` at the time. */
export const unscrollable = new WeakMap<Element, number>();

/** How far a box is scrolled from its top or left edge, in pixels, and whether that is an end. */
export interface Extent {
  offset: number;
  size: number;
  view: number;
  atStart: boolean;
  atEnd: boolean;
}

export const pageScroller = (): Element => document.scrollingElement ?? document.documentElement;
const rangeOf = (box: Element, axis: Axis): number => box[AXES[axis].size] - box[AXES[axis].view];

/** Returns the element whose `overflow` applies to the viewport. */
const viewportStyler = (): Element =>
  (getComputedStyle(document.documentElement).overflow === "visible" && document.body) ||
  document.documentElement;

/** Whether the browser itself scrolls the box on a wheel. */
export function scrollsNatively(box: Element, axis: Axis): boolean {
  const overflowOf = (one: Element) => getComputedStyle(one)[AXES[axis].overflow];
  if (rangeOf(box, axis) <= 1) return false;
  if (box === pageScroller()) return !/hidden|clip/.test(overflowOf(viewportStyler()));
  if (box === viewportStyler() || box === document.documentElement) return false;
  return /auto|scroll/.test(overflowOf(box)) || (axis === "y" && matches(box, "select"));
}

/** Returns the child that a script would move within a box, by its position or a transform. */
function movedContentOf(box: Element, axis: Axis, view = box[AXES[axis].view]): Element | undefined {
  const lengthOf = (one: Element) => one.getBoundingClientRect()[AXES[axis].length];
  const content = renderedChildren(box)
    .filter(isElement)
    .find((child) => lengthOf(child) > view + 1 && !matches(child, "img,video,picture"));
  return content && lengthOf(content) >= ENDLESS_PX ? movedContentOf(content, axis, view) : content;
}

/** Whether a box hides content that its script may move on a wheel, as a code editor does. */
export function mayScrollByScript(box: Element, axis: Axis): boolean {
  if (
    Math.min(box.clientWidth, box.clientHeight) < MIN_SCRIPTED_SIDE_PX ||
    unscrollable.get(box) === box.scrollHeight
  )
    return false;
  if (matches(box, "html,body") || !/hidden|clip/.test(getComputedStyle(box)[AXES[axis].overflow]))
    return false;
  const { size, view } = extentOf(box, axis);
  return size - view > SLIGHT_RANGE_PX && size < ENDLESS_PX;
}

/** Whether a box starts at its right or bottom edge, from which the browser counts offsets as negative. */
function isReversed(box: Element, axis: Axis): boolean {
  const isPage = box === pageScroller();
  const style = getComputedStyle((isPage && document.body) || box);
  const isInline = (axis === "x") === style.writingMode.startsWith("horizontal");
  const byWriting = isInline ? style.direction === "rtl" : style.writingMode.endsWith("-rl");
  if (isPage || !style.display.endsWith("flex")) return byWriting;
  const isMainAxis = isInline === style.flexDirection.startsWith("row");
  return byWriting !== (isMainAxis ? style.flexDirection : style.flexWrap).endsWith("reverse");
}

export function extentOf(box: Element, axis: Axis): Extent {
  const names = AXES[axis];
  const [scrolled, view] = [box[names.offset], box[names.view]];
  let size = box[names.size];
  let offset = scrolled < 0 || (scrolled === 0 && isReversed(box, axis)) ? scrolled + size - view : scrolled;
  const content = box !== pageScroller() && !scrollsNatively(box, axis) && movedContentOf(box, axis);
  if (content && scrolled === 0) {
    const [inner, outer] = [content.getBoundingClientRect(), box.getBoundingClientRect()];
    const border = axis === "x" ? box.clientLeft : box.clientTop;
    [offset, size] = [Math.max(0, outer[names.start] + border - inner[names.start]), inner[names.length]];
  }
  // Sizes are rounded to CSS pixels, and offsets to the screen's.
  const slack = 0.5 + Math.max(1, 1 / (devicePixelRatio * box.currentCSSZoom));
  return { offset, size, view, atStart: offset < slack, atEnd: size - view - offset < slack };
}

const isScroller = (box: Element, axis: Axis): boolean =>
  box !== pageScroller() &&
  (isFrameLike(box) || scrollsNatively(box, axis) || mayScrollByScript(box, axis)) &&
  privacyModeOf(box) !== "block";

/**
 * Returns the scrollers around an element, from the inside out. A wheel does not reach past a fixed box. `known`
 * has the answers so far, since nearby elements share most of their ancestors.
 */
function scrollersAround(element: Element, axis: Axis, known = new Map<Element, Element[]>()): Element[] {
  const chain = selfAndAncestors(element);
  return chain.reduceRight<Element[]>((outer, one) => {
    const found = known.get(one) ?? [...(isScroller(one, axis) ? [one] : []), ...(isFixed(one) ? [] : outer)];
    known.set(one, found);
    return found;
  }, []);
}

function isTranslucent(element: Element): boolean {
  const { backgroundColor, opacity } = getComputedStyle(element);
  return /[,/] 0\.\d+\)$/.test(backgroundColor) || opacity.startsWith("0.");
}

/** Returns the scrollers in view, in the order in which a person would mean them, with the page among them. */
function scrollersInView(axis: Axis): Element[] {
  const popups = queryDeep(document, `${MENUS},${DIALOGS}`).flatMap((one) => boxInView(one) ?? []);
  const points = [...gridIn(viewportBox(), GRID_SIDE), ...popups.slice(-5).flatMap((box) => gridIn(box, 3))];
  const [shares, known] = [new Map<Element, number>(), new Map<Element, Element[]>()];
  for (const hit of points.flatMap((point) => elementAt(point) ?? []))
    for (const box of scrollersAround(hit, axis, known)) shares.set(box, (shares.get(box) ?? 0) + 1);

  const middle = selfAndAncestors(elementInMiddle() ?? pageScroller());
  const isPageCovered = middle.some((one) => isFixed(one) || matches(one, DIALOGS));
  const isPageDimmed = middle.some((one) => isFixed(one) && isTranslucent(one));
  const page = pageScroller();
  const priorityOf = (box: Element): number => {
    const { size, view } = extentOf(box, axis);
    const isSlight = !isFrameLike(box) && size - view <= SLIGHT_RANGE_PX;
    if (box === page) return isSlight ? 0 : 2;
    const popup = popupOf(box);
    if (popup === Popup.Menu && !isFrameLike(box)) return 4;
    if (isPageCovered && (popup === Popup.Dialog || middle.includes(box))) return 3;
    if (isPageDimmed && selfAndAncestors(box).some(isFixed)) return 3;
    return isSlight ? 0 : 1;
  };
  if (scrollsNatively(page, axis)) shares.set(page, points.length);
  return [...shares]
    .map(([box, share]) => ({
      box,
      priority: priorityOf(box),
      share: share + Number(scrollsNatively(box, axis)) / 2,
    }))
    .sort((a, b) => b.priority - a.priority || b.share - a.share)
    .map(({ box }) => box);
}

/** Returns the scrollers that fill much of an element, such as the body of a dialog or a grid, the largest first. */
function scrollersInside(element: Element, axis: Axis): Element[] {
  const area = (one: Element) => areaOf(one.getBoundingClientRect());
  const least = area(element) / 3;
  return queryDeep(element, "*")
    .filter(
      (one) =>
        area(one) > least && isScroller(one, axis) && one.checkVisibility({ visibilityProperty: true }),
    )
    .sort((a, b) => area(b) - area(a));
}

/** Returns the boxes and frames that a wheel over `element`, or else over the page, may move. The likeliest is first. */
export function scrollersFor(axis: Axis, element?: Element): Element[] {
  if (!element || matches(element, "html,body")) return scrollersInView(axis);
  const own = isScroller(element, axis) ? [element] : [];
  const page = scrollsNatively(pageScroller(), axis) ? [pageScroller()] : [];
  return [
    ...new Set([...own, ...scrollersInside(element, axis), ...scrollersAround(element, axis), ...page]),
  ];
}

/** Returns the box whose position is reported if nothing scrolls: a modal dialog, or else the page. */
export const fallbackBox = (): Element =>
  queryDeep(document, "dialog:modal,[aria-modal=true]").findLast((one) => boxInView(one)) ?? pageScroller();
