// Tracks the scroll positions of windows and elements, and the size of the top window.
import { isDocument, isElement, outerParent } from "../dom";
import { Op, TOP_STREAM } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { DARK_QUERY } from "./css-rules";
import { HookEvent } from "./hook-events";

/**
 * Tags that the first scan skips. Reading a scroll position is the costliest thing done to an element, and
 * most elements have these tags. One that is scrolled anyway is found when it next scrolls.
 */
const SELDOM_SCROLLED = new Set(
  "a abbr b br button em h1 h2 h3 h4 h5 h6 hr i img label li option small span strong sub summary sup td th tr wbr".split(
    " ",
  ),
);

export function trackScrolling(context: Context): Feature {
  const view = context.window;
  const dark = view.matchMedia(DARK_QUERY);
  /** The position last sent for each document or element that is scrolled away from its start. */
  const sent = new Map<Node, string>();
  const dirty = new Set<Node>();
  let sentViewport = "";
  let resized = true;
  /** True during the first scan. Elements that are added later fire an event when they scroll. */
  let isFirstScan = true;

  function check(node: Node): void {
    const id = context.idOf(node);
    if (!id) {
      sent.delete(node);
      return;
    }
    if (!isDocument(node) && !isElement(node)) return;
    const [x, y] = isDocument(node)
      ? [node.defaultView?.scrollX ?? 0, node.defaultView?.scrollY ?? 0]
      : [node.scrollLeft, node.scrollTop];
    const position = x || y ? `${id} ${x} ${y}` : undefined;
    if (position === sent.get(node) || node === node.ownerDocument?.scrollingElement) return;
    if (position) sent.set(node, position);
    else sent.delete(node);
    context.emit([Op.Scroll, id, x, y]);
  }

  function checkViewport(): void {
    if (context.host.stream !== TOP_STREAM) return;
    const { innerWidth: width, innerHeight: height, document } = view;
    const scrollbar = width - (document.scrollingElement?.clientWidth || width);
    const viewport = { width, height, scrollbar, dark: dark.matches };
    if (JSON.stringify(viewport) === sentViewport) return;
    sentViewport = JSON.stringify(viewport);
    context.emit([Op.Viewport, viewport]);
  }

  function markDirty(node: Node): void {
    dirty.add(node);
    context.requestFlush();
  }
  function onResize(): void {
    resized = true;
    context.requestFlush();
  }
  view.addEventListener("resize", onResize, { signal: context.signal });
  // The visual viewport also resizes when a scrollbar comes or goes.
  view.visualViewport?.addEventListener("resize", onResize, { signal: context.signal });
  dark.addEventListener("change", onResize, { signal: context.signal });

  return {
    tags: ["*"],
    element(element, _, tag) {
      if (!isFirstScan || (SELDOM_SCROLLED.has(tag) && !element.hasAttribute("style"))) return;
      if (tag === "code" && element.parentElement?.localName !== "pre") return;
      // Reading inside content that `content-visibility` has skipped would lay all of it out.
      if (!element.checkVisibility({ contentVisibilityAuto: true })) return;
      if (element.scrollTop || element.scrollLeft) dirty.add(element);
    },
    root(root) {
      if (isDocument(root)) dirty.add(root);
      resized ||= root === view.document;
      if (root === view.document) sentViewport = "";
    },
    events: { scroll: markDirty },
    hookEvents: {
      [HookEvent.Scroll](target) {
        for (let node: Node | null = target; node && view.document.hidden; node = outerParent(node))
          markDirty(node);
      },
    },
    flush() {
      if (resized) checkViewport();
      resized = false;
      for (const node of dirty) check(node);
      dirty.clear();
    },
    ready() {
      isFirstScan = false;
    },
    poll() {
      // Positions are polled only in a hidden tab, which fires no events, because reading forces a layout.
      for (const node of sent.keys()) if (!context.idOf(node)) sent.delete(node);
      if (!view.document.hidden) return;
      checkViewport();
      for (const node of new Set([view.document, ...sent.keys()])) check(node);
    },
  };
}
