// Matches a trigger's regular expression in linear time, with RE2. JavaScript's own engine can take years
// over one line, and nothing can stop it in a worker.
//
// Patterns have JavaScript's syntax and meaning. `RE2JS.translateRegExp` keeps RE2's meaning of `\s`, `.`,
// `\p` and more, so that `\s` would miss the no-break space in a price. Here each piece that stands for one
// character becomes the list of characters that JavaScript's engine matches with it.
import { RE2JS } from "re2js";

export const MAX_PATTERN_CHARS = 1000;
const MAX_TEXT_CHARS = 10_000;
/** In tokens, with counted repeats spelt out. It bounds compiling, and the work for each character. */
const MAX_EXPANDED_SIZE = 4000;

/** A character class, an escape, the start of a group, a quantifier, or any other character. */
const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0[0-7]{0,2}|.)|\((?:\?(?:<[^=!>]+>|<?.))?|\{\d+(?:,\d*)?\}|./gs;
const UNSUPPORTED = /^(\\[1-9k]|\(\?(?!:|<[^=!]))/;
const SAME_IN_RE2 = /^([\w^$|)*+?]|\\b|\\B)$/;

/** JavaScript matches UTF-16 units, but RE2 joins surrogate pairs. Units moved past them stay apart. */
const toCodePoint = (unit: number): number => (unit < 0xd800 ? unit : unit + 0x10000);

let everyUnit: string | undefined;

/** Spells out, as an RE2 class, the characters that one token matches in JavaScript. */
function toCharacterClass(token: string): string {
  everyUnit ??= Array.from({ length: 0x10000 }, (_, unit) => String.fromCharCode(unit)).join("");
  const escaped = (unit: number) => `\\x{${toCodePoint(unit).toString(16)}}`;
  const ranges = [...everyUnit.matchAll(new RegExp(`(?:${token})+`, "g"))].map(
    ({ index, 0: run }) => `${escaped(index)}-${escaped(index + run.length - 1)}`,
  );
  return ranges.length > 0 ? `[${ranges.join("")}]` : "[^\\s\\S]";
}

function translate(token: string): string {
  if (UNSUPPORTED.test(token)) throw new Error("back-references, look-arounds and flags are not supported");
  if (token.startsWith("(")) return "(?:";
  // RE2 reads a count with a leading zero as plain text.
  if (/^\{\d/.test(token)) return token.replace(/\b0+\B/g, "");
  return SAME_IN_RE2.test(token) ? token : toCharacterClass(token);
}

/** Counts a pattern's tokens as if each counted repeat were spelt out, as RE2 does when it compiles. */
function expandedSize(tokens: string[]): number {
  const groupStarts: number[] = [];
  let size = 0;
  let operandStart = 0;
  for (const token of tokens) {
    const count = /(\d+),?\}$/.exec(token)?.[1];
    if (count) size += (size - operandStart) * Math.max(0, Number(count) - 1);
    else if (token.startsWith("(")) groupStarts.push(size);
    else if (token === ")") operandStart = groupStarts.pop() ?? 0;
    else operandStart = size++;
  }
  return size;
}

/** Whether `pattern` matches within the first `MAX_TEXT_CHARS` of `text`. Throws if it is not supported. */
export function matchesPattern(pattern: string, text: string): boolean {
  // JavaScript's parser goes first, so that only well-formed patterns are translated.
  const tokens = new RegExp(pattern).source.match(TOKEN) ?? [];
  if (expandedSize(tokens) > MAX_EXPANDED_SIZE) throw new Error("its repeats are too large");
  const compiled = RE2JS.compile(tokens.map(translate).join(""));
  const units = text.slice(0, MAX_TEXT_CHARS).split("");
  return compiled.test(units.map((unit) => String.fromCodePoint(toCodePoint(unit.charCodeAt(0)))).join(""));
}
