// Recognises text fields and editors, whose text is in different places.
import { matches } from "../../../../web/mirror/dom";
import { CODE_EDITORS, CODE_INPUTS } from "../elements/editor-text";
import { queryDeep } from "../elements/find";

export const TEXT_FIELDS =
  "textarea,input:not([type=checkbox],[type=radio],[type=file],[type=hidden],[type=submit],[type=button],[type=reset],[type=image])";
/** A field with a smaller side than this is not where a person sees the text. */
const MIN_SIDE_PX = 10;

/**
 * - `plain`: an input or textarea, whose value is its text.
 * - `rich`: a `contenteditable` region, whose DOM is its text.
 * - `code`: a code editor, which draws only part of its text, and gives all of it to a copy event.
 * - `hidden`: the unseen field of any other editor or terminal, which may keep its text where nothing can read it.
 */
export type EditorKind = "plain" | "rich" | "code" | "hidden";

const hasEditContext = (element: Element): boolean => "editContext" in element && !!element.editContext;

export const isTextField = (element: Element): boolean =>
  matches(element, TEXT_FIELDS) || (element as HTMLElement).isContentEditable || hasEditContext(element);

function isTiny(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return Math.min(width, height) < MIN_SIDE_PX;
}

export function editorKindOf(field: Element): EditorKind {
  if (matches(field, CODE_INPUTS)) return "code";
  if (matches(field, "input")) return "plain";
  const isTextarea = matches(field, "textarea");
  const isUnseen = isTextarea && (isTiny(field) || getComputedStyle(field).opacity === "0");
  if (isUnseen || (hasEditContext(field) && !field.textContent) || !field.checkVisibility()) return "hidden";
  return isTextarea ? "plain" : "rich";
}

export const isMonaco = (field: Element): boolean => matches(field, ".native-edit-context,.inputarea");

/** Returns the input of the one code editor that an element is part of, wraps, or is the hidden textarea for. */
export function codeInputOf(element: Element): Element | undefined {
  const isStandIn = matches(element, "textarea") && !element.checkVisibility();
  // An editor's search box is a field of its own.
  if (isTextField(element) && !isStandIn && !matches(element, ".ime-text-area")) return undefined;
  const scope = element.closest(CODE_EDITORS) ?? (isStandIn ? element.parentElement : element);
  const inputs = scope ? queryDeep(scope, CODE_INPUTS).filter((input) => input.checkVisibility()) : [];
  return inputs.length === 1 ? inputs[0] : undefined;
}

/** Returns what a person clicks to type in a field: the field, or the editor that is drawn in its place. */
export function surfaceOf(field: Element): Element {
  if (editorKindOf(field) === "code") return field.closest(CODE_EDITORS) ?? field;
  if (editorKindOf(field) !== "hidden" || !field.checkVisibility()) return field;
  let box: Element | null = field;
  while (box && isTiny(box)) box = box.parentElement;
  const isOwn = box && !matches(box, "html,body,form") && !box.querySelector("a[href],button,input,select");
  return (isOwn && box) || field;
}

/** Returns the text of a `contenteditable` region, with one line for each paragraph or line break. */
export function richText(region: Element): string {
  const lines = [""];
  const endLine = () => lines.at(-1) && lines.push("");
  const visit = (node: Node): void => {
    if (node instanceof Text) lines.push(lines.pop() + node.data);
    if (!(node instanceof HTMLElement) || node.contentEditable === "false") return;
    const { display } = getComputedStyle(node);
    if (display === "none") return;
    if (node instanceof HTMLBRElement) lines.push("");
    const isBlock = !/^(inline|contents)/.test(display);
    if (isBlock) endLine();
    node.childNodes.forEach(visit);
    if (isBlock) endLine();
  };
  visit(region);
  return lines.join("\n");
}
