// Reads a field's or an editor's text back after typing, and compares it with what was typed.
import { filledSecrets, isSecret } from "../../../../web/mirror/capture/secret-fields";
import { matches } from "../../../../web/mirror/dom";
import { describeDifference, isReformatted, MAX_REPORTED_CHARS } from "../../../shared/text-comparison";
import { focusedElement, isWithin } from "../../dom/shadow-roots";
import { fieldValue } from "../elements/describe-element";
import { queryDeep } from "../elements/find";
import { hidePrivateText } from "../elements/privacy";
import { nextFrame } from "./actionability";
import { copiedText, readToCaret, selectedCode } from "./code-selection";
import { editorKindOf, richText, TEXT_FIELDS } from "./editors";
import { beforeInsertion, countChars, currentField } from "./text-entry";

type Input = HTMLInputElement;

/** What a field holds, compared with what it should. */
export interface TextCheck {
  outcome: "exact" | "reformatted" | "different" | "unreadable";
  /** The start of the text, with private text hidden. */
  value?: string | undefined;
  /** A field may turn out to be secret only by its text, as with a card number. */
  isSecret?: boolean;
  /** Says where the text differs. */
  difference?: string;
  /** Typing again would repeat something: the page took part of the text away, as a field for tags does. */
  isConsumed?: boolean;
}

/** Reads a field's text, or for an editor that keeps its own the selected part. Undefined if it gives none. */
function readText(field: Input): string | undefined {
  const kind = editorKindOf(field);
  if (kind === "plain") return field.value;
  if (kind === "rich") return richText(field);
  return kind === "code" ? selectedCode(field) : (copiedText(field) ?? (field.value || undefined));
}

/** Removes what a browser or an editor changes in any text, so that it does not count as a difference. */
function normalize(field: Input, text: string): string {
  const kind = editorKindOf(field);
  if (kind === "rich")
    return text
      .replace(/[\u200b\ufeff]/g, "")
      .replaceAll("\u00a0", " ")
      .replace(/\n+$/, "");
  if (kind === "plain") return /^(email|url|number)$/.test(field.type) ? text.trim() : text;
  // With nothing selected, an editor copies its empty line.
  return text === "\n" ? "" : text;
}

function compare(field: Input, wanted: string, found: string): TextCheck {
  const [expected, actual] = [normalize(field, wanted), normalize(field, found)];
  const shown = isSecret(field) ? fieldValue(field) : hidePrivateText(filledSecrets.hide(actual), field);
  const value = shown?.slice(0, MAX_REPORTED_CHARS);
  if (actual === expected) return { outcome: "exact", value };
  if (matches(field, "input")) {
    // Some fields keep a secret elsewhere, and show a dot for each character.
    if (/^[•●*]+.?$/.test(actual) && actual.length === expected.length) return { outcome: "unreadable" };
    if (isReformatted(expected, actual)) return { outcome: "reformatted", value };
  }
  const difference = shown === actual ? describeDifference(expected, actual) : "Its text is private.";
  const limit = field.maxLength >= 0 && expected.length > field.maxLength;
  return {
    outcome: "different",
    value,
    difference: limit ? `${difference} It takes at most ${field.maxLength} characters.` : difference,
    isConsumed: expected !== "" && expected.endsWith(actual) && matches(field, "input"),
  };
}

/** Returns the text of a row of boxes that pass the focus on as they fill, as for a code or a phone number. */
function textAcrossBoxes(first: Input, last: Element | undefined): string | undefined {
  const boxes = queryDeep<Input>(document, TEXT_FIELDS).filter((box) => box.checkVisibility());
  const row = boxes.slice(boxes.indexOf(first), boxes.indexOf(last as Input) + 1);
  return row.length > 1 ? row.map(({ value }) => value).join("") : undefined;
}

/** Compares a field's whole text with `text`. In a code editor, select all of it first. */
export async function checkText(handle: string, text: string): Promise<TextCheck> {
  await nextFrame();
  const field = currentField(handle);
  return { ...compareWhole(field, text), isSecret: isSecret(field) };
}

function compareWhole(field: Input, text: string): TextCheck {
  const actual = readText(field);
  if (actual === undefined) return { outcome: text ? "unreadable" : "exact" };
  const check = compare(field, text, actual);
  const focused = focusedElement();
  if (check.outcome !== "different" || (focused && isWithin(field, focused))) return check;
  // The first key may open an editor over a cell, which gets the text.
  const moved =
    focused && matches(focused, TEXT_FIELDS) && compare(focused as Input, text, (focused as Input).value);
  if (text && moved && moved.outcome === "exact") return moved;
  const joined = textAcrossBoxes(field, focused);
  const isSpread = joined !== undefined && (joined === text || isReformatted(text, joined));
  return isSpread ? { outcome: "exact", value: check.value } : { ...check, isConsumed: true };
}

/** Checks that `text` went in at the caret. */
export async function checkInsertion(handle: string, text: string): Promise<TextCheck> {
  const { head, tail, keptChars, hasCaret } = beforeInsertion;
  const kind = editorKindOf(currentField(handle));
  if (kind === "plain" && hasCaret) return checkText(handle, head + text + tail);
  await nextFrame();
  const field = currentField(handle);
  // An editor that draws on a canvas empties its field after each input.
  const actual = kind === "code" ? readToCaret(field) : readText(field);
  if (actual === undefined || (kind === "rich" && !actual.trim())) return { outcome: "unreadable" };
  if (kind === "code") return compare(field, text, actual.slice(-text.length));
  const check = compare(field, text, actual);
  const isThere = normalize(field, actual).includes(normalize(field, text));
  if (isThere && (kind !== "rich" || countChars(actual) === keptChars + countChars(text)))
    return { outcome: "exact" };
  if (kind === "hidden" && !hasCaret) return { outcome: "unreadable" };
  return { outcome: "different", value: check.value, difference: "Read it to see what it holds." };
}
