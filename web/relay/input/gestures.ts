// Turns mouse, wheel and touch events over the mirror into pointer commands.

import type { Point } from "../../mirror/geometry";
import { LONG_PRESS_MS, TAP_SLOP_PX } from "../../mirror/viewer/zoom-gestures";
import { BUTTONS, type Pointer } from "../protocol/control";
import type { Viewer } from "../viewer/viewer";
import { locatePointer, modifiersOf, type PointerPosition } from "./pointer-position";

/** A press that moves less than this, in the viewer's pixels, is a click on what was pressed. */
const DRAG_THRESHOLD_PX = { mouse: 4, touch: TAP_SLOP_PX };
/** A swipe that starts this many times further along one axis than the other keeps to that axis. */
const AXIS_LOCK_RATIO = 2;
const MULTI_CLICK_MS = 450;
const WHEEL_LINE_PX = 40;
/** A finger lifted within this time of its last move flings the page, which then slows at this rate. */
const MAX_FLING_DELAY_MS = 60;
const FLING_DECAY_MS = 325;
const MIN_FLING_PX_PER_MS = 0.05;

interface GestureHost {
  /** Whether the viewer handles a click on this element itself, instead of sending it. */
  intercepts(element: Element): boolean;
  /** Called after each press, within the user's gesture, so that a phone may open its keyboard. */
  onClick(element: Element | undefined, isTouch: boolean): void;
}

/** A mouse button or a finger that is being held down. */
interface Press {
  event: PointerEvent;
  position: PointerPosition;
  element: Element | undefined;
  /** Whether the source's button is down. A finger's goes down only for a drag. */
  isDown: boolean;
  hasMoved: boolean;
  last: PointerEvent;
  /** The speed of a swipe, in the viewer's pixels per millisecond. */
  speed?: Point;
  /** Whether a swipe moves across, and down. */
  axes?: [boolean, boolean];
  hasScrolled?: boolean;
}

