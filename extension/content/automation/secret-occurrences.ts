// Runs in a page: the texts that repeat a secret which the vault has filled in, or a piece of one.
import { filledSecrets } from "../../../web/mirror/capture/secret-fields";
import { outerParent } from "../../../web/mirror/dom";

/** Kept after a node leaves the page, since a change report tells of removed ones too. */
const echoes = new WeakMap<Text, { data: string; hidden: string }>();
/** A page cannot change while we run, so one search serves until we yield. */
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
    if (all[at] !== data) echoes.set(text, { data, hidden: all[at] ?? "" });
  }
}

/** A text node's data, without any secret. */
export function safeData(text: Text): string {
  if (filledSecrets.list.length > 0) search(text.getRootNode());
  const echo = echoes.get(text);
  return echo?.data === text.data ? echo.hidden : text.data;
}

const echoesIn = (root: Node): Text[] =>
  filledSecrets.list.length > 0 ? textsIn(root).filter((text) => safeData(text) !== text.data) : [];

/** `text`, which was drawn from `sources`, without the pieces of secrets in them. */
export const withoutEchoes = (text: string, sources: Element[]): string =>
  sources
    .flatMap(echoesIn)
    .reduce(
      (rest, echo) => rest.replaceAll(echo.data.trim(), () => safeData(echo).trim()),
      filledSecrets.hide(text),
    );

/** The elements that draw them. A list draws its entries, and a host its shadow root's text. */
export const echoersIn = (root: Node): Set<Element> =>
  new Set(
    echoesIn(root).map(
      ({ parentElement, parentNode }) =>
        parentElement?.closest("select") ?? parentElement ?? (outerParent(parentNode as Node) as Element),
    ),
  );
