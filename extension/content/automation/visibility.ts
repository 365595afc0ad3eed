// Runs in a page: whether a person could see an element, which a decoy field is built to avoid.
import { isElement, matches, outerParent } from "../../../web/mirror/dom";

const MIN_SIDE_PX = 5;
const MIN_OPACITY = 0.1;

type Box = Pick<DOMRect, "left" | "top" | "right" | "bottom">;

/** The element, then those that it is drawn in, within its document. */
function lineage(element: Element): Element[] {
  const line: Element[] = [];
  for (
    let at: Node | null = element;
    at && at !== document;
    at = (at as Element).assignedSlot ?? outerParent(at)
  )
    if (isElement(at)) line.push(at);
  return line;
}

const overlaps = (a: Box, b: Box): boolean =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) >= MIN_SIDE_PX &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) >= MIN_SIDE_PX;

/** Everything that scrolling `box` can bring into view, given where its top left corner is. */
function extentOf(box: Element, { left, top }: Pick<Box, "left" | "top">): Box {
  const isRtl = getComputedStyle(box).direction === "rtl";
  const [x, y] = [
    left - box.scrollLeft - (isRtl ? box.scrollWidth - box.clientWidth : 0),
    top - box.scrollTop,
  ];
  return { left: x, top: y, right: x + box.scrollWidth, bottom: y + box.scrollHeight };
}

/** For an element that is out of view: whether scrolling would show it. */
function isReachable(element: Element): boolean {
  let box: Box = element.getBoundingClientRect();
  for (const around of lineage(element).filter((one) => !matches(one, "html,body"))) {
    const { overflow, clip, clipPath, display } = getComputedStyle(around);
    if (clip !== "auto" || /^(inset\((50|100)%|circle\(0(px|%))/.test(clipPath)) return false;
    if (around === element || overflow === "visible" || /^(inline|contents)$/.test(display)) continue;
    const own = around.getBoundingClientRect();
    const scrolls = /auto|scroll/.test(overflow);
    if (!overlaps(box, scrolls ? extentOf(around, own) : own)) return false;
    if (scrolls) box = own;
  }
  return overlaps(box, extentOf(document.scrollingElement ?? document.documentElement, { left: 0, top: 0 }));
}

const isPinned = (element: Element): boolean =>
  lineage(element).some((one) => /fixed|sticky/.test(getComputedStyle(one).position));

/** `near` is scrolled away, or under a label, a banner or a dialog. */
export function sightOf(element: Element): "clear" | "near" | undefined {
  const box = element.getBoundingClientRect();
  const line = lineage(element);
  const opacity = line.reduce((rest, one) => rest * Number(getComputedStyle(one).opacity), 1);
  const isDrawn = element.checkVisibility({ visibilityProperty: true }) && opacity >= MIN_OPACITY;
  if (!isDrawn || !overlaps(box, box) || line.some((one) => matches(one, "[inert]"))) return undefined;
  const root = element.getRootNode() as Document | ShadowRoot;
  const stack = root.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  const depth = stack.indexOf(element);
  if (depth === 0) return "clear";
  if (depth < 0) return isReachable(element) ? "near" : undefined;
  const hides = (cover: Element) =>
    getComputedStyle(cover).backgroundColor.startsWith("rgb(") && !cover.closest("label") && !isPinned(cover);
  return stack.slice(0, depth).some(hides) ? undefined : "near";
}
