// The samples of a LayoutCheck op, by which a viewer tells whether its mirror looks like the page.

/** A check holds at most this many samples. A viewer ignores any more. */
export const MAX_LAYOUT_SAMPLES = 40;

/** An element that is on screen. Whatever was not measured is left out. */
export interface LayoutSample {
  id: number;
  /** In the viewport of the element's own document. */
  box: [x: number, y: number, width: number, height: number];
  /** The width of its own text, all lines together. */
  text?: number;
  /** How many of its children are shown, and how many of those are too large to overlook. */
  children?: [shown: number, large: number];
  /** Its `position`, followed by `flex` or `grid` if it is such a container. */
  layout?: string;
  font?: [size: number, weight: number];
  /** Red, green, blue and alpha, from 0 to 255. */
  color?: number[];
  background?: number[];
  /** Whether nothing covers its middle. */
  isOnTop?: boolean;
}
