// Moves and reads the selection of a code editor, whose text is not all in the page. Keys are sent by script,
// within one task: some versions of Monaco drop a backward selection a moment after it is made.
import { ToolError } from "../../../shared/errors";
import { richText } from "./editors";
import { sendClipboardEvent } from "./text-entry";

const KEY_CODES = { End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
const SELECT_TIMEOUT_MS = 4000;

/** Returns whether the editor handled the key. */
function press(input: Element, key: keyof typeof KEY_CODES, held?: KeyboardEventInit): boolean {
  const init = { key, code: key, keyCode: KEY_CODES[key], bubbles: true, cancelable: true, composed: true };
  return !input.dispatchEvent(new KeyboardEvent("keydown", { ...init, ...held }));
}

function moveToEdge(input: Element, edge: "Home" | "End", shiftKey = false): boolean {
  return navigator.userAgent.includes("Macintosh")
    ? press(input, edge === "Home" ? "ArrowUp" : "ArrowDown", { metaKey: true, shiftKey })
    : press(input, edge, { ctrlKey: true, shiftKey });
}

/** Returns what the page gives to a copy event, or undefined if it leaves that to the browser. */
export function copiedText(input: Element): string | undefined {
  const data = new DataTransfer();
  return sendClipboardEvent(input, "copy", data)
    ? data.getData("text/plain").replace(/\r\n/g, "\n")
    : undefined;
}

/** CodeMirror 5 answers a copy by putting the text in its textarea. With no selection, editors give the line. */
export const selectedCode = (input: Element): string =>
  copiedText(input) ?? (input as HTMLTextAreaElement).value ?? richText(input);

/** Reads the text up to the caret, which stays where it is. */
export function readToCaret(input: Element): string | undefined {
  if (!moveToEdge(input, "Home", true)) return undefined;
  const text = selectedCode(input);
  press(input, "ArrowRight");
  return text;
}

/** Focuses an editor and reads its whole text. The caret ends at the start. */
export function readAllCode(input: Element): string {
  (input as HTMLElement).focus();
  moveToEdge(input, "Home");
  moveToEdge(input, "End", true);
  const text = selectedCode(input);
  moveToEdge(input, "Home");
  return text;
}

/** Selects `wanted`, which follows the caret. It measures as it goes, since a line may wrap or be folded. */
function extendOver(input: Element, wanted: string, deadline: number): void {
  const extend = (key: keyof typeof KEY_CODES, count: number): string => {
    for (let done = 0; done < count && Date.now() < deadline; done++) press(input, key, { shiftKey: true });
    return selectedCode(input);
  };
  let selected = "";
  for (let previous = -1; selected.length < wanted.length && selected.length > previous; ) {
    previous = selected.length;
    const lineCount = wanted.slice(previous).split("\n").length - 1;
    selected = lineCount > 0 ? extend("ArrowDown", lineCount) : extend("ArrowRight", 1);
  }
  for (let previous = Infinity; selected.length > wanted.length && selected.length < previous; ) {
    previous = selected.length;
    selected = extend("ArrowLeft", 1);
  }
  if (selected === wanted) return;
  press(input, "ArrowLeft");
  throw new ToolError(
    "ELEMENT_NOT_EDITABLE",
    "The editor's selection could not be brought to these offsets.",
    {
      next: "Unfold its lines, or replace its whole text with type_text.",
    },
  );
}

/** Selects a range of `whole`, just after `readAllCode` has returned it. */
export function selectCodeRange(input: Element, whole: string, start: number, end: number): void {
  const deadline = Date.now() + SELECT_TIMEOUT_MS;
  extendOver(input, whole.slice(0, start), deadline);
  if (start > 0) press(input, "ArrowRight");
  extendOver(input, whole.slice(start, end), deadline);
}
