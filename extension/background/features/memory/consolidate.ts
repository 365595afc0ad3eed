// Which memories merge and which go. Values in, values out. What the user wrote is left as it is.
import {
  bytesOf,
  type Entry,
  idleDays,
  MAX_BYTES,
  MAX_MEMORIES,
  successRate,
  titleOf,
  usesOf,
} from "./record";
import { similarity, wordsOf } from "./tokenize";

const ALIKE = { task: 0.7, procedural: 0.85, semantic: 0.85 };
const STALE = { days: 90, uses: 2 };
const EVICTED_AT_ONCE = 50;

/** A failure counts against a selector or a procedure, but does not replace what once worked. */
function merged(older: Entry, newer: Entry): Entry {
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

function mergeAlike(learned: Entry[]): Entry[] {
  const kept: { entry: Entry; words: Set<string> }[] = [];
  for (const entry of [...learned].sort((a, b) => a.updatedAt - b.updatedAt)) {
    const words = wordsOf(titleOf(entry));
    const twin = kept.find(
      ({ entry: { type, domain, selector }, words: others }) =>
        type === entry.type &&
        domain === entry.domain &&
        selector === entry.selector &&
        (selector !== undefined || similarity(words, others) >= ALIKE[type]),
    );
    if (twin) twin.entry = merged(twin.entry, entry);
    else kept.push({ entry, words });
  }
  return kept.map(({ entry }) => entry);
}

export const fits = (entries: Entry[]): boolean =>
  entries.length <= MAX_MEMORIES && bytesOf(entries) <= MAX_BYTES;

/** The memories to keep. One that did not change is the same object. */
export function consolidate(entries: Entry[], now: number): Entry[] {
  const own = entries.filter(({ isOwn }) => isOwn);
  const neglect = (entry: Entry) => idleDays(entry, now) / (usesOf(entry) + 1);
  const learned = mergeAlike(entries.filter(({ isOwn }) => !isOwn))
    .filter((entry) => entry.type === "task" || successRate(entry) !== 0)
    .filter((entry) => idleDays(entry, now) <= STALE.days || usesOf(entry) >= STALE.uses)
    .sort((a, b) => neglect(a) - neglect(b));
  // Where the user's own leave little room, a whole batch would take the newest too.
  while (learned.length > 0 && !fits([...own, ...learned]))
    learned.splice(-Math.min(EVICTED_AT_ONCE, Math.ceil(learned.length / 10)));
  return [...own, ...learned];
}
