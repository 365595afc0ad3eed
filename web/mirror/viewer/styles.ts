// Builds a mirror's style sheets, and applies changes to their rules.
import { attempt } from "../../util/attempt";
import { hasState, rewriteSelectors, SELECTION_HIGHLIGHT } from "../state-selectors";
import { resolveCss } from "./elements";
import type { Resolve, ResourceBindings } from "./resource-bindings";

/** The most CSS that one sheet may hold. */
const MAX_SHEET_CHARS = 32_000_000;

/** Styles that a browser applies by itself only in a page with scripts and focus. */
const BASE_CSS = `
:where(${hasState("ring")}) { outline: auto 1px -webkit-focus-ring-color }
:where(:root)::highlight(${SELECTION_HIGHLIGHT}) { background: Highlight; color: HighlightText }
video:not([controls])::-webkit-media-controls { display: none !important }
audio:not([controls]) { display: none !important }`;
const baseSheets = new WeakMap<Node, MirrorSheet>();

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
    sheet.replaceSync(BASE_CSS);
    base = new MirrorSheet(sheet, [BASE_CSS]);
    baseSheets.set(document, base);
  }
  return base;
}

/** Drops a document's base sheet, and with it the added fonts. Call it when the document is reopened. */
export function resetBaseSheet(document: Document): void {
  baseSheets.delete(document);
}

export function addFont(document: Document, rule: string, bindings: ResourceBindings): void {
  baseSheetOf(document).splice("", 0, 0, [rule], bindings);
}

/** A `style` element or constructed sheet, with the text of its rules. */
export class MirrorSheet {
  constructor(
    readonly target: HTMLStyleElement | CSSStyleSheet,
    private rules: string[] = [],
  ) {}

  splice(media: string, start: number, remove: number, added: string[], bindings: ResourceBindings): void {
    const { target } = this;
    const rules = added.map((rule) => rewriteSelectors(String(rule)));
    const appended = start > 0 && start === this.rules.length;
    const next = this.rules.slice(0, start).concat(rules, this.rules.slice(start + remove));
    if (next.reduce((sum, rule) => sum + rule.length, 0) > MAX_SHEET_CHARS) return;
    this.rules = next;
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
    const css = this.rules
      .map((rule) => (rule.startsWith("@namespace") ? rule : resolveCss(rule, resolve)))
      .join("\n");
    if ("nodeType" in this.target) this.target.textContent = css;
    else this.target.replaceSync(css);
  }
}
