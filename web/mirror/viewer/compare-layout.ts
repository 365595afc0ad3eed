// Decides whether a mirror's layout matches the source's, from samples of both. It must find real faults, and
// never take the effects of other fonts, scrollbars or form controls for one.
import type { LayoutSample } from "../protocol/layout-check";

/** A sample as the mirror has it. */
export interface MirrorSample extends Omit<LayoutSample, "id" | "isOnTop"> {
  /** Whether an unrelated element covers both its middle and its place at the source. */
  isCovered: boolean;
  /** Whether wider text could move it to another line or column. */
  canWrap: boolean;
  /** Whether it, or something around it, is sticky. */
  isSticky: boolean;
  /** How far the boxes that it moves with are scrolled. */
  scrolled: [x: number, y: number];
}

export interface SamplePair {
  source: LayoutSample;
  /** Undefined if the mirror lacks the element, or does not show it. */
  mirror: MirrorSample | undefined;
}

export interface LayoutComparison {
  isMatch: boolean;
  /** What differs, such as "node 12 is missing or hidden". */
  differences: string[];
}

type Size = [width: number, height: number];
type Shown = { source: LayoutSample; mirror: MirrorSample };
/** A difference, and its weight. Differences that weigh 1 together are a mismatch. */
type Difference = [weight: number, what: string];

/** An element with less area is noticed less, and weighs half. */
const SMALL_AREA = 400;
/** How far an element may be from its place when the fonts are the same. */
const SAME_FONTS_SHIFT_PX = 64;
/** With other fonts, how far it may be off in any case, and by what share a text may grow or shrink. */
const [BASE_SHIFT_PX, GROWTH, SHRINKAGE] = [120, 1.2, 0.6];
/** With other fonts, the share of the viewport's width by which something may move along its line. */
const SIDEWAYS_SHARE = 0.35;
/** Browsers' own colours, such as a link's, differ by less than this in a channel. */
const COLOR_TOLERANCE = 60;

const ratio = (a: number, b: number): number => Math.max(a, b) / Math.max(1, Math.min(a, b));
const sizeOf = ({ box }: Pick<LayoutSample, "box">, axis: number): number => box[axis + 2] as number;
const fits = (source: LayoutSample, viewport: Size, axis: number): boolean =>
  sizeOf(source, axis) <= (viewport[axis] as number);

/** Returns how far an element has moved along an axis. One that only grew to one side has not. */
function shiftOf({ source, mirror }: Shown, viewport: Size, axis: number): number {
  const [from, to] = [source.box[axis] as number, mirror.box[axis] as number];
  const [fromEnd, toEnd] = [from + sizeOf(source, axis), to + sizeOf(mirror, axis)];
  if (!fits(source, viewport, axis)) {
    // Of a long element, only the part on screen must still be covered.
    const [start, end] = [Math.max(0, from), Math.min(viewport[axis] as number, fromEnd)];
    return Math.max(0, to - end) - Math.max(0, start - toEnd);
  }
  const [atStart, atEnd] = [to - from, toEnd - fromEnd];
  if (atStart * atEnd <= 0) return 0;
  return Math.abs(atStart) < Math.abs(atEnd) ? atStart : atEnd;
}

/** Whether all text and all boxes are as wide as at the source, and all innermost ones as high. */
function hasSameMetrics(pairs: Shown[]): boolean {
  const isSame = (a: number, b: number) => Math.abs(a - b) <= 1;
  if (!pairs.some(({ source }) => source.text)) return false;
  return pairs.every(
    ({ source, mirror }) =>
      isSame(source.text ?? 0, mirror.text ?? 0) &&
      isSame(sizeOf(source, 0), sizeOf(mirror, 0)) &&
      ((!source.text && source.children?.[0] !== 0 && source.layout !== undefined) ||
        isSame(sizeOf(source, 1), sizeOf(mirror, 1))),
  );
}

/** Returns by how much an element is higher or lower than other fonts can explain, on this screen alone. */
function excessShift(pair: Shown, viewport: Size): number {
  const shift = shiftOf(pair, viewport, 1);
  // Either the top or the bottom of the screen is in place, and the shift grows with the distance from it.
  const above = Math.min(viewport[1], Math.max(0, pair.source.box[1]));
  const [behind, ahead] = shift > 0 ? [above, viewport[1] - above] : [viewport[1] - above, above];
  return Math.abs(shift) - BASE_SHIFT_PX - Math.max(GROWTH * behind, SHRINKAGE * ahead);
}

