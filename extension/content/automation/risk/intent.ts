// Finds the control that a click, a key or a changed field would activate, so that a risky one can be approved first.
import { readField } from "../../../../web/mirror/capture/secret-echoes";
import { matches } from "../../../../web/mirror/dom";
import { hitTest, intoFrame, type Point } from "../../../../web/mirror/geometry";
import { type Risk, riskOfWords } from "../../../shared/risk-words";
import { focusedElement, shadowRootOf } from "../../dom/shadow-roots";
import { isEditor, isVisible, nameOf } from "../elements/describe-element";
import { find, queryDeep } from "../elements/find";
import { fingerprintOf } from "../elements/fingerprint";
import { frameIdOf } from "../elements/frames";
import { handleOf } from "../elements/refs";
import { MAX_COMMAND_CHARS, riskOfControl, riskOfField } from "./risk-rules";
import { type Subject, subjectOf, toShownLine } from "./risk-subject";
import {
  BUTTONS,
  closestDeep,
  containersOf,
  formOf,
  isMessageField,
  isSearchField,
  selfAndAllAncestors,
  textOf,
} from "./surroundings";

const COMMANDS = `${BUTTONS},a,summary,[role=link],[onclick]`;
const MAX_LABEL_CHARS = 100;
/** A time that counts up or down by itself, such as 4:59. */
const CLOCK = /\d+(:\d\d)+/g;

const elementIds = new WeakMap<Element, string>();

/** A step to ask about. All of its text is masked and free of secrets. */
export interface Intent {
  /** Undefined if only the model calls the step risky. */
  risk: Risk | undefined;
  /** The control's words, or "" if it has none. */
  label: string;
  handle: string;
  subject: Subject;
}

/** What an input would activate. */
interface Target {
  control: Element;
  risk?: Risk | undefined;
}

const targetOf = (control: Element): Target => ({ control, risk: riskOfControl(control) });

/** Describes a target if it is risky, or if the model has declared the step so. */
function describe({ control, risk }: Target, isDeclared: boolean): Intent | undefined {
  if (!risk && !isDeclared) return undefined;
  // Reading a secret field is what makes its copies in the page known.
  for (const field of queryDeep(control.ownerDocument, "input,textarea")) readField(field);
  const isField = matches(control, "input,textarea,select,body") || isEditor(control);
  const words = nameOf(control) || (isField ? "" : textOf(control, { isShown: true }));
  const label = toShownLine(words, MAX_LABEL_CHARS);
  return { risk, label, handle: handleOf(control), subject: subjectOf(control, risk) };
}

/** The button that submits a field's form. */
function defaultButton(field: Element): Element | undefined {
  const form = formOf(field);
  const buttons = form ? queryDeep<HTMLButtonElement>(field.ownerDocument, "button,input") : [];
  return buttons.find((button) => /^(submit|image)$/.test(button.type) && formOf(button) === form);
}

/** What submitting from a field uses: its form's button, a risky button that a script may press, or the field. */
function submitTarget(field: Element): Target {
  const button = defaultButton(field);
  if (button) return targetOf(button);
  const boxes = isSearchField(field) ? [] : containersOf(field);
  const buttons = boxes.map((box) => queryDeep(box, BUTTONS).filter(isVisible)).find((all) => all.length > 0);
  const beside = buttons?.map(targetOf).find(({ risk }) => risk === "pay" || risk === "send");
  return beside ?? { control: field, risk: riskOfField(field) };
}

/** What changing a field uses. Only a handler in its markup shows that it submits its form. */
function changeTarget(field: Element, option?: Element): Target {
  const submits = ["onchange", "oninput", "onclick"].some((name) =>
    /submit/i.test(field.getAttribute(name) ?? ""),
  );
  if (!submits) return { control: field };
  if (isSearchField(field)) return { control: field };
  const named = option && riskOfWords(option.textContent);
  return { control: option ?? field, risk: named ?? submitTarget(field).risk };
}

/** The box that a script may listen on: the outermost with a pointer cursor and no more text than a command. */
function clickableBox(element: Element): Element | undefined {
  let box: Element | undefined;
  for (const one of selfAndAllAncestors(element)) {
    const isLong = box && textOf(one, { maxChars: MAX_COMMAND_CHARS }).length > MAX_COMMAND_CHARS;
    if (isLong || getComputedStyle(one).cursor !== "pointer") break;
    box = one;
    if (/\p{L}/u.test(textOf(one, { maxChars: MAX_COMMAND_CHARS }))) break;
  }
  return box;
}

function clickTarget(element: Element): Target {
  const nearest = closestDeep(element, `${COMMANDS},label,input,select,textarea`);
  const control = (nearest instanceof HTMLLabelElement && nearest.control) || nearest;
  if (control && matches(control, "input[type=checkbox],input[type=radio]")) {
    const changed = changeTarget(control);
    if (changed.risk) return changed;
  }
  const command =
    (control && closestDeep(control, COMMANDS)) ?? (control ? undefined : clickableBox(element));
  return command ? targetOf(command) : { control: control ?? element };
}

function keyTarget(element: Element, key: string, hasModifier: boolean): Target {
  if (key !== "Enter" && key !== " ") return { control: element };
  const isTextArea = matches(element, "textarea") || isEditor(element);
  if (matches(element, BUTTONS) || !(isTextArea || matches(element, "input,select")))
    return matches(element, "body") ? { control: element } : targetOf(element);
  if (key === " ")
    return matches(element, "[type=checkbox],[type=radio]") ? changeTarget(element) : { control: element };
  // In a text area, Enter starts a new line, except in a chat. With Ctrl it commonly submits.
  if (isTextArea && !hasModifier && !isMessageField(element)) return { control: element };
  const target = submitTarget(element);
  return !target.risk && isMessageField(element) ? { control: element, risk: "send" } : target;
}

/** What a click at a point would activate, or else the frame to ask next, with the point in its viewport. */
export function intentAt(
  point: Point,
  isDeclared: boolean,
): Intent | { frameId: number; point: Point } | undefined {
  const outer = document.elementFromPoint(...point);
  const [element, inner = point] = hitTest(document, point, shadowRootOf) ?? [];
  const frameId = element && element.ownerDocument === outer?.ownerDocument ? frameIdOf(element) : undefined;
  if (element && frameId !== undefined) return { frameId, point: intoFrame(element, inner) };
  return describe(element ? clickTarget(element) : { control: document.documentElement }, isDeclared);
}

/** What a key would activate where the focus is. `hasModifier` is for Ctrl or Meta. */
export const intentOfKey = (key: string, hasModifier: boolean, isDeclared: boolean): Intent | undefined =>
  describe(keyTarget(focusedElement() ?? document.body, key, hasModifier), isDeclared);

/** What giving a field another value would activate. `choice` is an option's value, or a part of its label. */
export function intentOfChange(handle: string, choice: string): Intent | undefined {
  const field = find(handle);
  const [options, wanted] = [[...field.querySelectorAll("option")], choice.trim().toLowerCase()];
  const option =
    options.find(({ value, label }) => value === choice || label.toLowerCase() === wanted) ??
    options.find(({ label }) => label.toLowerCase().includes(wanted));
  return describe(changeTarget(field, option), false);
}

/**
 * A key that stays the same only while a handle means the same element, of the same document, in the same row.
 * The row's text counts because a list may reuse one button for another item.
 */
export function identifyElement(handle: string): string {
  const element = find(handle);
  const id = elementIds.get(element) ?? crypto.getRandomValues(new Uint32Array(4)).join();
  elementIds.set(element, id);
  return [id, ...fingerprintOf(element).near].join("\n").replace(CLOCK, "");
}
