// Decides which elements no image of the page may show: an agent's screenshot, or a viewer's picture.
import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { matches } from "../../../web/mirror/dom";
import { privacy } from "./privacy";
import { elementsShowingSecrets } from "./secret-occurrences";

export const fieldOrPrivateSelector = (): string =>
  ["input,textarea,select", privacy.selector].filter(Boolean).join();

/** Returns the elements of one root that the owner's selectors hide, or that show a secret. */
export function privateElementsIn(root: Document | ShadowRoot | Element): Set<Element> {
  const candidates = root.querySelectorAll(fieldOrPrivateSelector());
  return new Set([...[...candidates].filter(isPrivate), ...elementsShowingSecrets(root)]);
}

function isPrivate(element: Element): boolean {
  if (privacy.privacyModeOf(element)) return true;
  const { type, value } = element as HTMLInputElement;
  return type !== "hidden" && isSecret(element) && value !== "";
}

/** Returns the elements of one root that hold another document. Each is private until that is known not to be. */
export const framesIn = (root: Document | ShadowRoot | Element): Element[] =>
  [...root.querySelectorAll("iframe,frame,object,embed,fencedframe")].filter(
    (element) => matches(element, "embed,fencedframe") || (element as HTMLIFrameElement).contentWindow,
  );
