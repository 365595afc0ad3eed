// Describes the pointer's place by the element under it, which a mirror with other fonts has elsewhere.
import { isElement } from "../dom";
import type { Point } from "../geometry";
import type { PointInElement } from "../protocol/ops";
import type { Context } from "./context";
import { hasSecretSize } from "./drawn-secrets";

/** Returns undefined if pixels are the better guide: the element has moved away, or is larger than the screen. */
export function pointInElement(
  context: Context,
  element: Element | undefined,
  [x, y]: Point,
): PointInElement | undefined {
  const id = context.idOf(element);
  if (!element || !id || !isElement(element) || hasSecretSize(element)) return undefined;
  const boxes = [...Element.prototype.getClientRects.call(element)];
  const index = boxes.findIndex((box) => x >= box.left && x < box.right && y >= box.top && y < box.bottom);
  const [box, { innerWidth, innerHeight }] = [boxes[index], context.window];
  if (!box || box.width > innerWidth || box.height > innerHeight) return undefined;
  const fraction = (part: number, whole: number) => Number((part / whole).toFixed(4));
  return [id, index, fraction(x - box.left, box.width), fraction(y - box.top, box.height)];
}
