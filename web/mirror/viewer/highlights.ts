// Draws a document's custom highlights and its selection. A real selection would look inactive, and could take
// the focus, so it is a highlight too.
import { type HighlightState, MAX_HIGHLIGHT_RANGES } from "../protocol/ops";
import { SELECTION_HIGHLIGHT } from "../state-selectors";

const TOP_PRIORITY = 2 ** 31 - 1;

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

/** Draws a range as the document's selection, or none. */
export function drawSelection(document: Document | undefined, range?: AbstractRange): void {
  const registry = registryOf(document);
  if (range)
    registry?.set(SELECTION_HIGHLIGHT, Object.assign(new Highlight(range), { priority: TOP_PRIORITY }));
  else registry?.delete(SELECTION_HIGHLIGHT);
}
