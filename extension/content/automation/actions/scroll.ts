// Scrolls a page or a box in it, and reports the position.
import { isElement, matches } from "../../../../web/mirror/dom";
import { isFrameLike, type Point } from "../../../../web/mirror/geometry";
import { isWithin } from "../../dom/shadow-roots";
import { noteChange } from "../changes/changes";
import {
  boxedElementFor,
  boxInView,
  elementAt,
  holds,
  pointIn,
  renderedChildren,
  viewportBox,
} from "../elements/boxes";
import { find } from "../elements/find";
import { frameElement, frameIdOf } from "../elements/frames";
import { handleOf } from "../elements/refs";
import { clickablesFor } from "../elements/stand-ins";
import { nextFrame } from "./actionability";
import {
  AXES,
  type Axis,
  extentOf,
  fallbackBox,
  mayScrollByScript,
  pageScroller,
  scrollersFor,
  scrollsNatively,
  unscrollable,
} from "./scrollers";

const MAX_SCROLLERS = 6;
/** A virtual list learns its rows' sizes as it draws them, so one jump may fall short of its end. */
const MAX_JUMPS = 3;
/** How many wheel events a box gets in one call. Each script scales them in its own way. */
const MAX_WHEEL_EVENTS = 6;
/** How many frames a script's scroll animation is waited for. */
const MAX_ANIMATION_FRAMES = 30;

/** Further than any widget scrolls. */
const FAR_PX = 1_000_000;

/** A move along an axis: by `amount` pixels, by one screen without it, or to the end. */
export interface ScrollMove {
  axis: Axis;
  sign: 1 | -1;
  amount?: number | "end";
}

/** Where to start looking for a scroller: at an element or a child frame. By default, anywhere in view. */
export type ScrollOrigin = { handle: string } | { frameId: number };

const elementOf = (origin: ScrollOrigin): Element =>
  "handle" in origin ? find(origin.handle) : frameElement(origin.frameId);

/** Lists the boxes and child frames that a wheel may move, the likeliest first. */
export function listScrollers(axis: Axis, origin?: ScrollOrigin): ScrollOrigin[] {
  const element = origin && elementOf(origin);
  // A frame that is given has been searched already.
  const isSearched = (box: Element) => box === element && origin && "frameId" in origin;
  const boxes = scrollersFor(axis, element)
    .filter((box) => !isSearched(box))
    .slice(0, MAX_SCROLLERS);
  return boxes.flatMap((box): ScrollOrigin[] => {
    if (!isFrameLike(box)) return [{ handle: handleOf(box) }];
    const frameId = frameIdOf(box);
    return frameId === undefined ? [] : [{ frameId }];
  });
}

/** Returns the position of a box, or of the page. The horizontal one is left out if all its width is in view. */
export function scrollPosition(handle?: string) {
  const box = handle ? find(handle) : fallbackBox();
  const [x, y] = [extentOf(box, "x"), extentOf(box, "y")];
  const isWide = scrollsNatively(box, "x") || mayScrollByScript(box, "x");
  return {
    scrollY: Math.round(y.offset),
    pageHeight: Math.round(y.size),
    viewHeight: y.view,
    atTop: y.atStart,
    atBottom: y.atEnd,
    hasMoreBelow: !y.atEnd,
    ...(isWide && {
      scrollX: Math.round(x.offset),
      pageWidth: Math.round(x.size),
      atLeft: x.atStart,
      atRight: x.atEnd,
    }),
  };
}
export type ScrollPosition = ReturnType<typeof scrollPosition>;

/** Returns the element that a wheel over the middle of a box reaches, also if the box is out of view. */
function wheelTargetIn(box: Element): [Element, Point] {
  const point = pointIn(
    box === pageScroller() ? viewportBox() : (boxInView(box) ?? box.getBoundingClientRect()),
  );
  const hit = elementAt(point);
  if (hit && isWithin(hit, box)) return [hit, point];
  const descend = (parent: Element): Element => {
    const child = renderedChildren(parent)
      .filter(isElement)
      .findLast((one) => holds(one.getBoundingClientRect(), point));
    return child ? descend(child) : parent;
  };
  return [descend(box), point];
}

/** Sends a wheel event to the page's scripts, and returns whether one of them took it. */
function turnWheel(box: Element, axis: Axis, delta: number): boolean {
  const [target, [clientX, clientY]] = wheelTargetIn(box);
  // Editors still read the older `wheelDelta`, which has the opposite sign.
  const deltas =
    axis === "x" ? { deltaX: delta, wheelDeltaX: -delta } : { deltaY: delta, wheelDeltaY: -delta };
  const init = { ...deltas, clientX, clientY, view: window, bubbles: true, cancelable: true, composed: true };
  return !target.dispatchEvent(new WheelEvent("wheel", init));
}

