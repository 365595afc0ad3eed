// Zooming a mirror about a point: the limits, and the pinch and ctrl-wheel gestures.

export type Zoom = "fit" | number;
export interface Point {
  x: number;
  y: number;
}

export const MAX_ZOOM = 4;
/** Wheel pixels that multiply the scale by e. */
const WHEEL_PIXELS = 150;
/** A mouse notch is 100 pixels or more, a trackpad's step only a few. */
const MAX_WHEEL_STEP = 30;

/** Zooming out stops at the scale that fits, and from there follows the window's size again. */
export function limitZoom(scale: number, fit: number): Zoom {
  return scale > fit * 1.001 ? Math.min(scale, MAX_ZOOM) : "fit";
}

function span({ touches }: TouchEvent): { length: number; middle: Point } | undefined {
  const [a, b] = touches;
  if (!a || !b) return undefined;
  return {
    length: Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)),
    middle: { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 },
  };
}

export function watchZoomGestures(
  surface: HTMLElement,
  zoomBy: (factor: number, about: Point) => void,
  signal: AbortSignal,
): void {
  const active = { signal, passive: false };
  // A trackpad pinch arrives as a wheel event with ctrlKey set.
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixels =
      event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * MAX_WHEEL_STEP;
    const step = Math.max(-MAX_WHEEL_STEP, Math.min(MAX_WHEEL_STEP, pixels));
    zoomBy(Math.exp(-step / WHEEL_PIXELS), { x: event.clientX, y: event.clientY });
  };
  surface.addEventListener("wheel", onWheel, active);

  let last: ReturnType<typeof span>;
  const onTouch = (event: TouchEvent) => {
    const now = span(event);
    if (now && event.cancelable) event.preventDefault();
    if (now && last && event.type === "touchmove") {
      surface.scrollBy(last.middle.x - now.middle.x, last.middle.y - now.middle.y);
      zoomBy(now.length / last.length, now.middle);
    }
    last = now;
  };
  for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"] as const) {
    surface.addEventListener(type, onTouch, active);
  }
}
