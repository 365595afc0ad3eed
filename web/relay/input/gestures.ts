// Mouse, wheel and touch over the mirror, sent as pointer commands.

import type { Point } from "../../mirror/geometry";
import { BUTTONS, type Pointer } from "../protocol/control";
import type { Viewer } from "../viewer/viewer";
import { type Aim, aimAt, modifiersOf } from "./pointer-position";

/** A press that moves less than this, in the viewer's pixels, is a click on what was pressed. */
const SLOP = { mouse: 4, touch: 10 };
/** A finger held this long drags if it then moves, and right-clicks if it does not. */
const LONG_PRESS_MS = 500;
const MULTI_CLICK_MS = 450;
const WHEEL_LINE_PX = 40;
/** A finger lifted within this time of its last move flings the page, which then slows at this rate. */
const FLING_WITHIN_MS = 60;
const FLING_DECAY_MS = 325;
const MIN_FLING_PX_PER_MS = 0.1;

export interface GestureHost {
  /** True if the viewer handles a click on this element itself. */
  intercepts(element: Element): boolean;
  /** Called within the user's gesture, where a phone may open its keyboard. */
  onClick(element: Element | undefined, isTouch: boolean): void;
}

interface Press {
  event: PointerEvent;
  aim: Aim;
  element: Element | undefined;
  /** Whether the source's button is down. A finger's goes down only for a drag. */
  isDown: boolean;
  hasMoved: boolean;
  last: PointerEvent;
  /** Of a swipe, in the page's pixels a millisecond. */
  speed?: Point;
}

export function watchGestures(viewer: Viewer, host: GestureHost, signal: AbortSignal): void {
  const { glass } = viewer.stage;
  let press: Press | undefined;
  let clicks = { count: 0, event: undefined as PointerEvent | undefined };
  let flinging = 0;
  let hovering: PointerEvent | undefined;

  const isTouch = (event: PointerEvent) => event.pointerType === "touch";
  const isNear = (a: PointerEvent, b: PointerEvent) =>
    Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < SLOP[isTouch(a) ? "touch" : "mouse"];
  function send(action: Pointer["action"], aim: Aim, event: MouseEvent, more: Partial<Pointer> = {}): void {
    const button = BUTTONS[press?.event.button ?? 0];
    const state = { button, clicks: Math.max(1, clicks.count), modifiers: modifiersOf(event) };
    viewer.sendCommand({ type: "pointer", action, ...aim, ...state, ...more });
  }
  /** What is under a drag moves with it, so a drag is aimed from where it began. */
  const dragged = (event: PointerEvent): Aim => ({ ...aimAt(viewer, event)[0], spot: undefined });

  function cancel(): void {
    if (press?.isDown) send("up", dragged(press.last), press.last);
    press = undefined;
  }

  function onDown(event: PointerEvent): void {
    cancelAnimationFrame(flinging);
    // A second finger is a pinch, which zooms the mirror.
    if (!event.isPrimary) cancel();
    if (!event.isPrimary || event.button > 2) return;
    glass.setPointerCapture(event.pointerId);
    const before = clicks.event;
    const isRepeat =
      before?.button === event.button &&
      event.timeStamp - before.timeStamp < MULTI_CLICK_MS &&
      isNear(before, event);
    clicks = { count: isRepeat ? clicks.count + 1 : 1, event };
    const [aim, element] = aimAt(viewer, event);
    const isDown = !isTouch(event) && !(element && event.button === 0 && host.intercepts(element));
    press = { event, aim, element, isDown, hasMoved: false, last: event };
    if (isDown) send("down", aim, event);
  }

  function onMove(event: PointerEvent): void {
    if (!event.isPrimary) return;
    if (!press) {
      if (isTouch(event)) return;
      if (!hovering) requestAnimationFrame(hover);
      hovering = event;
      return;
    }
    if (!press.hasMoved && isNear(press.event, event)) return;
    if (!press.hasMoved && isTouch(event) && event.timeStamp - press.event.timeStamp > LONG_PRESS_MS) {
      press.isDown = true;
      send("down", press.aim, event);
    }
    const { last, aim, isDown } = press;
    [press.hasMoved, press.last] = [true, event];
    if (isDown) send("move", dragged(event), event);
    else if (isTouch(event)) {
      const [deltaX, deltaY] = [
        (last.clientX - event.clientX) / viewer.scale,
        (last.clientY - event.clientY) / viewer.scale,
      ];
      const time = Math.max(8, event.timeStamp - last.timeStamp);
      press.speed = [deltaX / time, deltaY / time];
      // The node under the finger scrolls away, so the place stays and the node is dropped.
      const at = last === press.event ? aim : { x: aim.x, y: aim.y };
      send("wheel", at, event, { deltaX, deltaY });
    }
  }

  function fling({ x, y }: Aim, event: PointerEvent, [speedX, speedY]: Point, since: number): void {
    if (Math.hypot(speedX, speedY) < MIN_FLING_PX_PER_MS || signal.aborted) return;
    flinging = requestAnimationFrame(() => {
      const now = performance.now();
      const kept = Math.exp((since - now) / FLING_DECAY_MS);
      const span = (1 - kept) * FLING_DECAY_MS;
      send("wheel", { x, y }, event, { deltaX: speedX * span, deltaY: speedY * span });
      fling({ x, y }, event, [speedX * kept, speedY * kept], now);
    });
  }

  function hover(): void {
    if (hovering && !press && !signal.aborted) send("move", aimAt(viewer, hovering)[0], hovering);
    hovering = undefined;
  }

  function onUp(event: PointerEvent): void {
    if (!press || !event.isPrimary) return;
    const { aim, element, isDown, hasMoved, last, speed } = press;
    if (speed) onMove(event);
    if (speed && event.timeStamp - last.timeStamp < FLING_WITHIN_MS)
      fling(aim, event, speed, performance.now());
    if (isDown) send("up", hasMoved ? dragged(event) : aim, event);
    else if (!hasMoved && !(element && host.intercepts(element))) {
      const button = event.timeStamp - press.event.timeStamp > LONG_PRESS_MS ? "right" : "left";
      for (const action of ["down", "up"] as const) send(action, aim, event, { button });
    }
    press = undefined;
    host.onClick(hasMoved ? undefined : element, isTouch(event));
  }

  function onWheel(event: WheelEvent): void {
    // With Ctrl it zooms the mirror.
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const unit = [1, WHEEL_LINE_PX, viewer.stage.viewport?.height ?? 1][event.deltaMode] ?? 1;
    send("wheel", aimAt(viewer, event)[0], event, {
      deltaX: event.deltaX * unit,
      deltaY: event.deltaY * unit,
    });
  }

  const options = { signal, passive: false };
  glass.addEventListener("pointerdown", onDown, options);
  glass.addEventListener("pointermove", onMove, options);
  glass.addEventListener("pointerup", onUp, options);
  glass.addEventListener("pointercancel", cancel, options);
  glass.addEventListener("wheel", onWheel, options);
  // These would move the focus, or open the viewer's own menu.
  for (const type of ["mousedown", "contextmenu"])
    glass.addEventListener(type, (event) => event.preventDefault(), options);
  glass.style.touchAction = "none";
  signal.addEventListener("abort", () => {
    glass.style.touchAction = "";
  });
}
