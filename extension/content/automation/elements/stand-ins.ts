// Finds what a person clicks in an element's place: its label, its list, or the box drawn for a hidden input.
import { isElement, matches } from "../../../../web/mirror/dom";
import { areaOf, firstBoxOf, renderedChildren, selfAndAncestors } from "./boxes";

export const TOGGLES = "input[type=checkbox],input[type=radio],[role=checkbox],[role=radio],[role=switch]";
const FIELDS = "input:not([type=hidden]),select,textarea";
/** How many ancestors up an input's wrapper may be. */
const MAX_WRAPPER_DEPTH = 3;
/** An input of at most this area, in square pixels, is there only for screen readers. */
const MAX_CONCEALED_AREA = 4;

export const isDrawn = (element: Element): boolean => firstBoxOf(element) !== undefined;

/** Returns the drop-down of an option that is drawn only while Chrome shows the list, which no input reaches. */
export function dropDownOf(element: Element): HTMLSelectElement | undefined {
  if (!(element instanceof HTMLOptionElement) || isDrawn(element)) return undefined;
  const isOffered = [element, element.parentElement].every(
    (one) => one && getComputedStyle(one).display !== "none",
  );
  return (isOffered && element.closest("select")) || undefined;
}

function isConcealed(input: Element): boolean {
  const box = firstBoxOf(input);
  if (!box || areaOf(box) <= MAX_CONCEALED_AREA || box.right + scrollX < 0) return true;
  const { opacity, pointerEvents, clip } = getComputedStyle(input);
  return opacity === "0" || pointerEvents === "none" || clip !== "auto";
}

/** Returns the ancestors that hold no field but this one, from the inside out. */
function wrappersOf(element: Element): Element[] {
  const ancestors = selfAndAncestors(element).slice(1, 1 + MAX_WRAPPER_DEPTH);
  const end = ancestors.findIndex(
    (one) => matches(one, "body,form") || one.querySelectorAll(FIELDS).length > 1,
  );
  return end < 0 ? ancestors : ancestors.slice(0, end);
}

/** Returns the box drawn beside a concealed checkbox or radio button, and the wrapper of both. */
function drawnToggleFor(input: Element): Element[] {
  if (!matches(input, "input[type=checkbox],input[type=radio]") || !isConcealed(input)) return [];
  // A hidden wrapper with text is a closed section, whose surroundings do not stand for the input.
  const wrapper = wrappersOf(input).find((one) => !isConcealed(one) || one.textContent.trim());
  if (!wrapper || !isDrawn(wrapper)) return [];
  const isBox = (one: Element) =>
    !one.contains(input) && !one.textContent.trim() && !matches(one, "a,button:not([role])") && isDrawn(one);
  return [...renderedChildren(wrapper).filter(isElement).filter(isBox).slice(0, 1), wrapper];
}

/** Returns the element and its stand-ins, those that are drawn, in the order in which to try them. */
export function clickablesFor(element: Element): Element[] {
  const labels = matches(element, FIELDS) ? ((element as HTMLInputElement).labels ?? []) : [];
  const ignoresPointer = getComputedStyle(element).pointerEvents === "none";
  const control = ignoresPointer && element.parentElement?.closest("button,a,label,[role=button]");
  const standIns = [...labels, ...drawnToggleFor(element), ...(control ? [control] : [])];
  return [dropDownOf(element) ?? element, ...standIns].filter(isDrawn);
}

/** Returns the checkbox, switch or radio button that an element is, labels, wraps, or is the text or box of. */
export function toggleFor(element: Element): Element | undefined {
  const control = element.closest("label")?.control ?? element.closest(TOGGLES);
  if (control) return matches(control, TOGGLES) ? control : undefined;
  if (matches(element, `${FIELDS},a,button,[aria-pressed],[aria-checked]`)) return undefined;
  for (const wrapper of [element, ...wrappersOf(element)]) {
    const toggles = [...wrapper.querySelectorAll(TOGGLES)];
    if (toggles.length > 0) return toggles.length === 1 ? toggles[0] : undefined;
  }
  return undefined;
}
