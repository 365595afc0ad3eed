// Collects the texts around an element, which tell one row's "Delete" button from another's.
/// <reference lib="esnext.iterator" />
/// <reference lib="esnext.collection" />

import { isField } from "../../../../web/mirror/capture/secret-fields";
import { isElement, localName, matches, outerParent } from "../../../../web/mirror/dom";
import { redactText } from "../../../shared/redact";
import { withoutRelativeTimes } from "../../../shared/relative-time";
import { isInjectedUi } from "../../dom/injected-ui";
import { shadowRootOf } from "../../dom/shadow-roots";
import { privacyModeOf, safeTruncate } from "./privacy";
import { safeTextOf } from "./secret-occurrences";

/** How many runs of text are kept from an element's row, card or section. */
const MAX_NEARBY_TEXTS = 12;
/** How many texts a row may have gained since it was recorded, such as a badge. */
const MAX_ADDED_TEXTS = 2;
const MAX_TEXT_CHARS = 100;
const ROWS = "tr,li,[role=row],[role=listitem]";

/** Puts text in the form that fingerprints store: redacted, normalised and truncated. */
export function toStoredText(text: string): string {
  const redacted = redactText(text.slice(0, 10 * MAX_TEXT_CHARS).normalize("NFKC"));
  return safeTruncate(redacted.replace(/\s+/g, " ").trim(), MAX_TEXT_CHARS).toWellFormed();
}

export const isSameSet = (a: string[], b: string[]): boolean =>
  new Set(a).symmetricDifference(new Set(b)).size === 0;

export function* ancestorsOf(node: Node): Generator<Node> {
  for (let at = outerParent(node); at; at = outerParent(at)) yield at;
}

/** Drops each element that contains another of the list. */
export function innermost(elements: Element[]): Element[] {
  const wrappers = new Set(elements.flatMap((element) => [...ancestorsOf(element)]));
  return elements.filter((element) => !wrappers.has(element));
}

function* textsIn(node: Node, except: Node): Generator<string> {
  if (node instanceof Text) {
    const text =
      node.data.trim() && !privacyModeOf(node) && toStoredText(withoutRelativeTimes(safeTextOf(node)));
    if (text) yield text;
  }
  if (!isElement(node) || node === except || isInjectedUi(node)) return;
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
 * Returns the texts of the row around an element that has no lookalike. They are needed because a list's only
 * row may be another one next time, and a field without a name has only the text beside it. A long row is
 * layout, not an item, and gives none.
 */
export function rowTexts(element: Element, isNameless: boolean): string[] {
  const texts = (box: Node) => [...textsIn(box, element).take(MAX_NEARBY_TEXTS)];
  const isUnlabelledField = isNameless && isField(localName(element));
  const row = ancestorsOf(element).find(
    (box) => isElement(box) && (isUnlabelledField ? texts(box).length > 0 : matches(box, ROWS)),
  );
  const found = row ? texts(row) : [];
  return found.length < MAX_NEARBY_TEXTS ? found : [];
}

/** A set of elements that look alike. Finds the texts in the part of the page that each has to itself. */
export class Lookalikes {
  readonly #counts = new Map<Node, number>();

  constructor(all: Element[]) {
    for (const element of all)
      for (const node of ancestorsOf(element)) this.#counts.set(node, (this.#counts.get(node) ?? 0) + 1);
  }

  /** Returns the texts around one of the elements, the nearest first. */
  textsOf(element: Element): string[] {
    return [...this.#textsByAncestor(element, MAX_NEARBY_TEXTS)].at(-1) ?? [];
  }

  /**
   * Whether the element is surrounded by the recorded texts. A box that shows an unknown text before it has
   * shown them all is another row: the recorded row may be next to it, having lost its button.
   */
  isSurroundedBy(element: Element, recorded: string[]): boolean {
    for (const texts of this.#textsByAncestor(element, recorded.length + MAX_ADDED_TEXTS + 1)) {
      const added = texts.filter((text) => !recorded.includes(text)).length;
      if (recorded.every((text) => texts.includes(text)))
        return added <= MAX_ADDED_TEXTS || recorded.length === MAX_NEARBY_TEXTS;
      if (added > 0) return false;
    }
    return false;
  }

  /** Yields up to `limit` texts for each ever wider box around the element that holds no other lookalike. */
  *#textsByAncestor(element: Element, limit: number): Generator<string[]> {
    const texts: string[] = [];
    let inner: Node = element;
    for (const box of ancestorsOf(element).filter(isElement)) {
      if (this.#counts.get(box) !== 1 || texts.length === limit) break;
      texts.push(...textsIn(box, inner).take(limit - texts.length));
      inner = box;
      if (texts.length > 0) yield texts;
    }
    if (texts.length > 0) return;
    // In a flat list, a label may come before its control or after it.
    const sides = [textBeside(inner, "previousSibling"), textBeside(inner, "nextSibling")];
    if (sides.some(Boolean)) yield [sides.join(" | ")];
  }
}
