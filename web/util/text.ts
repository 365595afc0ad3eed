// Shortens text for display.

/** Cuts text to `maxLength` UTF-16 units, the last being an ellipsis. It never splits a surrogate pair. */
export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Collapses white space and line breaks into single spaces, and truncates. */
export function toLine(text: string, maxLength: number = Number.POSITIVE_INFINITY): string {
  return truncate(text.replace(/[\s\x85]+/g, " ").trim(), maxLength);
}
