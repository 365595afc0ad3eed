// Turns a sheet's rules into self-contained text for a mirror. Imports are inlined, URLs become resource
// numbers, and media features that depend on the device are replaced by their values here.

import { attempt } from "../../util/attempt";
import { parseImport, resolveColorScheme, splitRules } from "../css";
import { TOP_STREAM } from "../protocol/ops";
import type { Context, Root } from "./context";
import { rewriteRuleUrls } from "./css-urls";
import { hasRoundedNumbers, restoreNumbers } from "./exact-numbers";
import type { StyleText } from "./host";
import { fillFromMatches, hasLostLonghands, sourceRules } from "./shorthands";

const MAX_IMPORT_DEPTH = 8;
/** How many fetched sheets are cached. Past this the oldest is dropped, and fetched again when needed. */
const MAX_CACHED_SHEETS = 200;
const DEVICE_FEATURE =
  /\(\s*(?:[\w.]+\s*[<>]=?\s*)?(?:-webkit-)?(?:min-|max-)?(?:prefers-[\w-]+|forced-colors|inverted-colors|(?:any-)?(?:hover|pointer)|resolution|device-[\w-]+|color-gamut|dynamic-range|display-mode|scripting|update|color(?:-index)?|monochrome|grid|scan|overflow-\w+|video-[\w-]+|\w+-viewport-segments|display-state|resizable|transform-3d)\b(?:[^()]|\([^()]*\))*\)/gi;
/** A width counts the scrollbar, which a viewer may lack, and `em` is the browser's default font size. */
const WIDTH_FEATURE =
  /\(\s*(?:[\w.]+\s*[<>]=?\s*)?(?:min-|max-)?width\s*(?:[:<>=](?:[^()]|\([^()]*\))*)?\)/gi;
