// Scrolls a page or a box in it, and reports the position.
import { outerParent } from "../../../web/mirror/dom";
import { noteChange } from "./changes";
import { isVisible } from "./describe-element";
import { find, queryDeep } from "./find";

const pageScroller = (): Element => document.scrollingElement ?? document.documentElement;

function positionOf({ scrollHeight: pageHeight, clientHeight }: Element, top: number) {
  const atBottom = top + clientHeight >= pageHeight - 1;
  return { scrollY: Math.round(top), pageHeight, atTop: top < 1, atBottom, hasMoreBelow: !atBottom };
}

/** Returns the box that scrolls `from`. For null: the page, or the box that an app scrolls instead. */
function scrollContainer(from: Node | null): Element {
  const page = pageScroller();
  const scrolls = (one: Element) =>
    one.scrollHeight > one.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(one).overflowY);
  for (let at = from; at && at !== page && at !== document; at = outerParent(at))
    if (at instanceof Element && scrolls(at)) return at;
  if (from || page.scrollHeight > page.clientHeight + 1) return page;
  const boxes = queryDeep(document, "*").filter(scrolls);
  return boxes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

export function scroll(to: "up" | "down" | "top" | "bottom", amount?: number, selector?: string) {
  const box = scrollContainer(selector ? find(selector, true) : null);
  const [step, before] = [Math.abs(amount ?? box.clientHeight), box.scrollTop];
  box.scrollBy({
    top: { up: -step, down: step, top: -box.scrollHeight, bottom: box.scrollHeight }[to],
    behavior: "instant",
  });
  if (box.scrollTop !== before) noteChange();
  return positionOf(box, box.scrollTop);
}

export function scrollTo(selector: string) {
  const element = find(selector, true);
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const { top, bottom } = element.getBoundingClientRect();
  const elementInViewport = isVisible(element) && top < innerHeight && bottom > 0;
  return { scrollY: Math.round(scrollY), elementInViewport };
}

export const scrollInfo = () => positionOf(pageScroller(), scrollY);
