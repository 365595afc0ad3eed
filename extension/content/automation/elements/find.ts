// Finds an element by a selector: a ref, `text=`, XPath, or CSS with `>>>`. It searches shadow roots too.
import { canHostShadowRoot, isElement, localName, matches } from "../../../../web/mirror/dom";
import { ToolError } from "../../../shared/errors";
import { isInjectedUi } from "../../dom/injected-ui";
import { shadowRootOf } from "../../dom/shadow-roots";
import { type Match, rankElements, rankTextMatches } from "./match-ranking";
import { mayBeInPopup } from "./popups";
import { privacyModeOf } from "./privacy";
import { resolveRef } from "./refs";
import { isDrawn } from "./stand-ins";
import { MAX_MATCHES, NAMED, searchText, simplify } from "./text-search";

type Root = Document | ShadowRoot | Element;

const TEXT_PREFIX = /^text ?= */i;

const normalize = (text: string): string => simplify(text).trim().toLowerCase();

/** Yields `root`, then each shadow root in it. It is lazy, since most selectors match in the first. */
export function* rootsIn(root: Root): Generator<Root> {
  yield root;
  for (const element of [...(isElement(root) ? [root] : []), ...root.querySelectorAll("*")]) {
    const inner = canHostShadowRoot(localName(element)) && !isInjectedUi(element) && shadowRootOf(element);
    if (inner) yield* rootsIn(inner);
  }
}

/** Returns all matches in `root` and in the shadow roots under it. */
export const queryDeep = <T extends Element>(root: Root, selector: string): T[] =>
  [...rootsIn(root)].flatMap((inner) => [...inner.querySelectorAll<T>(selector)]);

/** Returns the buttons that Enter in an input could press. */
export function submitButtonsFor(field: Element): Element[] {
  const form = matches(field, "input") ? field.closest("form") : null;
  return [...(form?.querySelectorAll("button:not([type=button],[type=reset]),input[type=submit]") ?? [])];
}

/** Keeps the elements that pass the test, or all of them if none does. */
export function preferring<T>(elements: T[], isBetter: (element: T) => boolean): T[] {
  const better = elements.filter(isBetter);
  return better.length > 0 ? better : elements;
}

function* byCss(root: Root, [first = "", ...rest]: string[]): Generator<Element> {
  for (const inner of rootsIn(root))
    for (const element of inner.querySelectorAll(first))
      yield* rest.length ? byCss(shadowRootOf(element) ?? element, rest) : [element];
}

function* candidates(selector: string): Generator<Element> {
  if (/^(xpath=|\(*\.?\/)/.test(selector)) {
    const xpath = selector.replace(/^xpath=/, "");
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    for (let index = 0; index < found.snapshotLength; index++) {
      const node = found.snapshotItem(index) as Node;
      const element = isElement(node) ? node : node.parentElement;
      if (element) yield element;
    }
    return;
  }
  const steps = selector
    .replace(/^css=/, "")
    .match(/(?:"[^"]*"|'[^']*'|(?!>>>).)+(?:>>>|$)/gs)
    ?.map((step) => step.replace(/>>>$/, "")) ?? [""];
  if (selector.endsWith(">>>")) steps.push("");
  for (const step of steps) new DocumentFragment().querySelector(step);
  yield* byCss(document, steps);
  // Pages put no-break spaces and direction marks in labels, which nobody types.
  const [, before, , label] = /^([\w.#-]*)\[aria-label=(["'])([^"']*)\2\]$/.exec(selector) ?? [];
  if (label)
    for (const element of byCss(document, [`${before}[aria-label]`]))
      if (normalize(element.getAttribute("aria-label") ?? "") === normalize(label)) yield element;
}

const isAllowed = (element: Element): boolean => !isInjectedUi(element) && privacyModeOf(element) !== "block";

/** Keeps the first element, and with `preferVisible` the drawn ones after it. Pop-ups have a bound of their own. */
function shortlist(elements: Iterable<Element>, preferVisible: boolean): Element[] {
  const kept = new Set<Element>();
  for (const element of elements) {
    const hasRoom = kept.size < MAX_MATCHES || (kept.size < 2 * MAX_MATCHES && mayBeInPopup(element));
    if (hasRoom && isAllowed(element) && (kept.size === 0 || isDrawn(element))) kept.add(element);
    if (kept.size > 0 && !preferVisible) break;
  }
  return [...kept];
}

function rankedMatches(selector: string, preferVisible: boolean): Match[] {
  const referenced = resolveRef(selector);
  if (referenced) return rankElements([referenced].filter(isAllowed));
  if (TEXT_PREFIX.test(selector)) {
    const text = selector.replace(TEXT_PREFIX, "");
    return rankTextMatches(searchText(text, queryDeep(document, NAMED).filter(isAllowed)));
  }
  try {
    return rankElements(shortlist(candidates(selector), preferVisible));
  } catch {
    throw new ToolError("INVALID_SELECTOR", `“${selector}” is not a ref, a CSS selector, an XPath or text=.`);
  }
}

/** Returns the matches, the best first, or throws. Without `preferVisible`, CSS and XPath give only their first. */
export function findMatches(input: string, preferVisible = false): [Match, ...Match[]] {
  const selector = input.trim();
  const [best, ...others] = rankedMatches(selector, preferVisible);
  if (best) return [best, ...others];
  throw new ToolError("ELEMENT_NOT_FOUND", `Nothing matches “${selector}”.`);
}

/** Returns the best match, or throws. With `preferVisible`, a visible match wins over hidden ones. */
export const find = (selector: string, preferVisible = false): Element =>
  findMatches(selector, preferVisible)[0].element;

/** Returns the element that a selector names, or the root element if there is no selector. */
export const scopeOf = (selector?: string): Element => (selector ? find(selector) : document.documentElement);