export const DARK_QUERY = "(prefers-color-scheme: dark)";
const MEDIA_CONDITION = /@(?:custom-)?media[^{;]*|\bmedia\((?:[^()]|\([^()]*\))*\)/g;
const CUSTOM_STATE = /:state\(((?:--|-?[a-z_\u0080-\uffff])[\w\u0080-\uffff-]*)\)/gi;

/** Where some rules come from. */
export interface RuleOrigin {
  root: Root;
  base: string;
  /** Returns the text that the author wrote, if it is available. */
  source(): string | undefined;
  /** Called when the rules should be read again, such as when a fetched text arrives. */
  onStale(): void;
}

export class RuleReader {
  /** The rules whose text in the CSSOM is incomplete. */
  readonly needsSource = new WeakSet<CSSRule>();
  readonly #cache = new Map<string, { sheet?: StyleText; waiting?: Set<() => void> }>();
  readonly #features = new Map<string, MediaQueryList>();

  constructor(
    private readonly context: Context,
    private readonly onFeatureChange: () => void,
  ) {}

  /** Returns the text to send for each rule. */
  read(rules: CSSRule[], origin: RuleOrigin, depth = 0): string[] {
    let sources: Map<string, string[]> | undefined;
    return rules.map((rule) => {
      let text = rule.cssText;
      if (text.startsWith("@import")) {
        return this.#inlineImport(text, (rule as CSSImportRule).styleSheet, origin, depth);
      }
      if (hasRoundedNumbers(text) && !hasLostLonghands(text)) text = restoreNumbers(text, rule);
      if (hasLostLonghands(text)) {
        this.needsSource.add(rule);
        sources ??= sourceRules(origin.source() ?? "");
        text = sources.get(text)?.shift() ?? fillFromMatches(text, origin.root);
      }
      return this.#rewrite(text, origin);
    });
  }

  /** Reads a cross-origin sheet, which the CSSOM hides. Empty until its text has been fetched. */
  readCrossOrigin(url: string, origin: RuleOrigin, depth = 0): string[] {
    if (this.context.stylePolicy.hasRefusedSheet(url)) return [];
    const sheet = this.cachedText(url, origin.onStale);
    if (!sheet) return [];
    const own = { ...origin, base: sheet.url };
    return splitRules(sheet.text).map((text) =>
      /^@import/i.test(text) ? this.#inlineImport(text, undefined, own, depth) : this.#rewrite(text, own),
    );
  }

  /** Returns a sheet's cached text. Otherwise starts to fetch it, and calls `onArrival` when it comes. */
  cachedText(url: string, onArrival: () => void): StyleText | undefined {
    const cached = this.#cache.get(url);
    cached?.waiting?.add(onArrival);
    if (cached) return cached.sheet;
    const waiting = new Set([onArrival]);
    if (this.#cache.size >= MAX_CACHED_SHEETS) this.#cache.delete(this.#cache.keys().next().value ?? "");
    this.#cache.set(url, { waiting });
    this.context.fetchingSheets++;
    void this.context.resources
      .styleText(url)
      .catch(() => undefined)
      .then((sheet) => {
        this.context.fetchingSheets--;
        this.#cache.set(url, { sheet });
        if (sheet) for (const notify of waiting) notify();
      });
    return undefined;
  }

  /** Replaces each device-dependent media feature by its value here, since the viewer's device may differ. */
  resolveMedia(query: string, root: Root): string {
    const resolve = (feature: string) => (this.#evaluate(feature) ? "(width >= 0px)" : "(width < 0px)");
    const { window: view, host } = this.context;
    // A frame has the same width in a mirror, scrollbar or not.
    const isTop = host.stream === TOP_STREAM && (root.ownerDocument ?? root) === view.document;
    return (isTop ? query.replace(WIDTH_FEATURE, resolve) : query).replace(DEVICE_FEATURE, resolve);
  }

  #evaluate(feature: string): boolean {
    let list = this.#features.get(feature);
    if (!list) {
      list = this.context.window.matchMedia(feature);
      list.addEventListener("change", this.onFeatureChange, { signal: this.context.signal });
      this.#features.set(feature, list);
    }
    return list.matches;
  }

  /**
   * Returns the rules of an `@import`. `sheet` is null while the import loads or if it failed, and undefined
   * inside a cross-origin sheet.
   */
  #inlineImport(
    text: string,
    sheet: CSSStyleSheet | null | undefined,
    origin: RuleOrigin,
    depth: number,
  ): string {
    const parsed = parseImport(text, (query) => this.resolveMedia(query, origin.root));
    const url = parsed && attempt(() => new URL(parsed.url, origin.base).href);
    if (!url || sheet === null || depth >= MAX_IMPORT_DEPTH) return "";
    const rules = sheet && attempt(() => [...sheet.cssRules]);
    const source = () => this.cachedText(url, origin.onStale)?.text;
    const texts = rules
      ? this.read(rules, { ...origin, base: sheet.href ?? url, source }, depth + 1)
      : this.readCrossOrigin(url, origin, depth + 1);
    return parsed.wrap(texts.join("\n"));
  }

  #rewrite(rule: string, { root, base }: RuleOrigin): string {
    if (rule.startsWith("@namespace")) return rule;
    if (rule.includes(":state(")) {
      for (const [, name = ""] of rule.matchAll(CUSTOM_STATE)) this.context.customStates.add(name);
    }
    this.context.selectors.noteRule(rule);
    if (rule.includes("@property")) {
      for (const [, name = ""] of rule.matchAll(/@property\s+([^\s{]+)/g))
        this.context.declaredProperties.add(name);
    }
    let text = rule.includes("media")
      ? rule.replace(MEDIA_CONDITION, (query) => this.resolveMedia(query, root))
      : rule;
    if (text.includes("color-scheme")) text = resolveColorScheme(text, () => this.#evaluate(DARK_QUERY));
    return rewriteRuleUrls(this.context, text, base, root);
  }
}
