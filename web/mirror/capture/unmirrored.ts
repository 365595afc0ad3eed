// Reports what is on screen and cannot be mirrored, so that viewers can show pictures of the tab instead.
import { attempt } from "../../util/attempt";
import { type Box, boxOf, intersection } from "../box";
import { documentIn, isElement, localName, matches, windowIn } from "../dom";
import { Op, TOP_STREAM, type Unmirrored } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { PLUGIN_TAGS, pluginTag } from "./plugins";

/** Anything with less than this on screen, either way, is not worth giving up the DOM for. */
const MIN_SIDE_PX = 24;
/** How long a cross-origin frame may take to start its own recorder. */
const FRAME_START_MS = 3000;

/** Returns why a document's own DOM does not show what is drawn for it. */
function documentCause(document: Document | null | undefined): Unmirrored | undefined {
  if (document?.contentType === "application/pdf") return "pdf";
  return document?.contentType.endsWith("xml") && document.getElementById("webkit-xml-viewer-source-xml")
    ? "xml"
    : undefined;
}

/** Whether a select's list is open and is drawn by the page, which `appearance: base-select` asks for. */
const hasOpenList = (select: Element): boolean =>
  attempt(() => matches(select, ":open")) === true &&
  getComputedStyle(select, "::picker(select)").appearance === "base-select";

function isOnScreen(element: Element): boolean {
  const view = element.ownerDocument.defaultView;
  if (!view || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const viewport: Box = [0, 0, view.innerWidth, view.innerHeight];
  const [left = 0, top = 0, right = 0, bottom = 0] =
    intersection(boxOf(element.getBoundingClientRect()), viewport) ?? [];
  const frame = attempt(() => view.frameElement);
  return Math.min(right - left, bottom - top) >= MIN_SIDE_PX && (!frame || isOnScreen(frame));
}

/** `frames` holds each mirrored frame and plug-in, with its stream if it has one. */
export function trackUnmirrored(context: Context, frames: ReadonlyMap<Element, number>): Feature {
  const { window: view, host, privacy } = context;
  /** The frames whose content is not mirrored, and since when. */
  const blanks = new WeakMap<Element, { url: string; since: number }>();
  const selects = new Set<Element>();
  let sent: Unmirrored | undefined;
  /** Whether this document's own frame is on screen, which only an observer can tell across origins. */
  let isInView = host.stream === TOP_STREAM;
  const observer = new IntersectionObserver(
    (entries) => {
      const { width = 0, height = 0 } = entries.at(-1)?.intersectionRect ?? {};
      isInView = Math.min(width, height) > 0;
    },
    { threshold: [0, 0.01] },
  );
  context.signal.addEventListener("abort", () => observer.disconnect());

  function frameCause(frame: Element): Unmirrored | undefined {
    const inner = documentIn(frame);
    const { src, data, type } = frame as HTMLEmbedElement & HTMLObjectElement;
    const url = src || data;
    const isPlugin = PLUGIN_TAGS.has(localName(frame));
    if (inner || frames.get(frame) || !url || (isPlugin && pluginTag(frame, "") === "img")) {
      blanks.delete(frame);
      return documentCause(inner);
    }
    const known = blanks.get(frame);
    const blank = known?.url === url ? known : { url, since: performance.now() };
    blanks.set(frame, blank);
    const embedded = isPlugin && documentCause(attempt(() => windowIn(frame)?.document));
    if (embedded) return embedded;
    const isPdf = isPlugin && (type === "application/pdf" || /\.pdf($|[?#])/i.test(url));
    if ((!isPlugin && performance.now() - blank.since < FRAME_START_MS) || !isOnScreen(frame))
      return undefined;
    if (!host.isFrameShareable?.(url, isPdf)) return undefined;
    return isPdf ? "pdf" : "frame";
  }

  function findCause(): Unmirrored | undefined {
    const own = documentCause(view.document);
    if (own) return own;
    for (const select of selects) if (hasOpenList(select) && !privacy.isMasked(select)) return "list";
    for (const frame of frames.keys()) {
      const cause = !privacy.isMasked(frame) && frameCause(frame);
      if (cause && isOnScreen(frame)) return cause;
    }
    return undefined;
  }

  function check(): void {
    const found = findCause();
    if (found && host.stream !== TOP_STREAM) observer.observe(view.document.documentElement);
    const cause = isInView ? found : undefined;
    if (cause !== sent) context.emit([Op.Unmirrored, cause ?? null]);
    sent = cause;
  }

  return {
    tags: ["select"],
    element: (select) => selects.add(select),
    removed: (select) => selects.delete(select),
    root(root) {
      if (root === view.document && host.stream === TOP_STREAM)
        context.emit([Op.Load, view.performance.timeOrigin]);
    },
    // The focus moves into a list as it opens, and back as it closes.
    events: { focusin: (target) => isElement(target) && matches(target, "select,option") && check() },
    ready: check,
    poll: check,
  };
}
