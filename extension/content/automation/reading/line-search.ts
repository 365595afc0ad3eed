// Finds the lines of a snapshot that hold some words, with the lines that tell where each one is.
import { toLine } from "../../../../web/util/text";
import { scopeOf } from "../elements/find";
import type { ByFrame } from "../elements/frames";
import { safeTruncate } from "../elements/privacy";
import { controlsIn, type Line } from "../outline/lines";
import { outline } from "../outline/outline";
import { LineRenderer } from "./snapshot";

const MAX_MATCHES = 20;
/** Naming controls is slow, so on a larger page only the lines whose markup matches best are searched. */
const MAX_SEARCHED_CONTROLS = 1500;
const MAX_TITLE_CHARS = 80;
/** Characters reserved for the line that counts the matches. */
const SUMMARY_CHARS = 120;

export interface LineMatch {
  /** How many of the words it or its surroundings hold. */
  wordCount: number;
  score: number;
  /** Its region and heading, and its table's header. */
  context: string;
  text: string;
}

export interface LineMatches {
  /** The best ones, in order. */
  matches: LineMatch[];
  /** How many lines hold as many of the words. */
  total: number;
}

/** Returns text as its words between spaces, without case or accents. Text with no word stays as it is. */
function fold(text: string): string {
  const plain = text
    .normalize("NFKD")
    .replace(/\p{M}|\p{Cf}/gu, "")
    .toLowerCase();
  return ` ${toLine(plain.replace(/[^\p{L}\p{N}]+/gu, " ")) || toLine(plain)} `;
}

/** Returns a search's words. One with a number, such as A-2345 or 1.2.3, stays whole, since its parts say little. */
function wordsOf(query: string): string[] {
  const terms = query.split(/\s+/).filter((term) => /[\p{L}\p{N}]/u.test(term));
  const words = (terms.length > 0 ? terms : [query]).flatMap((term) =>
    /\d/.test(term) ? fold(term).trim() : fold(term).trim().split(" "),
  );
  return [...new Set(words)];
}

/** Scores a word in folded text: 3 as a whole word, 2 as the start of one, and 1 anywhere. */
const fitOf = (word: string, text: string): number =>
  [` ${word} `, ` ${word}`, word].filter((form) => text.includes(form)).length;

/** Keeps the lines that may be searched, in their order. */
function withinBound(lines: Line[], words: string[]): Line[] {
  let remaining = MAX_SEARCHED_CONTROLS;
  if (lines.flatMap(controlsIn).length <= remaining) return lines;
  const markupOf = ({ parts }: Line) =>
    parts.map((part) => {
      if (typeof part === "string") return part;
      const { element, showsContent, label } = part;
      return [
        showsContent ? "" : element.textContent,
        label?.textContent,
        ...[...element.attributes].map(({ value }) => value),
      ];
    });
  const scored = lines.map((line) => {
    const text = fold(markupOf(line).join(" "));
    return { line, fit: words.reduce((sum, word) => sum + fitOf(word, text), 0) };
  });
  const kept = new Set<Line>();
  for (const { line } of scored.sort((a, b) => b.fit - a.fit)) {
    remaining -= controlsIn(line).length;
    if (remaining >= 0 || line.isHeading) kept.add(line);
  }
  return lines.filter((line) => kept.has(line));
}

/** Returns the lines to show for a match: a bare control or a bare label comes with the rest of its group. */
function linesToShow(line: Line): Line[] {
  const hasText = line.parts.some((part) => typeof part === "string" && /[\p{L}\p{N}]/u.test(part));
  const isComplete = line.tableHead || (hasText && controlsIn(line).length > 0);
  const group = isComplete ? undefined : line.group?.filter(({ frameId }) => frameId === undefined);
  return group ?? [line];
}

