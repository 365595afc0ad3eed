// Reads the code that Monaco, CodeMirror and Ace draw. They keep only the lines near the view in the page.
import { matches } from "../../../../web/mirror/dom";
import { describeRanges } from "./number-ranges";

const EDITORS = [
  {
    root: ".monaco-editor",
    input: ".native-edit-context,textarea.inputarea",
    line: ".view-lines>.view-line",
  },
  { root: ".cm-editor", input: ".cm-content", line: ".cm-line" },
  { root: ".CodeMirror", input: ".CodeMirror>div>textarea", line: ".CodeMirror-code .CodeMirror-line" },
  { root: ".ace_editor", input: ".ace_text-input", line: ".ace_text-layer .ace_line" },
];
/** The outer elements of the editors. */
export const CODE_EDITORS: string = EDITORS.map(({ root }) => root).join();
/** The elements through which they take input. */
export const CODE_INPUTS: string = EDITORS.map(({ input }) => input).join();
/** What an editor draws that its input's value already tells: the lines, their numbers and their previews. */
export const EDITOR_DRAWING =
  ".monaco-editor :is(.view-lines,.margin,.minimap,.sticky-widget,.decorationsOverviewRuler,.ime-text-area,.view-overlays),.cm-lineNumbers,.CodeMirror-scroll,.ace_gutter,.ace_scroller";
const NOT_CODE = ".cm-placeholder,.cm-ghostText,[class*=ghost-text],.ace_ghost_text";
/** More room than this above the first line or below the last is for lines that are not in the page. */
const MAX_PADDING_PX = 30;

export interface EditorText {
  root: Element;
  text: string;
  /** Set if the editor has, or may have, more lines than it draws. */
  partial?: string;
}

function textOfLine(node: Node): string {
  if (node instanceof Text) return node.data;
  return node instanceof Element && matches(node, NOT_CODE)
    ? ""
    : [...node.childNodes].map(textOfLine).join("");
}

/** Monaco draws spaces as no-break ones or as dots, and each wrapped part of a line as a line with no number. */
function readMonaco(root: Element, lines: HTMLElement[]): EditorText {
  const numberAt = new Map(
    [...root.querySelectorAll<HTMLElement>(".margin-view-overlays .line-numbers")].map((label) => [
      label.parentElement?.offsetTop,
      Number(label.textContent),
    ]),
  );
  const numbers = lines.map(({ offsetTop }) => numberAt.get(offsetTop) ?? 0);
  const isNumbered = numbers.some(Boolean);
  const texts = lines.map((line, at) => {
    const text = textOfLine(line).replace(/\xa0|·\u200c/g, " ");
    if (at === 0) return text;
    return isNumbered && !numbers[at] ? text.trimStart() : `\n${text}`;
  });
  const drawn = numbers.filter(Boolean);
  const isWhole =
    (lines[0]?.offsetTop ?? 0) < (lines[0]?.offsetHeight ?? 1) &&
    (drawn.at(-1) ?? 0) === drawn.length &&
    (lines.at(-1)?.getBoundingClientRect().bottom ?? 0) < root.getBoundingClientRect().bottom;
  const partial = isNumbered ? `lines ${describeRanges(drawn)}` : "some lines";
  return { root, text: texts.join(""), partial: isWhole ? undefined : partial };
}

/** Returns the code that an editor draws, given the element that takes its input. It is not yet masked. */
export function editorTextOf(input: Element): EditorText | undefined {
  const editor = matches(input, CODE_INPUTS) ? EDITORS.find((one) => matches(input, one.input)) : undefined;
  const root = editor && input.closest(editor.root);
  if (!editor || !root) return undefined;
  const lines = [...root.querySelectorAll<HTMLElement>(editor.line)]
    .filter((line) => line.closest(editor.root) === root)
    .map((line) => ({ line, box: line.getBoundingClientRect() }))
    .sort((a, b) => a.box.top - b.box.top);
  const elements = lines.map(({ line }) => line);
  if (editor === EDITORS[0]) return readMonaco(root, elements);
  // An empty line holds a zero-width space in some of them.
  const text = elements.map((line) => textOfLine(line).replace(/^\u200b$/, "")).join("\n");
  const extent =
    root.querySelector(".CodeMirror-sizer,.ace_scrollbar-v>*")?.getBoundingClientRect().height ?? 0;
  const drawnHeight = (lines.at(-1)?.box.bottom ?? 0) - (lines[0]?.box.top ?? 0);
  const isPartial =
    root.querySelector(".cm-gap,.cm-foldPlaceholder") || extent > drawnHeight + MAX_PADDING_PX;
  return { root, text, partial: isPartial ? "some lines" : undefined };
}
