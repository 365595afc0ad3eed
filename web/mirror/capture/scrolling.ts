// Scroll positions of windows and elements, and the size of the top window.
import { isDocument, isElement, outerParent } from "../dom";
import { Op, TOP_STREAM } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { DARK } from "./css-rules";
import { Signal } from "./signals";

/**
 * Reading a scroll position is the dearest thing that is done to an element, and most elements are of
 * these kinds. One that is scrolled all the same is found when it next scrolls.
 */
const SELDOM_SCROLLED = new Set(
  "a abbr b br button em h1 h2 h3 h4 h5 h6 hr i img label li option small span strong sub summary sup td th tr wbr".split(
    " ",
  ),
);

export function scrolling(context: Context): Feature {
  const view = context.window;
  const dark = view.matchMedia(DARK);
  /** Documents, and elements that are scrolled away from their start, with the position last sent. */
  const sent = new Map<Node, string>();
  const due = new Set<Node>();
  let sentViewport = "";
  let resized = true;
  /** Roots that existed before we listened. What is added later announces its scrolling. */
  let searching = true;

  function check(node: Node): void {
    const id = context.idOf(node);
    if (!id) {
      sent.delete(node);
      return;
    }
    let x: number;
    let y: number;
    if (isDocument(node)) [x, y] = [node.defaultView?.scrollX ?? 0, node.defaultView?.scrollY ?? 0];
    else if (isElement(node)) [x, y] = [node.scrollLeft, node.scrollTop];
    else return;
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

  function mark(node: Node): void {
    due.add(node);
    context.wake();
  }
  function onResize(): void {
    resized = true;
    context.wake();
  }
  view.addEventListener("resize", onResize, { signal: context.signal });
  // This one also hears a scrollbar come and go.
  view.visualViewport?.addEventListener("resize", onResize, { signal: context.signal });
  dark.addEventListener("change", onResize, { signal: context.signal });

  return {
    tags: ["*"],
    element(element, _, tag) {
      if (!searching || (SELDOM_SCROLLED.has(tag) && !element.hasAttribute("style"))) return;
      if (tag === "code" && element.parentElement?.localName !== "pre") return;
      // Asking inside content that the browser has skipped would lay all of it out.
      if (!element.checkVisibility({ contentVisibilityAuto: true })) return;
      if (element.scrollTop || element.scrollLeft) due.add(element);
    },
    root(root) {
      if (isDocument(root)) due.add(root);
      resized ||= root === view.document;
      if (root === view.document) sentViewport = "";
    },
    events: { scroll: mark },
    signals: {
      [Signal.Scroll](target) {
        for (let node: Node | null = target; node && view.document.hidden; node = outerParent(node))
          mark(node);
      },
    },
    flush() {
      if (resized) checkViewport();
      resized = false;
      for (const node of due) check(node);
      due.clear();
    },
    ready() {
      searching = false;
    },
    audit() {
      // Only a hidden tab fires no events, and looking forces a layout.
      for (const node of sent.keys()) if (!context.idOf(node)) sent.delete(node);
      if (!view.document.hidden) return;
      checkViewport();
      for (const node of new Set([view.document, ...sent.keys()])) check(node);
    },
  };
}
