// Lengths and limits of time.

export const DAY_MS = 86_400_000;
/** The latest time that a `Date` can hold, in milliseconds since 1970. */
export const MAX_TIMESTAMP = 8.64e15;
