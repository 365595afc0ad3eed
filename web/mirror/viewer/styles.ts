// Builds a mirror's style sheets, and applies changes to their rules.
import { attempt } from "../../util/attempt";
import { hasState, rewriteSelectors, SELECTION_HIGHLIGHT, type SelectorOptions } from "../state-selectors";
import { resolveCss } from "./elements";
import type { Resolve, ResourceBindings } from "./resource-bindings";

/** The most CSS that one sheet may hold. */
const MAX_SHEET_CHARS = 32_000_000;
/** How many fonts the scripts of one document may register. Further ones are not shown. */
const MAX_SCRIPT_FONTS = 1000;

/** The lowest cascade layer, which stands for the browser's own styles. Every sheet declares it first. */
const BASE_LAYER = "fsb-base";
const FULLSCREEN = `${hasState("fullscreen")}:not(:root)`;

/** WebKit draws an `auto` outline on a field only while it really has the focus. */
const IS_WEBKIT = "(-webkit-nbsp-mode: space)";
/** Styles that a browser applies by itself only in a page with scripts and focus, and no inflated text. */
const BASE_CSS = `
@layer ${BASE_LAYER} {
  ${FULLSCREEN} {
    position: fixed !important; inset: 0 !important; margin: 0 !important; box-sizing: border-box !important;
    width: 100% !important; min-width: 0 !important; max-width: none !important;
    height: 100% !important; min-height: 0 !important; max-height: none !important;
    transform: none !important; object-fit: contain; z-index: 2147483647;
  }
  /* It is shown as a popover, whose own styles these undo. */
  ${FULLSCREEN} { border: none; padding: 0; overflow: visible; color: inherit; background-color: transparent }
  iframe${FULLSCREEN} { border: none !important; padding: 0 !important }
  ${FULLSCREEN}::backdrop { background: black }
  :root${hasState("-webkit-full-screen-ancestor")} { overflow: hidden !important }
  ${hasState("autofill")} {
    background: light-dark(#e8f0fe, #465a7e66) !important; color: FieldText !important;
  }
}
:where(${hasState("ring")}) { outline: auto 1px Highlight; outline: auto 1px -webkit-focus-ring-color }
@supports ${IS_WEBKIT} { :where(${hasState("ring")}) { outline: solid 2px #1f5fe0 } }
:where(:root)::highlight(${SELECTION_HIGHLIGHT}) { background: Highlight; color: HighlightText }
* { -webkit-text-size-adjust: none !important; -moz-text-size-adjust: none !important; text-size-adjust: none !important }
video:not([controls])::-webkit-media-controls { display: none !important }
audio:not([controls]) { display: none !important }`;
const baseSheets = new WeakMap<Node, MirrorSheet>();
const scriptFonts = new WeakMap<MirrorSheet, string[]>();

export function constructSheet(document: Document): CSSStyleSheet {
  return new (document.defaultView as typeof window).CSSStyleSheet();
}

/** Sets the constructed sheets of a root, after the base sheet. */
export function adopt(root: Document | ShadowRoot, sheets: CSSStyleSheet[]): void {
  const document = root.ownerDocument ?? (root as Document);
  root.adoptedStyleSheets = [baseSheetOf(document).target as CSSStyleSheet, ...sheets];
}

function baseSheetOf(document: Document): MirrorSheet {
  let base = baseSheets.get(document);
  if (!base) {
    const sheet = constructSheet(document);
    base = new MirrorSheet(sheet);
    base.reset(BASE_CSS);
    baseSheets.set(document, base);
  }
  return base;
}

/** Drops a document's base sheet, and with it the added fonts. Call it when the document is reopened. */
export function resetBaseSheet(document: Document): void {
  baseSheets.delete(document);
}

/** Adds or removes the rule of a font that a script registered. Those rules are the last in the base sheet. */
export function setFont(
  document: Document,
  rule: string,
  isPresent: boolean,
  bindings: ResourceBindings,
): void {
  const sheet = baseSheetOf(document);
  const before = scriptFonts.get(sheet) ?? [];
  const rules = isPresent ? [...before, rule] : before.filter((one) => one !== rule);
  if (rules.length > MAX_SCRIPT_FONTS) return;
  scriptFonts.set(sheet, rules);
  sheet.splice("", sheet.length - before.length, before.length, rules, bindings);
}

export function addProperties(
  document: Document,
  rules: string[],
  isInferred: boolean,
  bindings: ResourceBindings,
): void {
  const layered = rules.map((rule) => (isInferred ? `@layer ${BASE_LAYER}{${rule}}` : rule));
  baseSheetOf(document).splice("", 0, 0, layered, bindings);
}

/** A `style` element or constructed sheet, with the text of its rules. */
export class MirrorSheet {
  /** Each rule as it was sent, and with its selectors rewritten. */
  #rules: { source: string; text: string }[] = [];

  constructor(
    readonly target: HTMLStyleElement | CSSStyleSheet,
    private readonly options: SelectorOptions = {},
  ) {}

  /** Makes this the only content of a constructed sheet. It must hold no URL. */
  reset(css: string): void {
    this.#rules = [{ source: css, text: css }];
    this.#draw(() => undefined);
  }

  /** Rewrites the rules that hold any of these selectors, which the source has begun to report. */
  rewrite(selectors: string[], bindings: ResourceBindings): void {
    let isChanged = false;
    for (const rule of this.#rules) {
      if (!selectors.some((selector) => rule.source.includes(selector))) continue;
      rule.text = rewriteSelectors(rule.source, this.options);
      isChanged = true;
    }
    if (isChanged) bindings.bind(this.target, "rules", (resolve) => this.#draw(resolve));
  }

  get length(): number {
    return this.#rules.length;
  }

  splice(media: string, start: number, remove: number, added: string[], bindings: ResourceBindings): void {
    const { target } = this;
    const entries = added
      .map(String)
      .map((source) => ({ source, text: rewriteSelectors(source, this.options) }));
    const rules = entries.map(({ text }) => text);
    const appended = start > 0 && start === this.#rules.length;
    const next = this.#rules.slice(0, start).concat(entries, this.#rules.slice(start + remove));
    if (next.reduce((sum, { text }) => sum + text.length, 0) > MAX_SHEET_CHARS) return;
    this.#rules = next;
    if (!("nodeType" in target)) target.media.mediaText = media;
    else if ((target.getAttribute("media") ?? "") !== media) target.setAttribute("media", media);
    if (remove === 0 && rules.length === 0) return;

    // Style libraries append rule by rule, and parsing the whole sheet again for each would be slow.
    const sheet = "nodeType" in target ? target.sheet : target;
    const insert = (rule: string) =>
      attempt(() => sheet?.insertRule(rule, sheet.cssRules.length)) !== undefined;
    if (appended && !rules.some((rule) => /url\(|@import/i.test(rule)) && rules.every(insert)) return;
    bindings.bind(target, "rules", (resolve) => this.#draw(resolve));
  }

  #draw(resolve: Resolve): void {
    const rules = this.#rules.map(({ text }) =>
      text.startsWith("@namespace") ? text : resolveCss(text, resolve),
    );
    const css = [`@layer ${BASE_LAYER};`, ...rules].join("\n");
    if ("nodeType" in this.target) this.target.textContent = css;
    else this.target.replaceSync(css);
  }
}
