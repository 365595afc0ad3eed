// Arithmetic on rectangles. It uses no DOM, so a service worker can use it too.

export type Box = [left: number, top: number, right: number, bottom: number];

export const boxOf = ({ left, top, right, bottom }: DOMRect): Box => [left, top, right, bottom];

/** Returns what two boxes have in common, or undefined if that has no area. */
export function intersection(a: Box, b: Box): Box | undefined {
  const box: Box = [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
  return box[0] < box[2] && box[1] < box[3] ? box : undefined;
}

/** Returns the smallest box that holds both. */
export const union = (a: Box, b: Box): Box => [
  Math.min(a[0], b[0]),
  Math.min(a[1], b[1]),
  Math.max(a[2], b[2]),
  Math.max(a[3], b[3]),
];

/** Converts a box, so that `from` comes to lie on `to`. */
export function mapBox([left, top, right, bottom]: Box, from: Box, to: Box): Box {
  const x = (at: number) => to[0] + ((at - from[0]) * (to[2] - to[0])) / (from[2] - from[0]);
  const y = (at: number) => to[1] + ((at - from[1]) * (to[3] - to[1])) / (from[3] - from[1]);
  return [x(left), y(top), x(right), y(bottom)];
}
