// Lists and removes the strings of a site map. Both walk the whole map, so they cover fields of any name.
import { SiteMap } from "../../../../web/api/site-map";
import { decodeUrlPart } from "./risky-links";

/** Fields without which their object means nothing. */
const ESSENTIAL_FIELDS = new Set(["selector", "path", "from", "to", "page", "name", "mark"]);
/** A path or a selector, which is looked for as it is written and not by its words. */
const CODE = /^[/#.[]/;

/** Whether a key is content, such as a page's path, and not the name of one of the format's fields. */
const isContentKey = (key: string, parents: string[]): boolean =>
  !/^[a-z][A-Za-z]*$/.test(key) || (parents.length === 1 && parents[0] !== "app");

/** Lists each distinct string but the domain, with the map's fields that it is in. */
export function listStrings({ domain: _, ...map }: SiteMap): Map<string, Set<string>> {
  const strings = new Map<string, Set<string>>();
  const add = (text: string, field: string) =>
    text && strings.set(text, (strings.get(text) ?? new Set<string>()).add(field));
  const walk = (value: unknown, parents: string[]): void => {
    if (typeof value === "string") add(value, parents[0] ?? "");
    else if (Array.isArray(value)) for (const item of value) walk(item, [...parents, ""]);
    else if (typeof value === "object" && value !== null)
      for (const [key, field] of Object.entries(value)) {
        if (isContentKey(key, parents)) add(key, parents[0] ?? key);
        walk(field, [...parents, key]);
      }
  };
  walk(map, []);
  return strings;
}

/** Removes strings from a map. A page goes with all that is listed under it, and with the links to it. */
export function withoutStrings({ domain, ...map }: SiteMap, removed: ReadonlySet<string>): SiteMap {
  const isRemoved = (value: unknown) => typeof value === "string" && removed.has(value);
  const prune = (value: unknown, parents: string[]): unknown => {
    if (isRemoved(value)) return undefined;
    if (Array.isArray(value))
      return value.map((item) => prune(item, [...parents, ""])).filter((item) => item !== undefined);
    if (typeof value !== "object" || value === null) return value;
    const fields: [string, unknown][] = [];
    for (const [key, field] of Object.entries(value)) {
      const isContent = isContentKey(key, parents);
      if (isContent && (isRemoved(key) || isRemoved(field))) continue;
      if (parents.length > 0 && ESSENTIAL_FIELDS.has(key) && isRemoved(field)) return undefined;
      const rest = isRemoved(field) ? "" : prune(field, [...parents, key]);
      if (rest !== undefined) fields.push([key, rest]);
    }
    return Object.fromEntries(fields);
  };
  return SiteMap.parse({ domain, ...(prune(map, []) as object) });
}

/** Splits a text into words, without case, accents or escapes. In a script without spaces, each sign is one. */
export const wordsOf = (text: string): string[] =>
  decodeUrlPart(text)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}]/gu, " $& ")
    .toLowerCase()
    .match(/\p{L}+|\p{N}+/gu) ?? [];

/**
 * Makes a test of whether a text mentions any of `terms`. Words match whole, however they are joined:
 * "Ana Ruiz" is in `/ana-ruiz` and `#anaRuiz`, and not in "Diana Ruiz".
 */
export function mentionsAny(terms: readonly string[]): (text: string) => boolean {
  const isCode = (term: string) => CODE.test(term) || wordsOf(term).length === 0;
  const codes = terms.filter(isCode).map((term) => {
    const escaped = term.replace(
      /[^\w]/g,
      (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    // A path counts only whole, on its own or after a host. "/" alone is also a separator in prose.
    const start = term.startsWith("/") ? "(?<=^|[^\\w/]|//[^/\\s]+)" : "";
    return new RegExp(term === "/" ? "^/$" : `${start}${escaped}(?![\\w/-]|\\.\\w)`);
  });
  const joined = new Set(terms.filter((term) => !isCode(term)).map((term) => wordsOf(term).join("")));
  const longest = Math.max(0, ...[...joined].map(({ length }) => length));
  return (text) => {
    if (codes.some((code) => code.test(text))) return true;
    const words = longest > 0 ? wordsOf(text) : [];
    return words.some((_, first) => {
      let run = "";
      for (let next = first; next < words.length && run.length < longest; next++) {
        run += words[next];
        if (joined.has(run)) return true;
      }
      return false;
    });
  };
}
