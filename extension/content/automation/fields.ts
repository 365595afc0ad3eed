// The page's part in actions on fields, selections and scroll positions.
import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { matches, outerParent } from "../../../web/mirror/dom";
import { focusedIn } from "../../../web/mirror/geometry";
import { ToolError } from "../../shared/errors";
import { announceChange, chooseOption } from "../dom/select-option";
import { isWithin, shadowRootOf } from "../dom/shadow-roots";
import { stir } from "./changes";
import {
  fieldValue,
  guarded,
  isChecked,
  isDisabled,
  isVisible,
  privacyModeOf,
  squeeze,
} from "./describe-element";
import { find, rootsIn } from "./find";
import { frameIdOf } from "./frames";
import { handleOf } from "./refs";
import { scrollInfo } from "./snapshot";

const TYPED =
  "textarea,input:not([type=checkbox],[type=radio],[type=file],[type=hidden],[type=submit],[type=button],[type=reset],[type=image])";
/** Their text depends on the locale, so they take a value in its standard form. */
const FORMATS: Record<string, string> = {
  date: "2026-01-31",
  time: "14:30",
  "datetime-local": "2026-01-31T14:30",
  month: "2026-01",
  week: "2026-W05",
  color: "#3366ff",
  range: "a number in its range",
};
const TOGGLES = "input[type=checkbox],input[type=radio],[role=checkbox],[role=radio],[role=switch]";

const isTyped = (element: Element): boolean =>
  matches(element, TYPED) || (element as HTMLElement).isContentEditable;

/** The field that an element is, labels or wraps. */
function fieldOf(element: Element): Element {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  const fields = `${TYPED},${TOGGLES},select,[contenteditable]:not([contenteditable=false])`;
  if (matches(element, fields) || isTyped(element)) return element;
  const inner = [...rootsIn(element)].flatMap((root) => [...root.querySelectorAll(fields)]);
  const usable = inner.length > 1 ? inner.filter(isVisible) : inner;
  return (usable.length === 1 && usable[0]) || element;
}

export function inspectField(selector: string) {
  const field = fieldOf(find(selector, true));
  const kinds = {
    select: matches(field, "select"),
    toggle: matches(field, TOGGLES),
    valued: matches(field, "input") && (field as HTMLInputElement).type in FORMATS,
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

/** Selects all of a field, after a click on it. Editors often move the focus to a field of their own. */
export function selectAll(selector: string): { handle: string; isEmpty: boolean } {
  const [wanted, focused] = [find(selector), focusedIn(document, shadowRootOf)];
  const field = (isTyped(wanted) || !focused || !isTyped(focused) ? wanted : focused) as HTMLInputElement;
  if (!isTyped(field)) throw new ToolError("ELEMENT_NOT_EDITABLE", "The element takes no text.");
  if (!focused || !isWithin(field, focused)) field.focus();
  if (field.isContentEditable) getSelection()?.selectAllChildren(field);
  else field.select();
  return {
    handle: handleOf(field),
    isEmpty: !(field.isContentEditable ? field.textContent : field.value || field.validity.badInput),
  };
}

export function setValue(selector: string, value: string): void {
  const field = find(selector) as HTMLInputElement;
  const trial = Object.assign(field.cloneNode() as HTMLInputElement, { value });
  const isTaken =
    field.type === "range"
      ? Number(trial.value) === Number(value)
      : trial.value.toLowerCase() === value.toLowerCase().replace(" ", "t");
  if (!isTaken)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `A ${field.type} field takes a value like ${FORMATS[field.type]}.`,
    );
  field.focus();
  field.value = value;
  announceChange(field);
}

export function pickOption(selector: string, wanted: string, byKey: boolean) {
  const select = find(selector) as HTMLSelectElement;
  const options = [...select.options];
  const fold = (text: string) => squeeze(text).toLowerCase();
  const option =
    options.find(({ value }) => value === wanted) ??
    options.find(({ label }) => squeeze(label) === wanted) ??
    options.find(({ label, value }) => [label, value].map(fold).includes(fold(wanted)));
  const choices = options.slice(0, 50).map(({ label }) => guarded(label, select));
  if (!option) throw new ToolError("OPTION_NOT_FOUND", `The list has no “${wanted}”.`, { choices });
  if (isDisabled(select) || isDisabled(option))
    throw new ToolError("ELEMENT_DISABLED", `“${wanted}” is disabled.`);
  if (!select.multiple) {
    const isKeyed =
      byKey &&
      select.size <= 1 &&
      isVisible(select) &&
      getComputedStyle(option).display !== "none" &&
      getComputedStyle(select).appearance !== "base-select";
    return chooseOption(select, option.index, isKeyed);
  }
  option.selected = true;
  announceChange(select);
  return "done";
}

export function focus(selector: string): boolean {
  const element = fieldOf(find(selector, true)) as HTMLElement;
  element.focus();
  const focused = focusedIn(document, shadowRootOf);
  return (
    focused !== undefined &&
    (isWithin(focused, element) || (element.isContentEditable && focused.contains(element)))
  );
}

/** The focused element, or the frame that holds it. A frame that the worker has not linked is -1. */
export function describeFocus(): { inner?: number; isSecret: boolean; isBlocked: boolean } {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowRootOf(inner)?.activeElement ?? null) element = inner;
  if (!element) return { isSecret: false, isBlocked: false };
  const inner = matches(element, "iframe,frame") ? (frameIdOf(element) ?? -1) : undefined;
  return { inner, isSecret: isSecret(element), isBlocked: privacyModeOf(element) === "block" };
}

