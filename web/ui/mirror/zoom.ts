// Zooming a mirror about a point: the limits, and the pinch and ctrl-wheel gestures.

export type Zoom = "fit" | number;
export interface Point {
  x: number;
  y: number;
}

const MAX_ZOOM = 4;
/** Wheel pixels that multiply the scale by e. */
const WHEEL_PIXELS = 150;
/** The most that one wheel event counts for. A mouse notch is 100 pixels or more, a trackpad's a few. */
const MAX_WHEEL_STEP = 30;

/** Clamps a scale. At or below the scale that fits it becomes "fit", which follows the window's size. */
export function limitZoom(scale: number, fit: number): Zoom {
  return scale > fit * 1.001 ? Math.min(scale, MAX_ZOOM) : "fit";
}

function measurePinch({ touches }: TouchEvent): { length: number; middle: Point } | undefined {
  const [a, b] = touches;
  if (!a || !b) return undefined;
  return {
    length: Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)),
    middle: { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 },
  };
}

export function watchZoomGestures(
  surface: HTMLElement,
  zoomBy: (factor: number, anchor: Point) => void,
  signal: AbortSignal,
): void {
  const options = { signal, passive: false };
  // A trackpad pinch arrives as a wheel event with ctrlKey set.
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixels =
      event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * MAX_WHEEL_STEP;
    const step = Math.max(-MAX_WHEEL_STEP, Math.min(MAX_WHEEL_STEP, pixels));
    zoomBy(Math.exp(-step / WHEEL_PIXELS), { x: event.clientX, y: event.clientY });
  };
  surface.addEventListener("wheel", onWheel, options);

  let lastPinch: ReturnType<typeof measurePinch>;
  const onTouch = (event: TouchEvent) => {
    const pinch = measurePinch(event);
    if (pinch && event.cancelable) event.preventDefault();
    if (pinch && lastPinch && event.type === "touchmove") {
      surface.scrollBy(lastPinch.middle.x - pinch.middle.x, lastPinch.middle.y - pinch.middle.y);
      zoomBy(pinch.length / lastPinch.length, pinch.middle);
    }
    lastPinch = pinch;
  };
  for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"] as const) {
    surface.addEventListener(type, onTouch, options);
  }
}
