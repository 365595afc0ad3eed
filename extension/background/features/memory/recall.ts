// Which memories answer a query, best first. Values in, values out.
import { isListed } from "../../../shared/sites";
import { type Entry, idleDays, type MemoryType, successRate, titleOf, urlOf, usesOf } from "./record";
import { fold, match, wordsOf } from "./tokenize";

const MAX_QUERY_WORDS = 64;
const FADE_DAYS = 30;

export interface Query {
  query: string;
  /** Keeps what touched this site, its parents or its subdomains, and what holds for every site. */
  site?: string;
  type?: MemoryType;
}

const areRelated = (a: string, b: string): boolean => isListed(urlOf(a), [b]) || isListed(urlOf(b), [a]);

/** From 0 to 1, whatever the query. */
function standing(entry: Entry, now: number): number {
  const rate = successRate(entry) ?? 1;
  const kind = { procedural: 0.2 * rate, task: entry.outcome === "completed" ? 0.2 : 0.15, semantic: 0.1 };
  const confidence = entry.isOwn ? 1 : (entry.successes + 1) / (entry.runs + 2);
  return (
    0.4 * Math.exp(-idleDays(entry, now) / FADE_DAYS) +
    0.2 * Math.min(1, Math.log2(usesOf(entry) + 1) / 5) +
    0.2 * confidence +
    kind[entry.type]
  );
}

/** The share of `wanted` that it has. In what a run wrote, a word below the first line counts half. */
function relevance(entry: Entry, wanted: string[]): number {
  const [title, all] = [wordsOf(titleOf(entry)), wordsOf(`${entry.text} ${entry.domain}`)];
  const found = wanted.map((word) => Math.max(match(word, title), match(word, all) / (entry.isOwn ? 1 : 2)));
  return found.reduce((sum, one) => sum + one, 0) / (wanted.length || 1);
}

/** A blank query matches everything. Any other must share a word with the memory. */
export function recall(entries: Entry[], { query, site, type }: Query, now: number): Entry[] {
  const wanted = [...wordsOf(query)].slice(0, MAX_QUERY_WORDS);
  return entries
    .filter((entry) => !type || entry.type === type)
    .filter(
      ({ domain, sites }) => !site || !domain || [domain, ...sites].some((one) => areRelated(one, site)),
    )
    .map((entry) => ({ entry, share: query.trim() ? relevance(entry, wanted) : 1 }))
    .filter(({ share }) => share > 0)
    .map(({ entry, share }) => ({ entry, score: 0.6 * share + 0.4 * standing(entry, now) }))
    .sort((a, b) => b.score - a.score)
    .map(({ entry }) => entry);
}

/** For a person who is typing: what `recall` finds, then whatever holds the letters so far. */
export function search(entries: Entry[], query: string, now: number): Entry[] {
  const letters = fold(query).trim();
  const partial = entries.filter(
    ({ text, domain }) => letters && fold(`${text} ${domain}`).includes(letters),
  );
  return [...new Set([...recall(entries, { query }, now), ...partial])];
}
