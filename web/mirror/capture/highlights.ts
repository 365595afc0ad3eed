// Tracks the ranges that scripts put in `CSS.highlights`.
import { isDocument } from "../dom";
import { type HighlightState, MAX_HIGHLIGHT_RANGES, Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";

/** Ranges move with the text. Up to this many are read at each flush, and more only at each poll. */
const MAX_RANGES_PER_FLUSH = 500;

/** Returns a range's boundary as an id and an offset. The mirror has no comments, so they are not counted. */
export function boundaryOf(context: Context, node: Node | null, offset: number): [number, number] {
  const before = node?.hasChildNodes() ? [...node.childNodes].slice(0, offset) : undefined;
  return [context.idOf(node), before?.filter(context.idOf).length ?? offset];
}

export function trackHighlights(context: Context): Feature {
  const documents = new Map<Document, { sent: string; rangeCount: number; isDirty: boolean }>();

  function check(document: Document): void {
    const entry = documents.get(document);
    const registry = (document.defaultView as typeof window | null)?.CSS.highlights;
    if (!entry || !registry) return;
    const highlights: HighlightState[] = [];
    entry.rangeCount = 0;
    entry.isDirty = false;
    for (const [name, highlight] of registry) {
      const ranges: number[] = [];
      for (const range of highlight) {
        if (++entry.rangeCount > MAX_HIGHLIGHT_RANGES) break;
        const start = boundaryOf(context, range.startContainer, range.startOffset);
        const end = boundaryOf(context, range.endContainer, range.endOffset);
        if (start[0] && end[0]) ranges.push(...start, ...end);
      }
      highlights.push([name, highlight.priority, ranges]);
    }
    const text = JSON.stringify(highlights);
    if (text === entry.sent) return;
    entry.sent = text;
    context.emit([Op.Highlights, context.idOf(document), highlights]);
  }
  const checkAll = () => {
    for (const document of documents.keys()) check(document);
  };

  return {
    root(root, signal) {
      if (!isDocument(root)) return;
      documents.set(root, { sent: "[]", rangeCount: 0, isDirty: false });
      signal.addEventListener("abort", () => documents.delete(root));
    },
    hookEvents: {
      [HookEvent.Highlight](document) {
        const entry = documents.get(document as Document);
        if (entry) entry.isDirty = true;
        context.requestFlush();
      },
    },
    flush() {
      for (const [document, { isDirty, rangeCount }] of documents)
        if (isDirty || (rangeCount > 0 && rangeCount <= MAX_RANGES_PER_FLUSH)) check(document);
    },
    ready: checkAll,
    poll: checkAll,
  };
}
