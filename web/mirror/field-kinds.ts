// Tells apart the fields that take typed text and those that open a picker, in a page and in its mirror alike.
import { localName, matches } from "./dom";

const PICKER_TYPE = /^(date|datetime-local|month|week|time|color)$/;

const hasPicker = (element: Element): boolean =>
  localName(element) === "input" && PICKER_TYPE.test((element as HTMLInputElement).type);

/** Returns the element if it is a date, time or colour input that can be changed. */
export const asPickerInput = (element: Element): HTMLInputElement | undefined =>
  hasPicker(element) && !matches(element, ":disabled, [readonly]:not([type=color i])")
    ? (element as HTMLInputElement)
    : undefined;

export const isTextField = (element: Element): boolean =>
  matches(element, ":read-write") && !hasPicker(element);

/** The attributes by which a phone chooses its keyboard, and the values that count. None can hold a secret. */
const KEYBOARD_VALUES = {
  // With `none` the page draws its own keys, but the controller may still want to type.
  inputmode: /^(text|decimal|numeric|tel|search|email|url)$/,
  // With `next` or `previous`, Android moves its own focus and sends no Enter.
  enterkeyhint: /^(done|go|search|send)$/,
  autocomplete: /one-time-code/,
  pattern: /^\^?(\[0-9\]|\\d)(\*|\+|\{\d\d?(,\d{0,2})?\})?\$?$/,
  maxlength: /^1$/,
};

/** Returns the part of an attribute that bears on a phone's keyboard, or null if none does. */
export function keyboardValue(name: string, value: string): string | null {
  if (!Object.hasOwn(KEYBOARD_VALUES, name)) return null;
  return KEYBOARD_VALUES[name as keyof typeof KEYBOARD_VALUES].exec(value.trim().toLowerCase())?.[0] ?? null;
}
