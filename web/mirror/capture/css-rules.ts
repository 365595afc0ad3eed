// Turns a sheet's rules into text that stands alone in a mirror: imports inlined, URLs numbered,
// and media features that depend on the device settled here.

import { attempt } from "../../util/attempt";
import { declarationAt, parseImport, replaceUrls, settleScheme, splitRules } from "../css";
import type { Context, Root, StyleText } from "./context";
import { fillFromMatches, hasLostLonghands, sourceRules } from "./shorthands";

const MAX_IMPORT_DEPTH = 8;
/** Sheets whose text is kept. Past this the oldest is fetched again when it is needed. */
const MAX_FETCHED = 200;
const DEVICE_FEATURE =
  /\(\s*(?:[\w.]+\s*[<>]=?\s*)?(?:-webkit-)?(?:min-|max-)?(?:prefers-[\w-]+|forced-colors|inverted-colors|(?:any-)?(?:hover|pointer)|resolution|device-[\w-]+|color-gamut|dynamic-range|display-mode|scripting|update)\b[^()]*\)/gi;
export const DARK = "(prefers-color-scheme: dark)";
const PSEUDO_ELEMENT = /::?(before|after)\b|::[\w-]+(\([^)]*\))?/g;

/** Where some rules come from, and whom to tell when they can be read better. */
export interface Origin {
  root: Root;
  base: string;
  /** The author's text, if there is any. */
  source(): string | undefined;
  onStale(): void;
}

export class RuleReader {
  readonly #context: Context;
  readonly #fetched = new Map<string, { sheet?: StyleText; waiting?: Set<() => void> }>();
  readonly #features = new Map<string, MediaQueryList>();
  readonly #onFeatureChange: () => void;

  constructor(context: Context, onFeatureChange: () => void) {
    this.#context = context;
    this.#onFeatureChange = onFeatureChange;
  }

  /** The text of each rule. */
  read(rules: CSSRule[], origin: Origin, depth = 0): string[] {
    let sources: Map<string, string[]> | undefined;
    return rules.map((rule) => {
      let text = rule.cssText;
      if (text.startsWith("@import")) {
        return this.#inline(text, (rule as CSSImportRule).styleSheet, origin, depth);
      }
      if (hasLostLonghands(text)) {
        sources ??= sourceRules(origin.source() ?? "");
        text = sources.get(text)?.shift() ?? fillFromMatches(text, origin.root);
      }
      return this.#finish(text, origin);
    });
  }

  /** The rules of a sheet that the CSSOM keeps from us. Empty until its text has been fetched. */
  readForeign(url: string, origin: Origin, depth = 0): string[] {
    const sheet = this.fetched(url, origin.onStale);
    if (!sheet) return [];
    const own = { ...origin, base: sheet.url };
    return splitRules(sheet.text).map((text) =>
      /^@import/i.test(text) ? this.#inline(text, undefined, own, depth) : this.#finish(text, own),
    );
  }

  fetched(url: string, onArrival: () => void): StyleText | undefined {
    const known = this.#fetched.get(url);
    known?.waiting?.add(onArrival);
    if (known) return known.sheet;
    const waiting = new Set([onArrival]);
    if (this.#fetched.size >= MAX_FETCHED) this.#fetched.delete(this.#fetched.keys().next().value ?? "");
    this.#fetched.set(url, { waiting });
    void this.#context.resources
      .styleText(url)
      .catch(() => undefined)
      .then((sheet) => {
        this.#fetched.set(url, { sheet });
        if (sheet) for (const notify of waiting) notify();
      });
    return undefined;
  }

  /** Replaces each feature of the device, which the viewer's would answer otherwise, by its answer here. */
  settleMedia(query: string): string {
    return query.replace(DEVICE_FEATURE, (feature) =>
      this.#answer(feature) ? "(width >= 0px)" : "(width < 0px)",
    );
  }

  #answer(feature: string): boolean {
    let list = this.#features.get(feature);
    if (!list) {
      list = this.#context.window.matchMedia(feature);
      list.addEventListener("change", this.#onFeatureChange, { signal: this.#context.signal });
      this.#features.set(feature, list);
    }
    return list.matches;
  }

  /** `sheet` is null while the import loads or if it failed, and undefined under a foreign sheet. */
  #inline(text: string, sheet: CSSStyleSheet | null | undefined, origin: Origin, depth: number): string {
    const parsed = parseImport(this.settleMedia(text));
    const url = parsed && attempt(() => new URL(parsed.url, origin.base).href);
    if (!url || sheet === null || depth >= MAX_IMPORT_DEPTH) return "";
    const rules = sheet && attempt(() => [...sheet.cssRules]);
    const source = () => this.fetched(url, origin.onStale)?.text;
    const texts = rules
      ? this.read(rules, { ...origin, base: sheet.href ?? url, source }, depth + 1)
      : this.readForeign(url, origin, depth + 1);
    return parsed.wrap(texts.join("\n"));
  }