/** Searches this frame, and merges in what its frames found. Only the lines that hold the most words count. */
export async function findLines(
  frames: ByFrame<LineMatches>,
  query: string,
  selector?: string,
): Promise<LineMatches> {
  const phrase = fold(query);
  const words = wordsOf(query);
  const lines = outline(scopeOf(selector), true);
  const renderer = new LineRenderer(lines);
  const folded = new Map<Line, string>();
  const foldedOf = (line: Line): string => {
    // Symbols are kept only for a search that has no word.
    const text = folded.get(line) ?? (/[\p{L}\p{N}]/u.test(phrase) ? fold : String)(renderer.plainText(line));
    folded.set(line, text);
    return text;
  };
  const headings = new Map<string, Line>();
  const scored = withinBound(lines, words).flatMap((line) => {
    if (line.isHeading) headings.set(line.region, line);
    const [heading, own, shown] = [headings.get(line.region), foldedOf(line), linesToShow(line)];
    const fits = words.map((word) => fitOf(word, own));
    if (!fits.some(Boolean)) return [];
    const around = [...shown, ...(heading ? [heading] : []), ...(line.tableHead ?? [])].map(foldedOf);
    around.push(fold(line.region === "Main Content" ? "" : line.region));
    const nearby = words.map((word, at) =>
      fits[at] ? 0 : Math.max(...around.map((text) => fitOf(word, text))),
    );
    const score =
      [...fits, ...nearby.map((fit) => fit / 2)].reduce((sum, fit) => sum + fit) +
      (own.includes(phrase) ? 2 : 0) +
      (renderer.namesIn(line).some((name) => fold(name) === phrase) ? 3 : 0) +
      (controlsIn(line).length > 0 ? 1 : 0) +
      (line.region === "Dialog" ? 4 : 0);
    return { line, heading, shown, score, wordCount: [...fits, ...nearby].filter(Boolean).length };
  });

  const inFrames = lines.flatMap(({ frameId = -1 }) => frames[frameId] ?? []);
  const framed = inFrames.flatMap(({ matches }) => matches);
  const most = [...scored, ...framed].reduce(
    (best, { wordCount }) => Math.max(best, wordCount),
    Math.ceil(words.length / 2),
  );
  const seen = new Set<Line>();
  const found = scored
    .filter(({ wordCount }) => wordCount === most)
    .sort((a, b) => b.score - a.score || a.line.distance - b.line.distance)
    .flatMap((match) => {
      if (seen.has(match.line)) return [];
      const shown = match.shown.filter((line) => !seen.has(line));
      for (const line of shown) seen.add(line);
      return { ...match, shown };
    });
  const best = found.slice(0, MAX_MATCHES);
  await renderer.assignRefs(best.flatMap(({ line, shown }) => [...shown, ...(line.tableHead ?? [])]));
  const own = best.map(({ line, heading, shown, score }): LineMatch => {
    const title = heading
      ? safeTruncate(toLine(renderer.plainText(heading).replace(/^#+/, "")), MAX_TITLE_CHARS)
      : "";
    const head = (line.tableHead ?? []).filter((one) => one !== line).map((one) => renderer.write(one));
    const context = [`## ${line.region}${title && ` › ${title}`}`, ...head].join("\n");
    return { wordCount: most, score, context, text: shown.map((one) => renderer.write(one)).join("\n") };
  });
  const others = framed
    .filter(({ wordCount }) => wordCount === most)
    .map((match) => ({ ...match, context: match.context.replace(/^## (?!\[frame\])/, "## [frame] ") }));
  return {
    matches: [...own, ...others].sort((a, b) => b.score - a.score).slice(0, MAX_MATCHES),
    total: inFrames.reduce(
      (sum, { matches, total }) => sum + (matches[0]?.wordCount === most ? total : 0),
      found.length,
    ),
  };
}

/** Writes what `findLines` found, best first, in at most `budget` characters. */
export async function searchSnapshot(
  frames: ByFrame<LineMatches>,
  query: string,
  budget: number,
  selector?: string,
): Promise<{ text: string; hasAllWords: boolean }> {
  const { matches, total } = await findLines(frames, query, selector);
  if (!matches[0]) {
    const text =
      wordsOf(query).length > 2
        ? "[No line has half of these words. Try fewer, put commas between separate searches, or scroll a list that loads as it goes.]"
        : "[No line has these words. Try fewer or other words, or scroll a list that loads as it goes.]";
    return { text, hasAllWords: false };
  }
  const entries: string[] = [];
  let remaining = budget - SUMMARY_CHARS;
  for (const [at, { context, text }] of matches.entries()) {
    const entry = context === matches[at - 1]?.context ? text : `${context}\n${text}`;
    if (entry.length >= remaining && at > 0) break;
    entries.push(safeTruncate(entry, remaining));
    remaining -= entry.length + 1;
  }
  const isPartial = matches[0].wordCount < wordsOf(query).length;
  const count = `${total} ${total === 1 ? "match" : "matches"}${isPartial ? " for only some of the words" : ""}`;
  const rest =
    entries.length < total ? `. These are the best ${entries.length}: add words to narrow them` : "";
  return { text: [`[${count}${rest}]`, ...entries].join("\n"), hasAllWords: !isPartial };
}
