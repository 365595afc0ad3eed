// Decides which elements no image of the page may show: an agent's screenshot, or a viewer's picture.
import { elementDrawsSecret, textDrawsSecret } from "../../../../web/mirror/capture/drawn-secrets";
import { readAddress, readField } from "../../../../web/mirror/capture/secret-echoes";
import { secretState } from "../../../../web/mirror/capture/secret-fields";
import { isElement, matches, outerParent } from "../../../../web/mirror/dom";
import { privacy } from "../elements/privacy";
import { safeTextOf, textsIn } from "../elements/secret-occurrences";

type Root = Document | ShadowRoot | Element;

const FIELDS = "input,textarea,select,[contenteditable]";

export const fieldOrPrivateSelector = (): string => [FIELDS, privacy.selector].filter(Boolean).join();

/** Returns the element that draws a node. A select draws its options, and a host its shadow root's text. */
export function drawingElement(node: Text | Element): Element {
  const own = isElement(node) ? node : node.parentElement;
  return own?.closest("select") ?? own ?? (outerParent(node.getRootNode()) as Element);
}

/** Returns the elements of some roots that the owner's selectors hide, or that draw a secret. */
export function privateElementsIn(roots: Root[]): Set<Element> {
  const query = (selector: string) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  // A copy may stand in another root than its field, so all fields are read first.
  const fields = query(FIELDS);
  for (const field of fields) readField(field);
  readAddress(location.href);
  const typed = secretState.typed.list;
  const elements = (typed.length > 0 ? query("*") : fields).filter((one) => elementDrawsSecret(one, typed));
  // When a text was written is not known here, so each counts as new, which hides more.
  const texts = roots
    .flatMap(textsIn)
    .filter((text) => !text.parentElement?.matches("script,style"))
    .filter((text) => safeTextOf(text) !== text.data || textDrawsSecret(text, typed, true));
  const selected = privacy.selector ? query(privacy.selector) : [];
  return new Set([...selected, ...[...elements, ...texts].map(drawingElement)]);
}

/** Returns the elements of one root that hold another document. Each is private until that is known not to be. */
export const framesIn = (root: Root): Element[] =>
  [...root.querySelectorAll("iframe,frame,object,embed,fencedframe")].filter(
    (element) => matches(element, "embed,fencedframe") || (element as HTMLIFrameElement).contentWindow,
  );