/** Waits until a box has stopped moving, and returns its offset. */
async function restingOffset(box: Element, axis: Axis): Promise<number> {
  await nextFrame();
  let offset = extentOf(box, axis).offset;
  for (let frame = 0; frame < MAX_ANIMATION_FRAMES; frame++) {
    await nextFrame();
    const before = offset;
    offset = extentOf(box, axis).offset;
    if (offset === before) break;
  }
  return offset;
}

/** Turns the wheel over a box until its script has moved it by `distance`, or moves it no further. */
async function scrollByWheel(box: Element, axis: Axis, distance: number): Promise<void> {
  let offset = extentOf(box, axis).offset;
  const goal = offset + distance;
  let scale = 1;
  for (let count = 0; count < MAX_WHEEL_EVENTS && (goal - offset) * Math.sign(distance) >= 1; count++) {
    const [before, delta] = [offset, (goal - offset) * scale];
    turnWheel(box, axis, delta);
    offset = await restingOffset(box, axis);
    if (offset === before) return;
    scale = Math.min(10, Math.abs(delta / (offset - before)));
  }
}

function distanceOf(box: Element, { axis, sign, amount }: ScrollMove): number {
  const { size, view } = extentOf(box, axis);
  const screen = Math.min(view, axis === "x" ? innerWidth : innerHeight);
  return sign * (amount === "end" ? size : Math.min(size, Math.abs(amount ?? screen)));
}

/** Scrolls a box, and returns whether it moved. Undefined if it turns out not to be a scroller. */
export async function scrollBox(handle: string, move: ScrollMove): Promise<{ moved: boolean } | undefined> {
  const [box, { axis, sign, amount }] = [find(handle), move];
  const isAtEnd = () => extentOf(box, axis)[sign > 0 ? "atEnd" : "atStart"];
  const before = extentOf(box, axis).offset;
  let moved = false;
  if (scrollsNatively(box, axis)) {
    for (let jump = 0; jump === 0 || (amount === "end" && jump < MAX_JUMPS && !isAtEnd()); jump++) {
      box.scrollBy({ [AXES[axis].start]: distanceOf(box, move), behavior: "instant" });
      moved ||= extentOf(box, axis).offset !== before;
      await restingOffset(box, axis);
    }
  } else {
    await scrollByWheel(box, axis, distanceOf(box, move));
    moved = extentOf(box, axis).offset !== before;
    if (!moved && amount !== 0 && !isAtEnd() && extentOf(box, axis).atStart) {
      unscrollable.set(box, box.scrollHeight);
      return undefined;
    }
  }
  if (moved) noteChange();
  return { moved };
}

/** Turns the wheel once over an element, and returns whether a script took the event. */
function turnWheelBy(element: Element, { axis, sign, amount }: ScrollMove): boolean {
  const screen = Math.min(
    element[AXES[axis].view] || Number.POSITIVE_INFINITY,
    axis === "x" ? innerWidth : innerHeight,
  );
  return turnWheel(element, axis, sign * (amount === "end" ? FAR_PX : Math.abs(amount ?? screen)));
}

/** Offers the wheel to a widget in a box that the browser scrolls, such as a map. Returns whether it took it. */
export function offerWheel(handle: string, boxHandle: string, move: ScrollMove): boolean {
  const [widget, box] = [boxedElementFor(find(handle)), find(boxHandle)];
  if (isWithin(box, widget) || matches(widget, "body") || !scrollsNatively(box, move.axis)) return false;
  // Scripts further out only smooth or lock the box's own scrolling.
  const edge = (box === pageScroller() && document.body) || box;
  const stop = (event: Event) => event.stopPropagation();
  edge.addEventListener("wheel", stop);
  const isTaken = turnWheelBy(widget, move);
  edge.removeEventListener("wheel", stop);
  return isTaken;
}

/**
 * Turns the wheel over an element or the page, for a widget that has no position to measure, such as a canvas
 * or a grid that rewrites its rows. Returns whether a script took the event or changed the text.
 */
export async function scrollByScript(move: ScrollMove, handle?: string): Promise<boolean> {
  const box = handle ? boxedElementFor(find(handle)) : fallbackBox();
  const text = box.textContent;
  const isTaken = turnWheelBy(box, move);
  await nextFrame();
  // A modal dialog takes the wheel in order to keep the page behind it still.
  return (isTaken && (handle !== undefined || box === pageScroller())) || text !== box.textContent;
}

export function scrollTo(selector: string) {
  const element = find(selector, true);
  const [shown = element] = clickablesFor(element);
  boxedElementFor(shown).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return { scrollY: Math.round(scrollY), elementInViewport: boxInView(shown) !== undefined };
}
