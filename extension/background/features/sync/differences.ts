// Lists where the two sides of a conflict differ, as lines of text for the options page.
import { truncate } from "../../../../web/util/text";
import { alignFields, entriesNotIn, isRecord, isSameValue } from "../../../shared/merge-values";

/** A longer line is shown from just before where the sides start to differ. */
const MAX_LINE_CHARS = 400;
const CONTEXT_CHARS = 40;
const MAX_LINES = 10;

export interface Difference {
  /** The names of the fields that lead to the value. */
  path: string[];
  /** Each side's value. Of a list, it has the entries that the other side lacks. */
  mine: string[];
  current: string[];
}

/** Gives a value's texts and numbers, without its syntax. */
function toText(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.values(value).map(toText).filter(Boolean).join(" · ");
}

function toLines(value: unknown, other: unknown): string[] {
  if (Array.isArray(value)) {
    const own = entriesNotIn(value, Array.isArray(other) ? other : []);
    const lines = own.slice(0, MAX_LINES).map((entry) => truncate(toText(entry), MAX_LINE_CHARS));
    return own.length > MAX_LINES ? [...lines, `… +${own.length - MAX_LINES}`] : lines;
  }
  const [text, otherText] = [toText(value), toText(other)];
  if (text.length <= MAX_LINE_CHARS && otherText.length <= MAX_LINE_CHARS) return text ? [text] : [];
  let common = 0;
  while (common < text.length && text[common] === otherText[common]) common++;
  const rest = common > CONTEXT_CHARS ? `…${text.slice(common - CONTEXT_CHARS).toWellFormed()}` : text;
  return rest ? [truncate(rest, MAX_LINE_CHARS)] : [];
}

export function differences(mine: unknown, current: unknown, path: string[] = []): Difference[] {
  if (isSameValue(mine, current)) return [];
  if (isRecord(mine) && isRecord(current))
    return alignFields(mine, current).flatMap(([name, [my, now]]) => differences(my, now, [...path, name]));
  return [{ path, mine: toLines(mine, current), current: toLines(current, mine) }];
}
