// Whether a screenshot may stand in for a canvas that scripts cannot read, and which part of it.
import { isElement, localName } from "../dom";
import { isFrameLike, pointIn } from "../geometry";
import type { Context } from "./context";
import { isField, isSecret } from "./privacy";

const SAMPLES = [0.1, 0.5, 0.9];

/** In the viewport's CSS pixels. */
export interface Exposure {
  box: [x: number, y: number, width: number, height: number];
  viewportWidth: number;
  /** The share of the box that is on screen. */
  share: number;
}

/** Nothing if anything private overlaps the canvas, or anything that lies under it could show through. */
export function exposureOf(
  canvas: Element,
  { window: view, privacy }: Context,
  mirrored: Iterable<Node>,
): Exposure | undefined {
  const { document } = view;
  if (document.hidden || canvas.ownerDocument !== document || privacy.isMasked(canvas)) return undefined;
  const { x, y, width, height, right, bottom } = canvas.getBoundingClientRect();
  const [left, top] = [Math.max(0, x), Math.max(0, y)];
  const seen = [Math.min(right, view.innerWidth) - left, Math.min(bottom, view.innerHeight) - top] as const;
  if (seen[0] < 1 || seen[1] < 1) return undefined;

  const root = canvas.getRootNode() as Document | ShadowRoot;
  const stacks = SAMPLES.flatMap((a) =>
    SAMPLES.map((b) => root.elementsFromPoint(left + a * seen[0], top + b * seen[1])),
  );
  const isAlone = (stack: Element[]) =>
    stack.includes(canvas) &&
    stack.slice(stack.indexOf(canvas)).every((under) => under.contains(canvas) || !root.contains(under));
  if (!stacks.every(isAlone)) return undefined;

  for (const node of mirrored) {
    const isPrivate =
      isElement(node) &&
      (isFrameLike(node) || (isField(localName(node)) && isSecret(node)) || privacy.isMasked(node));
    if (!isPrivate) continue;
    const other = node.getBoundingClientRect();
    const [otherX, otherY] = pointIn(document, node.ownerDocument, [other.x, other.y]);
    if (otherX < right && otherX + other.width > x && otherY < bottom && otherY + other.height > y)
      return undefined;
  }
  return {
    box: [x, y, width, height],
    viewportWidth: view.innerWidth,
    share: (seen[0] * seen[1]) / (width * height),
  };
}
