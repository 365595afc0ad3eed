// Keeps the style sheets of one document or shadow root of a stock stream, in their order.
import { Op } from "../protocol/ops";
import type { DocumentMarkup, StyleSource } from "./wire";

const MAX_SOURCES = 2000;

interface StyleTarget {
  emit(op: Op): void;
  /** Adds an empty sheet after the others, and returns its id. */
  addSheet(): number;
  sanitizeCss(css: string, base?: string): string;
}

export const importRule = (href: string): string => `@import url(${JSON.stringify(href)});`;

export class ScopeStyles {
  /** Whether the source sends CSSOM sheets. The copies beside those go stale, and are ignored. */
  readonly isCssom: boolean;
  readonly #sources = new Map<string, Partial<StyleSource>>();
  #target: StyleTarget | undefined;
  #emitted: { id: number; key: string }[] = [];

  constructor({ styleSources = [], stylesheets = [], inlineStyles = [] }: DocumentMarkup) {
    for (const source of styleSources) this.set(source.sourceId, source);
    this.isCssom = this.#sources.size > 0;
    if (this.isCssom) return;
    const copies = [
      ...stylesheets.map((href) => ({ href })),
      ...inlineStyles.map((cssText) => ({ cssText })),
    ];
    for (const [i, copy] of copies.entries()) this.set(`copy ${i}`, { ...copy, order: -1 });
  }

  set(sourceId: string, source: Partial<StyleSource> | undefined): void {
    // This fallback gives every element the style of one, which distorts the page.
    if (!source || source.fallback?.reason === "computed-fallback") this.#sources.delete(sourceId);
    else if (this.#sources.size < MAX_SOURCES) this.#sources.set(sourceId, source);
  }

  /** Emits the sheets that changed. With `newTarget`, emits all of them there. */
  draw(newTarget?: StyleTarget): void {
    if (newTarget) [this.#target, this.#emitted] = [newTarget, []];
    const target = this.#target;
    const sources = [...this.#sources.values()].sort((a, b) => Number(a.order) - Number(b.order));
    for (let i = 0; target && i < Math.max(sources.length, this.#emitted.length); i++) {
      const { cssText, href, media, disabled } = sources[i] ?? {};
      const css = String(cssText || (href ? importRule(href) : ""));
      const query = disabled ? "not all" : String(media ?? "");
      const sheet = this.#emitted[i] ?? { id: target.addSheet(), key: "" };
      this.#emitted[i] = sheet;
      if (sheet.key === query + css) continue;
      sheet.key = query + css;
      target.emit([Op.Sheet, sheet.id, query, 0, 1, [target.sanitizeCss(css, href ?? undefined)]]);
    }
  }
}
