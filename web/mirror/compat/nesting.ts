// Which elements survive an HTML parser where they stand. A stock viewer pairs ids with elements by
// counting, so one that the parser moves, drops or adds would shift every id after it.
import { HOLDS_HTML } from "./wire";

const words = (text: string): Set<string> => new Set(text.split(" "));

/** Stock removes these, or they draw nothing and their rules travel apart. */
export const OMITTED =
  /^(script|noscript|object|embed|base|meta|link|style|title|source|track|param|noembed|noframes|template|head|svg (script|style|noscript|object|embed)|math (script|style|noscript|object|embed)|other .*)$/;
/** Their children are not sent. */
export const CHILDLESS = words("iframe canvas textarea audio video");
export const BLOCKS = words(
  "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre search section summary table ul",
);

const ROWS = words("tr");
const ONLY_CHILDREN: Record<string, Set<string>> = {
  table: words("caption colgroup thead tbody tfoot"),
  thead: ROWS,
  tbody: ROWS,
  tfoot: ROWS,
  tr: words("td th"),
  colgroup: words("col"),
  select: words("option optgroup"),
  optgroup: words("option"),
  option: new Set(),
};
export const TABLE_PARTS = words("caption colgroup col thead tbody tfoot tr td th");
const RENAMED: Record<string, string> = {
  xmp: "pre",
  listing: "pre",
  plaintext: "pre",
  html: "div",
  body: "div",
  frameset: "div",
  frame: "iframe",
  image: "span",
  svg: "span",
  math: "span",
};
/** An SVG or MathML element with one of these names would end its foreign content. */
const BREAKS_OUT = words(
  "b big blockquote body br center code dd div dl dt em font h1 h2 h3 h4 h5 h6 head hr i img li listing menu " +
    "meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var",
);
/** A start tag closes an open element of the same group, unless a list or table lies between. */
const GROUPS: Record<string, string> = { li: "li", dd: "dd", dt: "dd" };
const NEVER_NESTED = words("a form button nobr");

export const isForeign = (name: string): boolean => name.includes(" ");

/** The tag to write for a name in the model. */
export function tagOf(name: string): string {
  const local = name.slice(name.indexOf(" ") + 1);
  if (!/^[a-z][\w.:-]*$/i.test(local)) return isForeign(name) ? "g" : "span";
  if (isForeign(name)) return BREAKS_OUT.has(local.toLowerCase()) ? "g" : local;
  if (local !== local.toLowerCase()) return "span";
  return Object.hasOwn(RENAMED, local) ? (RENAMED[local] as string) : local;
}

export const holdsText = (parent: string): boolean =>
  !Object.hasOwn(ONLY_CHILDREN, parent) || parent === "option";

/** `open` are the names of its ancestors within the same piece of HTML, outermost first. */
export function parsesInPlace(name: string, open: readonly string[]): boolean {
  const parent = open.at(-1) ?? "";
  if (isForeign(parent) && !HOLDS_HTML.test(parent))
    return name.startsWith(parent.split(" ")[0] as string) && isForeign(name);
  if (Object.hasOwn(ONLY_CHILDREN, parent)) return ONLY_CHILDREN[parent]?.has(name) ?? false;
  if (isForeign(parent) && parent !== "svg foreignObject") return false;
  if (TABLE_PARTS.has(name) || (/^r(b|p|t|tc)$/.test(name) && parent !== "ruby")) return false;
  if (BLOCKS.has(name) && open.includes("p")) return false;
  if (NEVER_NESTED.has(name) && open.includes(name)) return false;
  if (/^h\d$/.test(name) && /^h\d$/.test(parent)) return false;
  if (!Object.hasOwn(GROUPS, name)) return true;
  const nearest = open.findLast((one) => GROUPS[one] === GROUPS[name] || /^([oud]l|menu|table)$/.test(one));
  return GROUPS[nearest ?? ""] !== GROUPS[name];
}
