// What a tool may say about an element: its name, value and state, under the mirror's privacy rules.
import { computeAccessibleName, getRole } from "dom-accessibility-api";
import {
  maskText,
  Privacy,
  type PrivacyMode,
  type PrivacyOptions,
} from "../../../web/mirror/capture/privacy";
import { filledSecrets, isField, isSecret } from "../../../web/mirror/capture/secret-fields";
import { SECRET_PLACEHOLDER } from "../../../web/mirror/capture/secret-text";
import { isElement, localName, matches, outerParent } from "../../../web/mirror/dom";
import { attempt } from "../../../web/util/attempt";
import { withoutEchoes } from "./secret-occurrences";

export let privacy = new Privacy({ maskSelectors: [], blockSelectors: [] });

export function setPrivacy(options: PrivacyOptions): void {
  privacy = new Privacy(options);
}

export const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();
/** Hides filled secrets first, since half of one would not be recognised later. */
export function cut(whole: string, most: number): string {
  const text = whole.length > most ? filledSecrets.hide(whole) : whole;
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

export const drawnText = (element: Element): string =>
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text and scripts must stay out
  (element as HTMLElement).innerText ?? element.textContent;

/** The banner and the overlay. */
export const isOurs = (node: Node): boolean =>
  isElement(node) && /^fsb-(banner|overlay)$/.test(localName(node));

export function privacyModeOf(node: Node): PrivacyMode | undefined {
  let cover: PrivacyMode | undefined;
  for (let at: Node | null = node; at && privacy.selector && cover !== "block"; at = outerParent(at))
    cover = (isElement(at) && privacy.privacyModeOf(at)) || cover;
  return cover;
}

/** `text`, which was drawn from `sources` or from anything in them. */
export function guarded(text: string, ...sources: Element[]): string {
  const { selector } = privacy;
  if (selector && sources.some((one) => privacyModeOf(one) || one.querySelector(selector)))
    return maskText(text);
  const fields = sources.flatMap((one) => [
    one,
    ...one.querySelectorAll("input,textarea"),
  ]) as HTMLInputElement[];
  return fields
    .filter((field) => field.type !== "hidden" && isSecret(field) && field.value.length > 2)
    .reduce((rest, { value }) => rest.replaceAll(value, SECRET_PLACEHOLDER), withoutEchoes(text, sources));
}

export function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  if (width > 0 && height > 0) return element.checkVisibility({ visibilityProperty: true });
  // A box may have no size of its own around floated or positioned children.
  const { display, overflow } = getComputedStyle(element);
  return display !== "none" && overflow === "visible" && [...element.children].some(isVisible);
}

export const isDisabled = (element: Element): boolean =>
  matches(element, ":disabled") || element.closest("[aria-disabled=true]") !== null;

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

export function nameOf(element: Element): string {
  const root = element.getRootNode() as Document;
  const namers = (element.getAttribute("aria-labelledby") ?? "")
    .split(/\s+/)
    .flatMap((id) => root.getElementById?.(id) ?? []);
  const name =
    attempt(() => computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })) ||
    element.getAttribute("placeholder") ||
    "";
  // Icon fonts draw with private characters.
  const plain = squeeze(name.replace(/\p{Co}/gu, ""));
  return guarded(plain, element, ...namers, ...((element as HTMLInputElement).labels ?? []));
}

/** Undefined for an element that takes no value. */
export function fieldValue(element: Element): string | undefined {
  const field = element as HTMLInputElement;
  const isValued =
    isField(localName(element)) && !/^(checkbox|radio|submit|button|reset|image)$/.test(field.type);
  if (isValued && isSecret(element)) return field.value && SECRET_PLACEHOLDER;
  let value = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
  if (isValued) value = field.value;
  if (isEditor(element)) value = drawnText(field).trim();
  if (element instanceof HTMLSelectElement)
    value = [...element.selectedOptions].map(({ label }) => label).join(", ");
  return value && guarded(value, element);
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

export function flagsOf(element: Element): string[] {
  const flags = Object.entries(FLAGS).flatMap(([flag, selector]) => (matches(element, selector) ? flag : []));
  return [...(isDisabled(element) ? ["disabled"] : []), ...(isChecked(element) ? ["checked"] : []), ...flags];
}

export function attributeOf(element: Element, name: string): string | null {
  const value = element.getAttribute(name);
  if (!value) return value;
  if (name.toLowerCase() === "value" && isSecret(element)) return SECRET_PLACEHOLDER;
  return privacyModeOf(element) && !/^(id|class|type|role)$/i.test(name) ? maskText(value) : value;
}

/** A selector that finds this element again, and only it. */
export function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const isUnique = (selector: string) => root.querySelectorAll(selector).length === 1;
  const steps: string[] = [];
  for (let at: Element | null = element; at; at = at.parentElement) {
    const [tag, id] = [CSS.escape(localName(at)), at.getAttribute("id")];
    const named = ["data-testid", "name"]
      .map((name) => [name, at?.getAttribute(name)])
      .filter(([, value]) => value);
    const own = [
      ...(id ? [`#${CSS.escape(id)}`] : []),
      ...named.map(([name, value]) => `${tag}[${name}=${JSON.stringify(value)}]`),
    ];
    const anchor = /^(body|html)$/.test(tag) ? tag : own.find((one) => attempt(() => isUnique(one)));
    const twins = [...(at.parentNode?.children ?? [])].filter(
      (one) => localName(one) === localName(at as Element),
    );
    steps.unshift(anchor ?? (twins.length > 1 ? `${tag}:nth-of-type(${twins.indexOf(at) + 1})` : tag));
    if (anchor) break;
  }
  return root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ${steps.join(">")}` : steps.join(">");
}

export interface Info {
  tag: string;
  role: string;
  text: string;
  selector: string;
}

/** Its name, or else its text. */
export function labelOf(element: Element): string {
  const own = () =>
    isField(localName(element)) || isEditor(element) ? "" : guarded(squeeze(drawnText(element)), element);
  return cut(nameOf(element) || own(), 100);
}

export function infoOf(element: Element): Info {
  return {
    tag: localName(element),
    role: roleOf(element),
    text: labelOf(element),
    selector: selectorOf(element),
  };
}
