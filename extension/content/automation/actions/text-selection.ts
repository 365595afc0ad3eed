// The page's side of select_text_range: selects part of the text of an element, a field or a code editor.
import { maskText } from "../../../../web/mirror/capture/privacy";
import { isSecret } from "../../../../web/mirror/capture/secret-fields";
import { matches } from "../../../../web/mirror/dom";
import { ToolError } from "../../../shared/errors";
import { focusedElement } from "../../dom/shadow-roots";
import { fieldValue } from "../elements/describe-element";
import { CODE_EDITORS, CODE_INPUTS } from "../elements/editor-text";
import { find } from "../elements/find";
import { hidePrivateText } from "../elements/privacy";
import { textsIn } from "../elements/secret-occurrences";
import { nextFrame } from "./actionability";
import { readAllCode, selectCodeRange } from "./code-selection";
import { codeInputOf, surfaceOf } from "./editors";

type Offsets = [start: number, end: number];

/** Returns where `wanted` is in `whole`: exactly, or else apart from white space, which markup adds and omits. */
function occurrencesOf(wanted: string, whole: string): Offsets[] {
  const starts = (text: string, part: string) => {
    const found: number[] = [];
    for (let at = text.indexOf(part); part && at >= 0; at = text.indexOf(part, at + part.length))
      found.push(at);
    return found;
  };
  const exact = starts(whole, wanted);
  if (exact.length > 0) return exact.map((at) => [at, at + wanted.length]);
  const offsets = [...whole.matchAll(/\S/g)].map(({ index }) => index);
  const [text = "", part = ""] = [whole, wanted].map((one) => one.replace(/\s/g, ""));
  return starts(text, part).map((at) => [offsets[at] ?? 0, (offsets[at + part.length - 1] ?? 0) + 1]);
}

/** Returns the place of an offset. Between two nodes, a start is in the second, and an end in the first. */
function positionAt(element: Element, offset: number, isStart: boolean): [Node, number] {
  let left = offset;
  for (const text of textsIn(element)) {
    if (left < text.length || (left === text.length && !isStart)) return [text, left];
    left -= text.length;
  }
  return [element, 0];
}

/** Focuses the field or editor that an element is part of. Many set a selection of their own when they get the focus. */
async function focusFirst(element: Element): Promise<void> {
  const field = element.closest<HTMLElement>("input,textarea,[contenteditable]:not([contenteditable=false])");
  if (!field || (field === focusedElement() && document.hasFocus())) return;
  // The body of an editor's frame is its active element even while another frame has the focus.
  if (window !== top) window.focus();
  field.focus({ preventScroll: true });
  await nextFrame();
  await nextFrame();
}

/** Throws if the page answers the selection that was just made with another. */
async function requireKept(): Promise<void> {
  const read = () => String(getSelection()).replace(/[\s\u200b\ufeff]/g, "");
  const selected = read();
  await nextFrame();
  await nextFrame();
  if (read() !== selected)
    throw new ToolError("STATE_MISMATCH", "The page changed the selection.", { mayHaveExecuted: true });
}

/** Selects the characters between two offsets, or the first occurrence of a text. */
export async function selectRange(selector: string, wanted: Offsets | string) {
  const found = find(selector, true);
  const isInEditor = matches(found, `:is(${CODE_EDITORS}) *`);
  const editor = matches(found, CODE_INPUTS) ? found : isInEditor ? undefined : codeInputOf(found);
  const element = editor ?? found;
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (!editor) await focusFirst(element);
  const whole = editor ? readAllCode(editor) : isField ? element.value : element.textContent;
  const hide = (text: string) => hidePrivateText(text, element, surfaceOf(element));
  // A piece of a secret would not be recognised, and a search would tell whether a guess is right.
  const isPrivate = isSecret(element) || hide(whole) !== whole;
  if (isPrivate && typeof wanted === "string")
    throw new ToolError(
      "INVALID_ARGUMENTS",
      "The element holds private text, so only offsets can select in it.",
    );
  const ranges = typeof wanted === "string" ? occurrencesOf(wanted, whole) : [wanted];
  if (!ranges[0]) throw new ToolError("INVALID_ARGUMENTS", "The element does not hold that text.");
  const [start, end] = ranges[0];
  if (start > end || end > whole.length)
    throw new ToolError("INVALID_ARGUMENTS", `The offsets must be in order, and at most ${whole.length}.`);
  if (editor) selectCodeRange(editor, whole, start, end);
  else {
    if (isField) element.setSelectionRange(start, end);
    else
      getSelection()?.setBaseAndExtent(
        ...positionAt(element, start, start < end),
        ...positionAt(element, end, false),
      );
    await requireKept();
  }
  const text = whole.slice(start, end);
  return {
    selectedText: isSecret(element) ? fieldValue(element) : isPrivate ? maskText(text) : text,
    totalLength: isSecret(element) ? undefined : whole.length,
    matchCount: ranges.length > 1 ? ranges.length : undefined,
  };
}
