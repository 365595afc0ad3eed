// The gestures that move a stage's view for any viewer: a pinch, ctrl-wheel, a tap and a double tap.
import type { Point } from "../geometry";
import type { Follower } from "./follower";
import { doubleTapZoom } from "./framing";
import type { PanZoom } from "./pan-zoom";

/** Wheel pixels that multiply the scale by e. */
const WHEEL_PIXELS = 150;
/** The most that one wheel event counts for. A mouse notch is 100 pixels or more, a trackpad's a few. */
const MAX_WHEEL_STEP = 30;
/** A finger that moves less than this, in the viewer's pixels, and lifts within this time has tapped. */
export const TAP_SLOP_PX = 10;
export const LONG_PRESS_MS = 500;
/** A second tap that starts within this time and distance of the first makes a double tap. */
const DOUBLE_TAP_MS = 300;
const DOUBLE_TAP_PX = 20;

type Position = Pick<MouseEvent, "clientX" | "clientY">;
const distance = (a: Position, b: Position): number =>
  Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

function measurePinch({ touches }: TouchEvent): { length: number; middle: Point } | undefined {
  const [a, b] = touches;
  if (!a || !b) return undefined;
  const middle: Point = [(a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2];
  return { length: Math.max(1, distance(a, b)), middle };
}

function watchPinch(stage: PanZoom, surface: HTMLElement, signal: AbortSignal): void {
  const options = { signal, passive: false };
  // A trackpad pinch arrives as a wheel event with ctrlKey set.
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixels =
      event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * MAX_WHEEL_STEP;
    const step = Math.max(-MAX_WHEEL_STEP, Math.min(MAX_WHEEL_STEP, pixels));
    stage.zoomBy(Math.exp(-step / WHEEL_PIXELS), [event.clientX, event.clientY]);
  };
  surface.addEventListener("wheel", onWheel, options);

  let last: ReturnType<typeof measurePinch>;
  const onTouch = (event: TouchEvent) => {
    const pinch = measurePinch(event);
    if (pinch && event.cancelable) event.preventDefault();
    if (pinch && last && event.type === "touchmove") {
      stage.panBy([last.middle[0] - pinch.middle[0], last.middle[1] - pinch.middle[1]]);
      stage.zoomBy(pinch.length / last.length, pinch.middle);
    }
    last = pinch;
  };
  for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"] as const)
    surface.addEventListener(type, onTouch, options);
}

/** A first tap acts at once. The `pointerup` of a second has its default prevented, so that it clicks nothing. */
function watchTaps(stage: PanZoom, follower: Follower, surface: HTMLElement, signal: AbortSignal): void {
  let down: PointerEvent | undefined;
  let first: { up: PointerEvent; scale: number } | undefined;
  const options = { signal, capture: true };

  const onDown = (event: PointerEvent) => {
    down = event.pointerType === "touch" && event.isPrimary ? event : undefined;
  };
  const onTouchMove = ({ touches: [finger] }: TouchEvent) => {
    if (down && finger && distance(down, finger) < TAP_SLOP_PX) return;
    down = first = undefined;
    follower.hold();
  };
  const onUp = (up: PointerEvent) => {
    const [press, previous, { screen, scale }] = [down, first, stage];
    down = first = undefined;
    if (!press || !screen || up.timeStamp - press.timeStamp > LONG_PRESS_MS) return;
    const isSecond =
      previous &&
      press.timeStamp - previous.up.timeStamp < DOUBLE_TAP_MS &&
      distance(previous.up, press) < DOUBLE_TAP_PX;
    if (!isSecond) {
      first = { up, scale };
      follower.tapped(stage.pointOf(up));
      return;
    }
    up.preventDefault();
    // If the first tap was on a field, it may have zoomed already.
    if (scale === previous.scale) stage.setZoom(doubleTapZoom(scale, screen), [up.clientX, up.clientY]);
  };
  surface.addEventListener("pointerdown", onDown, options);
  // Pointer events end when the browser starts to scroll, and touch events go on.
  surface.addEventListener("touchmove", onTouchMove, { ...options, passive: true });
  surface.addEventListener("pointerup", onUp, options);
}

export function watchZoomGestures(
  stage: PanZoom,
  follower: Follower,
  surface: HTMLElement,
  signal: AbortSignal,
): void {
  watchPinch(stage, surface, signal);
  watchTaps(stage, follower, surface, signal);
}
