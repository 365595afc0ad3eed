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
