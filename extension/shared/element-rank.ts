// How well an element fits a selector, in a form that compares across frames.

/** Penalties, the weightiest first. The first is 0 for an element that is shown. */
export type Rank = number[];

/** Sorts the better rank first. */
export const compareRanks = (a: Rank, b: Rank): number =>
  a.map((penalty, index) => penalty - (b[index] ?? 0)).find(Boolean) ?? 0;

/** Whether a match is so good that other frames need not be searched: shown, whole, reachable and a control. */
export const isGoodRank = (rank: Rank): boolean => rank.slice(0, 3).every((penalty) => penalty <= 0);
