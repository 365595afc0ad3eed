// A map under review, and the rules that turn it and the owner's choices into the map that is saved.
import * as z from "zod/mini";
import { SiteMap } from "../../../../web/api/site-map";
import { canonicalJson } from "../../../shared/canonical-json";
import { looksPersonal } from "./anonymize";
import { listStrings, mentionsAny, withoutStrings, wordsOf } from "./map-strings";

const strings = z.array(z.string());
const optionalText = z.optional(z.string());

export const Choices = z.object({
  /** Strings and words that go, with every string that mentions them. */
  removed: strings,
  /** Strings that stay, whatever else speaks against them. */
  kept: strings,
});
export type Choices = z.infer<typeof Choices>;

/** What the owner has done in a review. A field is absent until it is touched. Lists have an item a line. */
export const Edits = z.object({
  ...Choices.shape,
  description: optionalText,
  category: optionalText,
  workflows: optionalText,
  tips: optionalText,
  handle: optionalText,
  erasesEarlier: z.optional(z.boolean()),
});
export type Edits = z.infer<typeof Edits>;

export const Draft = z.object({
  source: z.enum(["crawl", "other", "own", "installed"]),
  map: SiteMap,
  /** The id of the stored map that saving replaces, and that map as it was when the review began. */
  target: z.string(),
  base: z.optional(SiteMap),
  /** Strings that the site did not show without the owner's logins. */
  signedInOnly: strings,
  /** Strings that name the owner, or that may greet someone and that no comparison has cleared. */
  personal: z._default(strings, []),
  /** Whether the map began as one on the hub. */
  hasHubText: z.optional(z.boolean()),
  /** Where the site was crawled. */
  origin: optionalText,
  edits: Edits,
  openedAt: z.number(),
});
export type Draft = z.infer<typeof Draft>;

export interface ReviewedString {
  text: string;
  /** The map's fields that it is in. */
  fields: string[];
  /** Why it is left out unless the owner keeps it. */
  concern?: "personal" | "signedInOnly";
  isChosen: boolean;
  /** A chosen string is still not in the result if all the pages that it belongs to are left out. */
  isInResult: boolean;
}

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** The parts of a map that a person writes, and a crawl cannot find. */
export const notesOf = ({ description, category, workflows, tips }: SiteMap) => ({
  description,
  category,
  workflows,
  tips,
});

/** Returns the map with what the owner has typed. */
export function withTypedNotes(map: SiteMap, { description, category, workflows, tips }: Edits): SiteMap {
  return {
    ...map,
    description: description ?? map.description,
    category: category ?? map.category,
    workflows: workflows === undefined ? map.workflows : linesOf(workflows),
    tips: tips === undefined ? map.tips : linesOf(tips),
  };
}

/** Makes a test of whether a text is one of the map's notes, and the owner has deleted a word of it. */
export function cutByTyping(map: SiteMap, edits: Edits): (text: string) => boolean {
  const linesIn = (one: SiteMap) => Object.values(notesOf(one)).flat();
  const [before, typed] = [linesIn(map), new Set(linesIn(withTypedNotes(map, edits)).flatMap(wordsOf))];
  return (text) => before.includes(text) && wordsOf(text).some((word) => !typed.has(word));
}

/** Returns the map that would be saved, and every string of the draft with what becomes of it. */
export function applyReview(draft: Draft, edits: Edits): { map: SiteMap; strings: ReviewedString[] } {
  const whole = withTypedNotes(draft.map, edits);
  const [kept, signedInOnly] = [new Set(edits.kept), new Set(draft.signedInOnly)];
  const isRemoved = mentionsAny(edits.removed);
  const concernOf = (text: string): ReviewedString["concern"] => {
    // What came from the hub is public already.
    if (draft.source === "installed") return undefined;
    if (looksPersonal(text) || draft.personal.includes(text)) return "personal";
    return signedInOnly.has(text) ? "signedInOnly" : undefined;
  };
  const all = [...listStrings(whole)].map(([text, fields]) => {
    const concern = concernOf(text);
    return { text, fields: [...fields], concern, isChosen: kept.has(text) || !(concern || isRemoved(text)) };
  });
  const map = withoutStrings(whole, new Set(all.filter(({ isChosen }) => !isChosen).map(({ text }) => text)));
  const remaining = listStrings(map);
  return { map, strings: all.map((one) => ({ ...one, isInResult: remaining.has(one.text) })) };
}

/** Removes a string or a word everywhere, also from strings that were kept before. */
export function remove({ removed, kept }: Choices, term: string): Choices {
  const isMentioned = mentionsAny([term]);
  return { removed: [...new Set([...removed, term])], kept: kept.filter((text) => !isMentioned(text)) };
}

/** Keeps strings, and takes back their removal. */
export function keep({ removed, kept }: Choices, texts: string[]): Choices {
  return {
    removed: removed.filter((term) => !texts.includes(term)),
    kept: [...new Set([...kept, ...texts])],
  };
}

/** Brings into `mine` what has changed from `base` to `theirs`. Where both changed a field, `mine` wins. */
export function withChangesOf(theirs: SiteMap, base: SiteMap | undefined, mine: SiteMap): SiteMap {
  const before = base ?? SiteMap.parse({});
  const mergeLines = (field: "tips" | "workflows") => [
    ...mine[field].filter((line) => theirs[field].includes(line) || !before[field].includes(line)),
    ...theirs[field].filter((line) => !mine[field].includes(line) && !before[field].includes(line)),
  ];
  const untouched = Object.entries(theirs).filter(
    ([field]) => canonicalJson(mine[field] ?? null) === canonicalJson(before[field] ?? null),
  );
  const lists = { tips: mergeLines("tips"), workflows: mergeLines("workflows") };
  return { ...mine, ...Object.fromEntries(untouched), ...lists };
}