function placeDifferences(pair: Shown, viewport: Size, isSameMetrics: boolean): Difference[] {
  const { source, mirror } = pair;
  const [dx, dy] = [0, 1].map((axis) => Math.abs(shiftOf(pair, viewport, axis))) as Size;
  const [scrolledX, scrolledY] = mirror.scrolled;
  const found: Difference[] = [];
  if (isSameMetrics) {
    const hasWrapped = mirror.canWrap && dy > 1;
    if (dy > SAME_FONTS_SHIFT_PX || (dx > SAME_FONTS_SHIFT_PX && !hasWrapped))
      found.push([1, "is out of place"]);
    if (mirror.isCovered && source.isOnTop) found.push([dx + dy <= 2 ? 1 : 0.2, "is covered"]);
    return found;
  }
  // Columns side by side grow by different amounts, so all but one drift further the more is scrolled.
  const isFar =
    excessShift(pair, viewport) > SHRINKAGE * scrolledY ||
    (!mirror.canWrap && dx > BASE_SHIFT_PX / 2 + SIDEWAYS_SHARE * viewport[0] + SHRINKAGE * scrolledX);
  const isPositioned = /^(fixed|absolute)/.test(source.layout ?? "") && !mirror.canWrap;
  if (isFar) found.push([isPositioned ? 1 : mirror.canWrap ? 0.25 : 0.5, "is far from its place"]);
  if (mirror.isCovered && source.isOnTop) found.push([0.15, "is covered"]);
  const isResized = (axis: number) => {
    const [from, to] = [sizeOf(source, axis), sizeOf(mirror, axis)];
    return fits(source, viewport, axis) && ratio(from, to) > 3 && Math.abs(from - to) > 200;
  };
  if (!mirror.canWrap && (isResized(0) || isResized(1))) found.push([0.4, "has another size"]);
  return found;
}

function colorsDiffer(a: number[] | undefined, b: number[] | undefined): boolean {
  if (!a || !b) return false;
  // A translucent colour is compared as it looks on white and on black.
  const over = ([red = 0, green = 0, blue = 0, alpha = 0]: number[]) =>
    [0, 255].flatMap((back) => [red, green, blue].map((one) => back + ((one - back) * alpha) / 255));
  const other = over(b);
  return over(a).some((channel, i) => Math.abs(channel - (other[i] as number)) > COLOR_TOLERANCE);
}

/** Returns the differences that no font explains: in content, and in style. */
function contentDifferences({ source, mirror }: Shown, viewport: Size): Difference[] {
  const found: Difference[] = [];
  if (source.children && mirror.children) {
    if (mirror.children[1] > source.children[0]) found.push([1, "shows an extra child"]);
    if (source.children[1] > mirror.children[0]) found.push([1, "lacks a child"]);
  }
  if ((source.text ?? 0) > 40 && mirror.text === 0) found.push([1, "lacks its text"]);
  if (source.layout && mirror.layout && source.layout !== mirror.layout)
    found.push([0.5, "is laid out otherwise"]);
  if (colorsDiffer(source.background, mirror.background)) {
    const isLarge = sizeOf(source, 0) * sizeOf(source, 1) > 0.05 * viewport[0] * viewport[1];
    found.push([isLarge ? 1 : 0.4, "has another background"]);
  }
  if (colorsDiffer(source.color, mirror.color)) found.push([0.3, "has another colour"]);
  // A browser's settings can change the size of text by half.
  if (source.font && mirror.font) {
    if (ratio(source.font[0], mirror.font[0]) > 1.7 || Math.abs(source.font[1] - mirror.font[1]) > 200)
      found.push([0.3, "has another font size or weight"]);
  }
  return found;
}

/** Compares the pairs. `isAnimating` says that the mirror has running animations, which may move anything. */
export function compareLayout(pairs: SamplePair[], viewport: Size, isAnimating: boolean): LayoutComparison {
  const shown = pairs.filter((pair): pair is Shown => pair.mirror !== undefined);
  const isSameMetrics = !isAnimating && hasSameMetrics(shown);
  const found = pairs.flatMap(({ source, mirror }) => {
    const own: Difference[] = mirror
      ? [
          ...contentDifferences({ source, mirror }, viewport),
          ...placeDifferences({ source, mirror }, viewport, isSameMetrics),
        ]
      : [[1, "is missing or hidden"]];
    const share = sizeOf(source, 0) * sizeOf(source, 1) < SMALL_AREA ? 0.5 : 1;
    return own.map(([weight, what]): Difference => [weight * share, `node ${source.id} ${what}`]);
  });
  // The column that a scroll position is anchored in does not drift.
  const scrolled = shown.filter(
    ({ source, mirror }) => mirror.scrolled[1] > 0 && !mirror.isSticky && fits(source, viewport, 1),
  );
  if (scrolled.length >= 5 && scrolled.every((pair) => excessShift(pair, viewport) > 0))
    found.push([1, "another part of the page is shown"]);
  const weight = found.reduce((sum, [one]) => sum + one, 0);
  return { isMatch: weight < 0.999, differences: found.map(([, what]) => what) };
}
