// Describes an element for a tool: its role, name, value and state, with private text removed.
import { computeAccessibleName, getRole } from "dom-accessibility-api";
import { maskText } from "../../../../web/mirror/capture/privacy";
import { isField, isSecret } from "../../../../web/mirror/capture/secret-fields";
import { SECRET_PLACEHOLDER } from "../../../../web/mirror/capture/secret-text";
import { localName, matches } from "../../../../web/mirror/dom";
import { attempt } from "../../../../web/util/attempt";
import { toLine } from "../../../../web/util/text";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { firstBoxOf } from "./boxes";
import { editorTextOf } from "./editor-text";
import { hidePrivateText, privacyModeOf, safeTruncate } from "./privacy";
import { selectorOf } from "./unique-selector";

/** Controls whose text is their label, and not their choice. In Fomantic, `.text` or a field holds a choice. */
export const MENU_BUTTONS = "[role=menu],.ui.dropdown:not(.selection,:has(>.text,>input,>select))";

const UNLABELLED_BRANCH = "[role=treeitem]:has([role=treeitem]):not([aria-label],[aria-labelledby])";

/** Joins the text under a node that is not hidden, for where `innerText` gives none. */
function unhiddenText(node: Node): string {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const { display, visibility } = getComputedStyle(node);
  if (display === "none" || visibility !== "visible" || matches(node, "title,desc,style,script")) return "";
  const text = [...node.childNodes].map(unhiddenText).join("");
  return /^(inline|contents)/.test(display) && !matches(node, "br") ? text : `${text}\n`;
}

export function renderedText(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text and scripts must stay out
  const text: string | undefined = (element as HTMLElement).innerText;
  // Shapes have no `innerText`, and it is empty where `content-visibility` skips what is out of view.
  const isSkipped = () =>
    element.checkVisibility() && !element.checkVisibility({ contentVisibilityAuto: true });
  return text === undefined || (!text && isSkipped()) ? unhiddenText(element).trimEnd() : text;
}

export function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  if (width > 0 && height > 0) return element.checkVisibility({ visibilityProperty: true });
  if (firstBoxOf(element)) return true;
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
  return /^(canvas|video|audio|meter)$/.test(localName(element)) ? localName(element) : "";
}

/** Returns the element's accessible name, or else its placeholder. */
export function nameOf(element: Element): string {
  const root = element.getRootNode() as Document;
  const labelledBy = (element.getAttribute("aria-labelledby") ?? "")
    .split(/\s+/)
    .flatMap((id) => root.getElementById?.(id) ?? []);
  // The computed name would take in the branches that the item's shadow root hides.
  const isBranch = element.shadowRoot && matches(element, UNLABELLED_BRANCH);
  const name =
    (isBranch && renderedText(element).trim().split("\n")[0]) ||
    attempt(() => computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })) ||
    element.getAttribute("placeholder") ||
    "";
  // Icon fonts draw with private characters.
  const withoutIcons = toLine(name.replace(/\p{Co}/gu, ""));
  // Pages reserve room for bold text with a hidden copy of it.
  const once = withoutIcons.replace(/^(.{1,60}?) \1(?= |$)/, "$1");
  const shown = once !== withoutIcons && once === toLine(renderedText(element)) ? once : withoutIcons;
  const labels = (element as HTMLInputElement).labels ?? [];
  return hidePrivateText(shown, element, ...labelledBy, ...labels);
}

/** Returns text with one line for each paragraph. `innerText` alone would add blank lines between them. */
function paragraphsOf(element: Element): string {
  const rows = [...element.childNodes].filter((row) => row instanceof Element || row.textContent?.trim());
  const isBlock = (row: Node): row is Element =>
    row instanceof Element && /^(block|list-item)$/.test(getComputedStyle(row).display);
  return rows.length > 0 && rows.every(isBlock)
    ? rows.map(paragraphsOf).join("\n")
    : renderedText(element).replace(/\n$/, "");
}

const editableText = (region: Element): string =>
  paragraphsOf(region)
    .replace(/^\s*\n/, "")
    .trimEnd();

