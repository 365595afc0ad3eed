// Finds an element by a selector: a ref, `text=`, XPath, or CSS with `>>>`. It searches shadow roots too.
import { isElement, localName, matches } from "../../../web/mirror/dom";
import { toLine } from "../../../web/util/text";
import { ToolError } from "../../shared/errors";
import { isInjectedUi } from "../dom/injected-ui";
import { shadowRootOf } from "../dom/shadow-roots";
import { isVisible, renderedText } from "./describe-element";
import { privacyModeOf } from "./privacy";
import { resolveRef } from "./refs";

type Root = Document | ShadowRoot | Element;

const CONTROLS = "a,button,summary,label,input,option,[role],[onclick],[tabindex]";
const LABELLED = "[aria-label],img[alt],input:is([type=submit],[type=button],[type=reset])";

function normalize(text: string): string {
  const plain = text.normalize("NFKC").replace(/\p{Cf}/gu, "");
  return toLine(plain.replace(/[‘’]/g, "'").replace(/[“”]/g, '"')).toLowerCase();
}

/** Yields `root`, then each shadow root in it. It is lazy, since most selectors match in the first. */
export function* rootsIn(root: Root): Generator<Root> {
  yield root;
  for (const element of [...(isElement(root) ? [root] : []), ...root.querySelectorAll("*")]) {
    const inner = !isInjectedUi(element) && shadowRootOf(element);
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

/** Finds elements by text. Whole matches come before partial ones, and controls before the rest. */
function byText(input: string): Element[] {
  const quoted = /^(["'])(.*)\1$/s.exec(input)?.[2];
  const wanted = normalize(quoted ?? input);
  if (!wanted) throw new Error("there is no text to look for");
  const found: [rank: number, Element][] = [];
  const addMatch = (element: Element, text: string) => {
    const isWhole = normalize(text) === wanted;
    const rank =
      (toLine(text) === (quoted ?? input) ? 0 : isWhole ? 2 : 4) + (element.closest(CONTROLS) ? 0 : 1);
    if ((isWhole || quoted === undefined) && !privacyModeOf(element)) found.push([rank, element]);
  };
  const descend = (parent: ParentNode): boolean => {
    const containers = [...parent.children].filter(
      (child) =>
        !matches(child, "head,script,style,noscript,textarea") &&
        normalize(child.textContent).includes(wanted),
    );
    const hasOnlyHidden = (container: Element) =>
      container.querySelector("script,style") && !normalize(renderedText(container)).includes(wanted);
    for (const container of containers)
      if (!descend(container) && !hasOnlyHidden(container)) addMatch(container, container.textContent);
    return containers.length > 0;
  };
  for (const root of rootsIn(document)) {
    if (!descend(root) && root instanceof ShadowRoot && normalize(root.textContent).includes(wanted))
      addMatch(root.host, root.textContent);
    for (const element of root.querySelectorAll(LABELLED)) {
      const fallback = localName(element) === "img" ? "alt" : "value";
      const label = element.getAttribute("aria-label") ?? element.getAttribute(fallback) ?? "";
      if (normalize(label).includes(wanted)) addMatch(element, label);
    }
  }
  return found.sort(([a], [b]) => a - b).map(([, element]) => element);
}

function* candidates(selector: string): Generator<Element> {
  if (/^text ?=/i.test(selector)) return yield* byText(selector.replace(/^text ?= */i, ""));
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

/** Returns the first match, or throws. With `preferVisible`, a visible match wins over hidden ones. */
export function find(input: string, preferVisible = false): Element {
  const selector = input.trim();
  const referenced = resolveRef(selector);
  let first: Element | undefined;
  try {
    for (const element of referenced ? [referenced] : candidates(selector)) {
      if (isInjectedUi(element) || privacyModeOf(element) === "block") continue;
      if ((!preferVisible && !/^text ?=/i.test(selector)) || isVisible(element)) return element;
      first ??= element;
    }
  } catch {
    throw new ToolError("INVALID_SELECTOR", `“${selector}” is not a ref, a CSS selector, an XPath or text=.`);
  }
  if (first) return first;
  throw new ToolError("ELEMENT_NOT_FOUND", `Nothing matches “${selector}”.`);
}

/** Returns the element that a selector names, or the root element if there is no selector. */
export const scopeOf = (selector?: string): Element => (selector ? find(selector) : document.documentElement);
