// Scrolls a page or a box in it, and reports the position.
import { outerParent } from "../../../web/mirror/dom";
import { noteChange } from "./changes";
import { isVisible } from "./describe-element";
import { find, queryDeep } from "./find";

/** Returns the box that scrolls `from`. For null: the page, or the box that an app scrolls instead. */
function scrollContainer(from: Node | null): Element {
  const page = document.scrollingElement ?? document.documentElement;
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
  const atBottom = box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
  return {
    scrollY: Math.round(box.scrollTop),
    pageHeight: box.scrollHeight,
    atTop: box.scrollTop < 1,
    atBottom,
    hasMoreBelow: !atBottom,
  };
}

export function scrollTo(selector: string) {
  const element = find(selector, true);
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const { top, bottom } = element.getBoundingClientRect();
  return {
    scrollY: scrollInfo().scrollY,
    elementInViewport: isVisible(element) && top < innerHeight && bottom > 0,
  };
}

export function scrollInfo() {
  const { scrollHeight: pageHeight, clientHeight } = document.scrollingElement ?? document.documentElement;
  const atBottom = scrollY + clientHeight >= pageHeight - 1;
  return { scrollY: Math.round(scrollY), pageHeight, atTop: scrollY < 1, atBottom, hasMoreBelow: !atBottom };
}
