// The texts around an element, which say whose "Delete" it is.
/// <reference lib="esnext.iterator" />
/// <reference lib="esnext.collection" />

import { isField } from "../../../web/mirror/capture/secret-fields";
import { isElement, localName, matches, outerParent } from "../../../web/mirror/dom";
import { redactText } from "../../shared/redact";
import { shadowRootOf } from "../dom/shadow-roots";
import { cut, isOurs, privacyModeOf, squeeze } from "./describe-element";
import { safeData } from "./secret-occurrences";

/** How many runs of text are kept of an element's row, card or section. */
const MAX_NEAR = 12;
/** A row may have gained this many, such as a badge. */
const MAX_GAINED = 2;
const MAX_MARK_CHARS = 100;
const ROWS = "tr,li,[role=row],[role=listitem]";
const AGE = /\b(just now|(\d+|an?) ?[a-z]+ ago)\b/gi;

export const plain = (text: string): string =>
  cut(
    squeeze(redactText(text.slice(0, 10 * MAX_MARK_CHARS).normalize("NFKC"))),
    MAX_MARK_CHARS,
  ).toWellFormed();

export const isSameSet = (a: string[], b: string[]): boolean =>
  new Set(a).symmetricDifference(new Set(b)).size === 0;

export function* above(node: Node): Generator<Node> {
  for (let at = outerParent(node); at; at = outerParent(at)) yield at;
}

/** Leaves out each element that only wraps another of them. */
export function innermost(elements: Element[]): Element[] {
  const wrappers = new Set(elements.flatMap((element) => [...above(element)]));
  return elements.filter((element) => !wrappers.has(element));
}

function* textsIn(node: Node, except: Node): Generator<string> {
  if (node instanceof Text) {
    const text = node.data.trim() && !privacyModeOf(node) && plain(safeData(node).replace(AGE, ""));
    if (text) yield text;
  }
  if (!isElement(node) || node === except || isOurs(node)) return;
  if (matches(node, "head,script,style,noscript,textarea,select")) return;
  for (const parent of [shadowRootOf(node), node])
    for (let child = parent?.firstChild; child; child = child.nextSibling) yield* textsIn(child, except);
}

function textBeside(start: Node, side: "previousSibling" | "nextSibling"): string {
  for (let at = start[side]; at; at = at[side]) {
    const [text] = textsIn(at, start);
    if (text) return text;
  }
  return "";
}

/**
 * For an element without a twin. The only row of a list may be another one next time, and a field without a
 * name has only the text beside it. A long row is layout, not an item.
 */
export function rowTexts(element: Element, isNameless: boolean): string[] {
  const texts = (box: Node) => [...textsIn(box, element).take(MAX_NEAR)];
  const isBare = isNameless && isField(localName(element));
  const row = above(element).find(
    (box) => isElement(box) && (isBare ? texts(box).length > 0 : matches(box, ROWS)),
  );
  const found = row ? texts(row) : [];
  return found.length < MAX_NEAR ? found : [];
}

/** Elements that are alike, and the part of the page that each has to itself. */
export class Twins {
  readonly #counts = new Map<Node, number>();

  constructor(all: Element[]) {
    for (const twin of all)
      for (const node of above(twin)) this.#counts.set(node, (this.#counts.get(node) ?? 0) + 1);
  }

  /** The nearest first. */
  textsOf(element: Element): string[] {
    return [...this.#rings(element, MAX_NEAR)].at(-1) ?? [];
  }

  /**
   * Whether it stands among `near`. A box that has a strange text before it has them all is another row:
   * the recorded row may be next to it, having lost its button.
   */
  isAmong(element: Element, near: string[]): boolean {
    for (const texts of this.#rings(element, near.length + MAX_GAINED + 1)) {
      const gained = texts.filter((text) => !near.includes(text)).length;
      if (near.every((text) => texts.includes(text))) return gained <= MAX_GAINED || near.length === MAX_NEAR;
      if (gained > 0) return false;
    }
    return false;
  }

  /** Up to `most` texts of ever wider boxes that hold no other twin. */
  *#rings(element: Element, most: number): Generator<string[]> {
    const texts: string[] = [];
    let inner: Node = element;
    for (const box of above(element).filter(isElement)) {
      if (this.#counts.get(box) !== 1 || texts.length === most) break;
      texts.push(...textsIn(box, inner).take(most - texts.length));
      inner = box;
      if (texts.length > 0) yield texts;
    }
    if (texts.length > 0) return;
    // In a flat list, a label may come before its control or after it.
    const sides = [textBeside(inner, "previousSibling"), textBeside(inner, "nextSibling")];
    if (sides.some(Boolean)) yield [sides.join(" | ")];
  }
}
