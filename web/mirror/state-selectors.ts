// Rewrites a page's selectors so that they match in a mirror what they match in the page. A mirror is never
// hovered or focused, and lacks some tags and attributes, so it sets attributes of its own in their place.
import { STRING } from "./css";
import { STATES } from "./protocol/ops";

export const STATE_ATTRIBUTE = "data-fsb-state";
/** Holds the words of a Matches op. */
export const MATCH_ATTRIBUTE = "data-fsb-match";
/** Holds the page's tag, on an element that has another in the mirror. */
export const TAG_ATTRIBUTE = "data-fsb-tag";
/** An inline element that no selector of the page names. */
export const PLAIN_TAG = "fsb-element";
/** The name of the CSS highlight that draws the source's text selection. */
export const SELECTION_HIGHLIGHT = "fsb-selection";

/** Attributes that a mirror lacks and that `attr()` may read. The source sends a copy under another name. */
export const COPIED_ATTRIBUTES = "target download loading src poster action formaction".split(" ");
export const copyName = (attribute: string): string => `data-fsb-copy-${attribute}`;

/** The regular expression source of an attribute selector. */
export const ATTRIBUTE_SELECTOR = String.raw`\[(?:${STRING}|\\.|[^[\]"'\\])*\]`;
const NAME = String.raw`(?:[\w\u0080-\uffff-]|\\[\da-f]{1,6} ?|\\.)+`;
const PLAIN_ARGUMENT = String.raw`\([^()]*\)`;
const SIMPLE_SELECTOR = new RegExp(
  [
    ATTRIBUTE_SELECTOR,
    // No attribute selector may follow a pseudo-element, so its pseudo-classes stay with it.
    `::(?!slotted|selection)${NAME}(?:${PLAIN_ARGUMENT})?(?::state${PLAIN_ARGUMENT}|:${NAME})*`,
    `:(?:state|lang|dir|active-view-transition-type)${PLAIN_ARGUMENT}`,
    `(?:::?|[.#@|])?${NAME}(?:\\|(?:${NAME})?)?`,
  ].join("|"),
  "gis",
);
const STRUCTURE = new RegExp(String.raw`${STRING}|url\([^"'()]*\)|/\*.*?(?:\*/|$)|\\.|[{};]`, "gs");
const COPIED_ATTRIBUTE = new RegExp(
  String.raw`${STRING}|(\battr\(\s*)(${COPIED_ATTRIBUTES.join("|")})(?![\w-])`,
  "gi",
);

/** Tags that a mirror replaces, and tags that it uses in their place. */
const REPLACED_TAG = /^(script|noscript|base|link|object|embed|portal|fencedframe|permission|geolocation)$/;
const REPLACEMENT_TAG = /^(template|style|iframe|img|metadata)$/;

export const hasState = (state: string): string => `[${STATE_ATTRIBUTE}~="${state}"]`;
/** Returns the part name that an element with this state has beside its own. */
export const statePart = (state: string): string => `fsb-${state}`;

const PSEUDO_CLASSES = new Map([
  ...STATES.map((state) => [`:${state}`, hasState(state)] as const),
  [":-webkit-autofill", hasState("autofill")],
  [":-webkit-full-screen", hasState("fullscreen")],
  [":defined", `:not(${hasState("undefined")})`],
  // A mirror shows a full-screen element as a popover.
  [":modal", `:is(${hasState("modal")},${hasState("fullscreen")})`],
  [":popover-open", hasState("popover")],
  ["::selection", `::highlight(${SELECTION_HIGHLIGHT})`],
]);

/** What the rewriting of a sheet depends on. */
export interface SelectorOptions {
  /** The number of each simple selector whose matches the source reports. */
  reported?: ReadonlyMap<string, number>;
  /** Whether the page is an XML document, in which a tag's case matters. */
  isXml?: boolean;
}

/** Rewrites the selectors of some rules, and their `attr()`. Each selector keeps its specificity. */
export function rewriteSelectors(css: string, options: SelectorOptions = {}): string {
  let rewritten = "";
  let from = 0;
  for (const { 0: token, index } of css.matchAll(STRUCTURE)) {
    const isLeadingComment = token.startsWith("/*") && !css.slice(from, index).trim();
    if (token.length > 1 && !isLeadingComment) continue;
    const text = css.slice(from, index + token.length);
    const isSelector = token === "{" && !/^\s*(@(?!scope\b)|--)/i.test(text);
    rewritten += isSelector ? text.replace(SIMPLE_SELECTOR, (one) => rewriteSimple(one, options)) : text;
    from = index + token.length;
  }
  rewritten += css.slice(from);
  if (!/attr\(/i.test(rewritten)) return rewritten;
  return rewritten.replace(COPIED_ATTRIBUTE, (original, start?: string, name?: string) =>
    name ? start + copyName(name.toLowerCase()) : original,
  );
}

function rewriteSimple(selector: string, { reported, isXml }: SelectorOptions): string {
  const number = reported?.get(selector);
  if (number !== undefined) {
    const has = (sign: string) => `[${MATCH_ATTRIBUTE}~="${sign}${number}"]`;
    return `:is(${selector}:where(:not(${has("-")})),${has("+")})`;
  }
  const lower = selector.toLowerCase();
  if (lower.startsWith(":state(")) return hasState(customState(selector));
  if (lower.startsWith("::part(")) return rewritePart(selector);
  if (lower.startsWith(":")) return PSEUDO_CLASSES.get(lower) ?? selector;
  if (/^\[popover[\]=]/.test(lower)) return `${selector}:where(:not(${hasState("fullscreen")}))`;
  if (/^\[part="[^"]*"\]$/.test(lower)) return `:is(${selector},[part^=${selector.slice(6, -2)} fsb-"])`;
  if (!/^[a-z][\w-]*$/.test(lower)) return selector;
  const hasTag = (tag: string) => `:where([${TAG_ATTRIBUTE}="${tag}"])`;
  if (isXml && lower !== selector) return `:is(fsb-none,${hasTag(selector)})`;
  if (REPLACED_TAG.test(lower)) return `:is(${selector},${hasTag(lower)})`;
  return REPLACEMENT_TAG.test(lower) ? `${selector}:where(:not([${TAG_ATTRIBUTE}]))` : selector;
}

const customState = (selector: string): string => `--${selector.slice(":state(".length, -1).trim()}`;

/** Turns the states after a `::part()` into further part names. */
function rewritePart(selector: string): string {
  const end = selector.indexOf(")");
  if (end < 0) return selector;
  let names = selector.slice(0, end);
  const rest = selector.slice(end + 1).replace(/:state\([^()]*\)|:[\w-]+/g, (pseudo) => {
    const state = pseudo.startsWith(":state(")
      ? customState(pseudo)
      : STATES.find((one) => pseudo === `:${one}`);
    if (!state) return pseudo;
    names += ` ${statePart(state)}`;
    // This always matches in a mirror, and is as specific as the state was.
    return ":not(:active)";
  });
  return `${names})${rest}`;
}
