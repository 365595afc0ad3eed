// The page's side of actions on form fields and the focus.
import { isSecret } from "../../../../web/mirror/capture/secret-fields";
import { matches } from "../../../../web/mirror/dom";
import { ToolError } from "../../../shared/errors";
import { dispatchChange } from "../../dom/select-option";
import { focusedElement, isWithin, shadowRootOf } from "../../dom/shadow-roots";
import { selfAndAncestors } from "../elements/boxes";
import {
  CHECKABLE,
  fieldValue,
  flagsOf,
  isChecked,
  isDisabled,
  isUsable,
  isVisible,
  safeLineOf,
} from "../elements/describe-element";
import { find, queryDeep, submitButtonsFor } from "../elements/find";
import { frameIdOf } from "../elements/frames";
import { privacyModeOf } from "../elements/privacy";
import { handleOf } from "../elements/refs";
import { TOGGLES } from "../elements/stand-ins";
import { antClass, listsOf, MAX_WRAPPERS, normalizeLabel, takesOnlyOptions } from "./choices";
import { codeInputOf, isTextField, surfaceOf, TEXT_FIELDS } from "./editors";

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
const SEARCH_BOXES =
  "input:is([type=search],[role=searchbox],[name=q],[name=query],[name*=search i],[id*=search i],[placeholder*=search i],[aria-label*=search i]),[role=search] input,textarea[name=q]";
const FILTER_BOXES = `${SEARCH_BOXES},input:is([name*=filter i],[id*=filter i],[placeholder*=filter i],[aria-label*=filter i])`;
/** The text fields of pickers, which have a popup. */
const PICKER_FIELDS =
  "input:is([type=text],:not([type])):is([aria-haspopup=dialog],[aria-haspopup=dialog] *,.date>*,[data-date-format],[class*=picker i],[class*=picker i]>*,[class*=picker i]>*>*)";
const PICKER_CONFIRM_BUTTONS = `${antClass("picker-dropdown")}:not([class*=leave]) ${antClass("picker-ok")} button`;

/** Whether a checked radio button of a numbered set has another checked one after it. */
function hasCheckedAfter(radio: Element): boolean {
  const checked = [
    ...(radio.closest("[role=radiogroup],ul")?.querySelectorAll("[role=radio][aria-checked=true]") ?? []),
  ];
  return checked.slice(0, -1).includes(radio) && radio.hasAttribute("aria-posinset");
}

/** Returns the field that an element is, labels or wraps, or else the element itself. */
function fieldOf(element: Element): Element {
  if (element instanceof HTMLLabelElement) return element.control ? fieldOf(element.control) : element;
  const codeInput = codeInputOf(element);
  if (codeInput) return codeInput;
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
    slider: matches(field, "[role=slider]") && !isTextField(field),
  };
  const { drawn } = listsOf(field);
  return {
    handle: handleOf(field),
    kind: (Object.keys(kinds) as (keyof typeof kinds)[]).find((kind) => kinds[kind]) ?? ("text" as const),
    /** A drawn list that keeps no typed text, so that a value can only be chosen. */
    isList: !kinds.toggle && !!drawn && (!isTextField(field) || !isVisible(field) || takesOnlyOptions(drawn)),
    hasSuggestions: !!drawn && matches(field, "input"),
    isFilter: matches(field, FILTER_BOXES),
    /** Its markup tells whether it is checked. */
    isCheckable: matches(field, CHECKABLE),
    isRadio: matches(field, "input[type=radio],[role=radio],[role=menuitemradio]"),
    /** A rating marks every star up to the chosen one as checked. */
    isBelowRating: matches(field, "[role=radio]") && hasCheckedAfter(field),
    isPicker: matches(field, PICKER_FIELDS) && !(field as HTMLInputElement).readOnly,
    isMixed: flagsOf(field).includes("mixed"),
    surface: handleOf(surfaceOf(field)),
    isSecret: isSecret(field),
    takesText: isTextField(field),
    checked: isChecked(field),
    value: fieldValue(field),
  };
}

/** Moves a slider one step towards `origin`, and returns the key that undoes that. */
function stepBack(slider: HTMLInputElement, origin: number): "ArrowUp" | "ArrowDown" | undefined {
  if (slider.step.toLowerCase() === "any" || slider.valueAsNumber === origin) return undefined;
  const rises = slider.valueAsNumber > origin;
  slider.stepUp(rises ? -1 : 1);
  return rises ? "ArrowUp" : "ArrowDown";
}

/**
 * Sets a date, time, colour or range input. Throws if the browser would not accept the value. Many pages save a
 * slider only after a key or a drag, so with `byKey` it stops one step short, and returns the key to press.
 */
export function setValue(selector: string, value: string, byKey: boolean) {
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
  if (isDisabled(field)) throw new ToolError("ELEMENT_DISABLED", "The field is disabled.");
  field.focus();
  if (field.readOnly) throw new ToolError("ELEMENT_NOT_EDITABLE", "The field is read-only.");
  const key = byKey && field.type === "range" ? stepBack(probe, field.valueAsNumber) : undefined;
  if (field.value !== probe.value || !key) {
    field.value = probe.value;
    dispatchChange(field);
  }
  return key;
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

/** Returns a handle for the button with which an open picker confirms what was typed. */
export function findPickerButton(): string | undefined {
  const button = queryDeep(document, PICKER_CONFIRM_BUTTONS).find(isUsable);
  return button && handleOf(button);
}

/** Whether a text is shown next to a field, as one that has become a tag or a list's choice is. */
export function isShownBeside(selector: string, text: string): boolean {
  const boxes = selfAndAncestors(find(selector)).slice(1, 1 + MAX_WRAPPERS);
  const wrapper = boxes.findLast((box) => queryDeep(box, TEXT_FIELDS).filter(isVisible).length <= 1);
  return !!wrapper && normalizeLabel(safeLineOf(wrapper)).includes(normalizeLabel(text));
}

/** Returns a handle for the page's search field. */
export function findSearchBox(): string | undefined {
  const box = queryDeep(document, SEARCH_BOXES).find((one) => isTextField(one) && isUsable(one));
  return box && handleOf(box);
}

export function writeAttribute(selector: string, name: string, value: string): void {
  const element = find(selector);
  // This call marks a secret field for good, before the attribute can change its type.
  isSecret(element);
  element.setAttribute(name, value);
}
