// Reads the number in a text such as "$1,299.00", "(45)" or "1 299,5 €".

export interface NumberStyle {
  locale?: string | undefined;
  decimal_separator?: string | undefined;
}

const MAX_CHARS = 10_000;
/** What may stand between a number and its sign or brackets: spaces and a currency. */
const UNIT = String.raw` ?(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3})? ?`;
const MINUS = new RegExp(`(?<![\\p{L}\\d])-(?! )${UNIT}$`, "u");
const [OPENING, CLOSING] = [new RegExp(`\\(${UNIT}$`, "u"), new RegExp(`^${UNIT}%?\\)`, "u")];

/** The first number. Undefined if there is none, or if its separators do not fit the style. */
export function parseNumber(
  text: string,
  { locale = "en-US", decimal_separator }: NumberStyle = {},
): number | undefined {
  const format = new Intl.NumberFormat(locale, { useGrouping: false });
  const point =
    decimal_separator ?? format.formatToParts(1.5).find(({ type }) => type === "decimal")?.value ?? ".";
  const digits = [...format.format(9_876_543_210)].reverse();
  // From here on the decimal separator is ".", and any other is ",".
  const plain = text
    .slice(0, MAX_CHARS)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[−–]/g, "-")
    .replace(/./gsu, (char) => {
      if (char === point) return ".";
      return digits.includes(char) ? String(digits.indexOf(char)) : char.replace(/[.'’٬]/, ",");
    });
  const match = /(?:\d{1,3}(?:(?:,\d\d)*[, ]\d{3}(?!\d))+|\d+)(?:\.\d+)?|(?<![\p{L}.])\.\d+/u.exec(plain);
  if (!match) return undefined;
  const [before, after] = [plain.slice(0, match.index), plain.slice(match.index + match[0].length)];
  const size = Number(match[0].replace(/[, ]/g, ""));
  if (/^[.,]\d/.test(after) || !Number.isFinite(size)) return undefined;
  return MINUS.test(before) || (OPENING.test(before) && CLOSING.test(after)) ? -size : size;
}
