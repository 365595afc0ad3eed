// Reads one element: its text, an attribute or its description.

import { isSecret } from "../../../../web/mirror/capture/secret-fields";
import { matches } from "../../../../web/mirror/dom";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { attributeOf, fieldValue, infoOf, isVisible } from "../elements/describe-element";
import { CODE_EDITORS, CODE_INPUTS, editorTextOf } from "../elements/editor-text";
import { find } from "../elements/find";
import { hidePrivateText, safeTruncate } from "../elements/privacy";
import { canvasTableOf } from "../outline/canvas-table";
import { lineText } from "../outline/lines";
import { outline } from "../outline/outline";

const MAX_TEXT_CHARS = 50_000;

/** Returns the options of a select that draws them as a list, one on each line. */
function listedOptions(element: Element): string | undefined {
  if (!(element instanceof HTMLSelectElement) || !(element.multiple || element.size > 1)) return undefined;
  if (isSecret(element)) return undefined;
  return hidePrivateText([...element.options].map(({ label }) => label).join("\n"), element);
}

/** Returns an element's text, and its value if it is a field. */
export function readText(selector: string, maxChars: number = MAX_TEXT_CHARS) {
  const found = find(selector);
  const element = (matches(found, CODE_EDITORS) && found.querySelector(CODE_INPUTS)) || found;
  const editor = editorTextOf(element);
  const value =
    element instanceof HTMLSelectElement ? hidePrivateText(element.value, element) : fieldValue(element);
  const isRead = !editor && isVisible(element) && !element.matches("select,input,textarea");
  const text = isRead
    ? outline(element, false, { withClipped: true }).map(lineText).join("\n")
    : (listedOptions(element) ?? fieldValue(element) ?? hidePrivateText(element.textContent.trim(), element));
  return {
    text: safeTruncate(text, maxChars),
    truncated: text.length > maxChars || undefined,
    value,
    partial: editor?.partial
      ? `The editor draws only ${editor.partial}.`
      : element instanceof HTMLCanvasElement && !canvasTableOf(element)
        ? "What a canvas draws is not text. Use capture_screenshot."
        : undefined,
  };
}

export const readAttribute = (selector: string, name: string): string | null =>
  attributeOf(find(selector), name);

export const describeElement = (selector: string): ElementInfo => infoOf(find(selector));
