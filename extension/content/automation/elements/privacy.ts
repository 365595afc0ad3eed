// Keeps masked text and secrets out of what tools read, by the same rules as the mirror.
import {
  maskText,
  Privacy,
  type PrivacyMode,
  type PrivacyOptions,
} from "../../../../web/mirror/capture/privacy";
import { filledSecrets, isSecret, textIn } from "../../../../web/mirror/capture/secret-fields";
import { SECRET_PLACEHOLDER } from "../../../../web/mirror/capture/secret-text";
import { isElement, outerParent } from "../../../../web/mirror/dom";
import { truncate } from "../../../../web/util/text";
import { hideOccurrences } from "./secret-occurrences";

/** The owner's privacy selectors, as last sent by the service worker. */
export let privacy = new Privacy({ maskSelectors: [], blockSelectors: [] });

export function setPrivacy(options: PrivacyOptions): void {
  privacy = new Privacy(options);
}

/** Truncates text. It hides filled secrets first, since half of one would not be recognised later. */
export function safeTruncate(text: string, maxLength: number): string {
  return truncate(text.length > maxLength ? filledSecrets.hide(text) : text, maxLength);
}

/** Returns the strictest privacy mode of the node and its ancestors. */
export function privacyModeOf(node: Node): PrivacyMode | undefined {
  let mode: PrivacyMode | undefined;
  for (let at: Node | null = node; at && privacy.selector && mode !== "block"; at = outerParent(at))
    mode = (isElement(at) && privacy.privacyModeOf(at)) || mode;
  return mode;
}

/** Returns an element, and those that the slots in it draw, whose text is part of its name. */
function withSlotted(element: Element): Element[] {
  if (!(element.getRootNode() instanceof ShadowRoot)) return [element];
  const slots = [element, ...element.querySelectorAll("slot")].filter(
    (one) => one instanceof HTMLSlotElement,
  );
  return [element, ...slots.flatMap((slot) => slot.assignedElements()).flatMap(withSlotted)];
}

/** Hides the secrets in text from `elements`, or masks it all if one of them is or holds a masked element. */
export function hidePrivateText(text: string, ...elements: Element[]): string {
  const [{ selector }, sources] = [privacy, elements.flatMap(withSlotted)];
  if (selector && sources.some((one) => privacyModeOf(one) || one.querySelector(selector)))
    return maskText(text);
  return sources
    .flatMap((one) => [one, ...one.querySelectorAll("input,textarea,[contenteditable]")])
    .filter((field) => (field as HTMLInputElement).type !== "hidden" && isSecret(field))
    .map((field) => textIn(field).trim())
    .filter((value) => value.length > 2)
    .reduce((rest, value) => rest.replaceAll(value, SECRET_PLACEHOLDER), hideOccurrences(text, sources));
}
