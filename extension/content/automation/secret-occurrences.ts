// Finds the text nodes that repeat a secret, or a piece of one, and the elements that draw them.
import { isWithheld, readAddress, readField, readText } from "../../../web/mirror/capture/secret-echoes";
import { filledSecrets, secretState, textIn } from "../../../web/mirror/capture/secret-fields";
import { hideSecretsByShape, hideUrlsInText } from "../../../web/mirror/capture/secret-urls";
import { outerParent } from "../../../web/mirror/dom";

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

/** The last answer for each text node. A page is searched again on each frame while its picture is taken. */
const shapes = new WeakMap<Text, { data: string; isSecret: boolean }>();

function hasSecretShape(text: Text): boolean {
  const { data } = text;
  if (shapes.get(text)?.data !== data)
    shapes.set(text, { data, isSecret: hideSecretsByShape(data) !== data });
  return shapes.get(text)?.isSecret === true;
}

/** Returns the text nodes under `root` of which the mirror withholds something. */
function withheldTexts(root: Node): Text[] {
  for (const field of (root as ParentNode).querySelectorAll("input,textarea,[contenteditable]"))
    readField(field);
  readAddress(location.href);
  const secrets = secretState.typed.list;
  // When a text was written is not known here, so each counts as new, which hides more.
  const repeats = (text: Text) => secrets.length > 0 && readText(text, secrets, true) !== text.data;
  const echoes = textsIn(root).filter(
    (text) => (hasSecretShape(text) || repeats(text)) && !text.parentElement?.matches("script,style"),
  );
  return [...occurrencesIn(root), ...echoes];
}

/** Returns the elements that draw a secret. A select draws its options, and a host its shadow root's text. */
export const elementsShowingSecrets = (root: Node): Set<Element> =>
  new Set([
    ...withheldTexts(root).map(
      ({ parentElement, parentNode }) =>
        parentElement?.closest("select") ?? parentElement ?? (outerParent(parentNode as Node) as Element),
    ),
    ...[...(root as ParentNode).querySelectorAll("input,textarea,[contenteditable]")].filter(showsSecret),
  ]);

/** Whether a field draws a value of which the mirror withholds something. */
function showsSecret(field: Element): boolean {
  const value = textIn(field);
  return (
    value !== "" && !field.matches("[type=hidden]") && (isWithheld(field) || hideUrlsInText(value) !== value)
  );
}
