// The page's side of actions on form fields, the focus and the text selection.
import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { matches } from "../../../web/mirror/dom";
import { toLine } from "../../../web/util/text";
import { ToolError } from "../../shared/errors";
import { chooseOption, dispatchChange } from "../dom/select-option";
import { focusedElement, isWithin, shadowRootOf } from "../dom/shadow-roots";
import { fieldValue, isChecked, isDisabled, isUsable, isVisible } from "./describe-element";
import { find, queryDeep, submitButtonsFor } from "./find";
import { frameIdOf } from "./frames";
import { hidePrivateText, privacyModeOf } from "./privacy";
import { handleOf } from "./refs";
import { textsIn } from "./secret-occurrences";

const TEXT_FIELDS =
  "textarea,input:not([type=checkbox],[type=radio],[type=file],[type=hidden],[type=submit],[type=button],[type=reset],[type=image])";
/** Input types whose text depends on the locale, each with an example of the value that it takes. */
const VALUE_EXAMPLES: Record<string, string> = {
  date: "2026-01-31",
  time: "14:30",
  "datetime-local": "2026-01-31T14:30",
  month: "2026-01",
  week: "2026-W05",
  color: "#3366ff",
  range: "a number in its range",
};
const TOGGLES = "input[type=checkbox],input[type=radio],[role=checkbox],[role=radio],[role=switch]";

const isTextField = (element: Element): boolean =>
  matches(element, TEXT_FIELDS) || (element as HTMLElement).isContentEditable;

/** Returns the field that an element is, labels or wraps, or else the element itself. */
function fieldOf(element: Element): Element {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  const fields = `${TEXT_FIELDS},${TOGGLES},select,[contenteditable]:not([contenteditable=false])`;
  if (matches(element, fields) || isTextField(element)) return element;
  const inner = queryDeep(element, fields);
  const usable = inner.length > 1 ? inner.filter(isVisible) : inner;
  return (usable.length === 1 && usable[0]) || element;
}

/** Returns the kind and state of a field, from which a tool decides how to fill it. */
export function inspectField(selector: string) {
  const field = fieldOf(find(selector, true));
  const kinds = {
    select: matches(field, "select"),
    toggle: matches(field, TOGGLES),
    valued: matches(field, "input") && (field as HTMLInputElement).type in VALUE_EXAMPLES,
  };
  return {
    handle: handleOf(field),
    kind: (Object.keys(kinds) as (keyof typeof kinds)[]).find((kind) => kinds[kind]) ?? ("text" as const),
    isReadOnly: matches(field, "input[readonly],textarea[readonly]"),
    isSecret: isSecret(field),
    checked: isChecked(field),
    value: fieldValue(field),
  };
}

/** Selects all the text of a clicked field, or of the field to which an editor then moved the focus. */
export function selectAll(selector: string): { handle: string; isEmpty: boolean } {
  const [wanted, focused] = [find(selector), focusedElement()];
  const field = (
    isTextField(wanted) || !focused || !isTextField(focused) ? wanted : focused
  ) as HTMLInputElement;
  if (!isTextField(field)) throw new ToolError("ELEMENT_NOT_EDITABLE", "The element takes no text.");
  if (!focused || !isWithin(field, focused)) field.focus();
  if (field.isContentEditable) getSelection()?.selectAllChildren(field);
  else field.select();
  return {
    handle: handleOf(field),
    isEmpty: !(field.isContentEditable ? field.textContent : field.value || field.validity.badInput),
  };
}

/** Sets a date, time, colour or range input. Throws if the browser would not accept the value. */
export function setValue(selector: string, value: string): void {
  const field = find(selector) as HTMLInputElement;
  const probe = Object.assign(field.cloneNode() as HTMLInputElement, { value });
  const isAccepted =
    field.type === "range"
      ? Number(probe.value) === Number(value)
      : probe.value.toLowerCase() === value.toLowerCase().replace(" ", "t");
  if (!isAccepted)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `A ${field.type} field takes a value like ${VALUE_EXAMPLES[field.type]}.`,
    );
  field.focus();
  field.value = value;
  dispatchChange(field);
}

