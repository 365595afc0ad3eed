// Draws a document's custom highlights and its selection. A real selection would look inactive, and could take
// the focus, so it is a highlight too.
import { type HighlightState, MAX_HIGHLIGHT_RANGES } from "../protocol/ops";
import { SELECTION_HIGHLIGHT } from "../state-selectors";

const TOP_PRIORITY = 2 ** 31 - 1;
/** Past this many text nodes, the rest of a selection is drawn whole. */
const MAX_SELECTION_TEXTS = 5000;

const registryOf = (document: Document | undefined) =>
  (document?.defaultView as typeof window | null)?.CSS.highlights;

/** Replaces all of a document's highlights, except the selection. */
export function setHighlights(
  document: Document,
  highlights: HighlightState[],
  nodeOf: (id: number) => Node | undefined,
): void {
  const registry = registryOf(document);
  if (!registry) return;
  for (const name of [...registry.keys()]) if (name !== SELECTION_HIGHLIGHT) registry.delete(name);
  let budget = MAX_HIGHLIGHT_RANGES;
  for (const [name, priority, bounds] of highlights.slice(0, MAX_HIGHLIGHT_RANGES)) {
    const highlight = Object.assign(new Highlight(), { priority });
    for (let i = 0; i + 3 < bounds.length && budget-- > 0; i += 4) {
      const [start = 0, startOffset = 0, end = 0, endOffset = 0] = bounds.slice(i, i + 4);
      const [startContainer, endContainer] = [nodeOf(start), nodeOf(end)];
      // A live range would collapse whenever its text is replaced.
      if (startContainer && endContainer)
        highlight.add(new StaticRange({ startContainer, startOffset, endContainer, endOffset }));
    }
    if (name !== SELECTION_HIGHLIGHT) registry.set(String(name), highlight);
  }
}

function isSelectable(element: HTMLElement | null): boolean {
  if (!element || element.isContentEditable) return true;
  // Safari knows only the prefixed name, and Firefox does not inherit the value.
  const value = getComputedStyle(element).getPropertyValue("-webkit-user-select");
  return value === "auto" ? isSelectable(element.parentElement) : value !== "none";
}

/** Cuts the text with `user-select: none` out of a range, as a real selection neither draws nor copies it. */
export function selectableParts(range: Range): Range[] {
  const [parts, rest] = [[] as Range[], range.cloneRange()];
  const walker = document.createTreeWalker(range.commonAncestorContainer, NodeFilter.SHOW_TEXT);
  walker.currentNode = range.startContainer.childNodes[range.startOffset] ?? range.startContainer;
  let node: Node | null = walker.currentNode;
  for (let count = 0; node && count < MAX_SELECTION_TEXTS; count++, node = walker.nextNode()) {
    if (range.comparePoint(node, 0) > 0) break;
    if (node.nodeType !== Node.TEXT_NODE || isSelectable(node.parentElement) || !range.intersectsNode(node))
      continue;
    const part = rest.cloneRange();
    part.setEnd(node, 0);
    parts.push(part);
    rest.setStart(node, (node as Text).length);
  }
  return [...parts, rest].filter(({ collapsed }) => !collapsed);
}

/** Draws ranges as the document's selection, or none. */
export function drawSelection(document: Document | undefined, ranges?: AbstractRange[]): void {
  const registry = registryOf(document);
  if (ranges)
    registry?.set(SELECTION_HIGHLIGHT, Object.assign(new Highlight(...ranges), { priority: TOP_PRIORITY }));
  else registry?.delete(SELECTION_HIGHLIGHT);
}
