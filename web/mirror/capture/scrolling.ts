// Scroll positions of windows and elements, and the size of the top window.
import { isDocument, isElement, outerParent } from "../dom";
import { Op, TOP_STREAM } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { DARK } from "./css-rules";
import { Signal } from "./signals";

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
  dark.addEventListener("change", onResize, { signal: context.signal });

  return {
    tags: ["*"],
    element(element) {
      if (searching && (element.scrollTop || element.scrollLeft)) due.add(element);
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
      checkViewport();
      for (const node of new Set([view.document, ...sent.keys()])) check(node);
    },
  };
}
