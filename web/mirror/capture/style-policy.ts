// Finds the documents whose Content Security Policy has refused a style attribute. The style from before the
// attribute stays in force, so the attribute's text must not be sent.
import { isDocument } from "../dom";
import type { Context, Feature } from "./context";
import type { Tree } from "./tree";

export function trackStylePolicy(context: Context, tree: Tree): Feature {
  return {
    root(document, signal) {
      const view = isDocument(document) && (document.defaultView as typeof window | null);
      if (!view) return;
      const isRefusal = ({ body }: Report) =>
        (body as { effectiveDirective?: string } | null)?.effectiveDirective === "style-src-attr";
      const onReports = (reports: Report[]) => {
        if (!reports.some(isRefusal)) return;
        observer.disconnect();
        context.strictDocuments.add(document);
        for (const root of tree.roots)
          for (const element of root.querySelectorAll("[style]")) tree.markAttributeDirty(element, "style");
        context.requestFlush();
      };
      // A page that shares itself may be in a browser that has no ReportingObserver.
      if (!view.ReportingObserver) return;
      const observer = new view.ReportingObserver(onReports, { types: ["csp-violation"], buffered: true });
      observer.observe();
      signal.addEventListener("abort", () => observer.disconnect());
    },
  };
}
