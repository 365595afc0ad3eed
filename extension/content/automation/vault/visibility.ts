// Decides whether a person could see an element, to tell real fields from hidden decoys.
import { matches } from "../../../../web/mirror/dom";
import { type Box, selfAndAncestors } from "../elements/boxes";

const MIN_SIDE_PX = 5;
const MIN_OPACITY = 0.1;

const overlaps = (a: Box, b: Box): boolean =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) >= MIN_SIDE_PX &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) >= MIN_SIDE_PX;

/** Returns the area that scrolling `box` can bring into view, given where its top left corner is. */
function scrollableArea(box: Element, { left, top }: Pick<Box, "left" | "top">): Box {
  const isRtl = getComputedStyle(box).direction === "rtl";
  const x = left - box.scrollLeft - (isRtl ? box.scrollWidth - box.clientWidth : 0);
  const y = top - box.scrollTop;
  return { left: x, top: y, right: x + box.scrollWidth, bottom: y + box.scrollHeight };
}

/** Whether scrolling would show an element that is out of view. */
function isReachable(element: Element): boolean {
  let box: Box = element.getBoundingClientRect();
  for (const ancestor of selfAndAncestors(element).filter((one) => !matches(one, "html,body"))) {
    const { overflow, clip, clipPath, display } = getComputedStyle(ancestor);
    if (clip !== "auto" || /^(inset\((50|100)%|circle\(0(px|%))/.test(clipPath)) return false;
    if (ancestor === element || overflow === "visible" || /^(inline|contents)$/.test(display)) continue;
    const own = ancestor.getBoundingClientRect();
    const scrolls = /auto|scroll/.test(overflow);
    if (!overlaps(box, scrolls ? scrollableArea(ancestor, own) : own)) return false;
    if (scrolls) box = own;
  }
  const page = document.scrollingElement ?? document.documentElement;
  return overlaps(box, scrollableArea(page, { left: 0, top: 0 }));
}

const isPinned = (element: Element): boolean =>
  selfAndAncestors(element).some((one) => /fixed|sticky/.test(getComputedStyle(one).position));

/**
 * Returns "on-top", or "reachable" for an element that is scrolled away or under a label, a banner or a
 * dialog. Undefined if a person could not see it.
 */
export function visibilityOf(element: Element): "on-top" | "reachable" | undefined {
  const box = element.getBoundingClientRect();
  const chain = selfAndAncestors(element);
  const opacity = chain.reduce((rest, one) => rest * Number(getComputedStyle(one).opacity), 1);
  const isDrawn = element.checkVisibility({ visibilityProperty: true }) && opacity >= MIN_OPACITY;
  if (!isDrawn || !overlaps(box, box) || chain.some((one) => matches(one, "[inert]"))) return undefined;
  const root = element.getRootNode() as Document | ShadowRoot;
  const stack = root.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  const depth = stack.indexOf(element);
  if (depth === 0) return "on-top";
  if (depth < 0) return isReachable(element) ? "reachable" : undefined;
  const hides = (cover: Element) =>
    getComputedStyle(cover).backgroundColor.startsWith("rgb(") && !cover.closest("label") && !isPinned(cover);
  return stack.slice(0, depth).some(hides) ? undefined : "reachable";
}
