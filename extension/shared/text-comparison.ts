// Compares the text that a field holds with the text that was typed into it.

/** How much of a field's text a message quotes. */
const EXCERPT_CHARS = 60;
/** How much of a typed text a result repeats. */
export const MAX_REPORTED_CHARS = 200;

/**
 * Whether an input mask only changed the case or laid the text out, as in "(555) 123-4567". A lost character,
 * a new sign or decimal point, a closing bracket or quote at the end, and an unfilled "_" all change it.
 */
export function isReformatted(typed: string, actual: string): boolean {
  // An hour or a day is padded with a zero.
  if (/^\d$/.test(typed) && actual === `0${typed}`) return true;
  const hasLetters = /\p{L}/u.test(typed);
  const withoutLayout = (text: string) =>
    hasLetters ? text.toUpperCase() : text.replace(/[\s()/]|(?<=\d[\s)]*)-/g, "");
  const [wanted, found] = [[...withoutLayout(typed)], [...withoutLayout(actual)]];
  const added: string[] = [];
  let matched = 0;
  for (const char of found) {
    if (char === wanted[matched]) matched++;
    else added.push(char);
  }
  const hasDecimals = (text: string) => /\d[.,]\d{1,2}\D*$/.test(text);
  const isNegative = (text: string) => /^[\s\p{Sc}]*-/u.test(text);
  const hasExtraClosing = /[([{]/.test(typed) && actual.endsWith(")") && !typed.endsWith(")");
  return (
    matched === wanted.length &&
    added.every((char) => /[\s().,:/+%\p{Sc}-]/u.test(char)) &&
    hasDecimals(typed) === hasDecimals(actual) &&
    isNegative(typed) === isNegative(actual) &&
    !hasExtraClosing
  );
}

/** Says where `actual` first departs from `expected`, and quotes only `actual`. */
export function describeDifference(expected: string, actual: string): string {
  if (!actual) return "It is empty.";
  const quote = (text: string) => JSON.stringify(text.toWellFormed());
  if (actual.length <= EXCERPT_CHARS && !actual.includes("\n")) return `It holds ${quote(actual)}.`;
  let at = 0;
  while (at < actual.length && actual[at] === expected[at]) at++;
  const lines = actual.slice(0, at).split("\n");
  const place = `line ${lines.length}, column ${(lines.at(-1) ?? "").length + 1}`;
  return at === actual.length
    ? `It ends at ${place}, ${expected.length - at} characters early.`
    : `From ${place} it holds ${quote(actual.slice(at, at + EXCERPT_CHARS))}.`;
}
