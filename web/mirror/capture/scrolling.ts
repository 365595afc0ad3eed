// Tracks the scroll positions of windows and elements, and the size of the top window.
import { attempt } from "../../util/attempt";
import { isDocument, isElement, outerParent } from "../dom";
import { Op, TOP_STREAM } from "../protocol/ops";
import { AXES, type Scroller, scrollPosition } from "../scroll-position";
import type { Context, Feature } from "./context";
import { DARK_QUERY } from "./css-rules";
import { HookEvent } from "./hook-events";
import { type Anchor, chooseAnchor, isAnchorCurrent, serializeAnchor } from "./scroll-anchors";
import { isWithheld } from "./secret-echoes";
import type { Tree } from "./tree";

/**
 * Tags that the first scan skips. Reading a scroll position is the costliest thing done to an element, and
 * most elements have these tags. One that is scrolled anyway is found by `catchUp`, once it is on screen.
 */
const SELDOM_SCROLLED = new Set(
  "a abbr b br button em h1 h2 h3 h4 h5 h6 hr i img label li option small span strong sub summary sup td th tr wbr".split(
    " ",
  ),
);

interface Sent {
  id: number;
  position: [x: number, y: number];
  anchors: Anchor[];
  /** The recorder's count of changes then. A viewer trusts the anchors until the next change. */
  changeCount: number;
}

export interface ScrollTracker extends Feature {
  /** Sends, at once, the positions of these elements and all others that a viewer does not have as they are. */
  catchUp(elements: Element[]): void;
  /** Returns how many Scroll ops have been sent. */
  sentCount(): number;
}

function isOnScreen(scroller: Scroller): boolean {
  if (isDocument(scroller)) return true;
  const { left, top, right, bottom } = Element.prototype.getBoundingClientRect.call(scroller);
  const { innerWidth = 0, innerHeight = 0 } = scroller.ownerDocument.defaultView ?? {};
  return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}

export function trackScrolling(context: Context, tree: Tree): ScrollTracker {
  const view = context.window;
  const dark = view.matchMedia(DARK_QUERY);
  /** What was last sent for each document or element that is scrolled away from its start. */
  const sent = new Map<Scroller, Sent>();
  const dirty = new Set<Node>();
  let sentCount = 0;
  let sentViewport = "";
  let resized = true;
  /** True during the first scan. Elements that are added later fire an event when they scroll. */
  let isFirstScan = true;

  /** Whether a viewer has this scroller's position, with anchors that still hold if it is on screen. */
  function isCurrent(scroller: Scroller): boolean {
    const [last, position] = [sent.get(scroller), scrollPosition(scroller)];
    if (!last) return !position.some(Boolean);
    if (last.id !== context.idOf(scroller) || last.position.join() !== position.join()) return false;
    const holds = (anchor: Anchor, i: number) =>
      attempt(() => isAnchorCurrent(anchor, scroller, AXES[i as 0 | 1], position[i] as number));
    return !isOnScreen(scroller) || (last.changeCount === context.changeCount && last.anchors.every(holds));
  }

  function check(node: Node): void {
    if (!isDocument(node) && !isElement(node)) return;
    const id = context.idOf(node);
    if (!id) sent.delete(node);
    if (!id || isCurrent(node) || node === node.ownerDocument?.scrollingElement) return;
    // How far a secret field is scrolled would tell the secret's length.
    const position: Sent["position"] = isElement(node) && isWithheld(node) ? [0, 0] : scrollPosition(node);
    if (!position.some(Boolean)) {
      if (!sent.delete(node)) return;
      context.emit([Op.Scroll, id, 0, 0]);
    } else {
      // While part of the tree is unsent, the mirror's layout cannot be compared with this one.
      const anchors = AXES.map(
        (axis, i) =>
          (tree.isCaughtUp &&
            attempt(() => chooseAnchor(context, tree, node, axis, position[i] as number))) ||
          null,
      );
      sent.set(node, { id, position, anchors, changeCount: tree.isCaughtUp ? context.changeCount : -1 });
      const [anchorX, anchorY] = anchors.map((anchor) => serializeAnchor(context, anchor));
      context.emit([Op.Scroll, id, ...position, anchorX, anchorY]);
    }
    sentCount++;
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
      if (dirty.size === 0) return;
      for (const node of dirty) check(node);
      dirty.clear();
    },
    ready() {
      isFirstScan = false;
      for (const scroller of sent.keys()) check(scroller);
    },
    poll() {
      // Anchors are renewed here and not at each flush, because reading them forces a layout.
      for (const scroller of sent.keys()) {
        if (!context.idOf(scroller)) sent.delete(scroller);
        else if (!isCurrent(scroller)) markDirty(scroller);
      }
      // A hidden tab fires no events.
      if (!view.document.hidden) return;
      checkViewport();
      if (!isCurrent(view.document)) markDirty(view.document);
    },
    catchUp(elements) {
      for (const scroller of [view.document, ...sent.keys(), ...elements]) check(scroller);
    },
    sentCount: () => sentCount,
  };
}
