// Decides whether a screenshot may replace a canvas that scripts cannot read, and how much of it is visible.
import { isElement } from "../dom";
import { isFrameLike, pointIn } from "../geometry";
import type { Context } from "./context";
import { isWithheld } from "./secret-echoes";

/** Where to hit-test, as fractions of the visible width and height. */
const SAMPLES = [0.1, 0.5, 0.9];

/** Where a canvas is, in the viewport's CSS pixels. */
export interface CanvasVisibility {
  box: [x: number, y: number, width: number, height: number];
  viewportWidth: number;
  /** The fraction of the box that is on screen, from 0 to 1. */
  visibleFraction: number;
}

/**
 * Measures a canvas for a screenshot. Returns undefined if it is off screen, if anything private overlaps it,
 * or if anything under it could show through.
 */
export function canvasVisibility(
  canvas: Element,
  { window: view, privacy }: Context,
  mirrored: Iterable<Node>,
): CanvasVisibility | undefined {
  const { document } = view;
  if (document.hidden || canvas.ownerDocument !== document || privacy.isMasked(canvas)) return undefined;
  const { x, y, width, height, right, bottom } = canvas.getBoundingClientRect();
  const [left, top] = [Math.max(0, x), Math.max(0, y)];
  const visibleWidth = Math.min(right, view.innerWidth) - left;
  const visibleHeight = Math.min(bottom, view.innerHeight) - top;
  if (visibleWidth < 1 || visibleHeight < 1) return undefined;

  const root = canvas.getRootNode() as Document | ShadowRoot;
  const stacks = SAMPLES.flatMap((a) =>
    SAMPLES.map((b) => root.elementsFromPoint(left + a * visibleWidth, top + b * visibleHeight)),
  );
  const hasNothingBehind = (stack: Element[]) =>
    stack.includes(canvas) &&
    stack.slice(stack.indexOf(canvas)).every((under) => under.contains(canvas) || !root.contains(under));
  if (!stacks.every(hasNothingBehind)) return undefined;

  for (const node of mirrored) {
    if (!isElement(node) || !(isFrameLike(node) || isWithheld(node) || privacy.isMasked(node))) continue;
    const other = node.getBoundingClientRect();
    const [otherX, otherY] = pointIn(document, node.ownerDocument, [other.x, other.y]);
    if (otherX < right && otherX + other.width > x && otherY < bottom && otherY + other.height > y)
      return undefined;
  }
  return {
    box: [x, y, width, height],
    viewportWidth: view.innerWidth,
    visibleFraction: (visibleWidth * visibleHeight) / (width * height),
  };
}
