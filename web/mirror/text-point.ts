// Converts between a point and the character under it, which a mirror with other fonts has elsewhere.
import { firstChild, nextSibling, nodeType } from "./dom";
import type { Point } from "./geometry";
import type { TextPoint } from "./protocol/node-ref";

/** An element's text is not searched past this many characters. */
const MAX_TEXT_CHARS = 100_000;

/** Yields each of an element's own text nodes, with the number of characters before it. */
function* ownTexts(element: Element): Generator<[Text, number]> {
  let before = 0;
  for (let node = firstChild(element); node && before < MAX_TEXT_CHARS; node = nextSibling(node)) {
    if (nodeType(node) !== Node.TEXT_NODE) continue;
    yield [node as Text, before];
    before += (node as Text).length;
  }
}

function boxesOf(text: Text, start: number, end: number): DOMRect[] {
  const range = text.ownerDocument.createRange();
  range.setStart(text, start);
  range.setEnd(text, end);
  return [...range.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
}

/** Returns the place of a point in an element's own text, or undefined if it is on no character. */
export function textPointAt(element: Element, [x, y]: Point): TextPoint | undefined {
  const hasPoint = (box: DOMRect) => x >= box.left && x < box.right && y >= box.top && y < box.bottom;
  for (const [text, before] of ownTexts(element)) {
    let [start, end] = [0, Math.min(text.length, MAX_TEXT_CHARS)];
    if (!boxesOf(text, start, end).some(hasPoint)) continue;
    while (end - start > 1) {
      const middle = (start + end) >> 1;
      if (boxesOf(text, start, middle).some(hasPoint)) end = middle;
      else start = middle;
    }
    const box = boxesOf(text, start, end).find(hasPoint);
    return box && { index: before + start, x: (x - box.left) / box.width, y: (y - box.top) / box.height };
  }
  return undefined;
}

/** Returns where a place in an element's own text is in its viewport, if that character is drawn. */
export function pointOfText(element: Element, { index, x, y }: TextPoint): Point | undefined {
  for (const [text, before] of ownTexts(element)) {
    if (index >= before + text.length) continue;
    const [box] = boxesOf(text, index - before, index - before + 1);
    return box && [box.left + x * box.width, box.top + y * box.height];
  }
  return undefined;
}
