// Finds the elements that show a text, or that have it as their name.
import { isElement, localName, matches, nodeType } from "../../../../web/mirror/dom";
import { escapeRegExp } from "../../../../web/util/text";
import { ToolError } from "../../../shared/errors";
import { isInjectedUi } from "../../dom/injected-ui";
import { renderedChildren, selfAndAncestors } from "./boxes";
import { labelOf, nameOf } from "./describe-element";
import { mayBeInPopup } from "./popups";
import { privacy, privacyModeOf } from "./privacy";
import { elementsWithRefs } from "./refs";

/** How many matches of a selector are compared. */
export const MAX_MATCHES = 300;
const MAX_OCCURRENCES = 20_000;
/** How long one search may spend on computing accessible names. Attributes and content are still read after it. */
const NAMING_BUDGET_MS = 1500;
const MAX_DEPTH = 1000;
/** A shorter text that ends in an ellipsis, such as “Save as…”, was not cut by a snapshot. */
const MIN_CUT_CHARS = 30;
/** Stands between two text nodes, where the screen may or may not show a gap. */
const SEAM = "\0";
const UNRENDERED = /^(head|script|style|noscript|template|textarea|title|desc|datalist)$/;
const NAME_ATTRIBUTES = ["aria-label", "alt", "title", "placeholder", "label"];
const BUTTON_INPUTS = "input:is([type=submit],[type=button],[type=reset])";
const WITH_NAME_ATTRIBUTE = `${NAME_ATTRIBUTES.map((name) => `[${name}]`)},${BUTTON_INPUTS}`;

export const CONTROLS =
  "a,area,button,summary,label,input,select,textarea,option,[onclick],[tabindex]:not([tabindex^='-']),[role=button],[role=link],[role=checkbox],[role=radio],[role=switch],[role=tab],[role^=menuitem],[role=option],[role=treeitem],[role=combobox],[role=textbox]";
export const NAMED = `${CONTROLS},${WITH_NAME_ATTRIBUTE},[role],[aria-labelledby],[draggable=true],svg:has(>title),svg :has(>title)`;

export interface TextMatch {
  element: Element;
  /** Whether the text is all that the element says, whole words of it, or any part. */
  fit: "whole" | "words" | "part";
  isSameCase: boolean;
  /** Whether markup sets the text apart from the rest, as an entry's title is from its description. */
  isSetApart: boolean;
  /** Set if it is only a tooltip or the like, of an element that has another name. */
  isHint?: boolean;
}

const isWhole = ({ fit }: TextMatch): boolean => fit === "whole";

