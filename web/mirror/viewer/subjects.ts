// Measures what a view may zoom to in a mirror: a field with its row and label, or the start of the content.
import { type Box, boxOf, intersection, union } from "../box";
import { localName, matches } from "../dom";
import { type Point, pointIn } from "../geometry";
import type { Size, Subject } from "./framing";

const NOT_TYPED = "button checkbox color file hidden image radio range reset submit".split(" ");
const INPUT = `input:not(${NOT_TYPED.map((type) => `[type=${type} i]`).join()})`;
const FIELD = `${INPUT},textarea,select,[contenteditable]:not([contenteditable=false i])`;
/** Smaller text belongs to a hidden field that stands behind drawn boxes, and is taken as the default size. */
const MIN_FONT_PX = 6;
const DEFAULT_FONT_PX = 16;
/** How far up the tree a row of boxes is looked for, and how many boxes it may have. */
const MAX_ROW_DEPTH = 4;
const MAX_ROW_FIELDS = 12;
/** The mean width of a character, in ems. */
const CHARACTER_EMS = 0.55;
/** The room that is shown on each side of the caret, where a label leaves too little for the whole field. */
const TYPING_ROOM_EMS = 6;
/** How many nodes are tried for the start of the content. */
const MAX_CANDIDATES = 500;

export const isField = (element: Element): boolean => matches(element, FIELD);

/** Converts a rectangle in a node's own viewport to a box in that of `top`. */
function toTop(top: Document, node: Node, rect: DOMRect): Box {
  const document = node.ownerDocument as Document;
  return [
    ...pointIn(top, document, [rect.left, rect.top]),
    ...pointIn(top, document, [rect.right, rect.bottom]),
  ];
}

const boxIn = (top: Document, element: Element): Box =>
  toTop(top, element, Element.prototype.getBoundingClientRect.call(element));

/** Returns the box around the fields that share a line with this one, as those of a code do. */
function rowOf(top: Document, field: Element, box: Box): Box {
  let row = box;
  let parent = field.parentElement;
  for (let depth = 0; parent && depth < MAX_ROW_DEPTH; depth++, parent = parent.parentElement) {
    const fields = Element.prototype.querySelectorAll.call(parent, INPUT);
    if (fields.length > MAX_ROW_FIELDS) break;
    for (const other of fields) {
      const next = boxIn(top, other);
      const isAlike = Math.abs(next[1] - box[1]) < 2 && Math.abs(next[2] - next[0] - (box[2] - box[0])) < 2;
      if (isAlike) row = union(row, next);
    }
  }
  return row;
}

/** Estimates where typing goes on in an element, for one that is too large to show whole. */
function caretOf(element: Element, [left, top, right]: Box, fontSize: number): Point {
  const { direction, textAlign } = getComputedStyle(element);
  const isTyped = /^(input|textarea)$/.test(localName(element));
  const lines = isTyped ? (element as HTMLInputElement).value.split("\n") : [];
  const typed = Math.min(right - left, (lines.at(-1)?.length ?? 0) * fontSize * CHARACTER_EMS);
  const y = top + Math.max(0, lines.length - 1) * fontSize * 1.2;
  if (textAlign === "center") return [(left + right + typed) / 2, y];
  if (textAlign === "right") return [right, y];
  return [direction === "rtl" ? right - typed : left + typed, y];
}

/** Returns the size of an element's text. An invisible field lies over boxes that its parent draws. */
function fontSizeOf(element: Element): number {
  const { color, opacity } = getComputedStyle(element);
  const isInvisible = opacity === "0" || /^rgba\(.*, 0\)$/.test(color);
  return Number.parseFloat(getComputedStyle((isInvisible && element.parentElement) || element).fontSize);
}

/** Measures an element, unless it is outside the page's viewport. `at` is where it was tapped. */
export function subjectOf(top: Document, page: Size, element: Element, at?: Point): Subject | undefined {
  const whole = boxIn(top, element);
  const box = intersection(whole, [0, 0, page.width, page.height]);
  if (!box) return undefined;
  const field = isField(element) ? element : Element.prototype.querySelector.call(element, FIELD);
  const { offsetWidth } = element as HTMLElement;
  // A transform on the element or on a frame around it scales its text too.
  const stretch = offsetWidth && Math.abs(whole[2] - whole[0] - offsetWidth) > 1;
  const size = fontSizeOf(field ?? element);
  const drawn = stretch ? (size * (whole[2] - whole[0])) / offsetWidth : size;
  const fontSize = drawn >= MIN_FONT_PX ? drawn : DEFAULT_FONT_PX;

  const [x, y] = at ?? caretOf(element, whole, fontSize);
  const caret: Box = [x, y, x, Math.min(box[3], y + 2 * fontSize)];
  if (!field) return { boxes: [box, caret], fontSize };
  const inner = field === element ? box : (intersection(boxIn(top, field), box) ?? box);
  const row = field === element ? rowOf(top, field, whole) : box;
  const label = (field as HTMLInputElement).labels?.[0];
  if (!label?.getClientRects().length) return { boxes: [row, inner, caret], fontSize };
  const labelled = [union(row, boxIn(top, label))];
  // A label beside a lone field says more than the field's empty end does.
  if (localName(element) === "input" && row[2] - row[0] < whole[2] - whole[0] + 1) {
    const [end] = caretOf(element, whole, fontSize);
    const reach = TYPING_ROOM_EMS * fontSize;
    const typing = intersection(box, [end - reach, box[1], end + reach, box[3]]) ?? box;
    labelled.push(union(typing, boxIn(top, label)));
  }
  return { boxes: [row, inner, caret], labelled, fontSize };
}

/** Returns boxes around where a page's content starts on screen: its heading, first field or first text. */
export function contentStart(top: Document, page: Size): Box[] | undefined {
  const isShown = (box: Box) =>
    box[2] - box[0] > 2 && intersection(box, [0, 0, page.width, page.height]) !== undefined;
  const range = Document.prototype.createRange.call(top);
  const around = (node: Node, block: Element): Box[] | undefined => {
    range.selectNodeContents(node);
    const box = node === block && isField(block) ? boxIn(top, block) : boxOf(range.getBoundingClientRect());
    return isShown(box) ? [boxIn(top, block), [box[0], box[1], box[0], box[3]]] : undefined;
  };
  for (const selector of ["h1", FIELD, "h2"]) {
    for (const element of [...Document.prototype.querySelectorAll.call(top, selector)].slice(
      0,
      MAX_CANDIDATES,
    )) {
      const boxes = around(element, element);
      if (boxes) return boxes;
    }
  }
  const texts = Document.prototype.createTreeWalker.call(top, top, NodeFilter.SHOW_TEXT);
  for (let count = 0; count < MAX_CANDIDATES && texts.nextNode(); count++) {
    const { parentElement, nodeValue } = texts.currentNode;
    const boxes = parentElement && nodeValue?.trim() && around(texts.currentNode, parentElement);
    if (boxes) return boxes;
  }
  return undefined;
}
