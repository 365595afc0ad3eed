// Merges two edits of one JSON value, given the value that both started from.
import { canonicalJson } from "./canonical-json";

/** The side whose value is taken where both changed the same field. */
export type Winner = "mine" | "theirs";

export const isSameValue = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Returns the entries of `list` that `other` lacks. */
export function entriesNotIn<T>(list: T[], other: unknown[]): T[] {
  const present = new Set(other.map(canonicalJson));
  return list.filter((entry) => !present.has(canonicalJson(entry)));
}

/** Returns each name that one of the records has, with its value in each of them. */
export function alignFields(...records: Record<string, unknown>[]): [name: string, values: unknown[]][] {
  const names = new Set(records.flatMap(Object.keys));
  return [...names].map((name) => [
    name,
    records.map((record) => (Object.hasOwn(record, name) ? record[name] : undefined)),
  ]);
}

/**
 * Objects merge field by field. A list gets both sides' additions and removals, and never conflicts.
 * The two winners give different results exactly if the edits conflict.
 */
export function mergeValues(base: unknown, mine: unknown, theirs: unknown, winner: Winner): unknown {
  if (isSameValue(mine, base)) return theirs;
  if (isSameValue(theirs, base)) return mine;
  if (Array.isArray(mine) && Array.isArray(theirs)) {
    const before = Array.isArray(base) ? base : [];
    const removed = entriesNotIn(before, mine);
    return [...entriesNotIn(theirs, removed), ...entriesNotIn(mine, [...before, ...theirs])];
  }
  if (!isRecord(mine) || !isRecord(theirs)) return winner === "mine" ? mine : theirs;
  const fields = alignFields(theirs, mine, isRecord(base) ? base : {}).map(([name, [their, my, before]]) => [
    name,
    mergeValues(before, my, their, winner),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
