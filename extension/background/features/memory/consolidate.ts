// Merges similar memories, and drops the stale and the least used. What the user wrote is left as it is.
import { jsonBytes } from "../../../../web/util/bytes";
import {
  idleDays,
  MAX_MEMORIES,
  MAX_TOTAL_BYTES,
  type MemoryEntry,
  successRate,
  titleOf,
  useCount,
} from "./entry";
import { similarity, wordsOf } from "./tokenize";

/** The share of words that two titles must have in common for their memories to merge. */
const MIN_SIMILARITY = { task: 0.7, procedural: 0.85, semantic: 0.85 };
/** A memory that has been idle for longer is dropped, unless it was used at least `MIN_USES_TO_KEEP` times. */
const MAX_IDLE_DAYS = 90;
const MIN_USES_TO_KEEP = 2;
const MAX_EVICTION_BATCH = 50;

/** Merges two memories. A failure counts against a selector or a procedure, but does not replace what once worked. */
function merge(older: MemoryEntry, newer: MemoryEntry): MemoryEntry {
  const keepsOlder = older.type !== "task" && newer.successes === 0 && older.successes > 0;
  return {
    ...(keepsOlder ? older : newer),
    id: older.id,
    use: older.use ?? newer.use,
    outcome: newer.outcome,
    runs: older.runs + newer.runs,
    successes: older.successes + newer.successes,
    createdAt: Math.min(older.createdAt, newer.createdAt),
    updatedAt: newer.updatedAt,
  };
}

function mergeSimilar(learned: MemoryEntry[]): MemoryEntry[] {
  const distinct: { entry: MemoryEntry; words: Set<string> }[] = [];
  for (const entry of learned.toSorted((a, b) => a.updatedAt - b.updatedAt)) {
    const words = wordsOf(titleOf(entry));
    const similar = distinct.find(
      ({ entry: { type, domain, port, selector }, words: otherWords }) =>
        type === entry.type &&
        domain === entry.domain &&
        (port === undefined || port === entry.port) &&
        selector === entry.selector &&
        (selector !== undefined || similarity(words, otherWords) >= MIN_SIMILARITY[type]),
    );
    if (similar) similar.entry = merge(similar.entry, entry);
    else distinct.push({ entry, words });
  }
  return distinct.map(({ entry }) => entry);
}

export const isWithinLimits = (entries: MemoryEntry[]): boolean =>
  entries.length <= MAX_MEMORIES && jsonBytes(entries) <= MAX_TOTAL_BYTES;

/** Returns the memories to keep. One that did not change is the same object. */
export function consolidate(entries: MemoryEntry[], now: number): MemoryEntry[] {
  const own = entries.filter(({ isOwn }) => isOwn);
  const staleness = (entry: MemoryEntry) => idleDays(entry, now) / (useCount(entry) + 1);
  const learned = mergeSimilar(entries.filter(({ isOwn }) => !isOwn))
    .filter((entry) => entry.type === "task" || successRate(entry) !== 0)
    .filter((entry) => idleDays(entry, now) <= MAX_IDLE_DAYS || useCount(entry) >= MIN_USES_TO_KEEP)
    .sort((a, b) => staleness(a) - staleness(b));
  // Where the user's own leave little room, a whole batch would take the newest too.
  while (learned.length > 0 && !isWithinLimits([...own, ...learned]))
    learned.splice(-Math.min(MAX_EVICTION_BATCH, Math.ceil(learned.length / 10)));
  return [...own, ...learned];
}
