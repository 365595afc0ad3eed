// Writes a list of row or line numbers briefly.

const MAX_RANGES = 8;

/** Writes ascending numbers as ranges, as in `1-3, 60-86`. */
export function describeRanges(numbers: number[]): string {
  const starts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
  const ends = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
  const ranges = starts.map((start, at) => (start === ends[at] ? `${start}` : `${start}-${ends[at]}`));
  return ranges.slice(0, MAX_RANGES).join(", ") + (ranges.length > MAX_RANGES ? ", …" : "");
}