/** The button that would submit the focused field's form. */
export function submitButton(): string | undefined {
  const field = focusedIn(document, shadowRootOf);
  const buttons =
    field?.closest("form")?.querySelectorAll("button:not([type=button],[type=reset]),input[type=submit]") ??
    [];
  const button =
    field && matches(field, "input") && [...buttons].find((one) => isVisible(one) && !isDisabled(one));
  return button ? handleOf(button) : undefined;
}

export function searchBox(): string | undefined {
  const boxes =
    "input:is([type=search],[role=searchbox],[name=q],[name=query],[name*=search i],[id*=search i],[placeholder*=search i],[aria-label*=search i]),[role=search] input,textarea[name=q]";
  const box = [...rootsIn(document)]
    .flatMap((root) => [...root.querySelectorAll(boxes)])
    .find((one) => isTyped(one) && isVisible(one) && !isDisabled(one));
  return box && handleOf(box);
}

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
    const place = (offset: number): [Node, number] => {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      let left = offset;
      for (let text = texts.nextNode() as Text | null; text; text = texts.nextNode() as Text | null) {
        if (left <= text.length) return [text, left];
        left -= text.length;
      }
      return [element, 0];
    };
    getSelection()?.setBaseAndExtent(...place(start), ...place(end));
  }
  const selectedText = isSecret(element) ? fieldValue(element) : guarded(whole.slice(start, end), element);
  return { selectedText, totalLength: isSecret(element) ? undefined : whole.length };
}

export function writeAttribute(selector: string, name: string, value: string): void {
  const element = find(selector);
  // Once known as a secret, a field stays one whatever its type becomes.
  isSecret(element);
  element.setAttribute(name, value);
}

/** The window, or the box that an app scrolls in its place. */
function scrollerOf(from: Node | null): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const scrolls = (one: Element) =>
    one.scrollHeight > one.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(one).overflowY);
  for (let at = from; at && at !== page && at !== document; at = outerParent(at))
    if (at instanceof Element && scrolls(at)) return at;
  if (from || page.scrollHeight > page.clientHeight + 1) return page;
  const boxes = [...rootsIn(document)].flatMap((root) => [...root.querySelectorAll("*")]).filter(scrolls);
  return boxes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

export function scroll(to: "up" | "down" | "top" | "bottom", amount?: number, selector?: string) {
  const box = scrollerOf(selector ? find(selector, true) : null);
  const [step, before] = [Math.abs(amount ?? box.clientHeight), box.scrollTop];
  box.scrollBy({
    top: { up: -step, down: step, top: -box.scrollHeight, bottom: box.scrollHeight }[to],
    behavior: "instant",
  });
  if (box.scrollTop !== before) stir();
  const atBottom = box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
  return {
    scrollY: Math.round(box.scrollTop),
    pageHeight: box.scrollHeight,
    atTop: box.scrollTop < 1,
    atBottom,
    hasMoreBelow: !atBottom,
  };
}

export function scrollTo(selector: string) {
  const element = find(selector, true);
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const { top, bottom } = element.getBoundingClientRect();
  return {
    scrollY: scrollInfo().scrollY,
    elementInViewport: isVisible(element) && top < innerHeight && bottom > 0,
  };
}