/** Chooses an option by value or label. Returns "done", or the key that completes the choice. */
export function pickOption(selector: string, wanted: string, byKey: boolean) {
  const select = find(selector) as HTMLSelectElement;
  const options = [...select.options];
  const normalize = (text: string) => toLine(text).toLowerCase();
  const option =
    options.find(({ value }) => value === wanted) ??
    options.find(({ label }) => toLine(label) === wanted) ??
    options.find(({ label, value }) => [label, value].map(normalize).includes(normalize(wanted)));
  const choices = options.slice(0, 50).map(({ label }) => hidePrivateText(label, select));
  if (!option) throw new ToolError("OPTION_NOT_FOUND", `The list has no “${wanted}”.`, { choices });
  if (isDisabled(select) || isDisabled(option))
    throw new ToolError("ELEMENT_DISABLED", `“${wanted}” is disabled.`);
  if (!select.multiple) {
    const canUseKey =
      byKey &&
      select.size <= 1 &&
      isVisible(select) &&
      getComputedStyle(option).display !== "none" &&
      getComputedStyle(select).appearance !== "base-select";
    return chooseOption(select, option.index, canUseKey);
  }
  option.selected = true;
  dispatchChange(select);
  return "done";
}

/** Focuses an element, and returns whether it took the focus. */
export function focus(selector: string): boolean {
  const element = fieldOf(find(selector, true)) as HTMLElement;
  element.focus();
  const focused = focusedElement();
  if (!focused) return false;
  return isWithin(focused, element) || (element.isContentEditable && focused.contains(element));
}

/** Describes the focused element. If it is a frame, `inner` is its id, or -1 if the id is not known yet. */
export function describeFocus(): { inner?: number; isSecret: boolean; isBlocked: boolean } {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowRootOf(inner)?.activeElement ?? null) element = inner;
  if (!element) return { isSecret: false, isBlocked: false };
  const inner = matches(element, "iframe,frame") ? (frameIdOf(element) ?? -1) : undefined;
  return { inner, isSecret: isSecret(element), isBlocked: privacyModeOf(element) === "block" };
}

/** Returns a handle for the button that would submit the focused field's form. */
export function findSubmitButton(): string | undefined {
  const field = focusedElement();
  const button = field && submitButtonsFor(field).find(isUsable);
  return button && handleOf(button);
}

/** Returns a handle for the page's search field. */
export function findSearchBox(): string | undefined {
  const boxes =
    "input:is([type=search],[role=searchbox],[name=q],[name=query],[name*=search i],[id*=search i],[placeholder*=search i],[aria-label*=search i]),[role=search] input,textarea[name=q]";
  const box = queryDeep(document, boxes).find((one) => isTextField(one) && isUsable(one));
  return box && handleOf(box);
}

/** Selects the characters from `start` to `end` in an element or field. */
export function selectRange(selector: string, start: number, end: number) {
  const element = find(selector, true);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const whole = isField ? element.value : element.textContent;
  if (start > end || end > whole.length)
    throw new ToolError("INVALID_ARGUMENTS", `The offsets must be in order, and at most ${whole.length}.`);
  if (isField) {
    element.focus();
    element.setSelectionRange(start, end);
  } else {
    const positionAt = (offset: number): [Node, number] => {
      let left = offset;
      for (const text of textsIn(element)) {
        if (left <= text.length) return [text, left];
        left -= text.length;
      }
      return [element, 0];
    };
    getSelection()?.setBaseAndExtent(...positionAt(start), ...positionAt(end));
  }
  const selectedText = isSecret(element)
    ? fieldValue(element)
    : hidePrivateText(whole.slice(start, end), element);
  return { selectedText, totalLength: isSecret(element) ? undefined : whole.length };
}

export function writeAttribute(selector: string, name: string, value: string): void {
  const element = find(selector);
  // This call marks a secret field for good, before the attribute can change its type.
  isSecret(element);
  element.setAttribute(name, value);
}
