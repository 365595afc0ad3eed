// Finds the styles that a page's Content Security Policy has refused, from the browser's reports. The DOM
// still holds them, and a mirror would apply them.

/** How many refused sheets are remembered. Later ones are mirrored as if they had loaded. */
const MAX_REFUSED_SHEETS = 1000;

type Violation = { effectiveDirective?: string; disposition?: string; blockedURL?: string };

export class StylePolicy {
  readonly #strictDocuments = new WeakSet<Document>();
  readonly #refusedSheets = new Set<string>();
  /** For each watched document, a function that takes in the reports not yet delivered. */
  readonly #readers = new Set<() => void>();

  /** Reads a document's past and future reports. Calls `onStrict` when it first refuses a style attribute. */
  watch(document: Document, signal: AbortSignal, onStrict: () => void): void {
    const view = document.defaultView as typeof window | null;
    // A page that shares itself may be in a browser that has no ReportingObserver.
    if (!view?.ReportingObserver) return;
    const onReports = (reports: Report[]) => {
      for (const { body } of reports) {
        const { effectiveDirective, disposition, blockedURL = "" } = body as Violation;
        if (disposition !== "enforce") continue;
        if (effectiveDirective === "style-src-elem" && this.#refusedSheets.size < MAX_REFUSED_SHEETS)
          this.#refusedSheets.add(blockedURL);
        if (effectiveDirective !== "style-src-attr" || this.#strictDocuments.has(document)) continue;
        this.#strictDocuments.add(document);
        onStrict();
      }
    };
    const observer = new view.ReportingObserver(onReports, { types: ["csp-violation"], buffered: true });
    const read = () => onReports(observer.takeRecords());
    observer.observe();
    this.#readers.add(read);
    read();
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#readers.delete(read);
    });
  }

  hasRefusedSheet(url: string): boolean {
    for (const read of this.#readers) read();
    return this.#refusedSheets.has(url.replace(/#.*/s, ""));
  }

  /** Returns the inline style that applies. A policy may refuse the attribute, but not what the CSSOM sets. */
  appliedStyle(element: Element, attribute: string): string {
    const { style } = element as Partial<HTMLElement>;
    if (style?.length === 0) return "";
    return (this.#strictDocuments.has(element.ownerDocument) ? style?.cssText : undefined) ?? attribute;
  }
}
