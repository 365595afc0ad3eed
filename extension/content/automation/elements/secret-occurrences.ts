// Finds the text nodes that repeat a secret of the vault, or a piece of one.
import { filledSecrets } from "../../../../web/mirror/capture/secret-fields";

/** Text nodes that hold a secret. Entries outlive removal, as a change report lists removed nodes. */
const occurrences = new WeakMap<Text, { data: string; hidden: string }>();
/** Roots already searched. A page cannot change while a script runs, so this is cleared on yielding. */
const searched = new Set<Node>();

export function textsIn(root: Node): Text[] {
  const [walker, texts] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), [] as Text[]];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  return texts;
}

function search(root: Node): void {
  if (searched.has(root)) return;
  if (searched.size === 0) queueMicrotask(() => searched.clear());
  searched.add(root);
  const texts = textsIn(root);
  const all = filledSecrets.hideAcross(texts.map(({ data }) => data));
  for (const [at, text] of texts.entries()) {
    const { data } = text;
    if (all[at] !== data) occurrences.set(text, { data, hidden: all[at] ?? "" });
  }
}

/** Returns a text node's data with any secret hidden. */
export function safeTextOf(text: Text): string {
  if (filledSecrets.list.length > 0) search(text.getRootNode());
  const occurrence = occurrences.get(text);
  return occurrence?.data === text.data ? occurrence.hidden : text.data;
}

const occurrencesIn = (root: Node): Text[] =>
  filledSecrets.list.length > 0 ? textsIn(root).filter((text) => safeTextOf(text) !== text.data) : [];

/** Hides secrets in `text`, and the pieces of them found in `sources`, the elements it came from. */
export const hideOccurrences = (text: string, sources: Element[]): string =>
  sources
    .flatMap(occurrencesIn)
    .reduce(
      (rest, occurrence) => rest.replaceAll(occurrence.data.trim(), () => safeTextOf(occurrence).trim()),
      filledSecrets.hide(text),
    );
