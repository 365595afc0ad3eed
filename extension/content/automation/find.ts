// Turns a selector into an element: a ref, `text=`, XPath, or CSS with `>>>`, through shadow roots.
import { isElement, localName, matches } from "../../../web/mirror/dom";
import { ToolError } from "../../shared/errors";
import { shadowRootOf } from "../dom/shadow-roots";
import { drawnText, isOurs, isVisible, privacyModeOf, squeeze } from "./describe-element";
import { referredTo } from "./refs";

type Root = Document | ShadowRoot | Element;

const CONTROLS = "a,button,summary,label,input,option,[role],[onclick],[tabindex]";
const fold = (text: string): string =>
  squeeze(
    text
      .normalize("NFKC")
      .replace(/\p{Cf}/gu, "")
      .replace(/[‘’]/g, "'")
      .replace(/[“”]/g, '"'),
  ).toLowerCase();

/** `root`, then each shadow root in it. Lazy, since most selectors match in the first. */
export function* rootsIn(root: Root): Generator<Root> {
  yield root;
  for (const element of [...(isElement(root) ? [root] : []), ...root.querySelectorAll("*")]) {
    const inner = !isOurs(element) && shadowRootOf(element);
    if (inner) yield* rootsIn(inner);
  }
}

function* byCss(root: Root, [first = "", ...rest]: string[]): Generator<Element> {
  for (const inner of rootsIn(root))
    for (const element of inner.querySelectorAll(first))
      yield* rest.length ? byCss(shadowRootOf(element) ?? element, rest) : [element];
}

/** Whole matches before partial ones, and controls before other elements. */
function byText(typed: string): Element[] {
  const quoted = /^(["'])(.*)\1$/s.exec(typed)?.[2];
  const wanted = fold(quoted ?? typed);
  if (!wanted) throw new Error("there is no text to look for");
  const found: [rank: number, Element][] = [];
  const note = (element: Element, text: string) => {
    const isWhole = fold(text) === wanted;
    const rank =
      (squeeze(text) === (quoted ?? typed) ? 0 : isWhole ? 2 : 4) + (element.closest(CONTROLS) ? 0 : 1);
    if ((isWhole || quoted === undefined) && !privacyModeOf(element)) found.push([rank, element]);
  };
  const descend = (parent: ParentNode): boolean => {
    const holders = [...parent.children].filter(
      (child) =>
        !matches(child, "head,script,style,noscript,textarea") && fold(child.textContent).includes(wanted),
    );
    const hasOnlyHidden = (holder: Element) =>
      holder.querySelector("script,style") && !fold(drawnText(holder)).includes(wanted);
    for (const holder of holders)
      if (!descend(holder) && !hasOnlyHidden(holder)) note(holder, holder.textContent);
    return holders.length > 0;
  };
  for (const root of rootsIn(document)) {
    if (!descend(root) && root instanceof ShadowRoot && fold(root.textContent).includes(wanted))
      note(root.host, root.textContent);
    for (const element of root.querySelectorAll(
      "[aria-label],img[alt],input:is([type=submit],[type=button],[type=reset])",
    )) {
      const label =
        element.getAttribute("aria-label") ??
        element.getAttribute(localName(element) === "img" ? "alt" : "value") ??
        "";
      if (fold(label).includes(wanted)) note(element, label);
    }
  }
  return found.sort(([a], [b]) => a - b).map(([, element]) => element);
}

function* candidates(selector: string): Generator<Element> {
  if (/^text ?=/i.test(selector)) return yield* byText(selector.replace(/^text ?= */i, ""));
  if (/^(xpath=|\(*\.?\/)/.test(selector)) {
    const found = document.evaluate(
      selector.replace(/^xpath=/, ""),
      document,
      null,
      XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
    );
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
      if (fold(element.getAttribute("aria-label") ?? "") === fold(label)) yield element;
}

/** The first match. An action asks for the first visible one, if there is any. */
export function find(typed: string, preferVisible = false): Element {
  const selector = typed.trim();
  const referred = referredTo(selector);
  let first: Element | undefined;
  try {
    for (const element of referred ? [referred] : candidates(selector)) {
      if (isOurs(element) || privacyModeOf(element) === "block") continue;
      if ((!preferVisible && !/^text ?=/i.test(selector)) || isVisible(element)) return element;
      first ??= element;
    }
  } catch {
    throw new ToolError("INVALID_SELECTOR", `“${selector}” is not a ref, a CSS selector, an XPath or text=.`);
  }
  if (first) return first;
  throw new ToolError("ELEMENT_NOT_FOUND", `Nothing matches “${selector}”.`);
}
