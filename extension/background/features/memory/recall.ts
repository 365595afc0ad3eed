// Searches memories, and ranks them by relevance and quality.
import { isListed } from "../../../shared/sites";
import {
  idleDays,
  type MemoryEntry,
  type MemoryType,
  siteUrl,
  successRate,
  titleOf,
  useCount,
} from "./entry";
import { matchScore, normalize, wordsOf } from "./tokenize";

const MAX_QUERY_WORDS = 64;
/** A memory's recency falls by a factor of e in this time. */
const RECENCY_DECAY_DAYS = 30;
/** A memory is close to a query if it has this share of its words, or this many. */
const CLOSE_MATCH = { share: 0.5, words: 3 };

interface Query {
  query: string;
  /** Limits the search to memories of this site, its parents or its subdomains, and those for every site. */
  site?: string;
  type?: MemoryType;
  /** Leaves out what was learned at another port, since that is another app. */
  port?: string;
  /** Leaves out learned tasks and procedures that are not close to the query. */
  isStrict?: boolean;
}

const areRelated = (a: string, b: string): boolean => isListed(siteUrl(a), [b]) || isListed(siteUrl(b), [a]);

/** Scores a memory from 0 to 1, whatever the query: by its recency, uses, success and type. */
function quality(entry: MemoryEntry, now: number): number {
  const rate = successRate(entry) ?? 1;
  const typeBonus = {
    procedural: 0.2 * rate,
    task: entry.outcome === "completed" ? 0.2 : 0.15,
    semantic: 0.1,
  };
  const confidence = entry.isOwn ? 1 : (entry.successes + 1) / (entry.runs + 2);
  return (
    0.4 * Math.exp(-idleDays(entry, now) / RECENCY_DECAY_DAYS) +
    0.2 * Math.min(1, Math.log2(useCount(entry) + 1) / 5) +
    0.2 * confidence +
    typeBonus[entry.type]
  );
}

/** Returns the share of `wanted` words that a memory has. In a learned one, a word below the title counts half. */
function relevance(entry: MemoryEntry, wanted: string[]): number {
  const title = wordsOf(titleOf(entry));
  const all = wordsOf(`${entry.text} ${entry.domain}`);
  const found = wanted.map((word) =>
    Math.max(matchScore(word, title), matchScore(word, all) / (entry.isOwn ? 1 : 2)),
  );
  return found.reduce((sum, one) => sum + one, 0) / (wanted.length || 1);
}

/** Returns the memories that share a word with the query, best first. A blank query matches all. */
export function recall(
  entries: MemoryEntry[],
  { query, site, type, port, isStrict }: Query,
  now: number,
): MemoryEntry[] {
  const wanted = [...wordsOf(query)].slice(0, MAX_QUERY_WORDS);
  const isClose = (share: number) =>
    wanted.length > 0 && (share >= CLOSE_MATCH.share || share * wanted.length >= CLOSE_MATCH.words);
  return entries
    .filter((entry) => port === undefined || entry.isOwn || (entry.port ?? port) === port)
    .filter((entry) => !type || entry.type === type)
    .filter(
      ({ domain, sites }) => !site || !domain || [domain, ...sites].some((one) => areRelated(one, site)),
    )
    .map((entry) => ({ entry, share: query.trim() ? relevance(entry, wanted) : 1 }))
    .filter(({ share }) => share > 0)
    .filter(({ entry, share }) => !isStrict || entry.isOwn || entry.type === "semantic" || isClose(share))
    .map(({ entry, share }) => ({ entry, score: 0.6 * share + 0.4 * quality(entry, now) }))
    .sort((a, b) => b.score - a.score)
    .map(({ entry }) => entry);
}

/** Searches as a person types: returns what `recall` finds, then the memories that contain the letters so far. */
export function search(entries: MemoryEntry[], query: string, now: number): MemoryEntry[] {
  const letters = normalize(query).trim();
  const partial = entries.filter(
    ({ text, domain }) => letters && normalize(`${text} ${domain}`).includes(letters),
  );
  return [...new Set([...recall(entries, { query }, now), ...partial])];
}
