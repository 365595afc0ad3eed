// Measures, in a mirror, the elements that a layout check names.
import { isElement } from "../dom";
import type { Point } from "../geometry";
import { drawnParent, elementOver, isInside, measureElement, pointOn } from "../layout-sample";
import type { LayoutSample } from "../protocol/layout-check";
import { scrollPosition } from "../scroll-position";
import type { MirrorSample, SamplePair } from "./compare-layout";

function ancestry(element: Element): Element[] {
  const found: Element[] = [];
  for (let at: Element | null = element; at; at = drawnParent(at)) found.push(at);
  return found;
}

/** Finds out how an element's ancestors in its own document may move it. */
function movementOf(element: Element): Pick<MirrorSample, "canWrap" | "isSticky" | "scrolled"> {
  const document = element.ownerDocument;
  let [canWrap, isSticky] = [false, false];
  let [x, y] = [0, 0];
  for (const at of ancestry(element)) {
    const { display, float, flexWrap, columnCount, columnWidth, position } = getComputedStyle(at);
    canWrap ||= /^(inline|ruby)/.test(display) || float !== "none";
    if (at !== element) {
      canWrap ||= (display.includes("flex") && flexWrap !== "nowrap") || columnCount !== columnWidth;
      if (at !== document.scrollingElement)
        [x, y] = [x + Math.abs(at.scrollLeft), y + Math.abs(at.scrollTop)];
    }
    isSticky ||= position === "sticky";
    if (position === "fixed") return { canWrap, isSticky, scrolled: [x, y] };
    if (at === document.documentElement) break;
  }
  const [pageX, pageY] = scrollPosition(document);
  return { canWrap, isSticky, scrolled: [x + Math.abs(pageX), y + Math.abs(pageY)] };
}

function isCovered(
  element: Element,
  [x, y, width, height]: LayoutSample["box"],
  animated: Set<Element>,
): boolean {
  const point = pointOn(element);
  const over = point && elementOver(element, point);
  if (!over || isInside(over, element) || isInside(element, over)) return false;
  if (ancestry(over).some((one) => animated.has(one))) return false;
  // With other fonts an element may slide under a fixed bar, which then does not cover its place at the source.
  const { innerWidth = 0, innerHeight = 0 } = element.ownerDocument.defaultView ?? {};
  const middle = (start: number, size: number, limit: number) =>
    Math.floor((Math.max(0, start) + Math.min(limit, start + size)) / 2);
  const place: Point = [middle(x, width, innerWidth), middle(y, height, innerHeight)];
  return elementOver(element, place) === over;
}

/** Pairs each of the source's samples with the mirror's own. Elements that are being animated are left out. */
export function measureMirror(
  samples: LayoutSample[],
  nodeOf: (id: number) => Node | undefined,
  animated: Set<Element>,
): SamplePair[] {
  return samples.flatMap((source): SamplePair[] => {
    const element = nodeOf(source.id);
    if (!element || !isElement(element)) return [{ source, mirror: undefined }];
    if (ancestry(element).some((one) => animated.has(one))) return [];
    const measured = measureElement(element, animated);
    const mirror = measured && {
      ...measured,
      ...movementOf(element),
      isCovered: source.isOnTop === true && isCovered(element, source.box, animated),
    };
    return [{ source, mirror }];
  });
}
