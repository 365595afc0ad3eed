// Finds a point at which a click reaches an element, whatever its shape and whatever lies over part of it.
import { isElement, matches } from "../../../../web/mirror/dom";
import { isFrameLike, type Point } from "../../../../web/mirror/geometry";
import type { Offset } from "../../../shared/offset";
import { isWithin } from "../../dom/shadow-roots";
import {
  areaOf,
  type Box,
  boxedElementFor,
  boxInView,
  clipOf,
  drawnParts,
  elementAt,
  gridIn,
  holds,
  intersect,
  pointIn,
  selfAndAncestors,
  viewportBox,
} from "../elements/boxes";
import { DIALOGS, isFixed, MENUS } from "../elements/popups";
import { privacyModeOf } from "../elements/privacy";
import { TOGGLES } from "../elements/stand-ins";
import { CONTROLS } from "../elements/text-search";

/** Points to try first in a box, as fractions of its width and height. */
const SAMPLE_POINTS: Point[] = [
  [0.5, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.05, 0.1],
  [0.95, 0.9],
];
const GRID_SIDE = 9;
const STROKE_POINTS = 32;
const MAX_TRIED_POINTS = 600;
/** The wrapper of a single widget is at most this much wider and taller than its control. */
const MAX_WRAPPER_MARGIN: Point = [120, 48];
/** Controls that take a click for themselves, and not for the element around them. */
const INNER_CONTROLS = "a[href],button,[role=button],[role=treeitem],[role=menuitem]";
const FIELDS = "input,select,textarea";
/** Items that have a click of their own, apart from that of a checkbox or field in them. */
const ITEMS = "[role=treeitem],[role=row],[role=tab],tr,summary";

/** A point, and the element that has to be there when it is clicked. */
export interface ClickPoint {
  point: Point;
  hit: Element;
}

/** Returns points along a shape's outline, from its middle outwards, since other shapes often cover its ends. */
function strokePoints(shape: SVGGeometryElement): Point[] {
  const [matrix, length] = [shape.getScreenCTM() ?? undefined, shape.getTotalLength()];
  return Array.from({ length: length ? STROKE_POINTS : 0 }, (_, index) => {
    const fraction = 0.5 + ((index % 2 ? -1 : 1) * Math.ceil(index / 2)) / STROKE_POINTS;
    const { x, y } = DOMPoint.fromPoint(shape.getPointAtLength(fraction * length)).matrixTransform(matrix);
    return [x, y];
  });
}

/** Returns points just inside each side of a box, for an element of which only a strip shows. */
function edgePoints(box: Box): Point[] {
  const inner = { left: box.left + 1, top: box.top + 1, right: box.right - 1.5, bottom: box.bottom - 1.5 };
  return [0, 0.5, 1].flatMap((u) => [0, 0.5, 1].map((v) => pointIn(inner, [u, v])));
}

/** Yields the points worth trying, the likeliest first. */
function* candidatePoints(element: Element): Generator<Point> {
  const clip = clipOf(boxedElementFor(element));
  const inView: Box[] = [];
  for (const [node, boxes] of drawnParts(element)) {
    for (const box of boxes) {
      // Content may be positioned outside of what clips its ancestors.
      const part = [clip, viewportBox()].map((one) => intersect(box, one)).find((one) => areaOf(one) >= 1);
      if (!part) continue;
      inView.push(part);
      yield pointIn(part);
      if (node instanceof SVGGeometryElement) yield* strokePoints(node);
      if (isElement(node)) yield* SAMPLE_POINTS.slice(1).map((fraction) => pointIn(part, fraction));
    }
  }
  for (const box of inView.slice(0, 2)) yield* [...gridIn(box, GRID_SIDE), ...edgePoints(box)];
}

/** Whether a click on `hit` goes to another control inside the element, such as a row's Delete button. */
function isTakenByInnerControl(element: Element, hit: Element): boolean {
  const inner = hit.closest(
    matches(element, ITEMS) ? `${INNER_CONTROLS},${FIELDS},${TOGGLES}` : INNER_CONTROLS,
  );
  if (!inner || inner === element || !element.contains(inner)) return false;
  if (matches(element, "label,a,button")) return true;
  const isClickable =
    matches(element, `${CONTROLS},${ITEMS}`) || getComputedStyle(element).cursor === "pointer";
  return isClickable && inner.textContent.trim() !== element.textContent.trim();
}

function isPainted(element: Element): boolean {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return !/^rgba\(.*, 0\)$/.test(backgroundColor) || backgroundImage !== "none";
}

