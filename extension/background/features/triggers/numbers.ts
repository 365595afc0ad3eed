// Reads the number in a text such as "$1,299.00", "(45)" or "1 299,5 €".

export interface NumberStyle {
  locale?: string | undefined;
  decimal_separator?: string | undefined;
}

const MAX_CHARS = 10_000;
/** What may stand between a number and its sign or brackets: spaces and a currency. */
const CURRENCY = String.raw` ?(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3})? ?`;
const MINUS = new RegExp(`(?<![\\p{L}\\d])-(?! )${CURRENCY}$`, "u");
const OPENING_BRACKET = new RegExp(`\\(${CURRENCY}$`, "u");
const CLOSING_BRACKET = new RegExp(`^${CURRENCY}%?\\)`, "u");

/** Parses the first number of a text. Undefined if there is none, or its separators do not fit the style. */
export function parseNumber(
  text: string,
  { locale = "en-US", decimal_separator }: NumberStyle = {},
): number | undefined {
  const format = new Intl.NumberFormat(locale, { useGrouping: false });
  const decimalSeparator =
    decimal_separator ?? format.formatToParts(1.5).find(({ type }) => type === "decimal")?.value ?? ".";
  const digits = [...format.format(9_876_543_210)].reverse();
  // From here on the decimal separator is ".", and any other is ",".
  const normalized = text
    .slice(0, MAX_CHARS)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[−–]/g, "-")
    .replace(/./gsu, (char) => {
      if (char === decimalSeparator) return ".";
      return digits.includes(char) ? String(digits.indexOf(char)) : char.replace(/[.'’٬]/, ",");
    });
  const match = /(?:\d{1,3}(?:(?:,\d\d)*[, ]\d{3}(?!\d))+|\d+)(?:\.\d+)?|(?<![\p{L}.])\.\d+/u.exec(
    normalized,
  );
  if (!match) return undefined;
  const before = normalized.slice(0, match.index);
  const after = normalized.slice(match.index + match[0].length);
  const magnitude = Number(match[0].replace(/[, ]/g, ""));
  if (/^[.,]\d/.test(after) || !Number.isFinite(magnitude)) return undefined;
  const isNegative = MINUS.test(before) || (OPENING_BRACKET.test(before) && CLOSING_BRACKET.test(after));
  return isNegative ? -magnitude : magnitude;
}