/** Removes differences that nobody types, and those that a snapshot makes when it prints a name. */
export const simplify = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/[\p{Cf}\p{Co}]/gu, "")
    .replace(/[‘’`]/g, "'")
    .replace(/[“”]|\\"/g, '"')
    .replace(/[\s\x85]+/g, " ");

/** The text to look for. */
class Query {
  readonly text: string;
  /** Whether it is the start of a name that a snapshot cut short. */
  readonly isCut: boolean;
  readonly #pattern: RegExp;

  constructor(input: string) {
    const text = simplify(input).trim();
    this.isCut = text.length >= MIN_CUT_CHARS && text.endsWith("...");
    this.text = this.isCut ? text.slice(0, -3).trim() : text;
    if (!this.text) throw new ToolError("INVALID_SELECTOR", "There is no text to look for.");
    const word = (letters: string) => [...letters].map(escapeRegExp).join(`${SEAM}?`);
    this.#pattern = new RegExp(this.text.split(" ").map(word).join(`[ ${SEAM}]+`), "giu");
  }

  occurrencesIn(text: string): Iterable<RegExpExecArray> {
    return text.matchAll(this.#pattern);
  }

  /** Describes an occurrence, given the element's text on either side of it. */
  match(element: Element, before: string, found: string, after: string): TextMatch {
    const isBlank = (text: string) => /^[ \0]*$/.test(text);
    const isAll = isBlank(before) && (this.isCut || isBlank(after));
    const splitsWord = /[\p{L}\p{N}]/u.test(before.slice(-1) + after.slice(0, 1));
    const letters = (text: string) => text.replace(/[ \0]/g, "");
    const fit = isAll ? "whole" : splitsWord ? "part" : "words";
    const isSetApart = isBlank(before) && /^ ?\0/.test(after) && !splitsWord;
    return { element, fit, isSetApart, isSameCase: letters(found) === letters(this.text) };
  }

  matchName(element: Element, name: string): TextMatch[] {
    const text = simplify(name);
    const [found] = this.occurrencesIn(text);
    if (!found) return [];
    return [
      this.match(element, text.slice(0, found.index), found[0], text.slice(found.index + found[0].length)),
    ];
  }
}

/** The part of the page's text that an element holds. */
interface Span {
  element: Element;
  parent?: Span;
  start: number;
  end: number;
}

const isLaidOut = (element: Element): boolean =>
  element.checkVisibility() ||
  matches(element, "option,optgroup") ||
  getComputedStyle(element).display === "contents";

/** Returns the page's text in drawing order without private parts, and where each text node begins in it. */
function readPage(withHidden: boolean): { text: string; nodes: { start: number; span: Span }[] } {
  let text = "";
  const nodes: { start: number; span: Span }[] = [];
  const visit = (element: Element, depth: number, parent?: Span) => {
    if (depth > MAX_DEPTH || UNRENDERED.test(localName(element)) || isInjectedUi(element)) return;
    if (privacy.privacyModeOf(element) || !(withHidden || isLaidOut(element))) return;
    const span: Span = { element, parent, start: text.length, end: 0 };
    for (const child of renderedChildren(element)) {
      if (isElement(child)) visit(child, depth + 1, span);
      else if (nodeType(child) === Node.TEXT_NODE) {
        const own = simplify(child.nodeValue ?? "");
        nodes.push({ start: text.length, span });
        if (own) text += own + SEAM;
      }
    }
    span.end = text.length;
  };
  if (document.documentElement) visit(document.documentElement, 0);
  return { text, nodes };
}

/** Whether text that begins in `inner` and runs on in `outer` leaves a block, and so joins unrelated texts. */
function leavesBlock(inner: Element, outer: Element): boolean {
  const chain = selfAndAncestors(inner);
  const isBlock = (one: Element) => !/^(inline|contents)/.test(getComputedStyle(one).display);
  return chain.slice(0, chain.indexOf(outer)).some(isBlock) && !outer.closest(CONTROLS);
}

/** Returns the innermost element around each occurrence. */
function byContent(query: Query, withHidden: boolean): TextMatch[] {
  const { text, nodes } = readPage(withHidden);
  const found: TextMatch[] = [];
  let node = 0;
  for (const { index, 0: occurrence } of query.occurrencesIn(text)) {
    while ((nodes[node + 1]?.start ?? text.length) <= index) node++;
    const [first, end] = [nodes[node]?.span as Span, index + occurrence.length];
    let span = first;
    while (span.parent && (span.end < end || span.element instanceof HTMLSlotElement)) span = span.parent;
    const before = text.slice(span.start, index);
    if (span !== first && /[^ \0]/.test(before) && leavesBlock(first.element, span.element)) continue;
    if (
      found.push(query.match(span.element, before, occurrence, text.slice(end, span.end))) >= MAX_OCCURRENCES
    )
      break;
  }
  return found;
}

/** Returns the texts by which markup names an element, apart from its content. */
function nameAttributesOf(element: Element): string[] {
  const attributes = [...NAME_ATTRIBUTES, ...(matches(element, BUTTON_INPUTS) ? ["value"] : [])];
  const title =
    element instanceof SVGElement ? element.querySelector(":scope>title")?.textContent : undefined;
  // Wikis end a tooltip with its access key, as in “Edit this page [e]”.
  const withoutKey = element.hasAttribute("accesskey") && element.getAttribute("title")?.split(" [")[0];
  return [...attributes.map((name) => element.getAttribute(name)), title, withoutKey].flatMap(
    (text) => text || [],
  );
}

/** Whether an element's accessible name may hold the text where its content does not. Computing a name is slow. */
function mayBeNamed(element: Element, wanted: string, longestWord: string): boolean {
  if (matches(element, "[aria-labelledby],input,select,textarea")) return true;
  const plain = (text: string) => simplify(text).trim().toLowerCase();
  const content = element.textContent;
  if (content.length > 1000 && !matches(element, CONTROLS)) return false;
  const own = plain(content);
  // A style sheet may add words, and an icon has none of its own.
  if (own !== wanted && wanted.includes(own)) return true;
  const attributes = [element, ...element.querySelectorAll(WITH_NAME_ATTRIBUTE)].flatMap(nameAttributesOf);
  return attributes.length > 0 && `${own} ${plain(attributes.join(" "))}`.includes(longestWord);
}

/** Returns the elements that have the text in their accessible name, or in an attribute that names them. */
function byName(query: Query, elements: Element[], hasTime: () => boolean): TextMatch[] {
  const wanted = query.text.toLowerCase();
  const longestWord = wanted.split(" ").reduce((a, b) => (b.length > a.length ? b : a));
  const accessibleName = (element: Element): string => {
    const label = matches(element, "[aria-labelledby]") ? "" : element.getAttribute("aria-label");
    if (label) return label;
    return hasTime() && isLaidOut(element) && mayBeNamed(element, wanted, longestWord) ? nameOf(element) : "";
  };
  return elements.flatMap((element) => {
    if (privacyModeOf(element)) return [];
    const name = accessibleName(element);
    const hints = nameAttributesOf(element).flatMap((hint) => query.matchName(element, hint));
    // Content is searched by itself, which finds the innermost element.
    const isNews = ({ fit }: TextMatch) =>
      fit === "whole" || !query.matchName(element, element.textContent)[0];
    const named = query.matchName(element, name).filter(isNews);
    return [...named, ...hints.map((hint) => ({ ...hint, isHint: name !== "" }))];
  });
}

/** Returns the elements with a ref whose label is the text. A snapshot prints a label as the page's styles draw it. */
function byPrintedLabel(query: Query, hasTime: () => boolean): TextMatch[] {
  return elementsWithRefs()
    .reverse()
    .flatMap((element) =>
      hasTime() && !privacyModeOf(element) ? query.matchName(element, labelOf(element)) : [],
    )
    .filter(isWhole);
}

/** Finds a text in the page's content and in the names of `named`. Quotes around it ask for the whole text. */
export function searchText(input: string, named: Element[]): TextMatch[] {
  const deadline = performance.now() + NAMING_BUDGET_MS;
  const hasTime = () => performance.now() < deadline;
  const search = (text: string, mustBeWhole: boolean): TextMatch[] => {
    const query = new Query(text);
    const fits = (match: TextMatch) => isWhole(match) || !mustBeWhole;
    const byNames = byName(query, named, hasTime);
    const found = [...byContent(query, false), ...byNames].filter(fits);
    if (!found.some(isWhole)) found.push(...byPrintedLabel(query, hasTime));
    const all = found.length > 0 ? found : byContent(query, true).filter(fits);
    if (all.length <= MAX_MATCHES) return all;
    const byMerit = Map.groupBy(
      all,
      (match) => 2 * Number(isWhole(match)) + Number(mayBeInPopup(match.element)),
    );
    return [3, 2, 1, 0].flatMap((merit) => byMerit.get(merit) ?? []).slice(0, MAX_MATCHES);
  };
  const quoted = /^(["'])(.*)\1$/s.exec(input)?.[2];
  const found = search(quoted ?? input, quoted !== undefined);
  return found.length > 0 || quoted === undefined ? found : search(input, true);
}
