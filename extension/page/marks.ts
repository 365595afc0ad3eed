// What tells an element from the others on its page, in terms that outlast a change of markup.
/// <reference lib="esnext.iterator" />
import { isField } from "../../web/mirror/capture/privacy";
import { isElement, localName, matches, outerParent } from "../../web/mirror/dom";
import { shadowRootOf } from "../content/shadows";
import type { Marks } from "../history/session";
import { REDACTED, redactText } from "../redact";
import { rootsIn } from "./find";
import { coverOf, cut, infoOf, isEditor, isOurs, isVisible, labelOf, squeeze } from "./shown";

/** How many runs of text are kept of an element's row, card or section. */
export const MAX_NEAR = 12;
const MAX_MARK_CHARS = 100;
const ROWS = "tr,li,[role=row],[role=listitem]";
const KEYS = ["id", "name", "data-testid", "href"];
const AGE = /\b(just now|(\d+|an?) ?[a-z]+ ago)\b/gi;

export const plain = (text: string): string =>
  cut(
    squeeze(redactText(text.slice(0, 10 * MAX_MARK_CHARS).normalize("NFKC"))),
    MAX_MARK_CHARS,
  ).toWellFormed();

export const everywhere = (selector: string): Element[] =>
  [...rootsIn(document)]
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => coverOf(element) !== "block");

function* above(node: Node): Generator<Node> {
  for (let at = outerParent(node); at; at = outerParent(at)) yield at;
}

/** Leaves out each element that only wraps another of them. */
export function innermost(elements: Element[]): Element[] {
  const wrappers = new Set(elements.flatMap((element) => [...above(element)]));
  return elements.filter((element) => !wrappers.has(element));
}

function* textsIn(node: Node, except: Element): Generator<string> {
  if (node instanceof Text) {
    const text = node.data.trim() && !coverOf(node) && plain(node.data.replace(AGE, ""));
    if (text) yield text;
  }
  if (!isElement(node) || node === except || isOurs(node)) return;
  if (matches(node, "head,script,style,noscript,textarea,select")) return;
  for (const child of [...(shadowRootOf(node)?.childNodes ?? []), ...node.childNodes])
    yield* textsIn(child, except);
}

function textBeside(start: Node, side: "previousSibling" | "nextSibling", except: Element): string {
  for (let at = start[side]; at; at = at[side]) {
    const [text] = textsIn(at, except);
    if (text) return text;
  }
  return "";
}

/** Elements that are alike, and the part of the page that each has to itself. */
export class Twins {
  readonly #counts = new Map<Node, number>();

  constructor(all: Element[]) {
    for (const twin of all)
      for (const node of above(twin)) this.#counts.set(node, (this.#counts.get(node) ?? 0) + 1);
  }

  /** The first `most` texts of each box that holds no other twin, the widest box first. */
  *around(element: Element, most: number): Generator<string[]> {
    const boxes = [...above(element)]
      .filter((box) => isElement(box) && this.#counts.get(box) === 1)
      .reverse();
    for (const box of boxes) {
      const texts = [...textsIn(box, element).take(most)];
      if (texts.length > 0) yield texts;
    }
    // In a flat list, a label may come before its control or after it.
    const sides = (["previousSibling", "nextSibling"] as const).map((side) =>
      textBeside(boxes[0] ?? element, side, element),
    );
    if (sides.some(Boolean)) yield [sides.join(" | ")];
  }
}

export const keysOf = (element: Element): string[] =>
  KEYS.flatMap((name) => {
    const value = element.getAttribute(name);
    const isKept = value && plain(value) === value && !value.includes(REDACTED);
    return isKept && (name !== "href" || /^[^?]{2,}$/.test(value)) ? `${name}=${value}` : [];
  });

/** All that an icon has in place of a name. */
export function lookOf(element: Element): string {
  if (isField(localName(element)) || isEditor(element)) return element.getAttribute("type") ?? "";
  const parts = [element, ...element.querySelectorAll("i,span,svg,use,path,img")].slice(0, 4);
  return plain(
    parts
      .flatMap((part) => ["class", "src", "href", "d"].map((name) => part.getAttribute(name) ?? ""))
      .join(" "),
  );
}

/** Links that load the same address are as good as each other. */
export function isSameLink(a: Element, b: Element): boolean {
  const isReal = a instanceof HTMLAnchorElement && /^(?!#|javascript:)./i.test(a.getAttribute("href") ?? "");
  return isReal && b instanceof HTMLAnchorElement && a.href === b.href;
}

export function marksOf(element: Element): Marks {
  const info = infoOf(element);
  const [isHidden, look, content] = [
    !isVisible(element),
    info.text ? "" : lookOf(element),
    element.textContent,
  ];
  const nested = new Set([...above(element)]);
  // Names are slow to work out, so the cheap tests come first.
  const others = innermost(
    everywhere(CSS.escape(info.tag)).filter(
      (other) =>
        other.textContent.trim() === content.trim() &&
        !(nested.has(other) || element.contains(other) || isSameLink(element, other)) &&
        (isHidden || isVisible(other)) &&
        labelOf(other) === info.text &&
        (info.text !== "" || lookOf(other) === look),
    ),
  );
  const taken = new Set(others.flatMap(keysOf));
  const isOnly = (key: string) => {
    const [, name, value = ""] = /(.*?)=(.*)/s.exec(key) ?? [];
    const root = element.getRootNode() as Document;
    return !taken.has(key) && root.querySelectorAll(`[${name}="${CSS.escape(value)}"]`).length === 1;
  };
  return {
    ...info,
    ...{ text: plain(info.text), origin: window.origin, look, isHidden, hasTwins: others.length > 0 },
    keys: coverOf(element) ? [] : keysOf(element).filter(isOnly),
    near: others.length > 0 ? ownTexts(element, others) : rowTexts(element),
  };
}

function ownTexts(element: Element, others: Element[]): string[] {
  const twins = new Twins([element, ...others]);
  const widest = (one: Element) => twins.around(one, MAX_NEAR).next().value ?? [];
  const own: string[] = widest(element);
  return others.some((other) => String(widest(other)) === String(own)) ? [] : own;
}

/** The only row of a list may be another one next time. A long row is layout, not an item. */
function rowTexts(element: Element): string[] {
  const row = above(element).find((node) => isElement(node) && matches(node, ROWS));
  const texts = row ? [...textsIn(row, element).take(MAX_NEAR + 1)] : [];
  return texts.length > MAX_NEAR ? [] : texts;
}
