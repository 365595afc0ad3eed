// Puts exact text into a field or an editor, and reads it back. The owner's clipboard is never used.
import type { TextCheck } from "../../../content/automation/actions/text-check";
import type { Editor } from "../../../content/automation/actions/text-entry";
import { ignoreIfGone, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { isTypedByKeys, pressKey, typeText } from "./key-input";

/** How many frames an editor gets to show the text, before a difference counts. */
const MAX_CHECKS = 5;
/** Typed key by key, such a start turns a rich editor's line into a list, a heading or a quote. */
const BLOCK_SHORTCUT = /^\s*(\d+[.)]|[^\p{L}\d\s]+|\[[ x]\])\s/u;
const NOTES: Partial<Record<TextCheck["outcome"], string>> = {
  reformatted: "The field changed the case or the separators: see value.",
  unreadable: "The text could not be read back. Check the page.",
};

const CONSUMED_ADVICE =
  "The page may have taken part of the text, as for a tag or a path's folders. Read the page before you type again.";

type FocusedEditor = Editor & ElementHandle;

export interface Written {
  value?: string | undefined;
  method: string;
  note?: string | undefined;
}

/** Returns text as a field stores it: with \n for each line break, and in an input none at the end. */
function normalizeLineBreaks(text: string, { isSingleLine }: Editor): string {
  const lines = text.replace(/\r\n?/g, "\n");
  return isSingleLine ? lines.replace(/(?<!\n)\n+$/, "") : lines;
}

/**
 * Enters text as an input method would, which Monaco leaves alone. It would answer a paste by reading the real
 * clipboard, and might format it.
 */
async function composeText(page: TabHandle, { frameId, handle }: FocusedEditor, text: string): Promise<void> {
  // A bracket or a quote that is composed alone is still closed.
  const composed = text.length === 1 ? `${text}x` : text;
  if (!(await page.ask(frameId, "composeInTextarea", handle, composed))) {
    // Text that replaces a composition goes in as one edit.
    await page.input.setComposition("x");
    await page.input.insertText(composed);
  }
  if (composed !== text) await pressKey(page, "Backspace");
}

/** Enters text in an editor that indents what is typed and closes its brackets. Returns how. */
async function enterVerbatim(page: TabHandle, editor: FocusedEditor, text: string): Promise<string> {
  if (editor.isMonaco) await composeText(page, editor, text);
  else if (await page.ask(editor.frameId, "offerPaste", editor.handle, text)) return "paste";
  else await page.input.insertText(text);
  return "keyboard";
}

/** Reads the text back, and gives a slow editor time to show it. */
async function readBack(page: TabHandle, check: () => Promise<TextCheck>): Promise<TextCheck> {
  try {
    let result = await check();
    for (let count = 1; count < MAX_CHECKS && result.outcome === "different"; count++) result = await check();
    page.receivedSecret ||= result.isSecret === true;
    return result;
  } catch (error) {
    return ignoreIfGone(error) ?? { outcome: "unreadable" };
  }
}

const canRetry = ({ outcome, isConsumed }: TextCheck): boolean => outcome === "different" && !isConsumed;

function requireMatch({ outcome, value, difference, isConsumed }: TextCheck, method: string): Written {
  if (outcome === "different")
    throw new ToolError("TEXT_MISMATCH", `The field did not keep the text as given. ${difference}`, {
      value,
      mayHaveExecuted: true,
      ...(isConsumed && { next: CONSUMED_ADVICE }),
    });
  return { value, method, note: NOTES[outcome] };
}

/** Replaces the text of a field that has been clicked. Throws if it ends with other text. */
export async function replaceText(page: TabHandle, field: ElementHandle, given: string): Promise<Written> {
  const { frameId } = field;
  const editor = { ...(await page.ask(frameId, "focusEditor", field.handle)), frameId };
  const { handle, kind } = editor;
  const text = normalizeLineBreaks(given, editor);
  const keepsOwnText = kind === "code" || kind === "hidden";
  /** Selects everything, and returns whether there may be text. */
  const selectAll = async () => {
    if (!keepsOwnText) return page.ask(frameId, "selectAll", handle);
    await pressKey(page, "a", { meta: true });
    return true;
  };
  const check = () =>
    readBack(page, async () => {
      if (keepsOwnText) await selectAll();
      return page.ask(frameId, "checkText", handle, text);
    });

  let method = "keyboard";
  const isAtOnce = keepsOwnText || (kind === "rich" && (BLOCK_SHORTCUT.test(text) || !isTypedByKeys(text)));
  // An editor may wrap a selection in what is entered at once, or not know of it yet, so it is deleted first.
  if ((await selectAll()) && (!text || isAtOnce)) await pressKey(page, "Backspace");
  // Many rich editors make paragraphs only of lines that are pasted.
  if (text && isAtOnce && (keepsOwnText || text.includes("\n")))
    method = await enterVerbatim(page, editor, text);
  else if (text && isAtOnce) await page.input.insertText(text);
  else if (text) await typeText(page, text);
  let result = await check();
  if (text && kind !== "code" && canRetry(result)) {
    // The page changed the text, as by indenting, closing brackets or dropping blank lines. It gets it the other way.
    if ((await selectAll()) && kind === "rich") await pressKey(page, "Backspace");
    method = kind === "rich" && method === "paste" ? "keyboard" : "paste";
    if (method === "paste") await page.ask(frameId, "pasteText", handle, text);
    else await page.input.insertText(text);
    result = await check();
  }
  if (keepsOwnText) await pressKey(page, "ArrowRight");
  return requireMatch(result, method);
}

/** Inserts text at the caret of the frame that has the focus. Throws if it arrives changed. */
export async function insertText(page: TabHandle, frameId: number, given: string): Promise<Written> {
  const focused = await page.ask(frameId, "beginInsertion");
  if (!focused)
    throw new ToolError("ELEMENT_NOT_EDITABLE", "The focus is not in a field or an editor.", {
      next: "Click the field first, or use type_text.",
    });
  if (!given) {
    await page.input.insertText("");
    return { method: "keyboard" };
  }
  const { handle, kind } = focused;
  const text = normalizeLineBreaks(given, focused);
  const check = () => readBack(page, () => page.ask(frameId, "checkInsertion", handle, text));

  let method = "keyboard";
  if (kind === "code" || (kind !== "plain" && text.trimEnd().includes("\n")))
    method = await enterVerbatim(page, { ...focused, frameId }, text);
  else await page.input.insertText(text);
  const result = await check();
  if (kind === "rich" || kind === "code" || !canRetry(result)) return requireMatch(result, method);
  await page.ask(frameId, "repeatInsertion", handle, text);
  return requireMatch(await check(), "paste");
}
