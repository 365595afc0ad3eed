// Applies the owner's privacy selectors, which mask or block parts of a page.
import { attempt } from "../../util/attempt";
import { isElement, matches, outerParent } from "../dom";

export interface PrivacyOptions {
  /** Text and field values under these selectors are replaced by asterisks. */
  maskSelectors: string[];
  /** Elements that match these selectors become empty boxes of the same size. */
  blockSelectors: string[];
}

export type PrivacyMode = "mask" | "block";

export const maskText = (text: string): string => text.replace(/\S/gu, "*");

/** Whether a selector is valid, and leaves no bracket, string or comment open to swallow those after it. */
function isCompleteSelector(selector: string): boolean {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${selector} {}`);
  return (
    sheet.cssRules.length === 1 && attempt(() => new DocumentFragment().querySelector(selector)) === null
  );
}

export class Privacy {
  /** The mirrored elements that a selector matched when they were sent, with their modes. */
  readonly matched = new Map<Element, PrivacyMode>();
  /** A selector for everything masked or blocked, or "" if there is nothing. */
  readonly selector: string;
  readonly #blockSelector: string;

  constructor({ maskSelectors, blockSelectors }: PrivacyOptions) {
    // One bad selector must not switch off the others. The space keeps a final backslash from escaping the comma.
    const join = (selectors: string[]) => selectors.filter(isCompleteSelector).join(" ,");
    this.#blockSelector = join(blockSelectors);
    this.selector = join([...maskSelectors, ...blockSelectors]);
  }

  /** Returns the mode of the selector that the element itself matches. Ancestors are not checked. */
  privacyModeOf(element: Element): PrivacyMode | undefined {
    if (!this.selector || !matches(element, this.selector)) return undefined;
    return this.#blockSelector && matches(element, this.#blockSelector) ? "block" : "mask";
  }

  /** Whether the node or an ancestor matches a block selector. */
  isBlocked(node: Node): boolean {
    for (let at: Node | null = node; at && this.#blockSelector; at = outerParent(at)) {
      if (isElement(at) && matches(at, this.#blockSelector)) return true;
    }
    return false;
  }

  /** Whether the node or an ancestor was sent as masked or blocked. */
  isMasked(node: Node): boolean {
    if (this.matched.size === 0) return false;
    for (let at: Node | null = node; at; at = outerParent(at)) {
      if (isElement(at) && this.matched.has(at)) return true;
    }
    return false;
  }
}

const BOX_PROPERTIES = "position top right bottom left float margin grid-area vertical-align".split(" ");

/** Returns the style of the empty box that replaces a blocked element. */
export function blockedStyle(element: Element): string {
  const style = getComputedStyle(element);
  const { width, height } = element.getBoundingClientRect();
  const display = style.display === "inline" ? "inline-block" : style.display;
  const placement = BOX_PROPERTIES.map((name) => `${name}:${style.getPropertyValue(name)};`).join("");
  return `all:initial;${placement}display:${display};flex:none;width:${width}px;height:${height}px;background:#8886`;
}
