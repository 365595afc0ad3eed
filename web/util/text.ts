// Shortens and splits text.

/** Cuts text to `maxLength` UTF-16 units, the last being an ellipsis. It never splits a surrogate pair. */
export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Collapses white space and line breaks into single spaces, and truncates. */
export function toLine(text: string, maxLength: number = Number.POSITIVE_INFINITY): string {
  return truncate(text.replace(/[\s\x85]+/g, " ").trim(), maxLength);
}

/** Splits text into pieces of at most `maxLength` UTF-16 units. It never splits a surrogate pair. */
export function splitText(text: string, maxLength: number): string[] {
  return text.match(new RegExp(`[^]{1,${maxLength / 2}}`, "gu")) ?? [];
}

/** Escapes text so that a regular expression matches it literally. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