  #finish(rule: string, { root, base }: Origin): string {
    if (rule.startsWith("@namespace")) return rule;
    if (rule.includes(":state(")) {
      for (const [, name = ""] of rule.matchAll(/:state\(([a-z_][\w-]*)\)/gi))
        this.#context.customStates.add(name);
    }
    if (rule.includes("@font-face")) {
      for (const [, family = ""] of rule.matchAll(/font-family\s*:\s*["']?([^;}"']+)/gi)) {
        this.#context.declaredFonts.add(family.trim().toLowerCase());
      }
    }
    let text = rule.includes("@media")
      ? rule.replace(/@media[^{]*/g, (query) => this.settleMedia(query))
      : rule;
    if (text.includes("color-scheme")) text = settleScheme(text, () => this.#answer(DARK));
    if (!/url\(/i.test(text)) return text;
    return replaceUrls(text, (url, at) =>
      this.#context.resources.rewrite(url, base, () => isInUse(text, at, url, base, root)),
    );
  }
}

/** Whether the URL at offset `at` of a rule is one that the page has had to load. */
function isInUse(rule: string, at: number, url: string, base: string, root: Root): boolean {
  const { prelude, property, body } = declarationAt(rule, at);
  if (prelude === "@font-face") return isFontInUse(body, url, root);
  const pseudos = [null, ...new Set(prelude.match(PSEUDO_ELEMENT))];
  const selector = prelude.replace(PSEUDO_ELEMENT, ":where(*)").replaceAll("&", ":where(*)");
  const candidates = selector.startsWith(":host")
    ? [(root as ShadowRoot).host]
    : root.querySelectorAll(selector);
  const wanted = property.startsWith("--") ? url : new URL(url, base).href;
  const [first, last] = [candidates[0], candidates[candidates.length - 1]];
  return [first, last].some(
    (element) =>
      element?.checkVisibility() &&
      pseudos.some((pseudo) => getComputedStyle(element, pseudo).getPropertyValue(property).includes(wanted)),
  );
}

function isFontInUse(descriptors: string, url: string, root: Root): boolean {
  const scratch = new CSSStyleSheet();
  scratch.replaceSync(`@font-face{${descriptors}}`);
  const { style } = scratch.cssRules[0] as CSSFontFaceRule;
  // The parser has dropped formats that this browser lacks, so the first source is the one it loads.
  let first: string | undefined;
  replaceUrls(style.getPropertyValue("src"), (one) => {
    first ??= one;
    return undefined;
  });
  if (first !== url) return false;
  const read = (name: string, otherwise: string) => style.getPropertyValue(name) || otherwise;
  const key = (...parts: string[]) => parts.join().replace(/["']/g, "").toLowerCase();
  const wanted = key(
    read("font-family", ""),
    read("font-weight", "normal"),
    read("font-style", "normal"),
    read("unicode-range", "U+0-10FFFF"),
  );
  return [...(root.ownerDocument ?? (root as Document)).fonts].some(
    (face) =>
      face.status === "loaded" && key(face.family, face.weight, face.style, face.unicodeRange) === wanted,
  );
}
