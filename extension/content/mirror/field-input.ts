// Describes the field that a remote controller types into, and performs the edits that no key can.
import { boxesAround } from "../../../web/mirror/capture/field-labels";
import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { asPickerInput, isTextField } from "../../../web/mirror/field-kinds";
import type { FieldFacts, PasteResult } from "../../shared/capture-port";
import { dispatchChange } from "../dom/select-option";
import { focusedElement } from "../dom/shadow-roots";

/** A field that is limited to this length or less may be one part of several, and pass the focus on. */
const MAX_PART_CHARS = 32;

/** The masked fields that were seen empty under control. The length of any other is the owner's secret. */
const seenEmpty = new WeakSet<Element>();

/** Describes a text field. Returns undefined for any other element. */
export function describeField(element: Element, id: number | undefined): FieldFacts | undefined {
  if (!isTextField(element)) return undefined;
  const { value, maxLength, selectionStart, selectionEnd, type, inputMode } = element as HTMLInputElement;
  if (typeof value !== "string") return { id, kind: "free", isFull: false };
  const isBox = maxLength === 1 || boxesAround(element).length > 0;
  const isShort = maxLength > 0 && maxLength <= MAX_PART_CHARS;
  const isPart = isShort || /^(tel|number)$/.test(type) || /^(tel|numeric)$/.test(inputMode);
  const capacity = isShort ? maxLength : isBox ? 1 : Number.POSITIVE_INFINITY;
  // A number field has no value while its text is not a number.
  const hasValue = !(element as HTMLInputElement).validity.badInput;
  if (hasValue && value === "") seenEmpty.add(element);
  const showsLength = hasValue && !isBox && seenEmpty.has(element) && isSecret(element);
  return {
    id,
    kind: isBox ? "box" : isPart ? "part" : "free",
    isFull: value.length >= capacity && selectionStart === selectionEnd,
    typedLength: showsLength ? [...value].length : undefined,
  };
}

/** Fires a paste event with a clipboard of its own, so the owner's is neither read nor changed. */
export function firePaste(element: Element, text: string): PasteResult {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const { value } = element as HTMLInputElement;
  const event = new ClipboardEvent("paste", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (!element.dispatchEvent(event)) return "cancelled";
  return focusedElement() === element && (element as HTMLInputElement).value === value
    ? "ignored"
    : "handled";
}

/** Sets a date, time or colour as its picker would. Returns false if the element does not take that value. */
export function setPickedValue(element: Element, value: string): boolean {
  const input = asPickerInput(element);
  if (!input) return false;
  const trial = Object.assign(document.createElement("input"), { type: input.type, value });
  if (trial.value !== value) return false;
  input.focus({ preventScroll: true });
  if (input.value === value) return true;
  input.value = value;
  dispatchChange(input);
  return true;
}
