// Tells which elements an HTML parser leaves where they are. A stock viewer pairs ids with elements by
// counting, so one that the parser moves, drops or adds would shift every id after it.
import { HTML_INTEGRATION_POINTS } from "./wire";

const tagSet = (text: string): Set<string> => new Set(text.split(" "));

/** Elements not sent: a stock viewer removes them, or they draw nothing and their rules go separately. */
export const OMITTED =
  /^(script|noscript|object|embed|base|meta|link|style|title|source|track|param|noembed|noframes|template|head|svg (script|style|noscript|object|embed)|math (script|style|noscript|object|embed)|other .*)$/;
/** Elements whose children are not sent. */
export const CHILDLESS = tagSet("iframe canvas textarea audio video");
export const BLOCKS = tagSet(
  "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre search section summary table ul",
);

const ROWS = tagSet("tr");
const ONLY_CHILDREN: Record<string, Set<string>> = {
  table: tagSet("caption colgroup thead tbody tfoot"),
  thead: ROWS,
  tbody: ROWS,
  tfoot: ROWS,
  tr: tagSet("td th"),
  colgroup: tagSet("col"),
  select: tagSet("option optgroup"),
  optgroup: tagSet("option"),
  option: new Set(),
};
export const TABLE_PARTS = tagSet("caption colgroup col thead tbody tfoot tr td th");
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
const BREAKS_OUT = tagSet(
  "b big blockquote body br center code dd div dl dt em font h1 h2 h3 h4 h5 h6 head hr i img li listing menu " +
    "meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var",
);
/** A start tag closes an open element of the same group, unless a list or table lies between. */
const GROUPS: Record<string, string> = { li: "li", dd: "dd", dt: "dd" };
const NEVER_NESTED = tagSet("a form button nobr");

/** Whether a name in the model is that of an element outside HTML, such as SVG or MathML. */
export const isForeign = (name: string): boolean => name.includes(" ");

/** Returns the tag to write for a name in the model. */
export function tagOf(name: string): string {
  const local = name.slice(name.indexOf(" ") + 1);
  if (!/^[a-z][\w.:-]*$/i.test(local)) return isForeign(name) ? "g" : "span";
  if (isForeign(name)) return BREAKS_OUT.has(local.toLowerCase()) ? "g" : local;
  if (local !== local.toLowerCase()) return "span";
  return Object.hasOwn(RENAMED, local) ? (RENAMED[local] as string) : local;
}

export const holdsText = (parent: string): boolean =>
  !Object.hasOwn(ONLY_CHILDREN, parent) || parent === "option";

/**
 * Whether a parser keeps an element where it is written. `open` names its ancestors within the same piece of
 * HTML, outermost first.
 */
export function parsesInPlace(name: string, open: readonly string[]): boolean {
  const parent = open.at(-1) ?? "";
  if (isForeign(parent) && !HTML_INTEGRATION_POINTS.test(parent))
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