/** Returns the value of a gauge, or of an ARIA widget that shows its value as its content. */
function widgetValue(element: Element): string | undefined {
  if (matches(element, "meter,progress[value]")) return String((element as HTMLMeterElement).value);
  if (matches(element, "[role=listbox]")) {
    const chosen = element.querySelectorAll("[role=option]:is([aria-selected=true],[aria-checked=true])");
    return [...chosen].map((option) => toLine(renderedText(option))).join(", ");
  }
  if (!matches(element, "[role=combobox],[role=textbox],[role=searchbox],[role=spinbutton]"))
    return undefined;
  if (matches(element, MENU_BUTTONS)) return undefined;
  const inner = [...element.querySelectorAll("input,textarea,[role=option]")];
  return inner.some((one) => one.checkVisibility()) ? undefined : renderedText(element).trim();
}

/** Returns a field's value with secrets hidden, or undefined for an element that takes no value. */
export function fieldValue(element: Element): string | undefined {
  const field = element as HTMLInputElement;
  const hasValue =
    isField(localName(element)) && !/^(checkbox|radio|submit|button|reset|image)$/.test(field.type);
  if (hasValue && isSecret(element)) return field.value && SECRET_PLACEHOLDER;
  let value = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
  if (hasValue) value = field.value;
  if (isEditor(element)) value = editableText(element);
  else if (!hasValue) value ??= widgetValue(element);
  const editor = editorTextOf(element);
  if (editor) return hidePrivateText(editor.text, element, editor.root);
  if (element instanceof HTMLSelectElement)
    value = [...element.selectedOptions].map(({ label }) => label).join(", ");
  return value && hidePrivateText(value, element);
}

/** Elements whose markup says whether they are checked. */
export const CHECKABLE = "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed]";
/** A class that gives a state, such as `checked` or `item_selected`, and not `not-checked` or `hover:bg-selected`. */
const STATE_CLASS = /^(?:[\w-]+(?<!(?:^|[-_])(?:un|not?|non|half|has))[-_])?(checked|selected)$/;

const hasStateClass = (element: Element, state: "checked" | "selected"): boolean =>
  [...element.classList].some((name) => STATE_CLASS.exec(name)?.[1] === state);

export function isChecked(element: Element): boolean {
  const field = (element instanceof HTMLLabelElement && element.control) || element;
  return matches(field, CHECKABLE)
    ? matches(field, "input:checked,[aria-checked=true],[aria-pressed=true]")
    : hasStateClass(field, "checked");
}

const FLAGS = {
  required: ":required,[aria-required=true]",
  readonly: "input[readonly],textarea[readonly],[aria-readonly=true]",
  multiline: "textarea,[aria-multiline=true]",
  mixed: "input[type=checkbox]:indeterminate,[aria-checked=mixed],[aria-pressed=mixed]",
  selected: "[aria-selected=true]",
  current: "[aria-current]:not([aria-current=false],[aria-current=''])",
  ascending: "[aria-sort=ascending]",
  descending: "[aria-sort=descending]",
  expanded: "[aria-expanded=true],details[open]>summary",
  collapsed: "[aria-expanded=false],details:not([open])>summary",
  submenu: "[role=menu] :is([aria-haspopup=true],[aria-haspopup=menu]):not([aria-expanded])",
  invalid: ":user-invalid,[aria-invalid=true]",
};

/** Returns the element's states as words, such as "disabled" and "expanded". */
export function flagsOf(element: Element): string[] {
  const flags = Object.entries(FLAGS).flatMap(([flag, selector]) => (matches(element, selector) ? flag : []));
  if (!element.hasAttribute("aria-selected") && hasStateClass(element, "selected")) flags.push("selected");
  const level = Number(element.getAttribute("aria-level"));
  if (level > 1) flags.push(`level=${level}`);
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

/** Returns the label of a group of shapes, which a diagram may hide to draw only an icon. */
function shapeLabelOf(element: Element): string {
  const label = element instanceof SVGGElement ? element.querySelector("text") : null;
  return label ? hidePrivateText(toLine(label.textContent), label) : "";
}

/** Returns the element's accessible name, or else its text, truncated. */
export function labelOf(element: Element): string {
  const isEditable = isField(localName(element)) || isEditor(element);
  return safeTruncate(
    nameOf(element) || (isEditable ? "" : safeLineOf(element) || shapeLabelOf(element)),
    100,
  );
}

export const infoOf = (element: Element): ElementInfo => ({
  tag: localName(element),
  role: roleOf(element),
  text: labelOf(element),
  selector: selectorOf(element),
});
