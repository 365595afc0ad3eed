// Keeps reports quick on a very large page, by leaving out the blocks that are far above or below the viewport.
import { selfAndAncestors } from "../elements/boxes";

/** A page with no more elements than this is read whole. */
const MAX_ELEMENTS = 10_000;
const FAR_SCREENS = 2;

function isFar(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && Math.max(top - innerHeight, -bottom) > FAR_SCREENS * innerHeight;
}

export class FarBlocks {
  readonly #isLargePage = document.getElementsByTagName("*").length > MAX_ELEMENTS;
  readonly #skipped = new Set<Element>();

  get hasSkipped(): boolean {
    return this.#skipped.size > 0;
  }

  /** Tells the first walk whether to leave an element out. */
  readonly skips = (element: Element): boolean => {
    if (this.#isLargePage && isFar(element)) this.#skipped.add(element);
    return this.#skipped.has(element);
  };

  /** Returns the same test for a second walk. That enters a block which came near, or holds one of `changed`. */
  skipsAgain(changed: Element[]): (element: Element) => boolean {
    const entered = new Set(this.hasSkipped ? changed.flatMap((one) => selfAndAncestors(one)) : []);
    return (element) => this.#skipped.has(element) && !entered.has(element) && isFar(element);
  }

  /** Whether the first walk left the element out. */
  holds(element: Element): boolean {
    return this.hasSkipped && selfAndAncestors(element).some((one) => this.#skipped.has(one));
  }
}