export function watchGestures(viewer: Viewer, host: GestureHost, signal: AbortSignal): void {
  const { inputLayer } = viewer.stage;
  let press: Press | undefined;
  let clicks = { count: 0, event: undefined as PointerEvent | undefined };
  let flingFrame = 0;
  let pendingHover: PointerEvent | undefined;

  const isTouch = (event: PointerEvent) => event.pointerType === "touch";
  const isNear = (a: PointerEvent, b: PointerEvent) =>
    Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <
    DRAG_THRESHOLD_PX[isTouch(a) ? "touch" : "mouse"];
  function send(
    action: Pointer["action"],
    position: PointerPosition,
    event: MouseEvent,
    overrides: Partial<Pointer> = {},
  ): void {
    const button = BUTTONS[press?.event.button ?? 0];
    const state = { button, clicks: Math.max(1, clicks.count), modifiers: modifiersOf(event) };
    viewer.sendCommand({ type: "pointer", action, ...position, ...state, ...overrides });
  }
  /** Gives coordinates without an element, since the element under a drag moves with it. */
  const dragPosition = (event: PointerEvent): PointerPosition => ({
    ...locatePointer(viewer, event)[0],
    spot: undefined,
  });

  function cancel(): void {
    if (press?.isDown) send("up", dragPosition(press.last), press.last);
    press = undefined;
  }

  function onDown(event: PointerEvent): void {
    cancelAnimationFrame(flingFrame);
    // A second finger is a pinch, which zooms the mirror.
    if (!event.isPrimary) cancel();
    if (!event.isPrimary || event.button > 2) return;
    inputLayer.setPointerCapture(event.pointerId);
    const previous = clicks.event;
    const isRepeat =
      previous?.button === event.button &&
      event.timeStamp - previous.timeStamp < MULTI_CLICK_MS &&
      isNear(previous, event);
    clicks = { count: isRepeat ? clicks.count + 1 : 1, event };
    const [position, element] = locatePointer(viewer, event);
    const isDown = !isTouch(event) && !(element && event.button === 0 && host.intercepts(element));
    press = { event, position, element, isDown, hasMoved: false, last: event };
    if (isDown) send("down", position, event);
  }

  function onMove(event: PointerEvent): void {
    if (!event.isPrimary) return;
    if (!press) {
      if (isTouch(event)) return;
      if (!pendingHover) requestAnimationFrame(sendHover);
      pendingHover = event;
      return;
    }
    if (!press.hasMoved && isNear(press.event, event)) return;
    // A finger that was held drags if it then moves, and right-clicks if it does not.
    if (!press.hasMoved && isTouch(event) && event.timeStamp - press.event.timeStamp > LONG_PRESS_MS) {
      press.isDown = true;
      send("down", press.position, event);
    }
    const { last, position, isDown } = press;
    [press.hasMoved, press.last] = [true, event];
    if (isDown) send("move", dragPosition(event), event);
    else if (isTouch(event)) {
      const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
      press.axes ??= [
        Math.abs(y) < AXIS_LOCK_RATIO * Math.abs(x),
        Math.abs(x) < AXIS_LOCK_RATIO * Math.abs(y),
      ];
      const step: Point = [press.axes[0] ? x : 0, press.axes[1] ? y : 0];
      const time = Math.max(8, event.timeStamp - last.timeStamp);
      press.speed = [step[0] / time, step[1] / time];
      // The node under the finger scrolls away, so only the first step names it.
      const origin = press.hasScrolled ? { x: position.x, y: position.y } : position;
      if (swipe(origin, event, step)) press.hasScrolled = true;
    }
  }

  /** Pans a zoomed view, and scrolls the tab by what lies past its edge. Returns whether it scrolled the tab. */
  function swipe(from: PointerPosition, event: PointerEvent, step: Point): boolean {
    const [x, y] = viewer.stage.panBy(step);
    const { scale } = viewer.stage;
    if (x || y) send("wheel", from, event, { deltaX: x / scale, deltaY: y / scale });
    return Boolean(x || y);
  }

  /** Keeps scrolling after a swipe, more slowly with each animation frame. */
  function fling(from: PointerPosition, event: PointerEvent, [speedX, speedY]: Point, since: number): void {
    if (Math.hypot(speedX, speedY) < MIN_FLING_PX_PER_MS || signal.aborted) return;
    flingFrame = requestAnimationFrame(() => {
      const now = performance.now();
      const decay = Math.exp((since - now) / FLING_DECAY_MS);
      const travelMs = (1 - decay) * FLING_DECAY_MS;
      swipe(from, event, [speedX * travelMs, speedY * travelMs]);
      fling(from, event, [speedX * decay, speedY * decay], now);
    });
  }

  function sendHover(): void {
    if (pendingHover && !press && !signal.aborted)
      send("move", locatePointer(viewer, pendingHover)[0], pendingHover);
    pendingHover = undefined;
  }

  function onUp(event: PointerEvent): void {
    if (!press || !event.isPrimary) return;
    // The second tap of a double tap has zoomed the mirror.
    if (event.defaultPrevented) {
      clicks = { count: 0, event: undefined };
      cancel();
      return;
    }
    const { position, element, isDown, hasMoved, last, speed } = press;
    if (speed) onMove(event);
    if (speed && event.timeStamp - last.timeStamp < MAX_FLING_DELAY_MS)
      fling({ x: position.x, y: position.y }, event, speed, performance.now());
    if (isDown) send("up", hasMoved ? dragPosition(event) : position, event);
    else if (!hasMoved && !(element && host.intercepts(element))) {
      const button = event.timeStamp - press.event.timeStamp > LONG_PRESS_MS ? "right" : "left";
      for (const action of ["down", "up"] as const) send(action, position, event, { button });
    }
    press = undefined;
    host.onClick(hasMoved ? undefined : element, isTouch(event));
  }

  function onWheel(event: WheelEvent): void {
    // With Ctrl it zooms the mirror.
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const unit = [1, WHEEL_LINE_PX, viewer.stage.viewport?.height ?? 1][event.deltaMode] ?? 1;
    const deltas = { deltaX: event.deltaX * unit, deltaY: event.deltaY * unit };
    send("wheel", locatePointer(viewer, event)[0], event, deltas);
  }

  const options = { signal, passive: false };
  inputLayer.addEventListener("pointerdown", onDown, options);
  inputLayer.addEventListener("pointermove", onMove, options);
  inputLayer.addEventListener("pointerup", onUp, options);
  inputLayer.addEventListener("pointercancel", cancel, options);
  inputLayer.addEventListener("wheel", onWheel, options);
  // These would move the focus, or open the viewer's own menu.
  // A tap moves the view, so the mouse events that follow it could land elsewhere and close the keyboard.
  for (const type of ["mousedown", "contextmenu", "touchend"])
    inputLayer.addEventListener(type, (event) => event.cancelable && event.preventDefault(), options);
  inputLayer.style.touchAction = "none";
  // An iPhone fires no `contextmenu`, and would start a selection on a hold.
  inputLayer.style.setProperty("-webkit-user-select", "none");
  signal.addEventListener("abort", () => {
    inputLayer.style.touchAction = "";
  });
}
