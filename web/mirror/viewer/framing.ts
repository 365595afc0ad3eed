// Chooses the scale and scroll position that show part of a page. It is arithmetic, and uses no DOM.
import type { Box } from "../box";

export type Zoom = "fit" | number;
export interface Size {
  width: number;
  height: number;
}

/** The part of a page that is on screen. `left` and `top` are in the page's pixels. */
export interface View {
  scale: number;
  left: number;
  top: number;
}

/** The space for a page on a viewer's screen. */
export interface Screen extends Size {
  page: Size;
  /** Whether this is a phone or a tablet. */
  isHandheld: boolean;
}

/** Something to show, in the page's pixels. */
export interface Subject {
  /** Boxes around it, the largest first. Along each axis, the first that fits is shown. */
  boxes: [Box, ...Box[]];
  /** Boxes that also hold its label, the largest first. They are tried before the others. */
  labelled?: Box[];
  fontSize: number;
}

const MAX_ZOOM = 4;
/** The size to which a followed field's text is zoomed. */
const READABLE_PX = 14;
/** A desktop viewer is left alone while the text is at least this large. */
const DESKTOP_READABLE_PX = 9;
/** A phone opens a page at no less than this scale, at which 16 px text has 12. */
const MIN_OPENING_SCALE = 0.75;
const MIN_DOUBLE_TAP_SCALE = 1.25;
/** The room kept beside a subject, in the screen's pixels: always, and where there is enough. */
const MIN_MARGIN_PX = 4;
const MARGIN_PX = 48;
/** The room kept beside something that is wider than the screen. */
const WIDE_MARGIN_PX = 16;

const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));

/** Returns the scale at which the whole page is on screen. */
export const fitScale = ({ width, height, page }: Screen): number =>
  Math.min(1, width / page.width, height / page.height);

/** Clamps a scale. At or below the scale that fits it becomes "fit", which follows the window's size. */
export function limitZoom(scale: number, screen: Screen): Zoom {
  return scale > fitScale(screen) * 1.001 ? Math.min(scale, MAX_ZOOM) : "fit";
}

/** Returns the scale at which a new page opens. On a phone it fills the screen, if fitting would be too small. */
export function openingScale(screen: Screen): number {
  const { width, height, page, isHandheld } = screen;
  const fit = fitScale(screen);
  if (isHandheld && page.width <= width) return 1;
  if (!isHandheld || fit >= MIN_OPENING_SCALE) return fit;
  return clamp(Math.max(width / page.width, height / page.height), MIN_OPENING_SCALE, 1);
}

/** Returns the zoom after a double tap: closer, or the whole page if it is close already. */
export function doubleTapZoom(scale: number, screen: Screen): Zoom {
  const fit = fitScale(screen);
  return scale >= 1 && scale > fit ? "fit" : Math.max(MIN_DOUBLE_TAP_SCALE, 2 * fit);
}

/** Returns where the view starts along one axis. Without a `start` to keep to, the subject comes first. */
function scrollAlong(
  axis: 0 | 1,
  start: number | undefined,
  scale: number,
  boxes: Box[],
  screen: Screen,
): number {
  const side = axis === 0 ? "width" : "height";
  const room = screen[side] / scale;
  const spans = boxes.map((box) => ({ from: box[axis], length: (box[axis + 2] as number) - box[axis] }));
  const { from, length } = spans.find((span) => span.length <= room) ?? {
    from: spans.at(-1)?.from ?? 0,
    length: 0,
  };
  const spare = (room - length) / 2;
  // Across, a box is centred. Otherwise the view moves no further than it must.
  const margin = axis === 0 && length > 0 ? spare : Math.min(spare, MARGIN_PX / scale);
  const gap = Math.min(spare, MIN_MARGIN_PX / scale) - 1;
  let next = from - margin;
  if (start !== undefined) {
    const isShown = from - gap >= start && from + length + gap <= start + room;
    if (isShown) next = start;
    // A caret that has just run off the right edge keeps its text in sight.
    else if (axis === 1 || from < start + room + margin)
      next = clamp(start, from + length + margin - room, next);
  }
  // Of something too wide, such as a row of code boxes, the screen shows as much as it can.
  const wide = spans.findLast(
    (span) => span.length > room && span.from <= from && from + length <= span.from + span.length,
  );
  // A view that shows a caret stays, so that typing does not undo a pan.
  if (axis === 0 && wide && (length > 0 || next !== start)) {
    const edge = Math.min(spare, WIDE_MARGIN_PX / scale);
    next = clamp(next, wide.from - edge, wide.from + wide.length + edge - room);
  }
  return clamp(next, 0, Math.max(0, screen.page[side] - room));
}

/** Returns the view at `scale` that shows the boxes. It stays at `left` or `top` if that shows them. */
export function panTo({ left, top }: Partial<View>, scale: number, boxes: Box[], screen: Screen): View {
  return {
    scale,
    left: scrollAlong(0, left, scale, boxes, screen),
    top: scrollAlong(1, top, scale, boxes, screen),
  };
}

/** Returns the view that shows a subject with its text readable. */
export function frame(view: View, subject: Subject, screen: Screen): View {
  const { fontSize, labelled = [] } = subject;
  const boxes = [...labelled, ...subject.boxes];
  // Rounded up, so that rounding elsewhere cannot leave the text just short.
  const readable = Math.min(MAX_ZOOM, Math.ceil((READABLE_PX / fontSize) * 100 + 0.01) / 100);
  if (!screen.isHandheld) {
    const isReadable = view.scale >= 1 || view.scale * fontSize >= DESKTOP_READABLE_PX;
    return panTo(view, isReadable ? view.scale : Math.min(1, readable), boxes, screen);
  }
  const [left, , right] = subject.boxes[0];
  const widest = (screen.width - 2 * MIN_MARGIN_PX) / (right - left);
  let scale = Math.max(view.scale, openingScale(screen));
  if (scale * fontSize < READABLE_PX) scale = readable;
  // Zoom out for all of it, such as a row of code boxes, if the text stays readable.
  else if (scale * (right - left) > screen.width && widest >= readable) scale = widest;
  return panTo(view, Math.max(scale, fitScale(screen)), boxes, screen);
}