/** Whether an element draws nothing at a point that would hide what is under it. */
function isSeeThrough(cover: Element, point: Point): boolean {
  // Outside its box it can only be a pseudo-element, such as that of a link stretched over a card.
  if (getComputedStyle(cover).opacity === "0" || !holds(cover.getBoundingClientRect(), point)) return true;
  return !isPainted(cover) && !cover.textContent.trim() && !matches(cover, "img,video,canvas");
}

/** Whether `hit` is a layer of the same widget as the element, which a person clicks in order to use it. */
function isOwnLayer(element: Element, hit: Element, point: Point): boolean {
  const [chain, hitChain] = [selfAndAncestors(element), selfAndAncestors(hit)];
  const depth = hitChain.findIndex((one) => chain.includes(one));
  const [wrapper, covers] = [hitChain[depth], hitChain.slice(0, depth)];
  if (!wrapper || matches(wrapper, "html,body,[aria-busy=true]") || privacyModeOf(hit) === "block")
    return false;
  const isForeign = (one: Element) =>
    isFixed(one) ||
    isFrameLike(one) ||
    matches(one, `${DIALOGS},${MENUS},[role=progressbar],[aria-busy=true]`);
  if (covers.some(isForeign) || chain.some((one) => matches(one, "[inert]"))) return false;

  const [own, outer] = [element.getBoundingClientRect(), wrapper.getBoundingClientRect()];
  const isSnug = (box: DOMRect) =>
    box.width <= own.width + MAX_WRAPPER_MARGIN[0] && box.height <= own.height + MAX_WRAPPER_MARGIN[1];
  const isOtherControl = covers.some((one) => matches(one, `${INNER_CONTROLS},${FIELDS}`));
  // A combobox may be a narrow box under the label of its choice.
  if (matches(element, "[role=combobox]") && covers.some((one) => matches(one, "[role=option]")))
    return !isOtherControl && outer.height <= own.height + MAX_WRAPPER_MARGIN[1];
  if (matches(element, FIELDS)) {
    // A checkbox or a list is often drawn over, but a text field has to show its text.
    const mayBeDrawnOver =
      matches(element, "select,[type=checkbox],[type=radio]") || getComputedStyle(element).opacity === "0";
    if (isOtherControl || (!mayBeDrawnOver && covers.some(isPainted))) return false;
    return isSnug(covers.at(-1)?.getBoundingClientRect() ?? outer);
  }

  const control = chain.slice(0, chain.indexOf(wrapper)).find((one) => matches(one, CONTROLS));
  // A control that ignores the pointer is disabled, but a caption that does so lets clicks through to its shape.
  if (getComputedStyle(element).pointerEvents === "none")
    return !control && (hit === wrapper || hit instanceof SVGElement || isSnug(outer));
  if (matches(wrapper, "a[href],button,label,[role=button]")) return !isOtherControl;
  if (hit === wrapper || !covers.every((one) => isSeeThrough(one, point))) return false;
  if (control) return isSnug(outer) && (!isOtherControl || matches(hit, FIELDS));
  return areaOf(hit.getBoundingClientRect()) < areaOf(viewportBox()) / 2;
}

/** Returns a point at which the element is on top, avoiding an inner control that would take the click. */
export function uncoveredPoint(element: Element): ClickPoint | undefined {
  let fallback: ClickPoint | undefined;
  let tried = 0;
  for (const point of candidatePoints(element)) {
    if (++tried > MAX_TRIED_POINTS) break;
    const hit = elementAt(point);
    if (!hit || !isWithin(hit, element)) continue;
    if (!isTakenByInnerControl(element, hit)) return { point, hit: element };
    fallback ??= { point, hit: element };
  }
  return fallback;
}

/** Returns the middle of an element that lies under a layer of its own widget. */
export function pointOnOwnLayer(element: Element): ClickPoint | undefined {
  const box = boxInView(element);
  const point = box && pointIn(box);
  const hit = point && elementAt(point);
  return point && hit && isOwnLayer(element, hit, point) ? { point, hit } : undefined;
}

/** Returns the point at an offset from an element's top left corner. */
export function offsetPoint(element: Element, { x, y }: Offset): Point {
  const box = boxedElementFor(element).getBoundingClientRect();
  const middle = pointIn(boxInView(element) ?? box);
  return [x === undefined ? middle[0] : box.left + x, y === undefined ? middle[1] : box.top + y];
}
