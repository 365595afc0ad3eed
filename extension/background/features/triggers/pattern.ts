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

/** RE2 refuses a count above this, and nested counts whose product is. */
const MAX_RE2_COUNT = 1000;

/** A character class, an escape, the start of a group, a quantifier, or any other character. */
const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0[0-7]{0,2}|.)|\((?:\?(?:<[^=!>]+>|<?.))?|\{\d+(?:,\d*)?\}\??|./gs;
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

function translateToken(token: string): string {
  if (UNSUPPORTED.test(token)) throw new Error("back-references, look-arounds and flags are not supported");
  if (token.startsWith("(")) return "(?:";
  return SAME_IN_RE2.test(token) ? token : toCharacterClass(token);
}

/** Translates a pattern's tokens to RE2's syntax. A counted repeat that RE2 would refuse is spelt out. */
function translate(tokens: string[]): string {
  /** The operands so far, each with its size when spelt out and the product of its nested counts. */
  const parts: { source: string; size: number; product: number }[] = [];
  const join = (joined: typeof parts) => ({
    source: joined.map(({ source }) => source).join(""),
    size: joined.reduce((sum, { size }) => sum + size, 0),
    product: Math.max(1, ...joined.map(({ product }) => product)),
  });
  for (const token of tokens) {
    const [, min, max = min] = /^\{(\d+)(?:,(\d*))?\}/.exec(token) ?? [];
    if (min === undefined) {
      parts.push({ source: translateToken(token), size: /^[()]/.test(token) ? 0 : 1, product: 1 });
      if (token === ")")
        parts.push(join(parts.splice(parts.findLastIndex(({ source }) => source === "(?:"))));
      continue;
    }
    const { source, size, product } = join(parts.splice(-1));
    const count = Math.max(1, Number(max || min));
    if (join(parts).size + Math.max(1, size) * count > MAX_EXPANDED_SIZE)
      throw new Error("its repeats are too large");
    const fits = product * count <= MAX_RE2_COUNT;
    const optional = () => (max ? `${source}?`.repeat(Number(max) - Number(min)) : `${source}*`);
    parts.push({
      source: fits
        ? `${source}{${Number(min)},${max && Number(max)}}`
        : source.repeat(Number(min)) + optional(),
      size: Math.max(1, size) * count,
      product: fits ? product * count : product,
    });
  }
  return join(parts).source;
}

/** Whether `pattern` matches within the first `MAX_TEXT_CHARS` of `text`. Throws if it is not supported. */
export function matchesPattern(pattern: string, text: string): boolean {
  // JavaScript's parser goes first, so that only well-formed patterns are translated.
  const tokens = new RegExp(pattern).source.match(TOKEN) ?? [];
  const compiled = RE2JS.compile(translate(tokens));
  const units = text.slice(0, MAX_TEXT_CHARS).split("");
  return compiled.test(units.map((unit) => String.fromCodePoint(toCodePoint(unit.charCodeAt(0)))).join(""));
}
