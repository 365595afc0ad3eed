// The page's side of typing: prepares a field, and pastes without the clipboard.
import { matches } from "../../../../web/mirror/dom";
import { ToolError } from "../../../shared/errors";
import { focusedElement, isWithin } from "../../dom/shadow-roots";
import { find } from "../elements/find";
import { handleOf } from "../elements/refs";
import { nextFrame } from "./actionability";
import { type EditorKind, editorKindOf, isMonaco, isTextField, richText, TEXT_FIELDS } from "./editors";

type Input = HTMLInputElement;

/** How long a read-only field gets to unlock once it has the focus. */
const UNLOCK_MS = 500;
/** The longest wait for `selectionchange`. None comes if all was selected already. */
const SELECTION_MS = 200;

/** A field that has the focus. */
export interface Editor {
  handle: string;
  kind: EditorKind;
  isMonaco: boolean;
  isSingleLine: boolean;
}

/** The focused field at the start of an insertion. It stays here, since it may be secret. */
export let beforeInsertion = { head: "", tail: "", keptChars: 0, hasCaret: false };

const describeEditor = (field: Element): Editor => ({
  handle: handleOf(field),
  kind: editorKindOf(field),
  isMonaco: isMonaco(field),
  isSingleLine: matches(field, "input"),
});

const isReadOnly = (field: Element): boolean =>
  matches(field, "input[readonly],textarea[readonly],[aria-readonly=true]");

/** Returns a handle's field, or the focused one if the page has replaced it. */
export function currentField(handle: string): Input {
  try {
    return find(handle) as Input;
  } catch (error) {
    const focused = focusedElement();
    if (focused && isTextField(focused)) return focused as Input;
    throw error;
  }
}

/** Focuses a clicked field, or keeps the one to which an editor moved the focus. Throws if it takes no text. */
export async function focusEditor(handle: string): Promise<Editor> {
  const [wanted, focused] = [currentField(handle), focusedElement()];
  const field = (isTextField(wanted) || !focused || !isTextField(focused) ? wanted : focused) as Input;
  if (!isTextField(field)) {
    const next = "Double-click the cell. If that opens a field, type there and press Enter.";
    throw new ToolError(
      "ELEMENT_NOT_EDITABLE",
      "The element takes no text.",
      field.closest("[role=gridcell],td") ? { next } : {},
    );
  }
  if (!focused || !isWithin(field, focused)) field.focus();
  for (const deadline = Date.now() + UNLOCK_MS; isReadOnly(field); await nextFrame())
    if (Date.now() > deadline) throw new ToolError("ELEMENT_NOT_EDITABLE", "The field is read-only.");
  return describeEditor(field);
}

/** Selects all of a field's own text, and returns whether it has any. */
export async function selectAll(handle: string): Promise<boolean> {
  const field = currentField(handle);
  if (matches(field, TEXT_FIELDS)) field.select();
  else {
    getSelection()?.selectAllChildren(field);
    // An editor learns of it from `selectionchange`, which input would overtake.
    await new Promise((resolve) => {
      document.addEventListener("selectionchange", () => setTimeout(resolve), { once: true });
      setTimeout(resolve, SELECTION_MS);
    });
    await nextFrame();
  }
  return !!(field.value ?? field.textContent) || field.validity?.badInput === true;
}

export const countChars = (text: string): number => text.replace(/[\s\u200b]/g, "").length;

/** Notes the text around the caret. Undefined if the focus is not in a field. */
export function beginInsertion(): Editor | undefined {
  const field = focusedElement() as Input | undefined;
  if (!field || !isTextField(field)) return undefined;
  if (isReadOnly(field)) throw new ToolError("ELEMENT_NOT_EDITABLE", "The field is read-only.");
  const { value = richText(field), selectionStart: start, selectionEnd: end } = field;
  beforeInsertion = {
    head: value.slice(0, start ?? 0),
    tail: value.slice(end ?? 0),
    keptChars: countChars(value) - countChars(String(getSelection())),
    // Email and number inputs do not tell where their caret is.
    hasCaret: typeof start === "number",
  };
  return describeEditor(field);
}

/** Sends a clipboard event with data of its own. Returns whether the page handled it. */
export function sendClipboardEvent(
  field: Element,
  type: "copy" | "paste",
  clipboardData: DataTransfer,
): boolean {
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !field.dispatchEvent(new ClipboardEvent(type, options));
}

/** Offers text to the page's own paste handler, and returns whether it took it. */
export function offerPaste(handle: string, text: string): boolean {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  return sendClipboardEvent(currentField(handle), "paste", data);
}

/** Pastes over the selection. The browser ignores a script's paste event, so its part is done here too. */
export function pasteText(handle: string, text: string): void {
  const field = currentField(handle);
  if (offerPaste(handle, text)) return;
  const { value, selectionStart: start, selectionEnd: end, maxLength } = field;
  if (typeof start !== "number" || typeof end !== "number") {
    document.execCommand("insertText", false, text);
    return;
  }
  const data = maxLength < 0 ? text : text.slice(0, Math.max(0, maxLength - value.length + end - start));
  const event = { inputType: "insertFromPaste", data, bubbles: true, composed: true };
  if (!field.dispatchEvent(new InputEvent("beforeinput", { ...event, cancelable: true }))) return;
  field.setRangeText(data, start, end, "end");
  field.dispatchEvent(new InputEvent("input", event));
}

/**
 * Sends Monaco's textarea a composition that ends as `text`. False if the editor has none. Chrome's own would
 * report the text twice, and Monaco replaces only the last line of the first report.
 */
export function composeInTextarea(handle: string, text: string): boolean {
  const field = currentField(handle);
  if (!matches(field, "textarea")) return false;
  for (const [phase, data] of Object.entries({ start: "", update: "x", end: text }))
    field.dispatchEvent(new CompositionEvent(`composition${phase}`, { data, bubbles: true }));
  return true;
}

/** Puts back a textarea's or input's text from before an insertion, and pastes at the caret that it had. */
export function repeatInsertion(handle: string, text: string): void {
  const field = currentField(handle);
  const { head, tail, hasCaret } = beforeInsertion;
  if (!hasCaret) return;
  field.value = head + tail;
  field.setSelectionRange(head.length, head.length);
  pasteText(handle, text);
}
