// Describes an element for a tool: its role, name, value and state, with private text removed.
import { computeAccessibleName, getRole } from "dom-accessibility-api";
import { maskText } from "../../../web/mirror/capture/privacy";
import { isField, isSecret } from "../../../web/mirror/capture/secret-fields";
import { SECRET_PLACEHOLDER } from "../../../web/mirror/capture/secret-text";
import { localName, matches } from "../../../web/mirror/dom";
import { attempt } from "../../../web/util/attempt";
import { toLine } from "../../../web/util/text";
import type { ElementInfo } from "../../shared/element-fingerprint";
import { hidePrivateText, privacyModeOf, safeTruncate } from "./privacy";
import { selectorOf } from "./unique-selector";

export const renderedText = (element: Element): string =>
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text and scripts must stay out
  (element as HTMLElement).innerText ?? element.textContent;

export function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  if (width > 0 && height > 0) return element.checkVisibility({ visibilityProperty: true });
  // A box may have no size of its own around floated or positioned children.
  const { display, overflow } = getComputedStyle(element);
  return display !== "none" && overflow === "visible" && [...element.children].some(isVisible);
}

export const isDisabled = (element: Element): boolean =>
  matches(element, ":disabled") || element.closest("[aria-disabled=true]") !== null;

export const isUsable = (element: Element): boolean => isVisible(element) && !isDisabled(element);

/** Whether the element is the root of a `contenteditable` region. */
export const isEditor = (element: Element): boolean =>
  (element as HTMLElement).isContentEditable === true && !element.parentElement?.isContentEditable;

export function roleOf(element: Element): string {
  const { type } = element as HTMLInputElement;
  if (localName(element) === "input" && /^(file|color|date.*|time|month|week)$/.test(type)) return type;
  const role = getRole(element);
  if (role) return role;
  if (localName(element) === "input" || isEditor(element)) return "textbox";
  return /^(canvas|video|audio)$/.test(localName(element)) ? localName(element) : "";
}

/** Returns the element's accessible name, or else its placeholder. */
export function nameOf(element: Element): string {
  const root = element.getRootNode() as Document;
  const labelledBy = (element.getAttribute("aria-labelledby") ?? "")
    .split(/\s+/)
    .flatMap((id) => root.getElementById?.(id) ?? []);
  const name =
    attempt(() => computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })) ||
    element.getAttribute("placeholder") ||
    "";
  // Icon fonts draw with private characters.
  const withoutIcons = toLine(name.replace(/\p{Co}/gu, ""));
  const labels = (element as HTMLInputElement).labels ?? [];
  return hidePrivateText(withoutIcons, element, ...labelledBy, ...labels);
}

/** Returns a field's value with secrets hidden, or undefined for an element that takes no value. */
export function fieldValue(element: Element): string | undefined {
  const field = element as HTMLInputElement;
  const hasValue =
    isField(localName(element)) && !/^(checkbox|radio|submit|button|reset|image)$/.test(field.type);
  if (hasValue && isSecret(element)) return field.value && SECRET_PLACEHOLDER;
  let value = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
  if (hasValue) value = field.value;
  if (isEditor(element)) value = renderedText(field).trim();
  if (element instanceof HTMLSelectElement)
    value = [...element.selectedOptions].map(({ label }) => label).join(", ");
  return value && hidePrivateText(value, element);
}

export function isChecked(element: Element): boolean {
  const field = (element instanceof HTMLLabelElement && element.control) || element;
  return matches(field, "input:checked,[aria-checked=true],[aria-pressed=true]");
}

const FLAGS = {
  required: ":required,[aria-required=true]",
  readonly: "input[readonly],textarea[readonly]",
  multiline: "textarea,[aria-multiline=true]",
  selected: "[aria-selected=true]",
  expanded: "[aria-expanded=true],details[open]>summary",
  collapsed: "[aria-expanded=false],details:not([open])>summary",
  invalid: ":user-invalid,[aria-invalid=true]",
};

/** Returns the element's states as words, such as "disabled" and "expanded". */
export function flagsOf(element: Element): string[] {
  const flags = Object.entries(FLAGS).flatMap(([flag, selector]) => (matches(element, selector) ? flag : []));
  return [...(isDisabled(element) ? ["disabled"] : []), ...(isChecked(element) ? ["checked"] : []), ...flags];
}

/** Returns an attribute's value, hidden if it is secret or masked. */
export function attributeOf(element: Element, name: string): string | null {
  const value = element.getAttribute(name);
  if (!value) return value;
  if (name.toLowerCase() === "value" && isSecret(element)) return SECRET_PLACEHOLDER;
  return privacyModeOf(element) && !/^(id|class|type|role)$/i.test(name) ? maskText(value) : value;
}

/** Returns the element's rendered text on one line, with private text hidden. */
export const safeLineOf = (element: Element): string =>
  hidePrivateText(toLine(renderedText(element)), element);

/** Returns the element's accessible name, or else its text, truncated. */
export function labelOf(element: Element): string {
  const isEditable = isField(localName(element)) || isEditor(element);
  return safeTruncate(nameOf(element) || (isEditable ? "" : safeLineOf(element)), 100);
}

export const infoOf = (element: Element): ElementInfo => ({
  tag: localName(element),
  role: roleOf(element),
  text: labelOf(element),
  selector: selectorOf(element),
});
